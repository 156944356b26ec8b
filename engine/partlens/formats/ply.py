"""PLY clouds and meshes. What the format has no place for goes into `comment partlens` lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from plyfile import PlyData, PlyElement

from partlens.cloud import Mesh
from partlens.errors import InputError
from partlens.formats.columns import AXES, RGB, as_colours, role, shape_from_columns, whole_numbers
from partlens.formats.ply_elements import CORNERS, Element, read_elements
from partlens.formats.shape import ReadOptions, Shape
from partlens.formats.surface import Surface, fans, open_texture, sample_surface


def read_ply(path: Path, options: ReadOptions) -> Shape:
    header, elements = read_elements(path)
    shape = _with_facts(shape_from_columns(elements["vertex"]), header)
    return _from_mesh(shape, elements["face"], header, path, options) if "face" in elements else shape


def _from_mesh(shape: Shape, columns: Element, header: str, path: Path, options: ReadOptions) -> Shape:
    lists = next((columns[name] for name in CORNERS if name in columns), None)
    if lists is None:
        raise InputError("Its faces have no vertex_indices.")
    sizes = np.full(len(lists), lists.shape[1]) if lists.ndim == 2 else np.array([len(each) for each in lists])
    corners, polygons = fans(np.arange(sizes.sum()), sizes)
    triangles = _flat(lists)[corners].astype(np.int64)
    cloud = shape.cloud
    if shape.segments is not None or shape.labels is not None:  # the labels belong to these very points
        fits = triangles.size and triangles.min() >= 0 and triangles.max() < len(cloud)
        return replace(shape, mesh=Mesh(cloud.points, triangles.astype(np.int32)) if fits else None)

    by_role = {role(name): values[polygons] for name, values in columns.items() if values.ndim == 1}
    ids = {name: whole_numbers(by_role[name]) for name in ("segment", "label") if name in by_role}
    surface = Surface(cloud.points, triangles, ids.get("segment"), {}, ids.get("label"), vertex_fields=cloud.fields)
    if cloud.colours is not None:
        surface = replace(surface, vertex_colours=cloud.colours)
    elif all(name in by_role for name in RGB):
        surface = replace(surface, face_colours=as_colours(np.stack([by_role[name] for name in RGB], axis=1)))
    if named := re.search(r"(?im)^comment\s+TextureFile\s+(.*\S)", header):
        pair = next((pair for pair in ("st", "uv", ("texture_u", "texture_v")) if set(pair) <= set(cloud.fields)), None)
        uv = pair and np.stack([cloud.fields[name] for name in pair], axis=1)[triangles]
        if "texcoord" in columns and _flat(columns["texcoord"]).size == 2 * sizes.sum():
            uv = _flat(columns["texcoord"]).reshape(-1, 2)[corners]
        if (image := open_texture(named[1], path, options.root)) is None:
            surface = replace(surface, warnings=[f"Its colours in {named[1]} were not found."])
        elif isinstance(uv, np.ndarray):
            textures = [(image, np.arange(len(triangles)))]
            surface = replace(surface, vertex_colours=None, face_colours=None, uv=uv, textures=textures)
    return sample_surface(surface, options.mesh_points)


def _flat(lists: np.ndarray) -> np.ndarray:
    return lists.ravel() if lists.ndim == 2 else np.concatenate(lists)


def _with_facts(shape: Shape, header: str) -> Shape:
    facts = defaultdict(list)
    for kind, values in re.findall(r"(?m)^comment partlens (\w+) (.*\S)", header):
        facts[kind].append(json.loads(f"[{values}]"))
    if not facts:
        return shape
    single: dict[str, Any] = {kind: str(facts[kind][0][0]) for kind in ("category", "split", "up") if kind in facts}
    fields = dict(shape.cloud.fields)
    for name, *written in facts["field"]:
        if all(each in fields for each in written):
            columns = [fields.pop(each) for each in written]
            fields[str(name)] = columns[0] if len(columns) == 1 else np.stack(columns, axis=1)
    return replace(
        shape,
        cloud=replace(shape.cloud, fields=fields),
        label_names={int(number): str(name) for number, name in facts["label"]},
        segment_names={int(number): str(name) for number, name in facts["segment"]},
        suggested={int(number) for (number,) in facts["suggested"]},
        turns=int(facts["turns"][0][0]) if facts["turns"] else None,
        **single,
    )


def write_ply(path: Path, shape: Shape) -> list[str]:
    """Write a binary PLY with `segment` and `label`. Returns the fields of text, for which PLY has no type."""
    cloud = shape.cloud
    columns = dict(zip(AXES, cloud.points.T, strict=True))
    if cloud.colours is not None:
        columns |= dict(zip(RGB, cloud.colours.T, strict=True))
    columns |= {"segment": shape.segments, "label": shape.labels}
    facts = list(_facts(shape))
    left_out = [name for name, values in cloud.fields.items() if values.dtype.kind not in "biuf"]
    for name, values in cloud.fields.items():
        if name not in left_out:
            written = []
            for place, column in enumerate(values.reshape(len(cloud), -1).T):
                spelling = re.sub(r"[^!-~]", "_", name if values.ndim == 1 else f"{name}_{place}")
                while spelling in columns or not spelling:
                    spelling += "_"
                columns[spelling] = _ply_typed(column)
                written.append(spelling)
            if written != [name]:
                facts.append(("field", name, *written))
    table = np.rec.fromarrays(list(columns.values()), dtype=[(name, each.dtype) for name, each in columns.items()])
    comments = [f"partlens {kind} {json.dumps(values)[1:-1]}" for kind, *values in facts]
    PlyData([PlyElement.describe(table, "vertex")], byte_order="<", comments=comments).write(str(path))
    return left_out


def _facts(shape: Shape) -> Iterator[tuple[Any, ...]]:
    for kind in ("category", "split", "up", "turns"):
        if getattr(shape, kind) is not None:
            yield kind, getattr(shape, kind)
    yield from (("label", *each) for each in shape.label_names.items())
    yield from (("segment", *each) for each in shape.segment_names.items() if each[1])
    yield from (("suggested", segment) for segment in shape.suggested)


def _ply_typed(values: np.ndarray) -> np.ndarray:
    """PLY has no booleans, half floats or 64-bit integers."""
    if values.dtype.kind in "iu" and values.itemsize == 8:
        narrow = whole_numbers(values)
        return values.astype(np.float64) if narrow is None else narrow
    return values.astype({"bool": "u1", "float16": "f4"}.get(values.dtype.name, values.dtype), copy=False)
