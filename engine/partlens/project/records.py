"""The values that a project hands out and takes in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from partlens.cloud import Cloud, Mesh, Orientation
from partlens.errors import InputError

SPLITS = ("train", "val", "test")
Status = Literal["imported", "suggested", "confirmed"]


def check_split(split: str) -> None:
    if split not in SPLITS:
        raise InputError(f"'{split}' is not a split. Use one of: {', '.join(SPLITS)}.")


class Item(NamedTuple):
    """A snapshot of one row of the `items` table."""

    id: int
    name: str
    geometry: str
    content: str
    source: str
    shard: str
    start: int
    points: int
    has_mesh: bool
    category: str
    split: str | None
    up: str
    turns: int
    note: str
    unsure: bool
    removed: bool
    revision: int

    @property
    def orientation(self) -> Orientation:
        return Orientation(self.up, self.turns)

    @property
    def appearance(self) -> str:
        """Keys whatever is derived from the item's looks alone, without its labels."""
        return f"{self.content}/{self.up}/{self.turns}"


class Segment(NamedTuple):
    """A set of points with one part. Without a status, nobody has named it yet."""

    id: int
    size: int
    name: str
    part: str | None
    status: Status | None
    confidence: float | None  # of a suggestion

    @property
    def label(self) -> str | None:
        """The part, unless it is only a suggestion."""
        return None if self.status == "suggested" else self.part


class Suggestion(NamedTuple):
    item: int
    segment: int
    part: str
    confidence: float
    source: str  # what made it


class Caption(NamedTuple):
    item: int
    id: str
    text: str
    model: str | None  # what wrote it; None for a person


class HistoryEntry(NamedTuple):
    revision: int
    author: str
    time: str
    summary: str
    state: str  # done, undone, dropped (undone for good) or overtaken (done for good)
    merged_by: str | None = None  # who brought in the author's edits, and can undo that

    @property
    def stands(self) -> bool:
        return self.state in ("done", "overtaken")

    @property
    def remarks(self) -> list[str]:
        return [f"merged by {self.merged_by}"] * bool(self.merged_by) + ["undone"] * (not self.stands)


class StoredDescription(NamedTuple):
    item: int
    inputs: str  # names what it was made from
    model: str
    record: str  # JSON


@dataclass(frozen=True)
class Part:
    id: str
    category: str
    name: str
    position: int
    colour: str
    description: str = ""
    guideline: str = ""
    aliases: tuple[str, ...] = ()
    fallback: str | None = None
    template: Any = None
    retired: bool = False


@dataclass(frozen=True, eq=False)
class NewItem:
    """An item to add. Its name must be free, and its parts must exist."""

    name: str
    category: str
    cloud: Cloud
    segments: np.ndarray  # (N,) int32
    labels: Mapping[int, str] = field(default_factory=dict)  # segment → part id
    segment_names: Mapping[int, str] = field(default_factory=dict)
    captions: Sequence[tuple[str, str | None]] = ()  # text, and the model that wrote it
    mesh: Mesh | None = None
    orientation: Orientation = field(default_factory=Orientation)
    split: str | None = None
    source: str = ""
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # of any length, such as a reconstruction's tracks
