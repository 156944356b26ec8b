"""Categories and their parts: the data files that define them, and their rows in a project."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pydantic
import tomlkit

import partlens_resources
from partlens.errors import InputError
from partlens.files import written_whole
from partlens.project.database import Database
from partlens.project.records import Part

COLOUR = "^#[0-9a-fA-F]{6}$"
BUILT_IN = partlens_resources.ROOT / "taxonomies"
# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted one.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#44aa99", "#999933", "#882255", "#ddcc77", "#117733", "#aa4499", "#cc6677"),
)


class _PartEntry(pydantic.BaseModel, extra="forbid", str_strip_whitespace=True):
    name: str = pydantic.Field(min_length=1)
    first_name: str | None = None  # of a part that was renamed, since its id comes from it
    colour: str | None = pydantic.Field(None, pattern=COLOUR)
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


def read_taxonomy(path: Path, known: Sequence[Part] = ()) -> list[Part]:
    """The file's parts. Where it is silent about one of the `known` parts, that part's own details stay."""
    try:
        file = _TaxonomyFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not in UTF-8, as TOML has to be. Save it with that encoding.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable taxonomy: {error}") from error
    parts: list[Part] = []
    category = canonical(file.category)
    known = [part for part in known if part.category == category]
    ids_in_file = [entry.first_name and f"{category}/{canonical(entry.first_name)}" for entry in file.parts]
    by_id = {part.id: part for part in known}
    by_name = {part.name: part for part in known if part.id not in ids_in_file}
    for entry, part_id in zip(file.parts, ids_in_file, strict=True):
        details = {"colour": _free_colour([*parts, *known])}
        if same := by_id.get(part_id or "") or by_name.get(canonical(entry.name)):
            details = {
                field: getattr(same, field) for field in ("colour", "description", "guideline", "aliases", "template")
            }
        details |= entry.model_dump(exclude={"name", "first_name"}, exclude_unset=True)
        part = new_part(file.category, entry.name, parts, **details)
        parts.append(replace(part, id=part_id or part.id))
    if len({part.id for part in parts}) < len(parts):
        raise InputError(f"{path}: two parts have the same first name.")
    ids = {part.name: part.id for part in parts}
    for part in parts:
        if part.fallback and canonical(part.fallback) not in ids:
            raise InputError(f"{path}: '{part.name}' falls back on '{part.fallback}', which is not in the file.")
    return [replace(part, fallback=ids.get(canonical(part.fallback or ""))) for part in parts]


def write_taxonomy(parts: Sequence[Part], path: Path) -> None:
    """Write one category's parts as a file that `read_taxonomy` reads."""
    names: dict[str | None, str] = {part.id: part.name for part in parts}
    entries = []
    for part in parts:
        first_name = part.id.removeprefix(f"{part.category}/")
        entry = {field: getattr(part, field, None) for field in _PartEntry.model_fields} | {
            "first_name": None if first_name == part.name else first_name,
            "fallback": names.get(part.fallback),
        }
        entries.append({field: value for field, value in entry.items() if value is not None})
    with written_whole(path) as partial:
        partial.write_text(tomlkit.dumps({"category": parts[0].category, "parts": entries}), encoding="utf-8")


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
    details.setdefault("colour", _free_colour(siblings))
    return Part(part_id, category, name, len(siblings), **details)


def _free_colour(parts: Sequence[Part]) -> str:
    return min(PALETTE, key=[part.colour for part in parts].count)


def find_part(parts: Iterable[Part], name: str) -> Part | None:
    """The part with this name or, failing that, this alias."""
    name, parts = canonical(name), list(parts)
    named = (part for part in parts if part.name == name)
    aliased = (part for part in parts if name in map(canonical, part.aliases))
    return next(named, None) or next(aliased, None)


def named_part(parts: Sequence[Part], name: str) -> Part:
    """The one part that a person means by 'leg' or 'chair/leg'. One in use goes before a retired one."""
    found = [part for part in parts if canonical(name) in (part.name, f"{part.category}/{part.name}")]
    found = [part for part in found if not part.retired] or found
    if len(found) != 1:
        choices = ", ".join(f"{part.category}/{part.name}" for part in found or parts)
        raise InputError(f"{'Several parts are' if found else 'No part is'} called '{name}'. Use one of: {choices}.")
    return found[0]


def successor(parts: Mapping[str, Part], part_id: str) -> str:
    """The id of the part that this one was merged into, or its own."""
    for _ in parts:
        part = parts[part_id]
        if not part.retired or part.fallback is None or part.fallback not in parts:
            break
        part_id = part.fallback
    return part_id


def select_parts(database: Database, category: str | None = None, retired: bool = False) -> list[Part]:
    query = """SELECT * FROM parts WHERE (:category IS NULL OR category = :category) AND (:retired OR NOT retired)
               ORDER BY category, position, id"""
    return list(map(part_from_row, database.execute(query, {"category": category, "retired": retired})))


def insert_parts(database: Database, parts: Iterable[Part]) -> None:
    with database.transaction():
        rows = [(part.id, *part_row(part).values()) for part in parts]
        database.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def part_row(part: Part) -> dict[str, Any]:
    row = asdict(part)
    del row["id"]
    return row | {"aliases": json.dumps(part.aliases), "template": json.dumps(part.template)}


def part_from_row(row: Sequence[Any]) -> Part:
    *leading, aliases, fallback, template, retired = row
    values: list[Any] = [*leading, tuple(json.loads(aliases)), fallback, json.loads(template), bool(retired)]
    return Part(*values)
