import tracemalloc

import laspy
import nrrd
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from partlens.errors import InputError
from support.files import THREE, read, write, write_cloud

XYZ = "property float x\nproperty float y\nproperty float z\n"
COLOURS = np.array([[200, 100, 50], [0, 0, 255], [1, 2, 3]], np.uint8)


@pytest.mark.parametrize("text", [False, True])
def test_ply_keeps_precision_colours_labels_and_fields(tmp_path, text):
    points = THREE / 100 + [500_000, 5_400_000, 0]
    columns = dict(zip(("red", "green", "blue"), COLOURS.T, strict=True))
    columns |= {"scalar_Label": np.float32([0, 2, 2]), "segment": [5, 6, 7], "scalar_Heat": np.float32([0.25, 1, 2])}
    found = read(write_cloud(tmp_path / "a.ply", points, text, **columns))
    assert np.array_equal(found.cloud.points, points)
    assert np.array_equal(found.cloud.colours, COLOURS)
    assert (found.labels.tolist(), found.segments.tolist()) == ([0, 2, 2], [5, 6, 7])
    assert {name: each.tolist() for name, each in found.cloud.fields.items()} == {"scalar_Heat": [0.25, 1, 2]}


def test_ply_big_endian_with_windows_line_ends_and_an_accent(tmp_path):
    header = f"ply\nformat binary_big_endian 1.0\ncomment façade\nelement vertex 3\n{XYZ}end_header\n"
    path = write(tmp_path / "a.PLY", header.replace("\n", "\r\n").encode() + THREE.astype(">f4").tobytes())
    assert np.array_equal(read(path).cloud.points, THREE)


@pytest.mark.parametrize(
    ("encoding", "count", "message"),
    [
        ("binary_little_endian", 3, "promises 3 vertex rows but holds 1"),
        ("ascii", 3, "promises 3 vertex rows but holds 2"),
        ("binary_little_endian", 100_000_000, "cut short"),
        ("ascii", 2_000_000_000, "limit"),
    ],
)
def test_a_ply_that_promises_too_much_is_refused_without_allocating(tmp_path, encoding, count, message):
    path = write(
        tmp_path / "a.ply", f"ply\nformat {encoding} 1.0\nelement vertex {count}\n{XYZ}end_header\n1 2 3\n4 5 6.5\n"
    )
    tracemalloc.start()
    with pytest.raises(InputError, match=message):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_pcd_in_each_encoding(tmp_path, encoding):
    points, packed = np.tile(THREE, (50, 1)), np.tile(COLOURS @ [1 << 16, 1 << 8, 1], 50)
    types = (np.float32,) * 3 + (np.uint32, np.int32)
    cloud = PointCloud.from_points([*points.T, packed, np.arange(150) % 2], ("x", "y", "z", "rgb", "label"), types)
    cloud.save(tmp_path / "a.pcd", encoding)
    found = read(tmp_path / "a.pcd")
    assert np.array_equal(found.cloud.points, points)
    assert np.array_equal(found.cloud.colours[:3], COLOURS)
    assert found.labels[:3].tolist() == [0, 1, 0]
    with pytest.raises(InputError):
        read(write(tmp_path / "short.pcd", (tmp_path / "a.pcd").read_bytes()[:-60]))


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_las_is_z_up_with_its_classes_as_labels(tmp_path, name):
    scan = laspy.create(point_format=3)
    scan.header.scales, scan.header.offsets = [0.01] * 3, [0, 5_400_000, 0]
    scan.x, scan.y, scan.z = (THREE + np.array([0, 5_400_000, 0])).T
    scan.red, scan.green, scan.blue = COLOURS.T.astype(np.uint16) * 257
    scan.classification, scan.intensity = [2, 6, 2], [7, 0, 9]
    scan.write(tmp_path / name)
    found = read(tmp_path / name)
    assert np.allclose(found.cloud.points - [0, 5_400_000, 0], THREE, atol=1e-6)
    assert np.array_equal(found.cloud.colours, COLOURS)
    assert (found.up, found.labels.tolist(), found.cloud.fields["intensity"].tolist()) == ("z", [2, 6, 2], [7, 0, 9])
    with pytest.raises(InputError):
        read(write(tmp_path / f"short{name}", (tmp_path / name).read_bytes()[:-40]))


def test_numpy_arrays(tmp_path):
    np.save(tmp_path / "a.npy", np.tile(THREE, (10, 1)).T)
    assert np.array_equal(read(tmp_path / "a.npy").cloud.points[:3], THREE)
    np.savez(tmp_path / "a.npz", xyz=THREE, colors=COLOURS / 255, labels=[[1], [2], [3]], feature=np.eye(3), scale=2.0)
    found = read(tmp_path / "a.npz")
    assert np.array_equal(found.cloud.colours, COLOURS)
    assert (found.labels.tolist(), list(found.cloud.fields)) == ([1, 2, 3], ["feature"])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_a_pickle_is_refused_unopened(tmp_path, save):
    save(tmp_path / "a", np.array([Trap(tmp_path / "unpickled")], object))
    with pytest.raises(InputError):
        read(next(tmp_path.glob("a.*")))
    assert not (tmp_path / "unpickled").exists()


def test_voxels_stand_as_their_header_says(tmp_path):
    grid = np.zeros((4, 3, 3, 3), np.uint8)
    grid[:, 2, 0, 1] = 200, 100, 50, 255
    directions = np.array([[np.nan] * 3, [0, 0.5, 0], [0, 0, 0.5], [0.5, 0, 0]])
    nrrd.write(str(tmp_path / "a.nrrd"), grid, {"space directions": directions, "space origin": [10, 0, 0]})
    cloud = read(tmp_path / "a.nrrd").cloud
    assert (cloud.points.tolist(), cloud.colours.tolist()) == ([[10.5, 1, 0]], [[200, 100, 50]])
    nrrd.write(str(tmp_path / "b.nhdr"), grid)
    with pytest.raises(InputError, match="another file"):
        read((tmp_path / "b.nhdr").rename(tmp_path / "b.nrrd"))


@pytest.mark.parametrize(
    "suffix", ["ply", "pcd", "las", "laz", "npy", "npz", "off", "stl", "obj", "glb", "nrrd", "xyz"]
)
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 4], ids=["empty", "noise"])
def test_rubbish_is_refused_in_every_format(tmp_path, suffix, content):
    with pytest.raises(InputError):
        read(write(tmp_path / f"a.{suffix}", content))
