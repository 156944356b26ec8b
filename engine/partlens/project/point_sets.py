"""Sets of row numbers, stored in space that grows with the set and not with the cloud.

A stored set is a letter and a zlib stream: `G` for the uint32 gaps between the rows, or `B` for one bit a row.
"""

import zlib

import numpy as np


def pack_rows(rows: np.ndarray) -> bytes:
    """`rows` must be ascending."""
    if len(rows) * 32 < rows[-1]:
        return b"G" + zlib.compress(np.diff(rows, prepend=0).astype("<u4").tobytes(), 1)
    mask = np.zeros(rows[-1] + 1, bool)
    mask[rows] = True
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # searching scattered bits for repeats only wastes time
    return b"B" + packer.compress(np.packbits(mask).tobytes()) + packer.flush()


def unpack_rows(packed: bytes, points: int) -> np.ndarray:
    """The rows of a set in a cloud of `points` points. No honest set unpacks to more than a bit a point."""
    data = zlib.decompressobj().decompress(packed[1:], points // 8 + 1)
    if packed[:1] == b"G":
        return np.cumsum(np.frombuffer(data, "<u4"), dtype=np.int64)
    return np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8)).view(bool))
