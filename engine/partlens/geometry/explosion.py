"""The exploded view."""

import numpy as np

from partlens.cloud import per_point
from partlens.geometry.neighbourhoods import has_position


def exploded(points: np.ndarray, segments: np.ndarray, amount: float = 0.7) -> np.ndarray:
    """(N, 3) upright points, with each segment moved outwards by `amount` times its middle's offset from the origin.

    >>> exploded(np.array([[1.0, 0, 0], [3, 0, 0], [0, -1, 0]], np.float32), np.array([5, 5, 9]), 1).tolist()
    [[3.0, 0.0, 0.0], [5.0, 0.0, 0.0], [0.0, -2.0, 0.0]]
    """
    ids = np.unique(segments).tolist()
    numbers = per_point(segments, {segment: number for number, segment in enumerate(ids)}, 0, np.intp)
    valid = has_position(points)
    sizes = np.maximum(np.bincount(numbers, valid), 1)
    result = points.copy()
    for column in result.T:
        column += (np.bincount(numbers, np.where(valid, column, 0)) * amount / sizes).astype(points.dtype)[numbers]
    return result
