"""Thin plates: two parallel sheets of points, so close together that a depth image cannot tell them apart."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from partlens.geometry import detail

THINNEST = 0.005  # of the diagonal; sheets closer than this are one surface
_ANCHORS = 4000
_NEIGHBOURS = 40
_VOXELS = 40  # along each side of the grid that finds a point's anchor


class Plates:
    """Fitted around a few thousand of the (N, 3) points, so the cost does not grow with the cloud."""

    def __init__(self, points: np.ndarray, thickest: float) -> None:
        some = detail.sample(points)
        anchors = np.random.default_rng(0).permutation(some)[:_ANCHORS].astype(float)
        self._corner = some.min(axis=0)
        self._voxels_a_unit = (_VOXELS - 1) / np.maximum(some.max(axis=0) - self._corner, 0.25)

        neighbours = KDTree(anchors).query(anchors, range(1, min(_NEIGHBOURS, len(anchors)) + 1))[1]
        normals, levels, scatter = _fit_two_sheets(anchors[neighbours])
        gaps = np.abs(levels[:, 1] - levels[:, 0])
        is_plate = (gaps > THINNEST) & (gaps < thickest) & (scatter < gaps / 6)
        self._planes = (np.vstack([normals.T, levels.mean(axis=1), gaps]) * is_plate).astype(np.float32)

        grid = np.full((_VOXELS,) * 3, -1)
        beside = neighbours[:, :4]  # stands in where a fit has failed by chance
        grid.flat[self._voxels(anchors)] = beside[np.arange(len(anchors)), is_plate[beside].argmax(axis=1)]
        nearest = distance_transform_edt(grid < 0, 1 / self._voxels_a_unit, return_distances=False, return_indices=True)
        self._anchors = grid[tuple(nearest)]

    def on_far_side(self, points: np.ndarray, eye: np.ndarray) -> np.ndarray:
        """(M,) bool: whether each of (M, 3) finite points is in the sheet of a plate that faces away from the eye."""
        anchors = self._anchors.take(self._voxels(points))
        rows = np.flatnonzero(self._planes[4].take(anchors))
        facing = self._planes * np.sign(eye @ self._planes[:3] - self._planes[3]).astype(np.float32)
        *normal, middle, gap = facing.take(anchors[rows], axis=1)
        height = sum(along * column.take(rows) for along, column in zip(normal, points.T, strict=True)) - middle
        result = np.zeros(len(points), bool)
        result[rows] = (height < 0) & (height > -np.abs(gap))
        return result

    def _voxels(self, points: np.ndarray) -> np.ndarray:
        x, y, z = (
            np.clip((column - low) * factor, 0, _VOXELS - 1).astype(np.int32)
            for column, low, factor in zip(points.T, self._corner, self._voxels_a_unit, strict=True)
        )
        return (x * _VOXELS + y) * _VOXELS + z


def _fit_two_sheets(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two parallel planes for each of (M, K, 3) patches: (M, 3) normals, (M, 2) levels along them, (M,) scatter."""
    centred = patches - patches.mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(centred.mT @ centred)[1][:, :, :1]
    for _ in range(3):
        heights = (patches @ normals)[:, :, 0]
        upper = heights > heights.mean(axis=1, keepdims=True)
        sheets = np.stack([~upper, upper], axis=1).astype(float)
        sizes = sheets.sum(axis=2, keepdims=True)
        middles = sheets @ patches / np.maximum(sizes, 1)
        centred = patches - sheets.mT @ middles
        variances, axes = np.linalg.eigh(centred.mT @ centred / patches.shape[1])
        normals = axes[:, :, :1]
    scatter = np.where(sizes.min(axis=(1, 2)) >= 4, np.sqrt(np.abs(variances[:, 0])), np.inf)
    return normals[:, :, 0], (middles @ normals)[:, :, 0], scatter
