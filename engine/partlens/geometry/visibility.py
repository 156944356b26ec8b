"""Which points lie on the surface that a viewpoint sees.

A z-buffer alone cannot say: the far side shows through the gaps between points, and in a dense cloud most points of the
near side lose their pixel to a neighbour. So its gaps are closed, and a point counts if it is close to the result.
"""

from functools import cached_property

import numpy as np

from partlens.geometry import detail
from partlens.geometry.plates import THINNEST, Plates
from partlens.geometry.render import Camera
from partlens.geometry.zbuffer import spread, z_buffer

_STEEPEST = 6.0  # the slope of a surface seen at a grazing angle
_SMALLEST_CELL = 1.5  # pixels
_MOST_SLACK = 0.075  # of the diagonal
# The usual camera first. Another one must show this much more to be worth the change.
_CAMERAS = {Camera(): 1.0, Camera(-35, 20): 1.4, Camera(145, 20): 1.8, Camera(215, 20): 1.8, Camera(35, -20): 1.8}
_GLANCE_POINTS, _GLANCE_CELLS = 3000, 28


def clearest_camera(points: np.ndarray, mask: np.ndarray) -> Camera:
    """One of a few cameras from which the masked ones among (N, 3) upright points are not hidden by the rest."""
    own = points.compress(mask, axis=0)
    own = own[:: len(own) // _GLANCE_POINTS + 1]
    both = np.concatenate([own, points[:: len(points) // _GLANCE_POINTS + 1]])

    def shown(camera: Camera) -> float:
        x, y, nearness = camera.axes @ both.T
        nearness[: len(own)] += 0.01  # or they would lose to their own copies among all the points
        front = z_buffer((x + 0.5) * _GLANCE_CELLS, (y + 0.5) * _GLANCE_CELLS, -nearness, (_GLANCE_CELLS,) * 2)
        return np.count_nonzero((front >= 0) & (front < len(own))) / _CAMERAS[camera]

    return max(_CAMERAS, key=shown)


class Visibility:
    """What is known of (N, 3) points of the upright unit frame whatever the viewpoint. NaN rows are not there."""

    def __init__(self, points: np.ndarray, spacing: float | None = None) -> None:
        self.points = points
        self.spacing = detail.spacing(points) if spacing is None else spacing
        # Closing every last hole in a sparse cloud would close the gaps between its slats too.
        self._hole = self.spacing * float(np.interp(self.spacing, [0.003, 0.012], [2.8, 1.45]))

    @cached_property
    def plates(self) -> Plates:
        return Plates(self.points, thickest=max(3 * THINNEST, 2 * self.spacing))

    def reach(self, scale: float) -> float:
        """From how many pixels away a point can matter to another, at `scale` pixels per unit."""
        return 4 * (self._hole * scale + self._cell(scale))

    def seen(self, eye: np.ndarray, scale: float, rows: np.ndarray, projected: list[np.ndarray]) -> np.ndarray:
        """(M,) bool for rows and their x, y and depths. It holds for those that have all within `reach` among them."""
        cell = self._cell(scale)
        x, y = (np.floor(values * (1 / cell)).astype(np.int32) for values in projected[:2])
        border = round(self._hole * scale / cell) + 3  # room for the closing to grow into
        x -= x.min() - border
        y -= y.min() - border
        depths = projected[2]
        dots = np.full((y.max() + border, x.max() + border), depths.max() + 1)
        cells = (y * dots.shape[1] + x).astype(np.intp)
        np.minimum.at(dots.ravel(), cells, depths)  # depths alone, which is far quicker than `z_buffer`'s row numbers
        front, slack = self._surface(dots, scale)
        behind = depths - front.take(cells)
        seen = behind <= slack.take(cells)
        unsure = np.flatnonzero(seen & (behind > THINNEST - 3 * self.spacing))
        seen[unsure] = ~self.plates.on_far_side(self.points.take(rows[unsure], axis=0), eye)
        return seen

    def _cell(self, scale: float) -> float:
        """The side of a cell of the depth image, in pixels."""
        return max(detail.splat_radius(self.spacing) * scale / 2, _SMALLEST_CELL)

    def _surface(self, dots: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """From a depth image with holes: the closed one, and how far behind it a point of that surface may lie."""
        cell, splat, empty = self._cell(scale) / scale, detail.splat_radius(self.spacing), dots.max()
        grow, keep = max(2, round(self._hole / cell)), round(splat / cell)
        front = spread(spread(dots, grow, np.minimum, empty), grow - keep, np.maximum, 0)
        # The gentler side is the slope, for the steeper one may be an edge. A rim borrows the slope beside it.
        rise = np.minimum(spread(front, grow, np.maximum, 0) - front, front - spread(front, grow, np.minimum, empty))
        slope = spread(np.minimum(rise, _STEEPEST * grow * cell), grow + keep, np.maximum, 0) / (grow * cell)
        roughness = max(min(max(5 / scale, 5 * self.spacing), THINNEST), splat)
        return np.ascontiguousarray(front), np.minimum(roughness + slope * ((keep + 0.8) * cell), _MOST_SLACK)
