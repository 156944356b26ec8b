"""The files of a COLMAP model, and the checks that make them safe for pycolmap.

Its binary reader trusts every count, so a file that was cut short makes it loop or allocate without end.
Its text reader cuts a photo's name at the first space. And it hands out points one by one, which is slow.
"""

import mmap
import os
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from partlens.errors import InputError

NEEDED = ("cameras", "images", "points3D")
MAX_POINTS = 50_000_000
MAX_VIEWS = 500_000
_PARTS = (*NEEDED, "rigs", "frames")
_COUNT, _SMALL_COUNT = struct.Struct("<Q").unpack_from, struct.Struct("<I").unpack_from
_POSE, _NAME_AT, _LONGEST_NAME = 56, 64, 4096  # bytes
_POINT = np.dtype([("id", "<u8"), ("xyz", "<f8", 3), ("rgb", "u1", 3), ("error", "<f8"), ("track", "<u8")])
_KEYPOINT = np.dtype([("xy", "<f8", 2), ("id", "<i8")])  # -1 where it has no point


def model_files(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """The model's files among those of a folder, in any letter case. Empty if there is no model, or only one file."""
    found = {name.lower(): folder / name for name in names}
    text, binary = (
        {part: found[name] for part in _PARTS if (name := part.lower() + suffix) in found}
        for suffix in (".txt", ".bin")
    )
    files = max(binary, text, key=lambda files: len(files.keys() & NEEDED))
    return files if len(files.keys() & NEEDED) > 1 else {}


def files_in(folder: Path) -> dict[str, Path]:
    return model_files(folder, (path.name for path in folder.iterdir()))


def checked_names(files: dict[str, Path]) -> dict[int, str]:
    """Each photo's name by its id, once it is sure that the files are whole. `binary_points` checks the largest."""
    suffix = next(iter(files.values())).suffix.lower()
    needed = _PARTS if files.keys() & {"rigs", "frames"} else NEEDED
    if absent := [part + suffix for part in needed if part not in files]:
        raise InputError(f"The model lacks {absent[0]}.")
    try:
        if suffix == ".txt":
            return _text_names(files["images"])
        for part in files.keys() - {"images", "points3D"}:
            _records(files[part], part)
        return {id: name for id, name, _ in binary_images(files["images"])}
    except OSError as error:
        raise InputError(f"{Path(error.filename or 'A file').name} cannot be read: {error.strerror}.") from error


def binary_images(path: Path) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each photo's id, name and keypoints."""
    data, starts = _records(path, "images")
    for at in starts:
        end = data.find(b"\0", at + _NAME_AT)
        keypoints = np.frombuffer(data, _KEYPOINT, _COUNT(data, end + 1)[0], end + 9)
        yield _SMALL_COUNT(data, at)[0], os.fsdecode(data[at + _NAME_AT : end]), keypoints


def binary_points(path: Path) -> np.ndarray:
    data, starts = _records(path, "points3D")
    if not starts:
        return np.empty(0, _POINT)
    at_every_byte = np.ndarray(len(data) - _POINT.itemsize + 1, f"V{_POINT.itemsize}", data, strides=(1,))
    return at_every_byte[np.asarray(starts)].view(_POINT)


def _records(path: Path, part: str) -> tuple[mmap.mmap, Sequence[int]]:
    """A binary file, and the byte at which each of its records starts."""
    end_of = {"cameras": _camera, "images": _image, "points3D": _point, "rigs": _rig, "frames": _frame}[part]
    limit = MAX_POINTS if part == "points3D" else MAX_VIEWS
    damaged = f"{path.name} is damaged or was cut short: it does not hold the records that it counts."
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        (count,), at, starts = _COUNT(data, 0), 8, array("q")
        if 8 * count > len(data):
            raise InputError(damaged)
        if count > limit:
            raise InputError(f"{path.name} has {count:,} records, and the limit is {limit:,}.")
        for _ in range(count):
            starts.append(at)
            at = end_of(data, at)
    except (struct.error, OverflowError, ValueError, IndexError) as error:
        raise InputError(damaged) from error
    if at != len(data):
        raise InputError(damaged)
    return data, starts


def _image(data: mmap.mmap, at: int) -> int:
    end = at + _NAME_AT + data[at + _NAME_AT : at + _NAME_AT + _LONGEST_NAME].index(0)
    return int(end + 9 + _KEYPOINT.itemsize * _COUNT(data, end + 1)[0])


def _camera(data: mmap.mmap, at: int) -> int:
    return at + 24 + 8 * _parameter_count(_SMALL_COUNT(data, at + 4)[0])


@cache
def _parameter_count(model: int) -> int:
    import pycolmap

    known = {each.value: each for each in pycolmap.CameraModelId.__members__.values()}
    if model not in known:
        raise InputError(f"cameras.bin has the camera model number {model}, which this pycolmap does not know.")
    return len(pycolmap.Camera.create_from_model_id(1, known[model], 1.0, 1, 1).params)


def _point(data: mmap.mmap, at: int) -> int:
    return int(at + 51 + 8 * _COUNT(data, at + 43)[0])


def _rig(data: mmap.mmap, at: int) -> int:
    (sensors,) = _SMALL_COUNT(data, at + 4)
    at += 16 if sensors else 8
    for _ in range(sensors - 1):
        at += 9 + _POSE * bool(data[at + 8])
    return at


def _frame(data: mmap.mmap, at: int) -> int:
    return int(at + 12 + _POSE + 16 * _SMALL_COUNT(data, at + 8 + _POSE)[0])


def _text_names(path: Path) -> dict[int, str]:
    names = {}
    with path.open("rb") as file:
        lines = enumerate(file, 1)
        for number, line in lines:
            if (cells := line.strip().split(maxsplit=9)) and not cells[0].startswith(b"#"):
                if len(cells) < 10 or not cells[0].isdigit() or len(cells[0]) > 10:
                    raise InputError(f"{path.name}, line {number}, should hold a photo's id, pose, camera and name.")
                names[int(cells[0])] = os.fsdecode(cells[9])
                if len(names) > MAX_VIEWS:
                    raise InputError(f"{path.name} has more than the limit of {MAX_VIEWS:,} photos.")
                next(lines, None)  # its keypoints
    return names
