"""Sets of row numbers, stored in space that grows with the set and not with the cloud."""

import zlib

import numpy as np


def pack_rows(rows: np.ndarray) -> bytes:
    """`rows` must be ascending."""
    return zlib.compress(np.diff(rows, prepend=0).astype("<u4").tobytes(), 1)


def unpack_rows(packed: bytes) -> np.ndarray:
    return np.cumsum(np.frombuffer(zlib.decompress(packed), "<u4"), dtype=np.int64)
