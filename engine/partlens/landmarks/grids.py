"""A grid of cells over a photo: reading it at a pixel, and keeping it in the cache."""

import io
from functools import lru_cache

import numpy as np

_REACHES = (1, 2)


def taps(shape: tuple[int, ...], xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bilinear interpolation at (n, 2) places in 0..1: the (n, 4) cells, counted row by row, and their weights."""
    last = np.array([shape[1], shape[0]]) - 1
    exact = np.clip(xy * (last + 1) - 0.5, 0, last)
    low = exact.astype(np.int64)
    (left, top), (right, bottom), (across, down) = low.T, np.minimum(low + 1, last).T, (exact - low).T
    cells = np.stack([row * shape[1] + column for row in (top, bottom) for column in (left, right)], axis=1)
    weights = np.stack([row * column for row in (1 - down, down) for column in (1 - across, across)], axis=1)
    return cells, weights.astype(np.float32)


def read_at(grid: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """(rows, columns, width) → (n, width) float32."""
    cells, weights = taps(grid.shape, xy)
    return (weights[:, None] @ grid.reshape(-1, grid.shape[2]).astype(np.float32)[cells])[:, 0]


@lru_cache(maxsize=256)
def neighbours(rows: int, columns: int) -> np.ndarray:
    """(cells, 16): the eight cells around each, and the eight beyond them. The border repeats."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    steps = np.array([(y * far, x * far) for far in _REACHES for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
    return (row[:, None] + steps[:, 0]).clip(0, rows - 1) * columns + (column[:, None] + steps[:, 1]).clip(
        0, columns - 1
    )


def packed(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def unpacked(data: bytes) -> np.ndarray:
    return np.load(io.BytesIO(data))
