"""The cameras of a reconstruction, and how their pictures are turned to match upright photos."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

# By EXIF orientation: takes a position about the picture's centre, x right and y down, to the upright picture.
TURNS = np.array(
    [
        *([[1, 0], [0, 1]], [[1, 0], [0, 1]], [[-1, 0], [0, 1]], [[-1, 0], [0, -1]], [[1, 0], [0, -1]]),
        *([[0, 1], [1, 0]], [[0, -1], [1, 0]], [[0, -1], [-1, 0]], [[0, 1], [-1, 0]]),
    ],
    np.float32,
)


def turned(xy: np.ndarray, turn: int | np.ndarray) -> np.ndarray:
    """(K, 2) positions in 0..1 of a camera's picture, in 0..1 of the upright one.

    >>> turned(np.array([[0.25, 0.0]]), 6).tolist()
    [[1.0, 0.25]]
    """
    return np.einsum("...ij,...j->...i", TURNS[turn], xy - 0.5) + 0.5


@dataclass(frozen=True, eq=False)
class Cameras:
    """One row for each view, as COLMAP has it: x is right, y down and z forward in the camera's own picture."""

    poses: np.ndarray  # (V, 3, 4) float64, from the world to the camera
    sizes: np.ndarray  # (V, 2) width and height in the camera's pixels, which need not be the photo's
    pinholes: np.ndarray  # (V, 4) fx, fy, cx, cy in those pixels
    models: np.ndarray  # (V,) bytes, such as b"SIMPLE_RADIAL"
    parameters: np.ndarray  # (V, P) the model's own, padded with NaN

    @classmethod
    def without_distortion(cls, poses: np.ndarray, sizes: np.ndarray, pinholes: np.ndarray) -> Self:
        return cls(poses, sizes, pinholes, np.full(len(poses), b"PINHOLE"), pinholes)

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.poses)

    @cached_property
    def centres(self) -> np.ndarray:
        return -np.einsum("vji,vj->vi", self.poses[:, :, :3], self.poses[:, :, 3])

    def project(self, view: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(K, 2) positions in 0..1 of the camera's picture, with its distortion, and (K,) depths. NaN if behind it."""
        local = np.asarray(points, np.float64) @ self.poses[view, :, :3].T + self.poses[view, :, 3]
        depths = local[:, 2]
        if self.models[view].endswith(b"PINHOLE"):
            focal, principal = self.pinholes[view].reshape(2, 2)
            pixels = local[:, :2] / np.where(depths > 0, depths, np.nan)[:, None] * focal + principal
        else:
            import pycolmap  # slow to import, and the window has no need of it

            width, height = self.sizes[view].tolist()
            parameters = self.parameters[view][~np.isnan(self.parameters[view])]
            camera = pycolmap.Camera(model=self.models[view].decode(), width=width, height=height, params=parameters)
            pixels = np.reshape(camera.img_from_cam(local), (-1, 2))
        return pixels / self.sizes[view], depths
