"""LAS and LAZ scans."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from partlens.errors import InputError
from partlens.formats.columns import AXES, RGB, shape_from_columns
from partlens.formats.shape import ReadOptions, Shape, check_count, check_length

_CHUNK_BYTES = 1 << 25
_DAMAGED = "It is damaged or was cut short: its header promises more than the file holds."
_UNCLASSIFIED = 1


def read_las(path: Path, options: ReadOptions) -> Shape:
    """Standard columns that are zero throughout are left out. Without a label column, the classes are the labels."""
    import laspy  # slow to import

    _check_header(path)
    with laspy.open(path, read_evlrs=False) as file:
        header = file.header
        check_count(header.point_count)
        if header.are_points_compressed:
            _check_chunks(path, header)
        else:
            room = path.stat().st_size - header.offset_to_point_data
            check_length(header.point_count, room // header.point_format.size)
        kept = {*AXES, *header.point_format.extra_dimension_names}
        names = [*AXES, *(name for name in header.point_format.dimension_names if name not in "XYZ")]
        columns: dict[str, np.ndarray] = {}
        done = 0
        for chunk in file.chunk_iterator(max(1, _CHUNK_BYTES // header.point_format.size)):
            for name in names:
                values = np.asarray(chunk[name])
                if name not in columns and (name in kept or values.any()):
                    columns[name] = np.zeros((header.point_count, *values.shape[1:]), values.dtype)
                if name in columns:
                    columns[name][done : done + len(chunk)] = values
            done += len(chunk)
        check_length(header.point_count, done)
    if any(name in columns for name in RGB):
        columns |= {name: np.zeros(done, np.uint16) for name in RGB if name not in columns}
    shape = shape_from_columns(columns or dict.fromkeys(AXES, np.empty(0)))
    classes = columns.get("classification")
    if shape.labels is None and classes is not None and classes.max() > _UNCLASSIFIED:
        shape = replace(shape, labels=classes.astype(np.int32))
    return replace(shape, up="z")


def _check_header(path: Path) -> None:
    """laspy trusts the count of records before the points, and would read empty ones for minutes."""
    with path.open("rb") as file:
        signature, first_point, records = struct.unpack("<4s92xII", file.read(104))
    if signature == b"LASF" and not 54 * records <= first_point <= path.stat().st_size:
        raise InputError(_DAMAGED)


def _check_chunks(path: Path, header: Any) -> None:
    """lazrs sets memory aside by what the table of chunks claims, and ends the process if there is not that much."""
    import lazrs

    record = header.vlrs.get("LasZipVlr")[0].record_data
    if record[0] == 1:  # LASzip's first method, which has no chunks
        return
    size, layout = path.stat().st_size, lazrs.LazVlr(record)
    with path.open("rb") as file:
        file.seek(header.offset_to_point_data)
        (table,) = struct.unpack("<q", file.read(8))
        if table <= header.offset_to_point_data:  # a writer that could not seek puts the place at the end
            file.seek(size - 8)
            (table,) = struct.unpack("<q", file.read(8))
        file.seek(min(max(table, 0), size))
        if len(start := file.read(8)) < 8 or struct.unpack("<4xI", start)[0] > size:
            raise InputError(_DAMAGED)
        file.seek(header.offset_to_point_data)
        chunks = lazrs.read_chunk_table(file, layout)
    most = max(header.point_count, _CHUNK_BYTES // header.point_format.size)
    is_plausible = sum(length for _, length in chunks) <= size and all(points <= most for points, _ in chunks)
    if not is_plausible or layout.item_size() != header.point_format.size:
        raise InputError(_DAMAGED)
    check_length(header.point_count, sum(points for points, _ in chunks))
