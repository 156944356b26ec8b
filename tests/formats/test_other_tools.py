"""Files as particular programs write them."""

import numpy as np
import pytest
from PIL import Image

from partlens.errors import InputError
from support.files import THREE, read, write

ROWS = ["1.5 2.5 3.5", "4.25 5 6", "-7 8 9.75"]
PACKED = 255 << 24 | 200 << 16 | 100 << 8 | 50
PLY = "ply\nformat ascii 1.0\n{}element vertex 3\nproperty float x\nproperty float y\nproperty float z\n{}end_header\n"
PCD = "FIELDS x y z {}\nSIZE 4 4 4 4\nTYPE F F F {}\nCOUNT 1 1 1 1\nWIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA ascii\n"


def rows(form="{row}", separator=" "):
    return "".join(form.format(row=row, number=number) + "\n" for number, row in enumerate(ROWS)).replace(
        " ", separator
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pandas.csv", "0,1,2\n" + rows(separator=",")),
        ("pandas_index.csv", ",0,1,2\n" + rows("{number} {row}", ",")),
        ("swedish.csv", "x;y;z\nmm;mm;mm\n" + rows(separator=";").replace(".", ",").replace("-", "−")),
        ("survey.csv", "name,x,y,z,description\n" + rows("p{number} {row} corner", ",")),
        ("notepad.ply", "\ufeff" + PLY.format("\n", "") + rows()),
        ("german.obj", rows("v {row}").replace(".", ",")),
    ],
)
def test_the_three_points(tmp_path, name, content):
    assert np.array_equal(read(write(tmp_path / name, content)).cloud.points, THREE)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pcl.ply", PLY.format("", "property uint rgba\n") + rows(f"{{row}} {PACKED}")),
        ("pcl.pcd", PCD.format("rgb", "F") + rows(f"{{row}} {PACKED}")),
        ("cloudcompare.txt", "//X Y Z Rf Gf Bf\n" + rows("{row} 0.784 0.392 0.196")),
        ("open3d.xyzrgb", rows("{row} 0.784 0.392 0.196")),
    ],
)
def test_colours(tmp_path, name, content):
    assert read(write(tmp_path / name, content)).cloud.colours.tolist() == [[200, 100, 50]] * 3


def test_pcls_largest_label_is_none(tmp_path):
    content = PCD.format("label", "U") + "0 0 0 4294967295\n1 0 0 1\n0 1 0 2\n"
    assert read(write(tmp_path / "a.pcd", content)).labels.tolist() == [-1, 1, 2]


def test_point_numbers_are_not_taken_for_x(tmp_path):
    with pytest.raises(InputError, match="numbers the rows"):
        read(write(tmp_path / "a.csv", "".join(f"{number},1.5,2.5,3.5\n" for number in range(1, 30))))


def test_a_texture_is_found_in_its_folder_under_another_machines_path(tmp_path):
    write(tmp_path / "a.mtl", "newmtl wood\nmap_Kd C:\\Users\\me\\maps\\Wood.PNG\n")
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (2, 2), (9, 99, 199)).save(tmp_path / "maps" / "wood.png")
    path = write(tmp_path / "a.obj", "mtllib a.mtl\n" + rows("v {row}") + "vt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n")
    assert (read(path, mesh_points=10).cloud.colours == (9, 99, 199)).all()
