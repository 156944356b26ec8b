"""The edits file: gzipped JSON that holds, for each thing that was edited, the values that it went through."""

import gzip
import hashlib
import zlib
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Generic, Literal, NamedTuple, TypeVar

import numpy as np
import pydantic

from partlens.errors import InputError
from partlens.files import written_whole
from partlens.project.taxonomy import COLOUR

VERSION = 1
MAX_BYTES = 256 << 20  # unpacked; a million edited labels take about a third of that

T = TypeVar("T")
SegmentId = Annotated[int, pydantic.Field(ge=-(2**31), lt=2**31)]
Label = tuple[str | None, Literal["imported", "confirmed"] | None]  # a part's id, and the status
Name = Annotated[str, pydantic.Field(min_length=1)]


class Difference(NamedTuple, Generic[T]):
    base: T  # the last value that both copies knew
    theirs: T
    edit: int  # the one that gave it


class Trail(pydantic.BaseModel, Generic[T]):
    """A value before the copy's history began, and after each edit of it. Steps name an edit by its place."""

    start: T
    steps: list[tuple[pydantic.NonNegativeInt, T]] = []

    @property
    def now(self) -> T:
        return self.steps[-1][1] if self.steps else self.start

    def base(self, fresh: Container[int]) -> T:
        """The value before the first of the `fresh` edits."""
        value = self.start
        for edit, after in self.steps:
            if edit in fresh:
                break
            value = after
        return value

    def difference(self, fresh: Container[int]) -> Difference[T] | None:
        base = self.base(fresh)
        return None if base == self.now else Difference(base, self.now, self.steps[-1][0])


class PartState(pydantic.BaseModel):
    category: Name
    name: Name
    position: int = pydantic.Field(ge=0, lt=2**31)
    colour: str = pydantic.Field(pattern=COLOUR)
    description: str
    guideline: str
    aliases: tuple[str, ...]
    fallback: str | None
    template: pydantic.JsonValue
    retired: bool


class Fields(pydantic.BaseModel):
    category: Trail[Name] | None = None
    split: Trail[Literal["train", "val", "test"] | None] | None = None
    orientation: Trail[tuple[Literal["x", "y", "z", "-x", "-y", "-z"], Literal[0, 1, 2, 3]]] | None = None
    note: Trail[str] | None = None
    unsure: Trail[Literal[0, 1]] | None = None
    removed: Trail[Literal[0, 1]] | None = None


FIELD_COLUMNS = {name: ("up", "turns") if name == "orientation" else (name,) for name in Fields.model_fields}


class ItemEdits(pydantic.BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    name: str
    geometry: str
    imported_segments: str  # a hash
    fields: Fields = Fields()
    identity: Trail[Name | None] | None = None  # of a photo
    decisions: dict[str, Trail[Literal["accepted", "rejected", "changed", "skipped"] | None]] = {}  # likewise
    captions: dict[str, Trail[tuple[str, str | None] | None]] = {}  # the text, and the model that wrote it
    labels: dict[SegmentId, Trail[Label | None]] = {}  # by the segment's id in that copy
    moves: list[Trail[tuple[SegmentId, pydantic.NonNegativeInt] | None]] = []  # a segment, a place in `point_sets`
    point_sets: list[bytes] = []

    def edits(self) -> set[int]:
        trails = [trail for trail in (*dict(self.fields).values(), self.identity) if trail]
        trails += [*self.captions.values(), *self.decisions.values(), *self.labels.values(), *self.moves]
        return {edit for trail in trails for edit, _ in trail.steps}


class Signature(pydantic.BaseModel):
    uid: str
    author: Name


class _Header(pydantic.BaseModel):
    format: Literal["partlens-edits"]
    version: int


class EditsFile(_Header):
    edits: list[Signature]
    parts: dict[str, Trail[PartState | None]]
    items: list[ItemEdits]

    def taxonomy_edits(self) -> set[int]:
        return {edit for trail in self.parts.values() for edit, _ in trail.steps}

    @pydantic.model_validator(mode="after")
    def _check_references(self) -> "EditsFile":
        if max(self.taxonomy_edits().union(*(item.edits() for item in self.items)), default=-1) >= len(self.edits):
            raise ValueError("it names an edit that it does not list")
        return self


def segments_hash(segments: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(segments, "<i4").data).hexdigest()[:16]


def write_edits_file(file: EditsFile, path: Path) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(gzip.compress(file.model_dump_json(exclude_defaults=True).encode(), 6, mtime=0))


def read_edits_file(path: Path) -> EditsFile:
    if path.is_dir():
        raise InputError(f"{path} is a folder. If it is a project, 'partlens edits' exports the file to merge.")
    try:
        with gzip.open(path) as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 20} MB for an edits file.")
        if _Header.model_validate_json(data).version > VERSION:
            raise InputError(f"{path} was saved by a newer Partlens. Update Partlens to merge it.")
        return EditsFile.model_validate_json(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise InputError(f"{path} is not a whole Partlens edits file ({cause}).") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole Partlens edits file ({error}).") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
