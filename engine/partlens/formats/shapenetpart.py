"""ShapeNetPart (Yi et al. 2016): its categories, its label numbers and its two folder layouts."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import NORMALS, name_columns, shape_from_columns, whole_numbers
from partlens.formats.numbers import read_numbers
from partlens.formats.ply import read_ply, write_ply
from partlens.formats.shape import Entry, ReadOptions, Shape
from partlens.formats.tables import read_table
from partlens.formats.text import read_json, read_text

LAYOUT = "ShapeNetPart"
CATEGORY_FILE = "synsetoffset2category.txt"
SPLIT_FILE = "train_test_split/shuffled_{}_file_list.json"
PARTS_FILE = "part_labels.csv"
# An export keeps here what seven columns cannot hold, in a PLY named after its text file and that file's checksum.
EXTRAS_FOLDER = "partlens_extras"
# Labels run on from one category to the next, in this order.
CATEGORIES = {
    "airplane": ("02691156", ("body", "wing", "tail", "engine")),
    "bag": ("02773838", ("handle", "body")),
    "cap": ("02954340", ("panels", "peak")),
    "car": ("02958343", ("roof", "hood", "wheel", "body")),
    "chair": ("03001627", ("back", "seat", "leg", "arm")),
    "earphone": ("03261776", ("earphone", "headband", "wire")),
    "guitar": ("03467517", ("head", "neck", "body")),
    "knife": ("03624134", ("blade", "handle")),
    "lamp": ("03636649", ("base", "shade", "canopy", "tube")),
    "laptop": ("03642806", ("keyboard", "screen")),
    "motorbike": ("03790512", ("gas tank", "seat", "wheel", "handle", "light", "body")),
    "mug": ("03797390", ("handle", "body")),
    "pistol": ("03948459", ("barrel", "handle", "trigger")),
    "rocket": ("04099429", ("body", "fin", "nose")),
    "skateboard": ("04225987", ("wheel", "deck", "truck")),
    "table": ("04379243", ("top", "leg", "base")),
}
SYNSETS = {synset: category for category, (synset, _) in CATEGORIES.items()}


def label_numbers(category: str) -> dict[int, str]:
    """The category's share of the labels 0 to 49.

    >>> label_numbers("chair")
    {12: 'back', 13: 'seat', 14: 'leg', 15: 'arm'}
    """
    every = [(owner, part) for owner, (_, parts) in CATEGORIES.items() for part in parts]
    return {number: part for number, (owner, part) in enumerate(every) if owner == category}


def find_shapenetpart(folder: Path, only: Path | None = None) -> list[Entry]:
    """The shapes of one category's folder, or `only` one of them, if that is what this folder is."""
    root, category = folder.parent, SYNSETS.get(folder.name.zfill(8))
    if (root / CATEGORY_FILE).is_file():
        rows = [line.rsplit(maxsplit=1) for line in read_text(root / CATEGORY_FILE).splitlines()]
        category = next(
            (row[0].strip().lower().replace("_", " ") for row in rows if row[1:] == [folder.name]), category
        )
    if (folder / "points").is_dir() and (category or (folder / "points_label").is_dir()):
        paths = [only] if only else sorted((folder / "points").glob("*.pts"))
        read = partial(_read_old, parts=dict(enumerate(label_numbers(category or "").values(), 1)))
    elif category:
        paths = [only] if only else sorted(folder.glob("*.txt"))
        read = partial(_read, parts=_part_names(root, category), has_extras=(root / EXTRAS_FOLDER).is_dir())
    else:
        return []
    splits, is_table = _splits(root, folder.name), read.func is _read
    return [
        Entry(path.stem, path, LAYOUT, partial(read, path, splits.get(path.stem, [])), category, True, is_table)
        for path in paths
        if not path.name.startswith(".")
    ]


def _part_names(root: Path, category: str) -> dict[int, str]:
    if not (root / PARTS_FILE).is_file():
        return label_numbers(category)
    rows = read_table(root / PARTS_FILE, {name: (name,) for name in ("category", "label", "part")})
    return {
        int(row["label"]): row["part"] for _, row in rows if row["category"] == category and row["label"].isdecimal()
    }


def _splits(root: Path, synset: str) -> dict[str, list[str]]:
    """The lists that name each shape."""
    splits: dict[str, list[str]] = {}
    for split in ("train", "val", "test"):
        path = root / SPLIT_FILE.format(split)
        for name in set(map(str, read_json(path))) if path.is_file() else ():
            *folders, shape = name.split("/")
            if folders[-1:] in ([], [synset]):
                splits.setdefault(shape, []).append(split)
    return splits


def _in_split(shape: Shape, splits: Sequence[str]) -> Shape:
    """Of several lists the last counts, so that no test shape is trained on."""
    warnings = [f"It is listed under {' and '.join(splits)}, and went into {splits[-1]}."] if splits[1:] else []
    return replace(shape, split=splits[-1] if splits else None, warnings=warnings)


def labelled(cloud: Cloud, column: np.ndarray, parts: Mapping[int, str]) -> Shape:
    labels = whole_numbers(column)
    if labels is None:
        raise InputError("Its labels are not whole numbers.")
    return Shape(cloud, labels=labels, segment_parts=parts, up="y")


def read_labels(path: Path, points_path: Path, points: int) -> np.ndarray:
    """A file with one label for each point of another."""
    try:
        labels = read_numbers(path)[0]
    except InputError as error:
        raise InputError(f"{path} cannot be read as labels. {error}") from error
    if len(labels) != points:
        raise InputError(f"{points_path} has {points:,} points but {path} has {len(labels):,} labels.")
    return labels


def _read(
    path: Path, splits: Sequence[str], parts: Mapping[int, str], has_extras: bool, table: np.ndarray | None = None
) -> Shape:
    if has_extras and (extras := _extras_path(path)).is_file():
        return _in_split(read_ply(extras, ReadOptions(root=extras.parent)), splits)
    table = np.stack(read_numbers(path), axis=1) if table is None else table
    if table.shape[1] != 7:
        return _in_split(replace(shape_from_columns(name_columns(list(table.T))), up="y"), splits)
    normals = dict(zip(NORMALS, table[:, 3:6].T.astype(np.float32, order="C"), strict=True))
    return _in_split(labelled(Cloud(table[:, :3].copy(), None, normals), table[:, 6], parts), splits)


def _read_old(path: Path, splits: Sequence[str], parts: Mapping[int, str]) -> Shape:
    cloud = shape_from_columns(name_columns(read_numbers(path))).cloud
    for folder in ("points_label", "expert_verified/points_label"):
        if (labels := path.parents[1] / folder / f"{path.stem}.seg").is_file():
            return _in_split(labelled(cloud, read_labels(labels, path, len(cloud)), parts), splits)
    return _in_split(Shape(cloud, up="y"), splits)


def _extras_path(path: Path) -> Path:
    """Once someone edits the text file, its extras no longer count."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            checksum = zlib.crc32(block, checksum)
    return path.parents[1] / EXTRAS_FOLDER / f"{path.stem}.{checksum:08x}.ply"


def write_shapenetpart(path: Path, shape: Shape, labels: np.ndarray) -> list[str]:
    """Write x y z nx ny nz label, with zeros for missing normals, and the extras. Returns the fields left out."""
    cloud = shape.cloud
    names = NORMALS if NORMALS[0] in cloud.fields else ("normal_x", "normal_y", "normal_z")
    normals = [cloud.fields.get(name, np.zeros(len(cloud), np.float32)) for name in names]
    table = pyarrow.table([*cloud.points.T, *normals, labels], names=list("1234567"))
    path.parent.mkdir(exist_ok=True)
    pyarrow.csv.write_csv(table, str(path), pyarrow.csv.WriteOptions(include_header=False, delimiter=" "))
    extras = _extras_path(path)
    extras.parent.mkdir(exist_ok=True)
    return write_ply(extras, shape)
