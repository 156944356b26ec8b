"""Partlens's linked HDF5 data set. docs/exporting.md has its schema."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from partlens.cloud import Cloud, Mesh
from partlens.errors import InputError
from partlens.formats.shape import Entry, Shape, check_count

FORMAT, VERSION = "partlens-linked", 1
BACKGROUND = -2  # in `view_labels`, where -1 is a point without a label
_TEXT = h5py.string_dtype()


def own(group: h5py.Group, path: str) -> Any:
    """A member of the group. HDF5 can point into other files, and those are never read."""
    member = group
    for name in path.split("/"):
        link = member.get(name, getlink=True)
        if link is None:
            raise InputError(f"It lacks '{path}'.")
        member = member[name] if isinstance(link, h5py.HardLink) else None
        if member is None or (isinstance(member, h5py.Dataset) and (member.external or member.is_virtual)):
            raise InputError(f"Its '{path}' is a link to data elsewhere, which is not followed.")
    return member


def is_linked(file: h5py.File) -> bool:
    if file.attrs.get("format") != FORMAT:
        return False
    if file.attrs["version"] > VERSION:
        raise InputError("It was written by a newer Partlens. Update Partlens to read it.")
    return True


def read_index(file: h5py.File) -> list[tuple[str, str, str]]:
    """Each item's name, category and split, which is empty for none."""
    return list(zip(*(own(file, name).asstr()[:] for name in ("names", "categories", "splits")), strict=True))


def find_linked(path: Path, file: h5py.File) -> list[Entry]:
    def read(number: int, split: str) -> Shape:
        with h5py.File(path, "r", locking=False) as opened:
            return read_item(own(opened, f"items/{number}"), split or None)

    return [
        Entry(name, path, "linked HDF5", partial(read, number, split), category)
        for number, (name, category, split) in enumerate(read_index(file))
    ]


def read_item(group: h5py.Group, split: str | None = None) -> Shape:
    check_count(len(own(group, "points")))
    record = json.loads(own(group, "record")[()])
    fields = {name: own(group, f"fields/{number}")[:] for number, name in enumerate(record["fields"])}
    cloud = Cloud(own(group, "points")[:], own(group, "colours")[:] if "colours" in group else None, fields)
    segments, labels = (own(group, name)[:].astype(np.int32) for name in ("segments", "labels"))
    columns = [segments, labels, *fields.values(), *([] if cloud.colours is None else [cloud.colours])]
    if cloud.points.shape[1:] != (3,) or any(len(column) != len(cloud) for column in columns):
        raise InputError("Its arrays differ in length.")
    return Shape(
        cloud,
        segments,
        labels,
        label_names={part["label"]: part["name"] for part in record["parts"]},
        segment_names={each["id"]: each["name"] for each in record["segments"]},
        suggested={each["id"] for each in record["segments"] if each["suggested"]},
        captions=[(caption["text"], caption["model"]) for caption in record["captions"]],
        mesh=Mesh(own(group, "mesh/vertices")[:], own(group, "mesh/faces")[:]) if "mesh" in group else None,
        split=split,
        up=record["up"],
        turns=record["turns"],
    )


def write_index(file: h5py.File, rows: Sequence[tuple[str, str, str]], details: Mapping[str, Any]) -> None:
    file.attrs.update({"format": FORMAT, "version": VERSION})
    for name, column in zip(("names", "categories", "splits"), zip(*rows, strict=True), strict=True):
        file.create_dataset(name, data=column, dtype=_TEXT)
    for name, value in details.items():
        file[name] = json.dumps(value)


def write_item(group: h5py.Group, shape: Shape, description: Any, images: Mapping[str, np.ndarray]) -> None:
    cloud = shape.cloud
    arrays = {"points": cloud.points, "colours": cloud.colours, "segments": shape.segments, "labels": shape.labels}
    arrays |= {f"fields/{number}": values for number, values in enumerate(cloud.fields.values())}
    if shape.mesh:
        arrays |= {"mesh/vertices": shape.mesh.vertices, "mesh/faces": shape.mesh.faces}
    for name, values in arrays.items():
        if values is not None:
            group[name] = values
    for name, values in images.items():
        group.create_dataset(name, data=values, chunks=(1, *values.shape[1:]), compression="gzip", compression_opts=1)
    segments = [
        {"id": number, "name": name, "part": shape.segment_parts.get(number), "suggested": number in shape.suggested}
        for number, name in shape.segment_names.items()
    ]
    group["record"] = json.dumps(
        {
            "up": shape.up,
            "turns": shape.turns,
            "fields": list(cloud.fields),
            "parts": [{"label": label, "name": name} for label, name in shape.label_names.items()],
            "segments": segments,
            "captions": [{"text": text, "model": model} for text, model in shape.captions],
            "description": description,
        }
    )
