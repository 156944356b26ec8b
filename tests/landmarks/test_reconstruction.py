import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from partlens.cloud import Cloud
from partlens.demo.cathedrals.buildings import exterior
from partlens.demo.cathedrals.ornaments import Ornaments
from partlens.demo.cathedrals.photography import photograph
from partlens.errors import Cancelled, InputError
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.reconstructing import reconstruct
from partlens.landmarks.reconstruction import Observations, add_reconstruction, read_reconstruction, reconstructions_in
from partlens.project.photos import NewPhoto, add_photos
from support.photo_sets import save_photo
from support.sites import colour_error


def added(project, points, rotations, seen):
    count = len(rotations)
    poses = np.concatenate([rotations, np.zeros((count, 3, 1))], axis=2)
    cameras = Cameras.without_distortion(poses, np.ones((count, 2), int), np.ones((count, 4)))
    photos = add_photos(project, [NewPhoto(f"photo {view}") for view in range(count)])
    return read_reconstruction(project, add_reconstruction(project, "r", "site", Cloud(points), cameras, photos, seen))


def test_tracks_by_point_and_by_view_agree_with_a_plain_search(project):
    random = np.random.default_rng(0)
    points, views, xy = random.integers(0, 48, 150), random.integers(0, 5, 150), random.random((150, 2), np.float32)
    model = added(project, random.random((50, 3)), [np.eye(3)] * 6, Observations(points, views, xy))
    first = {(point, view): tuple(at) for point, view, at in zip(points[::-1], views[::-1], xy[::-1], strict=True)}

    def table(seen):
        return {(point, view): tuple(at) for point, view, at in zip(*seen, strict=True)}

    for row in range(50):
        assert table(model.of_point(row)) == {pair: at for pair, at in first.items() if pair[0] == row}
        assert model.track_lengths[row] == sum(point == row for point, _ in first)
    for view in range(6):
        assert table(model.of_view(view)) == {pair: at for pair, at in first.items() if pair[1] == view}
        assert model.view_of(model.photos[view]) == view
    assert set(zip(*model.seen.T.nonzero(), strict=True)) == first.keys()


def test_the_frame_stands_upright_despite_tilted_cameras_and_outliers(project):
    random = np.random.default_rng(0)
    world = Rotation.from_rotvec([1, 2, 0.5]).as_matrix()
    angles = [(0, 25, heading) for heading in range(-40, 41, 10)] + [(90, 0, 0)]  # the last lies on its side
    rotations = Rotation.from_euler("ZXY", angles, degrees=True).as_matrix() @ np.diag([1, -1, -1]) @ world.T
    points = np.vstack([random.uniform(0, (30, 40, 0), (1000, 3)), [[1e6, 1e6, 1e6]]]) @ world.T + 5e6
    frame = added(project, points, rotations, Observations(np.zeros(1), np.zeros(1), np.zeros((1, 2)))).frame
    assert frame.rotation @ world == pytest.approx(np.eye(3), abs=0.03)
    assert np.ptp(frame.apply(points[:-1]), axis=0) == pytest.approx([0.6, 0.8, 0], abs=0.06)


def test_a_folder_of_photos_is_reconstructed_and_the_work_can_be_cancelled(project, tmp_path):
    random = np.random.default_rng(1)
    scene = exterior(Ornaments(random))
    (tmp_path / "minster").mkdir()
    for number in range(5):
        subject = scene.subjects[0]._replace(facing=0.12 * number, spread=0, distances=(45, 46))
        photograph(scene, subject, "cloudy", False, random).image.save(tmp_path / f"minster/view {number}.bmp")

    def cancel(update):
        if update.stage == "Matching photos":
            raise Cancelled

    with pytest.raises(Cancelled):
        import_landmarks(project, [tmp_path / "minster"], progress=cancel)
    assert not reconstructions_in(project)
    stages = set()
    report = import_landmarks(project, [tmp_path / "minster"], progress=lambda update: stages.add(update.stage))
    assert "placed 5 of 5 photos" in report.notes[0] and "Placing cameras" in stages
    assert project.item("minster").points > 100 and colour_error(project, project.item("minster")) < 30


def test_photos_that_do_not_overlap_get_a_message(project, tmp_path):
    for seed in range(3):
        save_photo(tmp_path / f"things/{seed}.png", seed=seed)
    assert "overlap" in import_landmarks(project, [tmp_path / "things"]).notes[0]
    with pytest.raises(InputError, match="'nowhere' has 0"):
        reconstruct(project, "nowhere")
