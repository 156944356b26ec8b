"""NumPy's NPY and NPZ. Nothing is ever unpickled."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from partlens.errors import InputError
from partlens.formats.columns import AXES, NORMALS, RGB, name_columns, shape_from_columns
from partlens.formats.shape import MAX_POINTS, ReadOptions, Shape, check_count
from partlens.formats.surface import Surface, sample_surface

_POINTS = ("points", "xyz", "pts", "pos", "coord", "coords", "vertices", "pointcloud", "pc", "data", "arr_0")
_TRIPLES = {"rgb": RGB, "normal": NORMALS, "nor": NORMALS, "color": RGB, "colour": RGB}


def read_npy(path: Path, options: ReadOptions) -> Shape:
    try:
        return shape_from_columns(_table(np.lib.format.open_memmap(path, "r")))
    except ValueError as error:
        raise InputError(f"It is cut short, or is not a plain array of numbers ({error}).") from error


def read_npz(path: Path, options: ReadOptions) -> Shape:
    with np.load(path, allow_pickle=False) as file:
        if max((member.file_size for member in file.zip.infolist()), default=0) > MAX_POINTS * 64:
            raise InputError(f"It unpacks to more than the limit of {MAX_POINTS:,} points would need.")
        arrays = dict(file)
    shape = shape_from_arrays(arrays)
    if "faces" in arrays and shape.labels is None and shape.segments is None:
        surface = Surface(shape.cloud.points, arrays["faces"], vertex_colours=shape.cloud.colours)
        return sample_surface(surface, options.mesh_points)
    return shape


def shape_from_arrays(arrays: Mapping[str, np.ndarray]) -> Shape:
    """One array holds the points, or three hold x, y and z. Every other with a row for each point is kept."""
    rest = dict(arrays)
    names = {name.lower(): name for name in rest}
    if all(axis in names for axis in AXES):
        columns = {axis: rest.pop(names[axis]) for axis in AXES}
    elif main := next((names[name] for name in _POINTS if name in names), len(rest) == 1 and next(iter(rest))):
        columns = _table(rest.pop(main))
    else:
        raise InputError(f"None of its arrays ({', '.join(arrays)}) is called points or xyz.")
    count = len(next(iter(columns.values())))
    for name, values in rest.items():
        if values.shape[:1] != (count,) or name == "faces":
            continue
        triple = _TRIPLES.get(name.lower().removesuffix("s"))
        if triple and values.shape[1:] in ((3,), (4,)):
            columns |= dict(zip(triple, values.T, strict=False))
        else:
            columns[name] = values[:, 0] if values.shape[1:] == (1,) else values
    return shape_from_columns(columns)


def _table(array: np.ndarray) -> dict[str, np.ndarray]:
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    array = array[0] if array.ndim == 3 and len(array) == 1 else array
    if array.ndim != 2:
        raise InputError(f"Its array has the shape {array.shape}, and points need (N, 3) or more columns.")
    is_transposed = 3 <= len(array) <= 10 and array.shape[1] > 16
    columns = array if is_transposed else array.T
    check_count(columns.shape[1])
    if len(columns) > 1000:
        raise InputError(f"Its array has the shape {array.shape}, which is not a list of points.")
    return name_columns(list(columns))
