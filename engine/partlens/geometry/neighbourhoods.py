"""Working on a sample of a cloud, and carrying the result back to every point."""

import numpy as np
from scipy.spatial import KDTree

_CHUNK = 1 << 20
_EXACT_UP_TO = 100_000
_CELLS = 256


def has_position(points: np.ndarray) -> np.ndarray:
    """(N,) bool: the rows without NaN or infinity."""
    finite = np.isfinite(points)
    return finite[:, 0] & finite[:, 1] & finite[:, 2]


def sample_rows(points: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` ascending rows that have a position; the same ones every time."""
    if len(points) > limit:
        rows = np.sort(np.random.default_rng(0).choice(len(points), limit, replace=False, shuffle=False))
        if has_position(points[rows]).all():
            return rows
    rows = np.flatnonzero(has_position(points))
    if len(rows) > limit:
        rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), limit, replace=False, shuffle=False))]
    return rows


def nearest_in_sample(sample: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(N,) int32: the row of `sample` nearest to each point, or -1 for a point without a position.

    In a large cloud, the points of one grid cell, 1/256 of the sample's longest side, share the answer for its centre.
    """
    nearest = np.full(len(points), -1, np.int32)
    if not len(sample):
        return nearest
    tree = KDTree(sample)
    if len(points) <= _EXACT_UP_TO:
        valid = has_position(points)
        nearest[valid] = tree.query(points[valid])[1]
        return nearest

    low, extent = sample.min(axis=0), np.ptp(sample, axis=0)
    cell = float(extent.max()) / _CELLS or 1.0
    shape = tuple((extent / cell).astype(int) + 1)
    table = np.full(np.prod(shape), -1, np.int32)
    for start in range(0, len(points), _CHUNK):
        chunk = points[start : start + _CHUNK]
        cells = np.zeros(len(chunk), np.int32)
        for axis, count in enumerate(shape):
            steps = np.fmin(np.fmax((chunk[:, axis] - low[axis]) / np.float32(cell), 0), count - 1)  # NaN becomes 0
            cells = cells * np.int32(count) + steps.astype(np.int32)
        new = np.unique(cells[table[cells] < 0])
        table[new] = tree.query(low + (np.column_stack(np.unravel_index(new, shape)) + 0.5) * cell)[1]
        nearest[start : start + _CHUNK] = np.where(has_position(chunk), table[cells], -1)
    return nearest


def neighbours(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(N, k) distances and rows of each point's nearest points, itself included. k is `count`, or N if that is less."""
    return KDTree(points).query(points, np.arange(min(count, len(points))) + 1)
