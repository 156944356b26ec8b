"""Draws a point cloud as a solid, shaded object, with NumPy alone.

Each point lands on one pixel. A morphological closing then fills the gaps between the points without fattening
thin pieces, as big splats would, and the light comes from the slopes of the closed depth image.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from partlens.geometry.zbuffer import spread, z_buffer

GREY = (186, 190, 198)
_EYE_DISTANCE = 2.4  # in diagonals of the shape
_MARGIN = 0.06  # of the image, on each side
_POINTS_PER_PIXEL = 2  # more than this add nothing to an image
_SURFACE_REACH = 1.55  # in gaps; more than the outline's 1, so slats stay apart and yet the far side never shows
_LIGHT = (-0.42, 0.66, 0.62)  # towards the upper left, as the camera sees it


@dataclass(frozen=True)
class Camera:
    """Looks at an upright shape. In degrees: azimuth 0 faces its front (+Z), 90 its +X side; elevation 90 its top."""

    azimuth: float = 35.0
    elevation: float = 20.0

    @property
    def axes(self) -> np.ndarray:
        """(3, 3): the image's right and up, and the direction towards the camera, as rows."""
        angles = np.radians([self.azimuth, self.elevation])
        (sin_a, sin_e), (cos_a, cos_e) = np.sin(angles), np.cos(angles)
        return np.array(
            [[cos_a, 0, -sin_a], [-sin_a * sin_e, cos_e, -cos_a * sin_e], [sin_a * cos_e, sin_e, cos_a * cos_e]]
        )


@dataclass(frozen=True)
class Rendering:
    """A square picture, of which only the box around the shape is stored."""

    size: int
    corner: tuple[int, int]  # the box's left and top
    colour: Image.Image
    opacity: Image.Image
    point_rows: np.ndarray  # covers the box too, on a coarser grid

    def rgba(self) -> Image.Image:
        return self._pasted(Image.merge("RGBA", [*self.colour.split(), self.opacity]), 0, None)

    def on_white(self) -> np.ndarray:
        """(size, size, 3) uint8."""
        return np.asarray(self._pasted(self.colour, (255, 255, 255), self.opacity))

    def index(self) -> np.ndarray:
        """(size, size) int32: the row of the point shown at each pixel, or -1."""
        rows = Image.fromarray(self.point_rows).resize(self.colour.size, Image.Resampling.NEAREST)
        return np.asarray(self._pasted(rows, -1, Image.fromarray(np.asarray(self.opacity) >= 128)))

    def _pasted(self, box: Image.Image, background: int | tuple[int, ...], mask: Image.Image | None) -> Image.Image:
        page = Image.new(box.mode, (self.size, self.size), background)
        page.paste(box, self.corner, mask)
        return page


def render(points: np.ndarray, colours: np.ndarray | None, camera: Camera, size: int) -> Rendering:
    """Draw (N, 3) points of the upright unit frame so that they fill a square image, in uint8 colours or grey."""
    return Scene(points, colours, size).render(camera)


class Scene:
    """The work that `render` can share between cameras."""

    def __init__(self, points: np.ndarray, colours: np.ndarray | None, size: int) -> None:
        limit = _POINTS_PER_PIXEL * size * size
        rows = np.flatnonzero(np.isfinite(points[:, 0] + points[:, 1] + points[:, 2]))
        if len(rows) > limit:  # at random, because a stride would cut stripes out of a scan
            rows = rows[np.unique(np.random.default_rng(0).integers(len(rows), size=limit))]
        self._size = size
        self._rows = rows.astype(np.int32)
        self._points = points[rows].astype(np.float32)
        self._colours = None if colours is None else colours[rows].T.astype(np.float32)
        self._gap = _typical_gap(self._points)

    def render(self, camera: Camera, steady: bool = False) -> Rendering:
        """A `steady` picture has room for the shape at any angle, so that it neither jumps nor grows as it turns."""
        if not len(self._rows):
            return Rendering(
                self._size, (0, 0), Image.new("RGB", (1, 1)), Image.new("L", (1, 1)), np.zeros((1, 1), np.int32)
            )
        x, y, depths, scale = self._project(camera, steady)
        gap = min(self._gap * scale, self._size / 16)
        border = round(_SURFACE_REACH * gap) + 3
        left, top = int(x.min()) - border, int(y.min()) - border
        x, y = x - left, y - top

        step = 1 + int(gap / 3.6)  # the surface is lit on a grid no finer than the points can fill
        width, height = ((int(each.max() + border) // step + 1) * step for each in (x, y))
        opacity, coverage = _outline(x, y, gap, (height, width))
        coverage = coverage[step // 2 :: step, step // 2 :: step] / np.float32(255)
        colour, point_rows = self._surface(x / step, y / step, depths / step, gap / step, coverage)
        colour = colour.resize((width, height), Image.Resampling.BILINEAR)
        return Rendering(self._size, (left, top), colour, Image.fromarray(opacity), point_rows)

    def _surface(
        self, x: np.ndarray, y: np.ndarray, depths: np.ndarray, gap: float, coverage: np.ndarray
    ) -> tuple[Image.Image, np.ndarray]:
        """The lit colour at each pixel, and the row of the point that it came from."""
        order = np.argsort(depths)  # from here on, the point with the least number is in front
        x, y, depths, empty = x[order], y[order], depths[order], len(order)
        dots = z_buffer(x, y, depths, coverage.shape).view(np.uint32)
        dots = np.minimum(dots, empty).astype(np.min_scalar_type(empty))
        reach = max(2, round(_SURFACE_REACH * gap))
        closed = spread(spread(dots, reach, np.minimum, empty), reach - 1, np.maximum, empty)
        depth = depths.take(closed, mode="clip")
        light = _light(depth, (coverage > 0.4) & (closed < empty), gap) * (0.5 + 0.5 * coverage)

        # The closing smears colours along slopes, so they grow again from the points that lie on the surface.
        unsplatted = spread(depth, 1, np.maximum, -np.inf)
        hidden = depths > unsplatted[y.astype(np.intp), x.astype(np.intp)] + gap
        dots[np.append(hidden, False).take(dots)] = empty
        for radius in (1, 1, 2, reach):
            dots = np.where(dots == empty, spread(dots, radius, np.minimum, empty), dots)
        nearest = order.take(np.where(dots == empty, closed, dots), mode="clip")

        sheen = 22 * light * light  # keeps the form of black objects readable
        paints = GREY if self._colours is None else self._colours.take(nearest, axis=1)
        channels = [Image.fromarray(np.minimum(paint * light + sheen, 255).astype(np.uint8)) for paint in paints]
        return Image.merge("RGB", channels), self._rows.take(nearest)

    def _project(self, camera: Camera, steady: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Each point's column, row and depth in pixels, and the pixels per unit."""
        right, up, towards = camera.axes.astype(np.float32) @ self._points.T
        perspective = 1 / (1 - towards / _EYE_DISTANCE)
        x, y = right * perspective, -up * perspective
        if steady:
            scale = self._size * (1 - _MARGIN)
            return x * scale + self._size / 2, y * scale + self._size / 2, -towards * scale, scale
        scale = self._size * (1 - 2 * _MARGIN) / float(max(np.ptp(x), np.ptp(y), 1e-3))
        x, y = ((each - (each.min() + each.max()) / 2) * scale + self._size / 2 for each in (x, y))
        return x, y, -towards * scale, scale


def _typical_gap(points: np.ndarray) -> float:
    """The radius of the holes that the sampling leaves in a surface. Even sampling leaves smaller ones than random."""
    neighbours = 8
    if len(points) <= neighbours:
        return np.inf
    tree = KDTree(points, leafsize=32, compact_nodes=False, balanced_tree=False)
    distances, _ = tree.query(points[:: max(1, len(points) // 128)], [2, neighbours + 1])
    closest, reach = np.median(distances, axis=0)
    spacing = reach * np.sqrt(np.pi / neighbours)
    return float(np.interp(closest, [0.5 * spacing, 0.8 * spacing], [1.15, 0.92]) * spacing)


def _outline(x: np.ndarray, y: np.ndarray, gap: float, box: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """(H, W) uint8 each: the shape's opacity, and how much of each pixel's surroundings it covers."""
    dots = np.zeros(box, np.uint8)
    dots[y.astype(np.intp), x.astype(np.intp)] = 1
    reach, splat, feather = (max(1, round(share * gap)) for share in (1.0, 0.25, 0.45))
    splats = spread(dots, splat, np.maximum, 0)
    closed = spread(spread(splats, reach - splat, np.maximum, 0), reach - splat, np.minimum, 0)
    coverage = (_blur(closed.astype(np.float32), feather) * 255).astype(np.uint8)
    opacity = (np.arange(256) / 255 - 0.4) * max(2.0, 0.7 * gap) + 0.5
    return (np.clip(opacity, 0, 1) * 255).astype(np.uint8).take(coverage), coverage


def _light(depth: np.ndarray, inside: np.ndarray, gap: float) -> np.ndarray:
    """(H, W) float32 brightness: a key light on the smoothed slopes, dimmed in hollows and along steps in depth."""
    across, down = np.zeros_like(depth), np.zeros_like(depth)
    across[:, :-1], down[:-1] = depth[:, 1:] - depth[:, :-1], depth[1:] - depth[:-1]
    step = (np.abs(across) + np.abs(down) > 4 * gap + 4) & inside
    across, down = _averages([across, down], inside & ~step, max(2, round(1.7 * gap)))
    facing = (across * _LIGHT[0] - down * _LIGHT[1] + _LIGHT[2]) / np.sqrt(across * across + down * down + 1)

    size = max(depth.shape)
    (around,) = _averages([depth], inside, max(2, size // 20))
    hollow = np.clip((depth - around) * (5 / size), 0, 0.4) * inside
    return (0.56 + 0.52 * np.maximum(facing, 0)) * (1 - _blur(hollow + step * np.float32(0.3), 1))


def _averages(images: list[np.ndarray], where: np.ndarray, radius: int) -> list[np.ndarray]:
    """Each image blurred, counting only some of the pixels."""
    weights = where.astype(np.float32)
    total = spread(weights, radius, np.add, 0) + 1e-6
    return [spread(image * weights, radius, np.add, 0) / total for image in images]


def _blur(image: np.ndarray, radius: int) -> np.ndarray:
    return spread(image, radius, np.add, 0) / _total_weight(radius)


@cache
def _total_weight(radius: int) -> float:
    return float(spread(np.ones((2 * radius + 1,) * 2), radius, np.add, 0).max())
