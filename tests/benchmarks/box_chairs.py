"""The expanded PartNet box chairs: a folder with `segments/`, `noisy/`, `truth.csv` and `errors.csv`."""

import csv
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from plyfile import PlyData

PARTS = ["back", "seat", "leg", "arm"]


class Chair(NamedTuple):
    name: str
    points: np.ndarray
    segments: np.ndarray
    parts: dict[int, int]  # each segment's true place in PARTS


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_chairs(folder, split=None, limit=None):
    truth = defaultdict(dict)
    for row in read_rows(folder / "truth.csv"):
        if split in (None, row["split"]):
            truth[row["item"]][int(row["segment"])] = PARTS.index(row["part"])
    for name, parts in list(truth.items())[:limit]:
        table = PlyData.read(folder / "segments" / f"{name}.ply", mmap="r")["vertex"].data
        yield Chair(name, np.column_stack([table[axis] for axis in "xyz"]), np.array(table["segment"]), parts)
