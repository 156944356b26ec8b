"""Finding positions, colours, segments and labels among a file's named columns."""

from collections.abc import Mapping

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.shape import Shape, check_count
from partlens.formats.text import plain

AXES = ("x", "y", "z")
RGB = ("red", "green", "blue")
NORMALS = ("nx", "ny", "nz")
POSITIONS = (AXES, ("easting", "northing", "elevation"), ("points0", "points1", "points2"))
_COLOURS = (RGB, ("r", "g", "b"), ("diffusered", "diffusegreen", "diffuseblue"))
_SEGMENTS = ("segment", "segments", "segmentid", "instance", "instanceid")
_LABELS = ("label", "labels", "part", "partid", "class", "seg", "pid")


def role(heading: str) -> str:
    """CloudCompare puts `scalar_` before every column of its own, and people add a unit.

    >>> role("scalar_Label"), role("X (mm)")
    ('label', 'x')
    """
    return plain(heading.replace("[", "(").partition("(")[0]).removeprefix("scalar")


def shape_from_columns(columns: Mapping[str, np.ndarray]) -> Shape:
    """Whatever is not recognised stays with the cloud as a field."""
    rest = dict(columns)
    names = {role(name): name for name in reversed(rest) if rest[name].ndim == 1}

    def take_three(choices: tuple[tuple[str, ...], ...]) -> list[np.ndarray] | None:
        for roles in choices:
            if all(each in names and rest[names[each]].dtype.kind in "iuf" for each in roles):
                return [rest.pop(names[each]) for each in roles]
        return None

    def take_ids(roles: tuple[str, ...]) -> tuple[np.ndarray | None, dict[int, str]]:
        for name in (names[each] for each in roles if each in names):
            ids, words = _as_ids(rest[name])
            if ids is not None:
                del rest[name]
                return ids, words
        return None, {}

    axes = take_three(POSITIONS)
    if axes is None:
        raise InputError(f"It has no x, y and z columns of numbers, only: {', '.join(columns) or 'none'}.")
    channels = take_three(_COLOURS)
    segments, segment_names = take_ids(_SEGMENTS)
    labels, label_names = take_ids(_LABELS)
    fields = {name: _storable(values) for name, values in rest.items()}
    cloud = Cloud(_positions(axes), channels and as_colours(np.stack(channels, axis=1)), fields)
    return Shape(cloud, segments, labels, label_names, segment_names)


def as_colours(values: np.ndarray) -> np.ndarray:
    """(N, 3) uint8 from channels that run to 1, 255 or 65,535."""
    if values.dtype == np.uint8:
        return values
    values = np.nan_to_num(values)
    top = values.max(initial=0)
    if top > 255 and values.dtype == np.uint16:
        return (values >> 8).astype(np.uint8)
    scale = 255 if top <= 1.001 and values.dtype.kind == "f" else 1 if top <= 255 else 1 / 257
    return np.rint(values * np.float32(scale)).clip(0, 255).astype(np.uint8)


def whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """(N,) int32 with -1 for a missing value, or None if these are not whole numbers."""
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), -1, values)
    with np.errstate(invalid="ignore"):
        ids = values.astype(np.int32)
    return ids if np.array_equal(ids, values) else None


def _as_ids(values: np.ndarray) -> tuple[np.ndarray | None, dict[int, str]]:
    if values.dtype.kind in "biuf":
        return whole_numbers(values), {}
    words, ids = np.unique(np.char.strip(values.astype(str)), return_inverse=True)
    blank = int(len(words) > 0 and words[0] == "")
    return (ids - blank).astype(np.int32), dict(enumerate(words[blank:].tolist()))


def _positions(axes: list[np.ndarray]) -> np.ndarray:
    check_count(len(axes[0]))
    fits_float32 = np.result_type(np.float32, *axes) == np.float32
    points = np.empty((len(axes[0]), 3), np.float32 if fits_float32 else np.float64)
    for place, axis in enumerate(axes):
        points[:, place] = axis
    return points


def _storable(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind in "OU":
        return np.char.encode(values.astype(str), "utf-8")
    return np.ascontiguousarray(values, values.dtype.newbyteorder("="))
