"""What every reader gives back, whatever the format."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from partlens.cloud import Cloud, Mesh, Orientation
from partlens.errors import InputError

MAX_POINTS = 200_000_000
MESH_POINTS = 10_000


@dataclass(frozen=True, eq=False)
class Shape:
    """A cloud with all that its file says about it. Parts go by name here, since no project is involved yet."""

    cloud: Cloud
    segments: np.ndarray | None = None  # (N,) int32
    labels: np.ndarray | None = None  # (N,) int32, negative for none
    label_names: Mapping[int, str] = field(default_factory=dict)  # label → part
    segment_names: Mapping[int, str] = field(default_factory=dict)  # such as a mesh's groups
    segment_parts: Mapping[int, str] = field(default_factory=dict)  # for files that label whole segments
    suggested: Collection[int] = ()  # the segments whose part was only a suggestion
    captions: Sequence[tuple[str, str | None]] = ()  # text, and the model that wrote it
    mesh: Mesh | None = None
    category: str | None = None
    split: str | None = None
    orientation: Orientation | None = None


class Entry(NamedTuple):
    """A shape that has been found but not read yet."""

    name: str
    path: Path
    layout: str  # the format or data set, in words
    read: Callable[[], Shape]
    frame: str | None = None  # shapes with the same frame and category are known to face the same way


@dataclass(frozen=True)
class ReadOptions:
    level: int | None = None  # of PartNet's hierarchy
    mesh_points: int = MESH_POINTS


def check_count(points: int) -> None:
    """Refuse a file by what its header promises, before any memory is set aside."""
    if points > MAX_POINTS:
        raise InputError(f"It claims {points:,} points, and the limit is {MAX_POINTS:,} a file.")


def inside(path: Path, folder: Path) -> Path:
    """A path that a file names, which must not lead out of the folder that the user chose."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path} leads outside {folder}, so it was not read.")
    return path
