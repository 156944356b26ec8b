"""How a reconstruction stands in the 3D view: what is framed, from where, and how large its cameras are drawn."""

from typing import NamedTuple

import numpy as np

from partlens.geometry import detail
from partlens.geometry.neighbourhoods import neighbours
from partlens.geometry.render import Camera
from partlens.geometry.visibility import Visibility
from partlens.landmarks.reconstruction import Reconstruction

_FIRST_CAMERA = Camera(18, 20)
_MARGIN = 0.12  # of the diagonal, around the box that holds nearly all points
_NEAR_CAMERAS = 0.9  # diagonals from the middle; framing farther ones would leave the building tiny
_PYRAMID_SIZES = (0.012, 0.04)  # of the diagonal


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
    near = centres[np.linalg.norm(centres, axis=1) < _NEAR_CAMERAS]
    surroundings = np.vstack([detail.sample(points, body), near])
    return Setting(Visibility(points), body, surroundings, _FIRST_CAMERA, _pyramids(reconstruction, centres))


def camera_along(reconstruction: Reconstruction, view: int) -> Camera:
    """The turntable's camera that looks the way a view does."""
    x, y, z = -reconstruction.frame.rotation @ reconstruction.axes[view, 2]
    return Camera(float(np.degrees(np.arctan2(x, z)) % 360), float(np.degrees(np.arcsin(np.clip(y, -1, 1)))))


def _pyramids(reconstruction: Reconstruction, centres: np.ndarray) -> np.ndarray:
    """Each has edges of one length whatever its lens, short enough to keep clear of the next camera."""
    if not len(centres):
        return np.empty((0, 5, 3), np.float32)
    size = np.clip(0.8 * np.median(neighbours(centres, 2)[0][:, -1]), *_PYRAMID_SIZES)
    rays = (reconstruction.corners(1.0) - reconstruction.centres[:, None]) @ reconstruction.frame.rotation.T
    rays *= size / np.linalg.norm(rays, axis=2, keepdims=True).mean(axis=1, keepdims=True)
    return np.concatenate([centres[:, None], centres[:, None] + rays], axis=1, dtype=np.float32)
