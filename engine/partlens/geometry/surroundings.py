"""What lies above, below, beside, before and behind each point, which its nearest neighbours cannot tell."""

import numpy as np
from scipy.ndimage import uniform_filter

_CELL = 0.02  # of the diagonal
_TUBES = (3, 9)  # widths, in cells
_STOPS = np.array([-99, -17, -9, -4, -1, 2, 5, 10, 18, 100])  # in cells from the point's own
SHAPE = (len(_TUBES), 3, len(_STOPS) - 1)
SCALE = 32


def surroundings(points: np.ndarray) -> np.ndarray:
    """(N, *SHAPE) uint8: `SCALE · log(1 + count)` of the points in each stretch of a tube along each axis.

    The (N, 3) points are finite and in the upright unit frame. Mirroring them reverses the stretches along x.
    """
    cells = np.rint(points / _CELL).astype(np.intp)
    cells -= cells.min(axis=0)
    size = cells.max(axis=0) + 1
    grid = np.bincount(np.ravel_multi_index(tuple(cells.T), size), minlength=size.prod()).reshape(size)
    counts = np.empty((len(points), *SHAPE), np.float32)
    for axis in range(3):
        running = np.moveaxis(grid, axis, -1).cumsum(axis=-1, dtype=np.float32)
        running = np.pad(running, ((0, 0), (0, 0), (1, 0)))
        first, second = np.delete(cells, axis, axis=1).T
        stops = np.clip(cells[:, axis, None] + _STOPS, 0, size[axis])
        places = ((first * running.shape[1] + second) * running.shape[2])[:, None] + stops
        for tube, width in enumerate(_TUBES):
            sums = uniform_filter(running, (width, width, 1), mode="constant") * width**2
            counts[:, tube, axis] = np.diff(sums.take(places))
    return np.rint(SCALE * np.log1p(np.rint(counts))).astype(np.uint8)
