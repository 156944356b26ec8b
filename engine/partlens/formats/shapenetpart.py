"""ShapeNetPart (Yi et al. 2016): its categories, its label numbers and its two folder layouts."""

from functools import partial
from pathlib import Path

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import NORMALS, whole_numbers
from partlens.formats.numbers import read_numbers
from partlens.formats.shape import Entry, Shape, inside
from partlens.formats.text import read_json, read_text

LAYOUT = "ShapeNetPart"
CATEGORY_FILE = "synsetoffset2category.txt"
SPLIT_FOLDER = "train_test_split"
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


_NUMBERS = {category: label_numbers(category) for category in CATEGORIES}


def labelled(cloud: Cloud, numbers: np.ndarray, category: str, split: str | None) -> Shape:
    """A shape whose segments are the data set's labels."""
    return Shape(cloud, numbers, segment_parts=_NUMBERS.get(category, {}), category=category, split=split)


def find_shapenetpart(folder: Path) -> list[Entry] | None:
    if not (folder / CATEGORY_FILE).is_file():
        return None
    splits = _splits(folder)
    entries = []
    for line in read_text(folder / CATEGORY_FILE).splitlines():
        if len(line.split()) < 2:
            continue
        category, synset = line.lower().rsplit(maxsplit=1)
        shapes = inside(folder / synset, folder)
        for path in sorted(shapes.glob("*.txt")):
            entries.append(
                Entry(path.stem, path, LAYOUT, partial(_read, path, category, splits.get(path.stem)), LAYOUT)
            )
    return entries


def _splits(folder: Path) -> dict[str, str]:
    """A shape in several lists goes to the last of them here, so that no test shape is trained on."""
    splits = {}
    for split in ("train", "val", "test"):
        path = folder / SPLIT_FOLDER / f"shuffled_{split}_file_list.json"
        if path.is_file():
            splits |= {str(name).rpartition("/")[2]: split for name in read_json(path)}
    return splits


def _read(path: Path, category: str, split: str | None) -> Shape:
    columns = read_numbers(path)
    numbers = whole_numbers(columns[-1])
    if len(columns) != 7 or numbers is None:
        raise InputError("Its rows should be x y z nx ny nz label.")
    normals = {name: column.astype(np.float32) for name, column in zip(NORMALS, columns[3:6], strict=True)}
    return labelled(Cloud(np.stack(columns[:3], axis=1), None, normals), numbers, category, split)
