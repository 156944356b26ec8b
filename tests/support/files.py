"""Small input files, written without the code under test."""

import json

import numpy as np
from plyfile import PlyData, PlyElement

from partlens.formats.discovery import discover
from partlens.formats.shape import ReadOptions

THREE = np.array([[1.5, 2.5, 3.5], [4.25, 5, 6], [-7, 8, 9.75]])


def read(path, **options):
    """The one shape at `path`, found as an import would find it."""
    found = discover([path], ReadOptions(**options))
    assert not found.refused
    [entry] = found.entries
    return entry.read()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_cloud(path, points, text=False, **columns):
    columns = dict(zip("xyz", points.T, strict=True)) | {name: np.asarray(each) for name, each in columns.items()}
    columns = {name: each.astype("i4") if each.dtype == np.int64 else each for name, each in columns.items()}
    table = np.rec.fromarrays(list(columns.values()), names=list(columns))
    path.parent.mkdir(parents=True, exist_ok=True)
    PlyData([PlyElement.describe(table, "vertex")], text=text).write(str(path))
    return path


def blob(seed, count=60):
    return np.random.default_rng(seed).normal(size=(count, 3)).round(6)


def box_chair(seed=0, count=1500, height=0.5):
    """Points and parts (0 back, 1 seat, 2 leg) of a chair that stands along Y and faces +Z."""
    random = np.random.default_rng(seed)
    boxes = [((-0.22, 0.45, -0.22), (0.22, 0.45 + height, -0.19)), ((-0.22, 0.41, -0.22), (0.22, 0.45, 0.22))]
    boxes += [((x, 0, z), (x + 0.04, 0.41, z + 0.04)) for x in (-0.22, 0.18) for z in (-0.22, 0.18)]
    which = random.choice(6, count, p=[0.34, 0.34, 0.08, 0.08, 0.08, 0.08])
    low, high = np.array(boxes)[which].swapaxes(0, 1)
    return random.uniform(low, high).round(6), np.minimum(which, 2)


def write_shapenetpart(root, shapes, splits=None):
    """`shapes` has the points and labels (0 to 3) of each chair by name."""
    write(root / "synsetoffset2category.txt", "Chair\t03001627\n")
    (root / "03001627").mkdir(exist_ok=True)
    for name, (points, labels) in shapes.items():
        normals = np.tile([0, 1, 0], (len(points), 1))
        np.savetxt(root / "03001627" / f"{name}.txt", np.c_[points, normals, labels + 12], fmt="%.6f")
    for split, names in (splits or {}).items():
        listed = json.dumps([f"shape_data/03001627/{name}" for name in names])
        write(root / "train_test_split" / f"shuffled_{split}_file_list.json", listed)
    return root


def part_names(project, name):
    """Each point's label by name, or None."""
    item = project.item(name)
    parts = project.parts(item.category)
    return [parts[number].name if number >= 0 else None for number in project.point_parts(item, parts)]
