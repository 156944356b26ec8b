import struct

import numpy as np
import pycolmap
import pytest

from partlens.errors import InputError
from partlens.formats.colmap import read_model
from partlens.formats.colmap_files import files_in
from partlens.landmarks.cameras import Cameras
from support.sites import NAMES, write_poster


def read(folder):
    return read_model(files_in(folder))


@pytest.fixture(scope="module")
def rigs():
    """Two rigs of two distorted cameras."""
    pycolmap.set_random_seed(0)
    options = pycolmap.SyntheticDatasetOptions(num_rigs=2, num_cameras_per_rig=2, num_frames_per_rig=2, num_points3D=30)
    return pycolmap.synthesize_dataset(options)


@pytest.mark.parametrize("form", ["text", "binary"])
@pytest.mark.parametrize("is_classic", [False, True])
def test_points_project_onto_their_keypoints(tmp_path, rigs, form, is_classic):
    getattr(rigs, f"write_{form}")(tmp_path)
    for path in [*tmp_path.glob("rigs.*"), *tmp_path.glob("frames.*")] * is_classic:
        path.unlink()
    model = read(tmp_path)
    points, views, xy = model.observations
    assert len(points) == rigs.compute_num_observations() and len(model.names) == 8
    for view in range(8):
        projected, _ = Cameras.of(model.cameras).project(view, model.cloud.points[points[views == view]])
        assert projected == pytest.approx(xy[views == view], abs=1e-6)
    assert np.array_equal(model.cloud.points, [rigs.point3D(id).xyz for id in model.cloud.fields["point_id"].tolist()])


def test_text_with_spaces_windows_line_ends_and_another_spelling(tmp_path):
    write_poster(tmp_path)
    (tmp_path / "points3D.txt").rename(tmp_path / "points3d.txt")
    for path in tmp_path.iterdir():
        path.write_bytes(b"# a comment\r\n\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    model = read(tmp_path)
    assert model.names == sorted(NAMES)
    assert model.cloud.fields["point_id"].tolist() == list(range(100, 160))
    assert set(model.cloud.fields["error"]) == {0.5}


@pytest.mark.parametrize("part", ["cameras", "images", "points3D", "rigs", "frames"])
def test_a_cut_file_or_a_huge_count_is_refused_by_name(tmp_path, rigs, part):
    rigs.write_binary(tmp_path)
    whole = (path := tmp_path / f"{part}.bin").read_bytes()
    for data in (b"", whole[:-1], whole[: len(whole) // 2], struct.pack("<Q", 2**60) + whole[8:], whole + b"\0"):
        path.write_bytes(data)
        with pytest.raises(InputError, match=f"{part}.bin is damaged"):
            read(tmp_path)
    path.unlink()
    with pytest.raises(InputError, match=f"lacks {part}.bin"):
        read(tmp_path)


def test_a_huge_track_is_refused(tmp_path, rigs):
    rigs.write_binary(tmp_path)
    whole = (tmp_path / "points3D.bin").read_bytes()
    (tmp_path / "points3D.bin").write_bytes(whole[:51] + struct.pack("<Q", 2**63) + whole[59:])
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("points3D", lambda text: "".join(text.splitlines(True)[:30]), "points that the model lacks"),
        ("images", lambda text: "".join(text.splitlines(True)[:4]), "photos that the model lacks|damaged"),
        ("images", lambda text: "one two\n" + text, "line 1"),
        ("cameras", lambda text: text.replace("PINHOLE", "CAMERA"), "damaged"),
        ("cameras", lambda text: text.replace(" 120 ", " 0 "), "width"),
    ],
)
def test_damaged_text_is_refused(tmp_path, part, change, message):
    write_poster(tmp_path)
    path = tmp_path / f"{part}.txt"
    path.write_text(change(path.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path)
