"""LAS and LAZ scans."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from partlens.formats.columns import AXES, RGB, shape_from_columns
from partlens.formats.shape import ReadOptions, Shape, check_count, check_length

_CHUNK = 1 << 20
_UNCLASSIFIED = 1


def read_las(path: Path, options: ReadOptions) -> Shape:
    """Standard columns that are zero throughout are left out. Without a label column, the classes are the labels."""
    import laspy  # slow to import

    with laspy.open(path) as file:
        header = file.header
        check_count(header.point_count)
        if not header.are_points_compressed:
            room = path.stat().st_size - header.offset_to_point_data
            check_length(header.point_count, room // header.point_format.size)
        kept = {*AXES, *header.point_format.extra_dimension_names}
        names = [*AXES, *(name for name in header.point_format.dimension_names if name not in "XYZ")]
        columns: dict[str, np.ndarray] = {}
        done = 0
        for chunk in file.chunk_iterator(_CHUNK):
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
