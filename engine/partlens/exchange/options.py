"""What the user can say about an import, and what they hear back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from partlens.cloud import Orientation
from partlens.errors import InputError
from partlens.formats.shape import MAX_POINTS, MESH_POINTS
from partlens.traits import TRAITS

COMMONS_API = "https://commons.wikimedia.org/w/api.php"
MOST_LEVELS, MOST_DOWNLOADS = 10, 20_000
_LINES_SHOWN = 10


@dataclass(frozen=True)
class ImportOptions:
    category: str | None = None
    parts: Sequence[str] = ()  # the names of label numbers 0, 1, ...; an empty one leaves its number unnamed
    captions: Sequence[Path] = ()
    taxonomy: Path | None = None
    up: str | None = None
    level: int = 1  # of PartNet's hierarchy
    mesh_points: int = MESH_POINTS
    kind: str | None = None  # of collection, where the sources should not decide
    landmark: str | None = None  # the name of the one that the sources show

    def __post_init__(self) -> None:
        if self.kind not in (None, *TRAITS):
            raise InputError(f"'{self.kind}' is not a kind of collection. Use one of: {', '.join(TRAITS)}.")
        if self.up is not None:
            Orientation(self.up)
        if self.level not in (1, 2, 3):
            raise InputError(f"PartNet has the levels 1, 2 and 3, and no level {self.level}.")
        if not 0 < self.mesh_points <= MAX_POINTS:
            raise InputError(f"A mesh can be sampled to between 1 and {MAX_POINTS:,} points.")


@dataclass(frozen=True)
class CommonsOptions:
    contact: str = ""  # an e-mail address or a user page, for the User-Agent
    depth: int = 3  # levels of subcategories
    limit: int = 500  # photos
    landmark: str | None = None  # else it is named for the category
    api: str = COMMONS_API

    def __post_init__(self) -> None:
        if not (0 <= self.depth <= MOST_LEVELS and 0 < self.limit <= MOST_DOWNLOADS):
            raise InputError(
                f"The depth goes from 0 to {MOST_LEVELS}, and the limit from 1 to {MOST_DOWNLOADS:,} photos."
            )


@dataclass(frozen=True)
class Refusal:
    source: str
    reason: str


@dataclass(frozen=True)
class Duplicate:
    item: str
    of: str


@dataclass
class ImportReport:
    imported: int = 0
    already_there: int = 0
    updated: int = 0  # of those, how many got labels, a split or a category from this import
    captions: int = 0
    refused: list[Refusal] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)  # the same points under another name
    near_duplicates: list[Duplicate] = field(default_factory=list)  # nearly the same shape in another split
    notes: list[str] = field(default_factory=list)
    noun: str = "shape"

    @property
    def failed(self) -> bool:
        """Whether something was refused and nothing was of use."""
        return bool(self.refused) and not (self.imported or self.already_there or self.captions)

    def summary(self) -> str:
        captions = f" and {counted(self.captions, 'caption')}" * bool(self.captions)
        lines = [f"Imported {counted(self.imported, self.noun)}{captions}."]
        if self.already_there:
            lines[0] += f" Already in the project: {self.already_there:,}, of which {self.updated:,} were updated."
        lines += listed([f"Refused {each.source}: {each.reason}" for each in self.refused])
        lines += listed([f"{each.item} is a copy of {each.of}." for each in self.duplicates])
        return "\n".join(lines + near_duplicate_lines(self.near_duplicates) + listed(self.notes))


def part_names(typed: str) -> list[str]:
    """
    >>> part_names("back, seat;;arm"), part_names(" ")
    (['back', 'seat', '', 'arm'], [])
    """
    return [name.strip() for name in re.split("[,;]", typed)] if typed.strip() else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(lines: list[str], shown: int = _LINES_SHOWN) -> list[str]:
    return lines if len(lines) <= shown + 1 else [*lines[:shown], f"... and {len(lines) - shown:,} more like these."]


def near_duplicate_lines(pairs: Sequence[Duplicate]) -> list[str]:
    if not pairs:
        return []
    examples = listed([f"  {pair.item} and {pair.of}" for pair in pairs], 3)
    return [f"Nearly the same shape is in two splits {counted(len(pairs), 'time')}, which flatters scores:", *examples]
