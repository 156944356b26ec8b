"""Which points a click, a box, a lasso or a brush stroke takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from partlens.geometry.detail import splat_radius
from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import Visibility
from partlens.geometry.zbuffer import z_buffer

Position = tuple[float, float]
Bounds = tuple[float, float, float, float]  # left, top, right, bottom
_CLICK_REACH = 4  # pixels
_MARKED_FROM, _MOST_MARKS = 50_000, 1500  # points
_WELL_BEHIND = 0.05  # of the diagonal


class Region(Protocol):
    """A part of the picture."""

    @property
    def bounds(self) -> Bounds: ...

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(M,) bool, for finite positions."""


@dataclass(frozen=True)
class Box:
    corner: Position
    opposite: Position

    @property
    def bounds(self) -> Bounds:
        return _bounds(np.array([self.corner, self.opposite]))

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return _within(x, y, self.bounds)


@dataclass(frozen=True)
class Stroke:
    """What a round brush covers on its way along a straight line."""

    start: Position
    end: Position
    radius: float

    @property
    def bounds(self) -> Bounds:
        return _bounds(np.array([self.start, self.end]), self.radius)

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        across, down = self.end[0] - self.start[0], self.end[1] - self.start[1]
        x, y = x - self.start[0], y - self.start[1]
        along = np.clip((x * across + y * down) / (across**2 + down**2 or 1), 0, 1)
        return (x - along * across) ** 2 + (y - along * down) ** 2 <= self.radius**2


@dataclass(frozen=True)
class Lasso:
    """A closed outline. Whatever it winds around is inside, also where it goes around twice."""

    corners: tuple[Position, ...]

    @property
    def bounds(self) -> Bounds:
        return _bounds(np.array(self.corners))

    def contains(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        # In the order of their lines of pixels, the points that an edge can cross are one slice.
        lines = y.astype(np.int16)
        order = np.argsort(lines, kind="stable")
        x, y, lines = x[order], y[order], lines[order]
        heights = np.clip(np.array(self.corners)[:, 1], -(2**15), 2**15 - 1).astype(np.int16)
        starts = np.searchsorted(lines, np.minimum(heights, np.roll(heights, 1)), "left")
        stops = np.searchsorted(lines, np.maximum(heights, np.roll(heights, 1)), "right")
        winding = np.zeros(len(x), np.int16)
        for number, (x1, y1) in enumerate(self.corners):
            x0, y0 = self.corners[number - 1]
            if y0 != y1:
                band = slice(starts[number], stops[number])
                spanned = (y[band] < y0) != (y[band] < y1)
                crossed = spanned & (x[band] < x0 + (y[band] - y0) * ((x1 - x0) / (y1 - y0)))
                winding[band] += crossed * np.int16(1 if y1 > y0 else -1)
        inside = np.empty(len(x), bool)
        inside[order] = winding != 0
        return inside


class Picker:
    """Selects from one cloud as one viewpoint sees it. It never takes what is outside the picture or behind the camera.

    >>> points = np.array([[0, 0, 0.4], [0, 0, -0.4], [0.3, 0, 0]], np.float32)
    >>> from partlens.geometry.render import Camera
    >>> picker = Picker(Visibility(points), Viewpoint((800, 600), Camera(0, 0)))
    >>> picker.rows_in(Box((390, 290), (410, 310))).tolist()
    [0]
    >>> picker.rows_in(Box((390, 290), (410, 310)), through=True).tolist()
    [0, 1]
    """

    def __init__(self, visibility: Visibility, viewpoint: Viewpoint) -> None:
        self.visibility = visibility
        self.viewpoint = viewpoint

    def rows_in(self, region: Region, through: bool = False) -> np.ndarray:
        """The ascending rows of the visible points in a region, or, with `through`, of the covered ones too."""
        bounds = np.clip(np.reshape(region.bounds, (2, 2)), -1, np.add(self.viewpoint.size, 1))
        around = _bounds(bounds, 0 if through else self.visibility.reach(self._scale))
        rows = np.flatnonzero(_within(self._projected[0], self._projected[1], around))
        x, y, depths = (values.take(rows) for values in self._projected)
        wanted = region.contains(x, y)
        if (bounds < 0).any() or (bounds > self.viewpoint.size).any():
            wanted &= _within(x, y, (0, 0, *self.viewpoint.size))
        if not through and wanted.any():
            wanted &= self.visibility.seen(self.viewpoint.eye, self._scale, rows, [x, y, depths])
        return rows.compress(wanted)

    def row_at(self, position: Position) -> int:
        """The point drawn at a position, or else the visible one just beside it, or -1."""
        spacing = self.visibility.spacing
        rows = self.rows_in(Stroke(position, position, max(_CLICK_REACH, 1.3 * spacing * self._scale)))
        if not len(rows):
            return -1
        x, y, depths = self._projected[:, rows]
        aside = np.hypot(x - position[0], y - position[1]) * depths / self.viewpoint.focal_length
        bulge = splat_radius(spacing) ** 2 - aside**2
        covering = np.flatnonzero(bulge >= 0)
        if len(covering):
            return int(rows[covering[(depths[covering] - np.sqrt(bulge[covering])).argmin()]])
        return int(rows[aside.argmin()])

    def covered(self, mask: np.ndarray) -> np.ndarray:
        """(M, 2): where some of the masked points are that lie well behind others, to mark them in the picture."""
        step, (x, y, depths) = self._glance
        rows = np.flatnonzero(mask[::step] & _within(x, y, (0, 0, *self.viewpoint.size)))
        rows = rows[:: len(rows) // _MOST_MARKS + 1]
        front = self._in_front(x[rows], y[rows])
        rows = rows[~mask[::step][front] & (depths[rows] - depths[front] > _WELL_BEHIND)]
        return np.column_stack([x[rows], y[rows]])

    def hides(self, places: np.ndarray) -> np.ndarray:
        """(M,) bool: whether each of (M, 3) places, which need not be the cloud's, lies well behind its points."""
        x, y, depths = self.viewpoint.project(places)
        hidden = _within(x, y, (0, 0, *self.viewpoint.size))
        front = self._in_front(x[hidden], y[hidden])
        hidden[hidden] = (front >= 0) & (depths[hidden] - self._glance[1][2, front] > _WELL_BEHIND)
        return hidden

    def _in_front(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The nearest of the glance's points around each of these positions in the picture, or -1."""
        step, (across, down, depths) = self._glance
        cell = max(2.0 * self.visibility.spacing * step**0.5 * self.viewpoint.focal_length / self.viewpoint.distance, 2)
        width, height = (int(side / cell) + 1 for side in self.viewpoint.size)
        front = z_buffer(across / cell, down / cell, depths, (height, width))
        return front[(y / cell).astype(int), (x / cell).astype(int)]

    @cached_property
    def _glance(self) -> tuple[int, np.ndarray]:
        """A stride through the rows, and those few projected."""
        step = len(self.visibility.points) // _MARKED_FROM + 1
        return step, self.viewpoint.project(self.visibility.points[::step])

    @cached_property
    def _projected(self) -> np.ndarray:
        return self.viewpoint.project(self.visibility.points)

    @cached_property
    def _scale(self) -> float:
        """Pixels per unit, on the nearer side of what is in the picture."""
        x, y, depths = self._projected[:, :: max(1, self._projected.shape[1] // 4000)]
        depths = depths[_within(x, y, (0, 0, *self.viewpoint.size))]
        return self.viewpoint.focal_length / float(np.quantile(depths, 0.2) if len(depths) else self.viewpoint.distance)


def _bounds(positions: np.ndarray, margin: float = 0) -> Bounds:
    return *(positions.min(axis=0) - margin).tolist(), *(positions.max(axis=0) + margin).tolist()


def _within(x: np.ndarray, y: np.ndarray, bounds: Bounds) -> np.ndarray:
    left, top, right, bottom = bounds
    return (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
