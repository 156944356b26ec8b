"""PLY clouds."""

from pathlib import Path

from plyfile import PlyData

from partlens.formats.columns import shape_from_columns
from partlens.formats.shape import ReadOptions, Shape


def read_ply(path: Path, options: ReadOptions) -> Shape:
    vertices = PlyData.read(path)["vertex"].data
    return shape_from_columns({name: vertices[name] for name in vertices.dtype.names})
