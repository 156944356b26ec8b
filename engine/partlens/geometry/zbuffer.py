"""Which point is nearest at each pixel. It needs no GL, and serves views, thumbnails and visible-only selection."""

import numpy as np

_EMPTY = np.iinfo(np.int64).max
_CHUNK = 1 << 18


def z_buffer(
    columns: np.ndarray, rows: np.ndarray, depths: np.ndarray, shape: tuple[int, int], radius: int = 0
) -> np.ndarray:
    """(H, W) int32: the number of the point with the least depth at each pixel, or -1. The first point wins a tie.

    A point covers the pixels within `radius` of its own. Points outside the image, or with a NaN, are skipped.

    >>> z_buffer(np.array([0.5, 0.9, 2.0]), np.zeros(3), np.array([7.0, -1.0, 3.0]), (1, 3)).tolist()
    [[1, -1, 2]]
    """
    height, width = shape
    keys = np.full(height * width, _EMPTY)
    for start in range(0, len(depths), _CHUNK):
        x, y, z = (values[start : start + _CHUNK] for values in (columns, rows, depths))
        seen = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height) & ~np.isnan(z))
        pixels = y[seen].astype(np.intp) * width + x[seen].astype(np.intp)
        np.minimum.at(keys, pixels, _in_order(z[seen]) << 32 | seen + start)
    # The low half of a key is the point's number, and that of an empty one reads as -1.
    return spread(keys.reshape(shape), radius, np.minimum, _EMPTY).astype(np.int32)


def spread(image: np.ndarray, radius: int, combine: np.ufunc, outside: float) -> np.ndarray:
    """Combine the values in an octagon around each pixel: the least, the greatest or, with `np.add`, a weighted sum.

    An octagon is the sum of four lines, and a line doubles with each pass, so the cost grows with log(radius).
    """
    if radius <= 0:
        return image
    slanted = min(round(0.29 * radius), (radius - 1) // 2)
    straight = radius - 2 * slanted
    height, width = image.shape
    stride = width + 2 * radius
    padded = np.full((height + 2 * radius + 1, stride), outside, image.dtype)
    padded[radius : radius + height, radius : radius + width] = image
    flat = padded.ravel()
    for step, reach in ((1, straight), (stride, straight), (stride + 1, slanted), (stride - 1, slanted)):
        covered = 1
        while covered <= 2 * reach:
            jump = min(covered, 2 * reach + 1 - covered)
            flat = combine(flat[: -jump * step], flat[jump * step :])
            covered += jump
    # Each line ran forwards only, which moved the image back by the sum of their reaches.
    start = 2 * slanted
    return flat[start : start + height * stride].reshape(height, stride)[:, :width]


def _in_order(depths: np.ndarray) -> np.ndarray:
    """int64 values that fit in 32 bits and sort as the depths do."""
    bits = depths.astype(np.float32).view(np.int32)
    return (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
