"""A torch `Dataset` for the linked HDF5 export. Nothing else in Partlens imports this module."""

import json
import os
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from torch.utils.data import Dataset

from partlens.cloud import Cloud, Orientation
from partlens.errors import InputError
from partlens.formats import linked

_GREY = 128


class LinkedDataset(Dataset):
    """The items of one split, or all of them. With a number of `points`, they fit the default collation.

    Each is a dict: `name`, `category`, `points` (N, 3) upright with a diagonal of 1, `colours` (N, 3) from 0 to 1,
    `segments` and `labels` (N,), `views` (V, 3, S, S) uint8, `view_labels` (V, S, S), and one random `caption`.
    `record` gives all of an item's captions and its description.
    """

    def __init__(self, path: str | Path, split: str | None = None, points: int | None = 2048) -> None:
        self._path, self._points = Path(path), points
        self._opened: tuple[int, h5py.File] | None = None
        with h5py.File(self._path, "r", locking=False) as file:
            if not linked.is_linked(file):
                raise InputError(f"{path} was not written by 'partlens export --format hdf5'.")
            self._rows = [
                (number, *row) for number, row in enumerate(linked.read_index(file)) if split in (None, row[2])
            ]
            self.taxonomy: dict[str, list[dict[str, Any]]] = json.loads(file["taxonomy"][()])

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        group, record = self._group(index), self.record(index)
        cloud = Cloud(group["points"][:])
        rows = np.flatnonzero(cloud.valid)
        if self._points is not None:  # a small cloud repeats its points
            rows = np.resize(rows[torch.randperm(len(rows)).numpy()], self._points)
        colours = group["colours"][:][rows] if "colours" in group else np.full((len(rows), 3), _GREY, np.uint8)
        captions = [caption["text"] for caption in record["captions"]] or [""]
        return {
            "name": self._rows[index][1],
            "category": self._rows[index][2],
            "points": torch.from_numpy(cloud.upright(Orientation(record["up"], record["turns"]), cloud.points[rows])),
            "colours": torch.from_numpy(colours) / 255,
            "segments": torch.from_numpy(group["segments"][:][rows]).long(),
            "labels": torch.from_numpy(group["labels"][:][rows]).long(),
            "views": torch.from_numpy(group["views"][:]).permute(0, 3, 1, 2),
            "view_labels": torch.from_numpy(group["view_labels"][:]).long(),
            "caption": captions[int(torch.randint(len(captions), ()))],
        }

    def record(self, index: int) -> dict[str, Any]:
        return json.loads(self._group(index)["record"][()])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}

    def _group(self, index: int) -> h5py.Group:
        """Each loader worker opens the file for itself, since an HDF5 handle survives no fork."""
        if self._opened is None or self._opened[0] != os.getpid():
            self._opened = os.getpid(), h5py.File(self._path, "r", locking=False)
        return self._opened[1][f"items/{self._rows[index][0]}"]
