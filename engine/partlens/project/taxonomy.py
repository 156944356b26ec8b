"""Categories and their parts: the data files that define them, and their rows in a project."""

import json
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pydantic

import partlens_resources
from partlens.errors import InputError
from partlens.project.records import Part

BUILT_IN = partlens_resources.ROOT / "taxonomies"
# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted one.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#44aa99", "#999933", "#882255", "#ddcc77", "#117733", "#aa4499", "#cc6677"),
)


class _PartEntry(pydantic.BaseModel, extra="forbid", str_strip_whitespace=True):
    name: str = pydantic.Field(min_length=1)
    colour: str | None = pydantic.Field(None, pattern="^#[0-9a-fA-F]{6}$")
    description: str = ""
    guideline: str = ""
    aliases: tuple[str, ...] = ()
    fallback: str | None = None
    template: Any = None


class _TaxonomyFile(pydantic.BaseModel, extra="forbid", str_strip_whitespace=True):
    category: str = pydantic.Field(min_length=1)
    parts: list[_PartEntry] = pydantic.Field(min_length=1)


def canonical(name: str) -> str:
    """A category or part name with the case and spacing that people vary taken out."""
    return " ".join(name.lower().split())


def read_taxonomy(path: Path) -> list[Part]:
    try:
        file = _TaxonomyFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable taxonomy: {error}") from error
    parts: list[Part] = []
    for entry in file.parts:
        details = entry.model_dump(exclude={"name"}, exclude_none=True)
        if entry.fallback:
            details["fallback"] = f"{canonical(file.category)}/{canonical(entry.fallback)}"
        parts.append(new_part(file.category, entry.name, parts, **details))
    return parts


def built_in_parts(category: str) -> list[Part]:
    """The shipped parts of a category; none if it is not a shipped one."""
    files = {path.stem: path for path in BUILT_IN.glob("*.toml")}
    return read_taxonomy(files[canonical(category)]) if canonical(category) in files else []


def new_part(category: str, name: str, siblings: Sequence[Part], **details: Any) -> Part:
    """A part to follow the category's `siblings`. Its id comes from its first name, so copies of a project agree."""
    category, name = canonical(category), canonical(name)
    if not name or any(part.name == name for part in siblings):
        raise InputError(f"A part of {category} needs a name of its own, and '{name}' is empty or taken.")
    part_id = f"{category}/{name}"
    while any(part.id == part_id for part in siblings):
        part_id += "+"
    details.setdefault("colour", PALETTE[len(siblings) % len(PALETTE)])
    return Part(part_id, category, name, len(siblings), **details)


def find_part(parts: Iterable[Part], name: str) -> Part | None:
    """The part with this name or, failing that, this alias."""
    name, parts = canonical(name), list(parts)
    named = (part for part in parts if part.name == name)
    aliased = (part for part in parts if name in map(canonical, part.aliases))
    return next(named, None) or next(aliased, None)


def part_row(part: Part) -> dict[str, Any]:
    row = asdict(part)
    del row["id"]
    return row | {"aliases": json.dumps(part.aliases), "template": json.dumps(part.template)}


def part_from_row(row: Sequence[Any]) -> Part:
    *leading, aliases, fallback, template, retired = row
    values = [*leading, tuple(json.loads(aliases)), fallback, json.loads(template), bool(retired)]
    return Part(*values)
