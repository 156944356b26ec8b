"""HDF5 files that hold many shapes side by side: ShapeNetPart's and PartNet's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats import linked, partnet
from partlens.formats.npy import shape_from_arrays
from partlens.formats.shape import Entry, ReadOptions, Shape, check_count
from partlens.formats.shapenetpart import CATEGORIES, label_numbers, labelled
from partlens.formats.text import read_json, read_text

_BLOCK = 128  # shapes read at once, since compressed chunks span many
_MAX_SHAPES = 1_000_000
_CHAIR_LEVEL_1 = ("chair/chair_head", "chair/chair_back", "chair/chair_arm", "chair/chair_base", "chair/chair_seat")


def find_hdf5(path: Path, options: ReadOptions) -> list[Entry]:
    with h5py.File(path, "r", locking=False) as file:
        if linked.is_linked(file):
            return linked.find_linked(path, file)
        shapes = {name: each.shape for name in file if isinstance(each := linked.own(file, name), h5py.Dataset)}
    main: Sequence[int] = next((shapes[name] for name in ("data", "pts", "points") if name in shapes), ())
    if len(main) != 3:
        check_count(max((shape[0] for shape in shapes.values() if shape), default=0))
        return [Entry(path.stem, path, "HDF5", partial(_read_one, path, tuple(shapes)))]
    check_count(main[0] * main[1])
    if main[0] > _MAX_SHAPES:
        raise InputError(f"It claims {main[0]:,} shapes, and the limit is {_MAX_SHAPES:,} a file.")

    names = tuple(name for name, shape in shapes.items() if shape[:1] == main[:1] and not name.startswith("gt_"))
    word = re.search(r"train|val|test", path.stem.lower())
    layout, read = "HDF5", _read_unlabelled
    if "pid" in names or "seg" in names:
        layout, read = "ShapeNetPart HDF5", _read_shapenetpart
    elif "label_seg" in names:
        layout, read = "PartNet HDF5", partial(_read_semantic, folder=path.parent.name, options=options)
    elif "pts" in names and "label" in names:
        layout, read = "PartNet HDF5", partial(_read_instances, folder=path.parent.name, options=options)

    def read_shape(index: int, record: Mapping[str, Any]) -> Shape:
        block = _block(path, path.stat().st_mtime, names, index - index % _BLOCK)
        shape = read({name: values[index % _BLOCK] for name, values in block.items()}, record)
        return replace(shape, split=word and word[0], name=record.get("model_id"))

    entries = []
    for index, record in enumerate(_records(path, main[0])):
        name = str(record.get("anno_id", f"{path.stem}_{index}"))
        entries.append(Entry(name, path, layout, partial(read_shape, index, record), aligned=layout != "HDF5"))
    return entries


def _records(path: Path, count: int) -> list[dict[str, Any]]:
    """What the list beside the file says of each shape."""
    numbered = re.sub(r"(\d+)$", r"_\1", path.stem)
    for name in (f"{path.stem}.json", f"{path.stem}_id2file.json", f"{numbered}_id2file.json"):
        if path.with_name(name).is_file() and len(records := read_json(path.with_name(name))) == count:
            return [each if isinstance(each, dict) else {"anno_id": Path(str(each)).stem} for each in records]
    return [{}] * count


@lru_cache(maxsize=2)
def _block(path: Path, modified: float, names: tuple[str, ...], start: int) -> dict[str, np.ndarray]:
    with h5py.File(path, "r", locking=False) as file:
        return {name: file[name][start : start + _BLOCK] for name in names}


def _read_one(path: Path, names: tuple[str, ...]) -> Shape:
    with h5py.File(path, "r", locking=False) as file:
        return shape_from_arrays({name: file[name][...] for name in names})


def _read_unlabelled(arrays: dict[str, np.ndarray], record: Mapping[str, Any]) -> Shape:
    return shape_from_arrays(arrays)


def _cloud(arrays: Mapping[str, np.ndarray]) -> Cloud:
    return shape_from_arrays(arrays).cloud


def _read_shapenetpart(arrays: dict[str, np.ndarray], record: Mapping[str, Any]) -> Shape:
    """`pid` has the labels 0 to 49, and `label` the category's number."""
    labels = arrays.pop("pid" if "pid" in arrays else "seg").ravel()
    category = dict(enumerate(CATEGORIES)).get(arrays.pop("label", np.array(-1)).item())
    return replace(labelled(_cloud(arrays), labels, label_numbers(category or "")), category=category)


def _read_semantic(
    arrays: dict[str, np.ndarray], record: Mapping[str, Any], folder: str, options: ReadOptions
) -> Shape:
    """The folder, such as Chair-2, fixes the level. A label is a line of that level's list, and 0 is none."""
    count = int(arrays.pop("data_num", len(arrays["data"])))
    labels = arrays["label_seg"][:count].astype(np.int32)
    shape = labelled(_cloud({"data": arrays["data"][:count]}), np.where(labels == 0, -1, labels), {})
    if not (match := re.fullmatch(r"([A-Za-z]+)-([123])", folder)):
        return replace(shape, turns=0)
    level, listed = int(match[2]), options.companions.get(f"{match[1]}-level-{match[2]}.txt")
    paths = re.findall(r"(?m)^\d+\s+(\S+)", read_text(listed)) if listed else _CHAIR_LEVEL_1 * (folder == "Chair-1")
    if paths:
        shape = partnet.with_leaves(shape, dict(enumerate(paths, 1)), 1 if level == 1 else 3)
    return replace(shape, category=partnet.category_name(match[1], level), turns=0)


def _read_instances(
    arrays: dict[str, np.ndarray], record: Mapping[str, Any], folder: str, options: ReadOptions
) -> Shape:
    """Labels are leaf ids. The record lists the leaves under every node of the hierarchy."""
    labels = arrays.pop("label")
    nodes = sorted(record.get("ins_seg", ()), key=lambda node: node["part_name"].count("/"))
    paths = {leaf: node["part_name"] for node in nodes for leaf in node["leaf_id_list"]}  # the deepest wins
    shape = partnet.with_leaves(labelled(_cloud(arrays), labels, {}), paths, options.level)
    return replace(shape, category=partnet.category_name(folder, options.level) if nodes else None)
