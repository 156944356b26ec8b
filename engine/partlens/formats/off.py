"""OFF meshes. trimesh's reader drops their colours."""

import re
from pathlib import Path

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import as_colours
from partlens.formats.shape import ReadOptions, Shape, check_count, check_length
from partlens.formats.surface import Surface, fans, sample_surface
from partlens.formats.text import read_text


def read_off(path: Path, options: ReadOptions) -> Shape:
    # ModelNet's files run the counts into the keyword.
    header = re.match(r"\s*(?:ST)?(C?)(N?)OFF\s*(\d+)\s+(\d+).*", text := re.sub("#.*", "", read_text(path)))
    if not header:
        raise InputError("It does not start with OFF and the numbers of vertices and faces.")
    vertex_count, face_count = int(header[3]), int(header[4])
    check_count(vertex_count)
    lines = [line for line in text[header.end() :].splitlines() if line.strip()]
    check_length(vertex_count, len(lines))
    rows = [line.split() for line in lines[vertex_count : vertex_count + face_count]]
    if len(rows) < face_count:
        raise InputError(f"It is cut short: it promises {face_count:,} faces but holds {len(rows):,}.")
    if not vertex_count:
        raise InputError("It holds no points.")

    table = np.loadtxt(lines[:vertex_count], ndmin=2)
    after_normals = table[:, 6 if header[2] else 3 :]
    colours = as_colours(after_normals[:, :3]) if header[1] and after_normals.shape[1] >= 3 else None
    if not rows:
        return Shape(Cloud(table[:, :3].copy(), colours))
    sizes = [int(row[0]) for row in rows]
    if any(len(row) <= size for row, size in zip(rows, sizes, strict=True)):
        raise InputError("A face has fewer corners than it promises.")
    corners = [int(word) for row, size in zip(rows, sizes, strict=True) for word in row[1 : size + 1]]
    faces, polygons = fans(np.array(corners), np.array(sizes))
    painted = [row[size + 1 : size + 4] for row, size in zip(rows, sizes, strict=True)]
    is_painted = colours is None and all(len(each) == 3 for each in painted)
    face_colours = as_colours(np.array(painted, float))[polygons] if is_painted else None
    surface = Surface(table[:, :3].copy(), faces, face_colours=face_colours, vertex_colours=colours)
    return sample_surface(surface, options.mesh_points)
