"""COLMAP models, text or binary, with or without rigs, as arrays."""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pycolmap

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.colmap_files import checked_names
from partlens.progress import Progress, Update, silent, track

_STAGE = "Reading a reconstruction"
_CHUNK = 50_000
_POINT = np.dtype([("id", np.uint64), ("xyz", float, 3), ("rgb", np.uint8, 3), ("error", float), ("track", np.int64)])
_KEYPOINT = np.dtype([("x", float), ("y", float), ("id", np.uint64)])


class Model(NamedTuple):
    names: list[str]  # of each view's photo
    cameras: dict[str, np.ndarray]  # poses, sizes, pinholes, models and parameters: a row for each view
    cloud: Cloud  # in the order of COLMAP's ids, with the fields `point_id` and `error`
    observations: tuple[np.ndarray, np.ndarray, np.ndarray]  # point rows, views, and x and y in 0..1


def read_model(files: dict[str, Path], progress: Progress = silent) -> Model:
    progress(Update(_STAGE))
    names = checked_names(files)
    try:
        return model_of(_read(files), names, progress)
    except (ValueError, IndexError, RuntimeError, OverflowError) as error:
        cause = re.sub(r"^\[\S+\] ", "", str(error)).strip()[:200]
        raise InputError(f"The model is damaged, or its files do not belong together (pycolmap: {cause}).") from error


def _read(files: dict[str, Path]) -> pycolmap.Reconstruction:
    model, suffix = pycolmap.Reconstruction(), files["images"].suffix.lower()
    read = model.read_text if suffix == ".txt" else model.read_binary
    if all(path.name == part + suffix for part, path in files.items()):
        read(files["images"].parent)
        return model
    with tempfile.TemporaryDirectory() as folder:  # pycolmap knows only one spelling
        for part, path in files.items():
            shutil.copyfile(path, Path(folder, part + suffix))
        read(folder)
    return model


def model_of(model: pycolmap.Reconstruction, names: Mapping[int, str], progress: Progress = silent) -> Model:
    images = sorted((image for image in model.images.values() if image.has_pose), key=lambda each: names[each.image_id])
    cameras, points = _cameras(images), _points(model, progress)
    rows, xy = [np.empty(0, np.int32)], [np.empty((0, 2), np.float32)]
    ids = np.ascontiguousarray(points["id"])
    for view, image in enumerate(track(images, _STAGE, progress) if len(points) else ()):
        seen = np.array([(at.x(), at.y(), at.point3D_id) for at in image.get_observation_points2D()], _KEYPOINT)
        found = ids.searchsorted(seen["id"]).clip(max=len(ids) - 1)
        if (ids[found] != seen["id"]).any():
            raise InputError(f"'{names[image.image_id]}' sees points that the model lacks. Was points3D cut short?")
        rows.append(found.astype(np.int32))
        xy.append((np.column_stack([seen["x"], seen["y"]]) / cameras["sizes"][view]).astype(np.float32))
    views = np.repeat(np.arange(-1, len(rows) - 1, dtype=np.int32), list(map(len, rows)))
    if len(views) < points["track"].sum():
        raise InputError("The points are seen in photos that the model lacks. Was its images file cut short?")
    numbers = (points["xyz"], cameras["poses"], cameras["pinholes"], *xy)
    if not all((abs(each) < 1e30).all() for each in numbers) or (cameras["pinholes"][:, :2] <= 0).any():
        raise InputError("The model is damaged: a position, a pose or a focal length is not a usable number.")
    fields = {"point_id": ids.astype(np.uint32) if ids.max(initial=0) < 2**32 else ids, "error": points["error"].copy()}
    cloud = Cloud(points["xyz"].copy(), points["rgb"].copy(), fields)
    observations = np.concatenate(rows), views, np.concatenate(xy)
    return Model([names[image.image_id] for image in images], cameras, cloud, observations)


def _points(model: pycolmap.Reconstruction, progress: Progress) -> np.ndarray:
    points = np.empty(model.num_points3D(), _POINT)
    rows = ((id, at.xyz, at.color, at.error, at.track.length()) for id, at in model.points3D.items())
    for start in range(0, len(points), _CHUNK):
        progress(Update(_STAGE, start, len(points)))
        for name, column in zip(_POINT.names or (), zip(*islice(rows, _CHUNK), strict=True), strict=True):
            points[name][start : start + _CHUNK] = column
    return points[np.argsort(points["id"])]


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
