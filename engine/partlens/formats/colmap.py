"""COLMAP models, text or binary, with or without rigs, as arrays."""

import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pycolmap

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.colmap_files import binary_images, binary_points, checked_names, files_in
from partlens.progress import Progress, Update, silent, track

_STAGE = "Reading a reconstruction"
_HUGE = 1e30


class Model(NamedTuple):
    names: list[str]  # of each view's photo
    cameras: dict[str, np.ndarray]  # poses, sizes, pinholes, models and parameters: a row for each view
    cloud: Cloud  # in the order of COLMAP's ids, with the fields `point_id` and `error`
    observations: tuple[np.ndarray, np.ndarray, np.ndarray]  # point rows, views, and x and y in 0..1
    left_out: Sequence[str] = ()  # the photos whose cameras are of no use


def read_model(files: dict[str, Path], progress: Progress = silent, work: Path | None = None) -> Model:
    """pycolmap reads and checks the model. The bulk of it is then taken from its binary form, made in `work`."""
    progress(Update(_STAGE))
    names = checked_names(files)
    with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as scratch:
        try:
            ids, cameras, points, images = _read(files, names, Path(scratch))
        except (ValueError, IndexError, RuntimeError, OverflowError) as error:
            cause = re.sub(r"^\[\S+\] ", "", str(error)).strip()[:200]
            raise InputError(f"The model is damaged, or its files do not belong together: {cause}.") from error
        return _with_points([names[id] for id in ids], ids, cameras, points, images, progress)


def _read(
    files: dict[str, Path], names: Mapping[int, str], scratch: Path
) -> tuple[list[int], dict[str, np.ndarray], np.ndarray, Path]:
    """The views' ids in the order of their names, their cameras, the points, and the binary file of keypoints."""
    model, folder, suffix = pycolmap.Reconstruction(), files["images"].parent, files["images"].suffix.lower()
    if any(path.name != part + suffix for part, path in files.items()):  # pycolmap knows only one spelling
        for part, path in files.items():
            shutil.copyfile(path, scratch / (part + suffix))
        folder = scratch
    if suffix == ".txt":
        model.read_text(folder)
        model.write_binary(scratch)
        files = files_in(scratch)
    points = binary_points(files["points3D"])  # which checks that file for pycolmap
    if suffix != ".txt":
        model.read_binary(folder)
    ids = sorted((id for id, image in model.images.items() if image.has_pose), key=names.__getitem__)
    return ids, _cameras(list(map(model.image, ids))), points, files["images"]


def _with_points(
    names: list[str],
    image_ids: list[int],
    cameras: dict[str, np.ndarray],
    points: np.ndarray,
    images: Path,
    progress: Progress,
) -> Model:
    points = points.take(np.argsort(points["id"], kind="stable"))
    ids = points["id"].astype(np.int64)
    keypoints = {id: own for id, _, own in binary_images(images)}
    rows_of = _finder(ids)
    rows, xy = [np.empty(0, np.int32)], [np.empty((0, 2), np.float32)]
    for view, id in enumerate(track(image_ids, _STAGE, progress) if len(points) else ()):
        seen = keypoints[id].compress(keypoints[id]["id"] != -1)
        found = rows_of(seen["id"])
        if (ids[found] != seen["id"]).any():
            raise InputError(f"'{names[view]}' sees points that the model lacks. Was points3D cut short?")
        rows.append(found.astype(np.int32))
        with np.errstate(over="ignore", invalid="ignore"):
            xy.append((seen["xy"] / cameras["sizes"][view]).astype(np.float32))
    views = np.repeat(np.arange(-1, len(rows) - 1, dtype=np.int32), list(map(len, rows)))
    if len(views) < points["track"].sum():
        raise InputError("The points are seen in photos that the model lacks. Was its images file cut short?")
    if not all((abs(each) < _HUGE).all() for each in (points["xyz"], *xy)):
        raise InputError("The model is damaged: a point's position is not a usable number.")
    fields = {"point_id": ids.astype(np.uint32) if ids.max(initial=0) < 2**32 else ids, "error": points["error"].copy()}
    cloud = Cloud(points["xyz"].copy(), points["rgb"].copy(), fields)
    return _without_wild_cameras(Model(names, cameras, cloud, (np.concatenate(rows), views, np.concatenate(xy))))


def _without_wild_cameras(model: Model) -> Model:
    """Bundle adjustment can leave the odd camera with a negative focal length, in a model that is otherwise good."""
    numbers = np.hstack([model.cameras["pinholes"], model.cameras["poses"].reshape(-1, 12)])
    kept = np.asarray((abs(numbers) < _HUGE).all(axis=1) & (numbers[:, :2] > 0).all(axis=1))
    if kept.all():
        return model
    points, views, xy = (values[kept[model.observations[1]]] for values in model.observations)
    cameras = {name: values[kept] for name, values in model.cameras.items()}
    names, left_out = (list(compress(model.names, chosen)) for chosen in (kept, ~kept))
    return Model(names, cameras, model.cloud, (points, (kept.cumsum() - 1)[views], xy), left_out)


def _finder(ids: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Gives the rows of ids among the sorted ones, and any row for an unknown id."""
    if len(ids) and 0 <= ids[0] <= ids[-1] < 16 * len(ids):
        table = np.zeros(ids[-1] + 1, np.int32)  # far quicker than a search for each
        table[ids] = np.arange(len(ids))
        return lambda wanted: table.take(wanted, mode="clip")
    return lambda wanted: ids.searchsorted(wanted).clip(max=len(ids) - 1)


def _cameras(images: Sequence[Any]) -> dict[str, np.ndarray]:
    cameras = [image.camera for image in images]
    if not all(0 < side < 2**24 for camera in cameras for side in (camera.width, camera.height)):
        raise InputError("The model is damaged: a camera's width or height is not a usable number.")
    parameters = np.full((len(cameras), max((len(camera.params) for camera in cameras), default=0)), np.nan)
    for row, camera in zip(parameters, cameras, strict=True):
        row[: len(camera.params)] = camera.params
    return {
        "poses": np.reshape([image.cam_from_world().matrix() for image in images], (-1, 3, 4)),
        "sizes": np.array([(camera.width, camera.height) for camera in cameras], np.int64).reshape(-1, 2),
        "pinholes": np.reshape(list(map(_pinhole, cameras)), (-1, 4)),
        "models": np.array([camera.model_name for camera in cameras], "S32"),
        "parameters": parameters,
    }


def _pinhole(camera: pycolmap.Camera) -> tuple[float, float, float, float]:
    if camera.is_spherical():  # as it is at the middle of the panorama
        return camera.width / (2 * np.pi), camera.height / np.pi, camera.width / 2, camera.height / 2
    return camera.focal_length_x, camera.focal_length_y, camera.principal_point_x, camera.principal_point_y
