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
_OVERHEAD, _SECTORS = 0.02, 12
_GRID_SIDE, _CELLS = 1.3, 64
_PYRAMID_SIZES = (0.015, 0.05)  # of the diagonal


class Setting(NamedTuple):
    """All in the display frame."""

    visibility: Visibility  # holds the points
    body: np.ndarray  # (N,) bool: all but the outliers
    surroundings: np.ndarray  # (M, 3): what the first picture holds
    camera: Camera  # and where that is taken from
    pyramids: np.ndarray  # (V, 5, 3): each camera's place, and then the corners of its photo
    is_room: bool  # the points surround the cameras
    cells: np.ndarray  # (N,) each point's place in a coarse grid

    def around(self, rows: np.ndarray) -> np.ndarray:
        """(N,) bool: these points and their neighbours. A photo sees too few of a wall's points to show the wall."""
        taken = np.zeros(_CELLS**3, bool)
        taken[self.cells[rows]] = True
        return taken.take(self.cells)


def setting_of(reconstruction: Reconstruction) -> Setting:
    frame = reconstruction.frame
    points, centres = frame.apply(reconstruction.cloud.points), frame.apply(reconstruction.centres)
    body = np.ones(len(points), bool)
    for column, (low, high) in zip(points.T, np.percentile(detail.sample(points), [2, 98], axis=0).T, strict=True):
        body &= (column >= low - _MARGIN) & (column <= high + _MARGIN)
    some = detail.sample(points, body)
    is_room = _surround(some, centres)
    camera = _from_the_side(some) if is_room else _FIRST_CAMERA
    visibility = Visibility(points, min(detail.spacing(points), float(np.interp(len(points), *_WIDEST_SPACING))))
    return Setting(
        visibility,
        body,
        _with_cameras(some, centres, camera),
        camera,
        _pyramids(reconstruction, centres),
        is_room,
        _cells(points),
    )


def camera_along(reconstruction: Reconstruction, view: int) -> Camera:
    """The turntable's camera that looks the way a view does."""
    x, y, z = -reconstruction.frame.rotation @ reconstruction.axes[view, 2]
    return Camera(float(np.degrees(np.arctan2(x, z)) % 360), float(np.degrees(np.arcsin(np.clip(y, -1, 1)))))


def _cells(points: np.ndarray) -> np.ndarray:
    steps = np.clip(np.nan_to_num(points / _GRID_SIDE + 0.5) * _CELLS, 0, _CELLS - 1).astype(np.int32)
    return steps @ np.array([_CELLS**2, _CELLS, 1], np.int32)


def _surround(points: np.ndarray, centres: np.ndarray) -> bool:
    """Whether most cameras have points above them on nearly every side. The ground is on every side of any."""
    enclosed = []
    for centre in centres[:: len(centres) // 30 + 1]:
        x, y, z = (points - centre).T
        sectors = np.histogram(np.arctan2(x, z)[y > _OVERHEAD], _SECTORS, (-np.pi, np.pi))[0]
        enclosed.append(np.count_nonzero(sectors > len(points) / 500) >= 0.75 * _SECTORS)
    return bool(sum(enclosed) > len(enclosed) / 2)


def _from_the_side(points: np.ndarray) -> Camera:
    x, z = np.linalg.eigh(np.cov(points[:, ::2].T))[1][:, 0]  # the shortest way across
    return Camera(float(np.degrees(np.arctan2(x, z)) % 180) + _FIRST_CAMERA.azimuth, _FIRST_CAMERA.elevation)


def _with_cameras(points: np.ndarray, centres: np.ndarray, camera: Camera) -> np.ndarray:
    """As many of the nearest cameras as leave the building large enough."""

    def distance(framed: np.ndarray) -> float:
        return float(np.linalg.norm(Viewpoint(camera=camera).framing(framed, 0).eye))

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
