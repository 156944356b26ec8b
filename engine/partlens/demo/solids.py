"""The two solids that all demo furniture is made of, sampled evenly and without random numbers. Units are metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

_GOLDEN = (5**0.5 - 1) / 2
ROUND, ROUNDED, SQUARE = 2.0, 4.0, 16.0  # exponents of a superellipse


class Rod:
    """A bar along a path of (K, 3) points. Radii that vary along it make tapers, turned legs, discs and balls.

    The section's first axis stays close to `side`, and its second is `flatness` times as long.
    """

    def __init__(
        self,
        path: ArrayLike,
        radii: float | Sequence[float],
        section: float = ROUND,
        flatness: float = 1.0,
        side: Sequence[float] = (1, 0, 0),
    ) -> None:
        self._path = np.array(path, float)
        self._radii = np.broadcast_to(radii, len(self._path))
        self._section, self._side = _superellipse(section) * (1, flatness), np.array(side, float)
        self._around = _lengths(self._section)
        steps = np.hypot(_steps(self._path), self._radii[1:] - self._radii[:-1])
        self._areas = np.append(0, np.cumsum(steps * (self._radii[1:] + self._radii[:-1]) / 2 * self._around[-1]))
        self._length = steps.sum()
        self.area = self._areas[-1]

    def sample(self, spacing: float) -> np.ndarray:
        along, around = _lattice(round(max(self.area / spacing**2, 3 * self._length / spacing, 12)))
        # Squared radii grow in step with the area of a cone, so blending them keeps a disc even.
        radii = np.sqrt(np.interp(along * self.area, self._areas, self._radii**2))
        ahead = np.vstack([self._path[1:], self._path[-1:]]) - np.vstack([self._path[:1], self._path[:-1]])
        ahead[(ahead == 0).all(axis=1)] = self._path[-1] - self._path[0]
        second = _unit(ahead[:, [1, 2, 0]] * self._side[[2, 0, 1]] - ahead[:, [2, 0, 1]] * self._side[[1, 2, 0]])
        ahead = _unit(ahead)
        first = _unit(self._side - ahead * (ahead @ self._side)[:, None])
        frames = _blend(np.hstack([self._path, first, second]), self._areas, along)
        offsets = _blend(self._section, self._around, around) * radii[:, None]
        return frames[:, :3] + frames[:, 3:6] * offsets[:, :1] + frames[:, 6:] * offsets[:, 1:]


@dataclass(frozen=True)
class Slab:
    """A board or a cushion. It lies flat with its length along Z, until `pitch` lifts its rear edge."""

    centre: Sequence[float]
    width: float
    length: float
    thickness: float
    outline: float = SQUARE
    soft: bool = False  # has rounded edges and domed faces
    pitch: float = 0.0  # in radians; a right angle stands it up, facing +Z
    bend: float = 0.0  # the angle through which its width curls towards its upper face
    taper: float = 0.0  # the share by which its rear edge is narrower, and its front edge wider

    @property
    def area(self) -> float:
        face = self.width * self.length * (1 - 0.86 / self.outline**2)
        return 2 * face + 2 * (self.width + self.length) * self.thickness

    def sample(self, spacing: float) -> np.ndarray:
        half = np.array([self.width, self.length]) / 2
        edge_radius = min(self.thickness / 2, 0.05) if self.soft else 0.0
        face = 2 * np.column_stack(_lattice(round(self.width * self.length / spacing**2))) - 1
        reach = (np.abs(face) ** self.outline).sum(axis=1)
        face = face[reach < 1]
        heights = 0.5 + self.soft * 0.12 * (1 - face**2).prod(axis=1)
        face = face * (half - edge_radius / 2)

        rim = _superellipse(self.outline)
        lengths = _lengths(rim * half)
        around, levels = _lattice(round(lengths[-1] / spacing * max(1.5, self.thickness / spacing)))
        levels = levels - 0.5
        edge = _blend(rim, lengths, around) * (half - edge_radius * 8 * levels[:, None] ** 4)

        x, z = np.vstack([face, face * (-1, 1), edge]).T
        y = np.concatenate([heights, -heights, levels]) * self.thickness
        x = x * (1 + self.taper * z / half[1])
        if self.bend:
            radius = self.width / self.bend
            x, y = (radius - y) * np.sin(x / radius), radius - (radius - y) * np.cos(x / radius)
        sin, cos = np.sin(self.pitch), np.cos(self.pitch)
        return np.column_stack([x, y * cos - z * sin, y * sin + z * cos]) + self.centre


def curve(*corners: ArrayLike, rounding: float = 0.05) -> np.ndarray:
    """(K, 3): a path through the corners, each of which is cut round over a length of `rounding`."""
    points = np.array(corners, float)
    t = np.linspace(0, 1, 6)[:, None]
    path = [points[:1]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = ((to - corner) * min(0.48, rounding / np.linalg.norm(to - corner)) for to in (before, after))
        path.append(corner + (1 - t) ** 2 * start + t**2 * end)
    return np.vstack([*path, points[-1:]])


def turned(bottom: ArrayLike, top: ArrayLike, profile: Sequence[tuple[float, float]], section: float = ROUND) -> Rod:
    """A straight rod with a (share of its length, radius) profile."""
    shares, radii = zip(*profile, strict=True)
    return Rod(np.add(bottom, np.outer(shares, np.subtract(top, bottom))), radii, section)


def ring(height: float, radius: float, thickness: float) -> Rod:
    x, z = _superellipse(ROUND).T * radius
    return Rod(np.column_stack([x, np.full(len(x), height), z]), thickness, side=(0, 1, 0))


def spokes(count: int, radius: float, turn: float = 0.0) -> list[tuple[float, float]]:
    """(x, z) of points spread round a circle, starting `turn` of a step from the front."""
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    return list(zip(radius * np.sin(angles), radius * np.cos(angles), strict=True))


def _lattice(count: int) -> tuple[np.ndarray, np.ndarray]:
    """A Fibonacci lattice on the unit square, which stays even however the square is stretched."""
    numbers = np.arange(count) + 0.5
    return numbers / count, numbers * _GOLDEN % 1


@cache
def _superellipse(exponent: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 65)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return circle / (np.abs(circle) ** exponent).sum(axis=1, keepdims=True) ** (1 / exponent)


def _steps(path: np.ndarray) -> np.ndarray:
    return np.sqrt(((path[1:] - path[:-1]) ** 2).sum(axis=1))


def _lengths(path: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(_steps(path)))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors**2).sum(axis=1, keepdims=True))


def _blend(rows: np.ndarray, totals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The rows interpolated at shares of a running total."""
    places = np.interp(shares * totals[-1], totals, np.arange(len(rows)))
    before = np.minimum(places.astype(int), len(rows) - 2)
    return rows[before] + (rows[1:] - rows[:-1])[before] * (places - before)[:, None]
