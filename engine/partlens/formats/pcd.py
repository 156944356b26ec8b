"""The Point Cloud Library's PCD, in its three encodings."""

import struct
from itertools import islice
from pathlib import Path

import numpy as np

from partlens.errors import InputError
from partlens.formats.columns import shape_from_columns
from partlens.formats.numbers import Dialect, blocks, parse_rows
from partlens.formats.shape import ReadOptions, Shape, check_count, check_length

_BEST_PACKING = 88  # LZF makes 264 bytes of 3
_HEADER_LINES = 10
_PADDING = "#$%&~~"  # how pypcd4 renames the fields called _


def read_pcd(path: Path, options: ReadOptions) -> Shape:
    from pypcd4 import Encoding, MetaData, PointCloud  # slow to import

    with path.open("rb") as file:
        lines = []
        for line in islice(iter(lambda: file.readline(1 << 16), b""), 1000):
            lines.append(line.decode(errors="replace").strip())
            if lines[-1].startswith("DATA"):
                break
        else:
            raise InputError("It has no complete PCD header.")
        if sum(not line.startswith("#") for line in lines if line) > _HEADER_LINES:  # pypcd4 reads no further
            raise InputError("Its PCD header is damaged: it has too many lines.")
        header = MetaData.parse_header(lines)
        check_count(header.points)
        if sum(header.count) > 10_000:
            raise InputError(f"It claims {sum(header.count):,} values a point, and the limit is 10,000.")
        layout = header.build_dtype()
        names = layout.names or ()
        if header.data == Encoding.ASCII:
            table = parse_rows(blocks(file), Dialect(len(names)), len(lines) + 1)
            check_length(header.points, len(table[0]))
            columns = {name: _typed(name, table.pop(0), layout[name]) for name in names}
        else:
            size = path.stat().st_size - file.tell()
            if header.data != Encoding.BINARY:
                packed, unpacked = struct.unpack("<II", file.read(8))
                if packed > size or unpacked > _BEST_PACKING * packed:
                    raise InputError("It is cut short, or its compressed data is damaged.")
                size = unpacked
            check_length(header.points, size // layout.itemsize)
            file.seek(0)
            rows = PointCloud.from_fileobj(file).pc_data
            columns = {name: rows[each] for name, each in zip(names, rows.dtype.names or (), strict=True)}
    return shape_from_columns({name: values for name, values in columns.items() if not name.startswith(_PADDING)})


def _typed(name: str, values: np.ndarray, declared: np.dtype) -> np.ndarray:
    """Some versions of PCL call a packed colour a float, and yet write its bits as an integer."""
    is_bits = name in ("rgb", "rgba") and bool(((values >= 0) & (values < 1 << 32) & (values % 1 == 0)).all())
    return values.astype(np.uint32 if is_bits else declared)
