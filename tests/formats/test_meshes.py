import numpy as np
import pytest
import trimesh
from PIL import Image

from partlens.errors import InputError
from support.files import read, write

# A unit square at z = 0 and a square of three times its area at z = 1, each counting its vertices backwards.
SQUARES = """mtllib paint.mtl
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
g Seat\nusemtl picture\nf -4/1 -3/2 -2/3 -1/4
v 0 0 1\nv 3 0 1\nv 3 1 1\nv 0 1 1
g\tleft leg\nusemtl red\nf -4 -3 -2 -1
"""


def half_green_picture():
    """Green above, blue below."""
    return Image.fromarray(np.array([[[0, 255, 0]], [[0, 0, 255]]], np.uint8))


def squares(folder, texture):
    write(folder / "paint.mtl", f"newmtl red\nKd 1 0 0\nnewmtl picture\nKd 0.2 0.2 0.2\nmap_Kd -s 1 1 1 {texture}\n")
    return write(folder / "a.obj", SQUARES)


def test_obj_is_sampled_by_area_with_its_groups_and_colours(tmp_path):
    half_green_picture().save(tmp_path / "my wood.png")
    found = read(squares(tmp_path, r"C:\Textures\My Wood.png"), mesh_points=4000)
    points, colours = found.cloud.points, found.cloud.colours
    low = points[:, 2] < 0.5
    assert low.sum() == pytest.approx(1000, abs=2)
    assert points[~low].mean(axis=0) == pytest.approx([1.5, 0.5, 1], abs=0.05)
    assert [found.segment_names[each] for each in found.segments] == ["Seat" if each else "left leg" for each in low]
    assert (colours[~low] == [255, 0, 0]).all()
    assert (colours[low] == np.where(points[low, 1:2] > 0.5, [0, 255, 0], [0, 0, 255])).all()
    assert len(found.mesh.faces) == 4
    assert np.array_equal(read(tmp_path / "a.obj", mesh_points=4000).cloud.points, points)


@pytest.mark.parametrize("name", ["absent.png", "../private.png", "{folder}/private.png", "link.png"])
def test_a_texture_that_is_absent_or_outside_the_folder_is_reported_and_not_read(tmp_path, name):
    half_green_picture().save(tmp_path / "private.png")
    path = squares(tmp_path / "model", name.format(folder=tmp_path))
    (tmp_path / "model" / "link.png").symlink_to(tmp_path / "private.png")
    found = read(path)
    assert np.unique(found.cloud.colours, axis=0).tolist() == [[51, 51, 51], [255, 0, 0]]
    assert "not found" in found.warnings[0]


def test_a_tiny_group_still_gets_a_point(tmp_path):
    text = "v 0 0 0\nv 9 0 0\nv 0 9 0\nv .001 0 0\nv 0 .001 0\no large\nf 1 2 3\no screw\nf 1 4 5\n"
    assert set(read(write(tmp_path / "a.obj", text), mesh_points=50).segments) == {0, 1}


@pytest.mark.parametrize(("text", "message"), [("f 1 2 9", "not there"), ("f 1 2 2", "no area"), ("v 1 x 3", "Line 4")])
def test_a_broken_obj_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "a.obj", f"v 0 0 0\nv 1 0 0\nv 0 1 0\n{text}\n"))


def test_glb_nodes_are_groups_in_their_places(tmp_path):
    square = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]])
    plain, pictured = square.copy(), square.copy()
    materials = trimesh.visual.material
    plain.visual = trimesh.visual.TextureVisuals(material=materials.PBRMaterial(baseColorFactor=[255, 55, 0, 255]))
    picture = materials.PBRMaterial(baseColorTexture=half_green_picture())
    pictured.visual = trimesh.visual.TextureVisuals(square.vertices[:, :2], picture)
    scene = trimesh.Scene()
    scene.add_geometry(plain, "back", transform=trimesh.transformations.translation_matrix([0, 0, 5]))
    scene.add_geometry(pictured, "seat")
    scene.export(tmp_path / "a.glb")
    found = read(tmp_path / "a.glb", mesh_points=200)
    points, colours = found.cloud.points, found.cloud.colours
    far = points[:, 2] > 4
    assert [found.segment_names[each] for each in found.segments] == ["back" if each else "seat" for each in far]
    assert (colours[far] == [255, 128, 0]).all()  # 55 of 255 in linear light is sRGB's middle grey
    assert (colours[~far] == np.where(points[~far, 1:2] > 0.5, [0, 255, 0], [0, 0, 255])).all()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.stl", {}),
        ("a.stl", {"file_type": "stl_ascii"}),
        ("a.off", {}),
        ("a.ply", {}),
        ("a.ply", {"encoding": "ascii"}),
    ],
)
def test_a_mesh_without_groups_has_its_connected_pieces(tmp_path, name, options):
    (trimesh.creation.box() + trimesh.creation.box().apply_translation([4, 0, 0])).export(tmp_path / name, **options)
    found = read(tmp_path / name, mesh_points=200)
    right = found.cloud.points[:, 0] > 2
    assert found.segments is None
    assert np.array_equal(found.pieces == found.pieces[right][0], right)
    assert np.abs(found.cloud.points[~right]).max(axis=1) == pytest.approx(0.5)


def test_off_with_colours_and_modelnets_header(tmp_path):
    rows = "".join(f"{x} {y} 0 {255 * x} 0 9 255\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
    cloud = read(write(tmp_path / "a.off", f"COFF4 1 0\n{rows}4 0 1 2 3\n"), mesh_points=100).cloud
    assert cloud.colours[:, 0] == pytest.approx(cloud.points[:, 0] * 255, abs=0.51)


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
def test_ply_polygons_carry_their_labels(tmp_path, encoding):
    header = f"ply\nformat {encoding} 1.0\nelement vertex 5\n" + "".join(f"property uchar {axis}\n" for axis in "xyz")
    header += "element face 2\nproperty list uchar uchar vertex_indices\nproperty uchar label\nend_header\n"
    rows = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0], [4, 0, 1, 2, 3, 7], [3, 1, 4, 2, 8]]
    body = [" ".join(map(str, row)).encode() + b"\n" if encoding == "ascii" else bytes(row) for row in rows]
    found = read(write(tmp_path / "a.ply", header.encode() + b"".join(body)), mesh_points=300)
    assert np.array_equal(found.labels, np.where(found.cloud.points[:, 0] > 1, 8, 7))
    assert (found.labels == 8).sum() == pytest.approx(100, abs=2)
