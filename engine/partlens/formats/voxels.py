"""NRRD voxel grids, such as Text2Shape's (Chen et al. 2018). Each filled voxel becomes a point."""

import math
from pathlib import Path

import nrrd
import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import as_colours
from partlens.formats.shape import MAX_POINTS, ReadOptions, Shape

_TEXT2SHAPE_AXES = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]], float)


def read_nrrd(path: Path, options: ReadOptions) -> Shape:
    with path.open("rb") as file:
        header = nrrd.read_header(file)
        sizes = header["sizes"].tolist()
        if "data file" in header or "datafile" in header:
            raise InputError("It keeps its voxels in another file. Save it as one NRRD file.")
        if sizes[:-3] not in ([], [4]) or len(sizes) < 3:
            raise InputError(f"Its grid has the sizes {sizes}. Use three axes, or RGBA and three axes.")
        if math.prod(sizes[-3:]) > MAX_POINTS:
            raise InputError(f"It claims {math.prod(sizes[-3:]):,} voxels, and the limit is {MAX_POINTS:,}.")
        grid = nrrd.read_data(header, file)
    is_text2shape = grid.ndim == 4
    filled = (grid[3] if is_text2shape else grid) > 0
    axes = header.get("space directions", _TEXT2SHAPE_AXES if is_text2shape else np.eye(3))[-3:]
    points = np.argwhere(filled) @ axes + header.get("space origin", 0)
    if not is_text2shape:
        return Shape(Cloud(points))
    return Shape(Cloud(points, as_colours(np.ascontiguousarray(grid[:3, filled].T))), up="y", turns=2)
