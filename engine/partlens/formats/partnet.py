"""PartNet (Mo et al. 2019): its folders, and its hierarchy folded to one level."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import NORMALS, as_colours
from partlens.formats.numbers import read_numbers
from partlens.formats.shape import Entry, ReadOptions, Shape
from partlens.formats.shapenetpart import labelled, read_labels
from partlens.formats.text import read_json

LAYOUT = "PartNet"
# Each sampling has its own labels. The first has colours.
_SAMPLINGS = (
    ("sample-points-all-pts-nor-rgba-10000.txt", "sample-points-all-label-10000.txt"),
    ("pts-10000.txt", "label-10000.txt"),
)
_OUR_NAMES = {"chair_head": "back", "chair_back": "back", "chair_seat": "seat", "chair_arm": "arm", "tabletop": "top"}
_NOT_LEGS = {"star_leg_base", "pedestal_base", "drawer_base"}


def category_name(name: str, level: int) -> str:
    """A finer level has other parts, so it is a category of its own.

    >>> category_name("StorageFurniture", 1), category_name("chair", 3)
    ('storage furniture', 'chair-3')
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    return words if level == 1 else f"{words}-{level}"


def fold(path: str, level: int) -> str | None:
    """The part at a level for a node's path from the root. Level 3 is the leaves.

    Nodes that only say which kind their parent is, such as `regular_table` or `star_leg_base`, are no level.

    >>> [fold("chair/chair_base/star_leg_base/star_leg_set/leg", level) for level in (1, 2)]
    ['base', 'chair_base/star_leg_base/star_leg_set']
    """
    names = path.split("/")
    kinds = {"cabinet", "footrest"} | {name for parent, name in pairwise(names) if _is_kind(name, parent)}
    depths = [depth for depth, name in enumerate(names) if depth and (name not in kinds or depth == len(names) - 1)]
    if not depths or names[depths[0]].startswith("other"):
        return None
    if level > 1:
        names = names[: depths[1] + 1] if level == 2 and depths[1:] else names
        return None if any(name.startswith("other") for name in names) else "/".join(names[1:])
    if "footrest" in names:  # a piece of furniture of its own, and no part at PartNet's first level
        return None
    name = names[depths[0]]
    if name in ("chair_base", "table_base"):
        return "base" if _NOT_LEGS & set(names) else "leg"
    return _OUR_NAMES.get(name, name)


def _is_kind(name: str, parent: str) -> bool:
    return name.endswith("_" + parent.rpartition("_")[2])


def with_leaves(shape: Shape, paths: Mapping[int, str], level: int) -> Shape:
    """Make the shape's labels, which are leaf ids, its segments, and give each its part."""
    parts = {leaf: part for leaf, path in paths.items() if (part := fold(path, level))}
    names = {leaf: path.partition("/")[2] for leaf, path in paths.items()}
    return replace(shape, segments=shape.labels, labels=None, segment_parts=parts, segment_names=names, turns=0)


def find_partnet(folder: Path, options: ReadOptions) -> list[Entry]:
    """The shape in this folder, if it is one of PartNet's."""
    if not (folder / "result.json").is_file() or not any((folder / name).exists() for name in ("point_sample", "objs")):
        return []
    return [Entry(folder.name, folder, LAYOUT, partial(_read, folder, options))]


def _read(folder: Path, options: ReadOptions) -> Shape:
    samplings = [[folder / "point_sample" / name for name in names] for names in _SAMPLINGS]
    found = next((paths for paths in samplings if all(path.is_file() for path in paths)), None)
    if found is None:
        raise InputError("Its point_sample folder lacks the points or their labels.")
    table = np.stack(read_numbers(found[0]), axis=1)
    cloud = Cloud(table[:, :3].copy())
    if table.shape[1] >= 9:
        normals = dict(zip(NORMALS, table[:, 3:6].T.astype(np.float32, order="C"), strict=True))
        cloud = Cloud(cloud.points, as_colours(table[:, 6:9].astype(np.int16)), normals)

    tree = read_json(folder / "result.json")
    merged_file = folder / "result_after_merging.json"  # the names that PartNet's levels use
    merged = {node["ori_id"]: path for node, path in _walk(read_json(merged_file))} if merged_file.is_file() else {}
    paths = {node["id"]: merged.get(node["id"], path) for node, path in _walk(tree)}
    meta = read_json(folder / "meta.json") if (folder / "meta.json").is_file() else {}
    lists = {
        split: options.companions.get(f"{meta.get('model_cat')}.{split}.json") for split in ("test", "val", "train")
    }
    return replace(
        with_leaves(labelled(cloud, read_labels(found[1], found[0], len(cloud)), {}), paths, options.level),
        category=category_name(tree[0]["name"], options.level),
        split=next(
            (split for split, path in lists.items() if path and folder.name in _listed(path, path.stat().st_mtime)),
            None,
        ),
        name=meta.get("model_id"),
    )


@lru_cache(maxsize=128)
def _listed(path: Path, modified: float) -> set[str]:
    return {str(record["anno_id"]) for record in read_json(path)}


def _walk(nodes: Sequence[dict[str, Any]], above: str = "") -> Iterator[tuple[dict[str, Any], str]]:
    for node in nodes:
        yield node, above + node["name"]
        yield from _walk(node.get("children", ()), f"{above}{node['name']}/")
