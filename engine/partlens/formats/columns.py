"""Finding positions, colours, segments and labels among a file's named columns."""

from collections.abc import Mapping, Sequence

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.shape import Shape, check_count
from partlens.formats.text import plain

AXES = ("x", "y", "z")
RGB = ("red", "green", "blue")
NORMALS = ("nx", "ny", "nz")
POSITIONS: tuple[tuple[str, ...], ...] = (AXES, ("easting", "northing", "elevation"), ("points0", "points1", "points2"))
POSITIONS += tuple(
    tuple(form.format(axis) for axis in AXES) for form in ("pos{}", "position{}", "{}coord", "{}mm", "{}m")
)
_COLOURS = (RGB, ("r", "g", "b"), ("rf", "gf", "bf"), ("diffusered", "diffusegreen", "diffuseblue"))
_SEGMENTS = ("segment", "segments", "segmentid", "instance", "instanceid")
_LABELS = ("label", "labels", "part", "partid", "partlabel", "partlabels", "class", "seg", "pid")


def role(heading: str) -> str:
    """CloudCompare puts `scalar_` before every column of its own, and people add a unit.

    >>> role("scalar_Label"), role("X (mm)")
    ('label', 'x')
    """
    return plain(heading.replace("[", "(").partition("(")[0]).removeprefix("scalar")


def shape_from_columns(columns: Mapping[str, np.ndarray]) -> Shape:
    """Whatever is not recognised stays with the cloud as a field."""
    rest = _unpacked(columns)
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
    cloud = Cloud(_positions(axes), as_colours(np.stack(channels, axis=1)) if channels else None, fields)
    return Shape(cloud, segments, labels, label_names, segment_names)


def _unpacked(columns: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The Point Cloud Library packs a colour into the four bytes of one number, whatever its type."""
    rest = dict(columns)
    for name in ("rgb", "rgba"):
        if name in rest and rest[name].ndim == 1 and rest[name].dtype.str[1:] in ("f4", "u4", "i4"):
            packed = _storable(rest.pop(name)).view(np.uint32)
            rest |= {
                channel: (packed >> shift).astype(np.uint8) for channel, shift in zip(RGB, (16, 8, 0), strict=True)
            }
    return rest


def name_columns(columns: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Name the columns of a file without a header: positions first, then whatever the values look like."""
    if len(columns) < 3:
        raise InputError(f"It has {len(columns)} columns, and a point needs three: x, y and z.")
    samples = [column[:: len(column) // 10_000 + 1] for column in columns]
    names = list(AXES)
    while len(names) < len(columns):
        rest = samples[len(names) :]
        if rest[0].dtype.kind not in "iuf":
            names.append("label" if "label" not in names else f"column{len(names) + 1}")
        elif "nx" not in names and _look_like_normals(rest[:3]):
            names += NORMALS
        elif "red" not in names and _look_like_colours(rest[:3]):
            names += RGB
        elif len(rest) == 1 and "label" not in names and _look_like_labels(rest[0]):
            names.append("label")
        else:
            names.append(f"column{len(names) + 1}")
    return dict(zip(names, columns, strict=True))


def _look_like_normals(columns: list[np.ndarray]) -> bool:
    if len(columns) < 3 or any(column.dtype.kind != "f" for column in columns):
        return False
    lengths = np.nan_to_num(np.linalg.norm(columns, axis=0))
    return bool(((abs(lengths - 1) < 0.01) | (lengths == 0)).all() and lengths.any())


def _look_like_colours(columns: list[np.ndarray]) -> bool:
    if len(columns) < 3 or any(column.dtype.kind not in "iuf" for column in columns):
        return False
    values = np.nan_to_num(columns)
    return bool((values >= 0).all() and ((values <= 1).all() or ((values <= 255) & (values % 1 == 0)).all()))


def _look_like_labels(column: np.ndarray) -> bool:
    """Intensities have many more values than labels do, and an alpha channel has one."""
    ids = whole_numbers(column)
    return ids is not None and len(np.unique(ids)) <= 64 and not (ids == 255).all()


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
    with np.errstate(invalid="ignore"):
        ids = values.astype(np.int32)
    if np.array_equal(ids, values):
        return ids
    missing = (values != values) | (values.astype(float) == np.iinfo(np.uint32).max)  # as PCL marks a point without
    return np.where(missing, np.int32(-1), ids) if (missing | (ids == values)).all() else None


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
