"""A perspective camera on a turntable, and the picture that it sees."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from partlens.geometry.render import Camera

FIELD_OF_VIEW = 28.0  # degrees from the top of the picture to its bottom
_CLOSEST, _FARTHEST = 1e-4, 50.0  # in diagonals of the shape
_FILL = 0.8  # of the picture, when something is framed


@dataclass(frozen=True)
class Viewpoint:
    """Positions in the picture are in the unit of `size`, from its top left corner, with y down."""

    size: tuple[float, float] = (800, 600)
    camera: Camera = field(default_factory=Camera)
    target: tuple[float, ...] = (0.0, 0.0, 0.0)
    distance: float = 2.4
    cut: float | None = None  # whatever is farther than this in front of the target is cut away, to look into a room

    @property
    def eye(self) -> np.ndarray:
        return np.array(self.target) + self.distance * self.camera.axes[2]

    @property
    def focal_length(self) -> float:
        """The size in the picture of one unit at a depth of one."""
        return float(self.size[1] / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2)))

    @property
    def near(self) -> float:
        """Whatever is less deep than this counts as behind the camera."""
        return max(self.distance / 50, 0 if self.cut is None else self.distance - self.cut)

    @property
    def matrix(self) -> np.ndarray:
        """(3, 3): takes an offset from the eye to its x and y times its depth, and its depth."""
        right, up, towards = self.camera.axes
        return np.array([right, -up, [0, 0, 0]]) * self.focal_length - np.outer([*np.divide(self.size, 2), 1], towards)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(3, N) float32: the x, y and depth of (N, 3) points. Behind the camera, x and y are NaN."""
        rows = self.matrix
        with np.errstate(invalid="ignore", divide="ignore"):
            result = rows.astype(np.float32) @ points.T
            result -= (rows @ self.eye).astype(np.float32)[:, None]
            result[:2] /= result[2]
        np.copyto(result[:2], np.nan, where=result[2] < self.near)
        return result

    def orbited(self, across: float, down: float) -> Self:
        """As if the shape were turned by these degrees. Up stays up."""
        elevation = min(max(self.camera.elevation + down, -90), 90)
        return replace(self, camera=Camera((self.camera.azimuth - across) % 360, elevation))

    def panned(self, across: float, down: float) -> Self:
        """As if the shape were dragged this far in the picture."""
        right, up, _ = self.camera.axes
        shift = (down * up - across * right) * self.distance / self.focal_length
        return replace(self, target=tuple((self.target + shift).tolist()))

    def zoomed(self, factor: float, x: float, y: float) -> Self:
        """Magnified about a position in the picture."""
        distance = min(max(self.distance / factor, _CLOSEST), _FARTHEST)
        share = 1 - distance / self.distance
        moved = self.panned((self.size[0] / 2 - x) * share, (self.size[1] / 2 - y) * share)
        return replace(moved, distance=distance)

    def framing(self, points: np.ndarray, least_distance: float) -> Self:
        """Looking from the same direction at the middle of (N, 3) finite points, with all of them in the picture."""
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        right, up, towards = self.camera.axes @ (points - middle).T
        reach = np.maximum(np.abs(right) / self.size[0], np.abs(up) / self.size[1]) * 2 * self.focal_length / _FILL
        return replace(
            self, target=tuple(middle.tolist()), distance=max(float((towards + reach).max()), least_distance)
        )
