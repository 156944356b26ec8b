"""How a reconstruction stands in the 3D view: what is framed, from where, and how large its cameras are drawn."""

from typing import NamedTuple

import numpy as np

from partlens.geometry import detail
from partlens.geometry.neighbourhoods import neighbours
from partlens.geometry.render import Camera
from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import Visibility
from partlens.landmarks.reconstruction import Reconstruction

_FIRST_CAMERA = Camera(14, 14)
_MARGIN = 0.12  # of the diagonal, around the box that holds nearly all points
_MOST_SHRINKING = 1.9  # of the building, for the sake of having its cameras in the picture
_WIDEST_SPACING = (500, 5000), (0.012, 0.006)  # by the number of points; features cluster, so large splats hide them
_PYRAMID_SIZES = (0.015, 0.05)  # of the diagonal


class Setting(NamedTuple):
    """All in the display frame."""

    visibility: Visibility  # holds the points
    body: np.ndarray  # (N,) bool: all but the outliers
    surroundings: np.ndarray  # (M, 3): what the first picture holds
    camera: Camera  # and where that is taken from
    pyramids: np.ndarray  # (V, 5, 3): each camera's place, and then the corners of its photo


def setting_of(reconstruction: Reconstruction) -> Setting:
    frame = reconstruction.frame
    points, centres = frame.apply(reconstruction.cloud.points), frame.apply(reconstruction.centres)
    body = np.ones(len(points), bool)
    for column, (low, high) in zip(points.T, np.percentile(detail.sample(points), [2, 98], axis=0).T, strict=True):
        body &= (column >= low - _MARGIN) & (column <= high + _MARGIN)
    surroundings = _with_cameras(detail.sample(points, body), centres)
    visibility = Visibility(points, min(detail.spacing(points), float(np.interp(len(points), *_WIDEST_SPACING))))
    return Setting(visibility, body, surroundings, _FIRST_CAMERA, _pyramids(reconstruction, centres))


def camera_along(reconstruction: Reconstruction, view: int) -> Camera:
    """The turntable's camera that looks the way a view does."""
    x, y, z = -reconstruction.frame.rotation @ reconstruction.axes[view, 2]
    return Camera(float(np.degrees(np.arctan2(x, z)) % 360), float(np.degrees(np.arcsin(np.clip(y, -1, 1)))))


def _with_cameras(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """As many of the nearest cameras as leave the building large enough."""

    def distance(framed: np.ndarray) -> float:
        return float(np.linalg.norm(Viewpoint(camera=_FIRST_CAMERA).framing(framed, 0).eye))

    nearest, most = centres[np.argsort(np.linalg.norm(centres, axis=1))], _MOST_SHRINKING * distance(points)
    tries = (np.vstack([points, nearest[: round(share * len(nearest))]]) for share in (1, 0.9, 0.7, 0.5, 0.25))
    return next((framed for framed in tries if distance(framed) <= most), points)


def _pyramids(reconstruction: Reconstruction, centres: np.ndarray) -> np.ndarray:
    """Each has edges of one length whatever its lens, short enough to keep clear of the next camera."""
    if not len(centres):
        return np.empty((0, 5, 3), np.float32)
    size = np.clip(0.8 * np.median(neighbours(centres, 2)[0][:, -1]), *_PYRAMID_SIZES)
    rays = (reconstruction.corners(1.0) - reconstruction.centres[:, None]) @ reconstruction.frame.rotation.T
    rays *= size / np.linalg.norm(rays, axis=2, keepdims=True).mean(axis=1, keepdims=True)
    return np.concatenate([centres[:, None], centres[:, None] + rays], axis=1, dtype=np.float32)
