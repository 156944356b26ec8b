"""A point cloud as its file gave it, and the upright unit frame in which it is shown and measured."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from partlens.errors import InputError

# Each takes its axis to +Y by a rotation, never a mirror.
_UP_ROTATIONS = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-y": ((-1, 0, 0), (0, -1, 0), (0, 0, 1)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
UP_AXES = tuple(_UP_ROTATIONS)
_QUARTER_TURN = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
_CHUNK = 1 << 20


@dataclass(frozen=True)
class Orientation:
    """The file's up axis, and the quarter turns about it that bring the shape's front to +Z."""

    up: str = "y"
    turns: int = 0

    def __post_init__(self) -> None:
        if self.up not in UP_AXES:
            raise InputError(f"'{self.up}' is not an axis. Use one of: {', '.join(UP_AXES)}.")

    @property
    def matrix(self) -> np.ndarray:
        """(3, 3) rotation from file coordinates to the upright frame."""
        return np.linalg.matrix_power(_QUARTER_TURN, self.turns % 4) @ np.array(_UP_ROTATIONS[self.up])


@dataclass(frozen=True, eq=False)
class Mesh:
    """The triangles that a cloud was sampled from, in the cloud's coordinates."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in their file's order, units and precision. Rows with NaN are kept, so labels stay aligned."""

    points: np.ndarray  # (N, 3) float32 or float64
    colours: np.ndarray | None = None  # (N, 3) uint8: the object's real colours
    fields: Mapping[str, np.ndarray] = field(default_factory=dict)  # every other per-point column, (N, ...)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def valid(self) -> np.ndarray:
        """(N,) bool: the rows that have a position."""
        finite = np.isfinite(self.points)
        return finite[:, 0] & finite[:, 1] & finite[:, 2]

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3) float64: the lowest and highest corner of the valid points."""
        columns = [column if self.valid.all() else column[self.valid] for column in self.points.T]
        return np.array([[column.min() for column in columns], [column.max() for column in columns]], np.float64)

    def geometry_hash(self) -> str:
        """Identifies the positions and their order, whatever the file, name or float width."""
        digest = hashlib.sha256()
        for start in range(0, len(self), _CHUNK):
            digest.update(np.ascontiguousarray(self.points[start : start + _CHUNK], "<f8").data)
        return digest.hexdigest()[:32]

    def upright(self, orientation: Orientation, points: np.ndarray | None = None) -> np.ndarray:
        """(N, 3) float32: the cloud, or other `points` in its coordinates, centred, Y up, with a diagonal of 1.

        The origin is taken off in float64, so map coordinates keep their detail.
        """
        points = self.points if points is None else points
        origin = self.bounds.mean(axis=0)
        transform = orientation.matrix.T / (np.linalg.norm(self.bounds[1] - self.bounds[0]) or 1.0)
        result = np.empty((len(points), 3), np.float32)
        with np.errstate(invalid="ignore"):
            for start in range(0, len(points), _CHUNK):
                result[start : start + _CHUNK] = (points[start : start + _CHUNK] - origin) @ transform
        return result


def per_point(segments: np.ndarray, values: Mapping[int, object], default: object, dtype: DTypeLike) -> np.ndarray:
    """Spread one value per segment, such as a part number or a colour, over the points.

    >>> per_point(np.array([7, 2, 7]), {7: 1}, -1, int).tolist()
    [1, -1, 1]
    """
    ids = np.array(sorted(values), np.int64)
    table = np.array([*(values[segment] for segment in ids.tolist()), default], dtype)

    def look_up(wanted: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(ids, wanted)
        return table[np.where(np.append(ids, 0)[rows] == wanted, rows, len(ids))]

    if len(segments) and segments.min() >= 0 and segments.max() < len(segments):
        return look_up(np.arange(segments.max() + 1)).take(segments, axis=0)  # far quicker than a search per point
    return look_up(segments)
