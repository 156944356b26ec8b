import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from plyfile import PlyData

from partlens.errors import Cancelled, InputError
from partlens.exchange.exporting import FileInTheWay
from partlens.landmarks import concepts, lifting, segmentation
from partlens.landmarks.exporting import export
from partlens.landmarks.features import Features
from partlens.landmarks.grids import read_at
from partlens.landmarks.lifting import lift_points, segment_photo
from partlens.landmarks.numbering import numbers_of
from partlens.landmarks.reconstruction import read_reconstruction
from partlens.landmarks.segmentation import cached_photo, cached_points
from partlens.landmarks.sources import FIRST_CLIP, source_of
from partlens.models.backbones import load_backbone
from partlens.models.concept_head import load_head
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import photo_of
from partlens.project.runs import MODEL_FILE, run_folder
from partlens.worker.handlers import handle
from partlens.worker.landmark_requests import LiftPoints, SegmentPhoto
from support.walls import HEIGHT, IDS, WIDTH, add_wall, paint, true_places


def test_lifting_classifies_the_mean_descriptor_of_the_photos_in_use(walls, monkeypatch):
    for module in (lifting, segmentation):
        monkeypatch.setattr(module, "POINTS_AT_ONCE", 150)
    item = walls.item("unseen")
    with walls.edit("Remove") as edit:
        edit.set_removed(walls.item("unseen-0"), True)
    assert cached_points(walls, item) is None
    found, reconstruction = lift_points(walls, item), read_reconstruction(walls, item)
    head = load_head(run_folder(walls, "001") / MODEL_FILE).requires_grad_(False)
    features = Features(walls, head.settings.backbone, head.settings.side)
    cells = [features.of(photo_of(walls, walls.item(photo))).features for photo in reconstruction.photos]
    grids = [head.descriptors(torch.tensor(each)).numpy() for each in cells]
    for row in range(item.points):
        _, views, places = reconstruction.of_point(row)
        track = [read_at(grids[view], xy[None])[0] for view, xy in zip(views, places, strict=True) if view]
        chances = head.scores(torch.tensor(np.mean(track, axis=0))).softmax(0) if track else torch.eye(4)[0]
        assert found.confidence[row] == pytest.approx(chances[1:].max().item(), abs=5e-3)
        assert found.labels[row] == chances.argmax() - 1 or chances.max() < 0.51
    assert (found.confidence == 0).any()


def test_a_run_follows_its_concepts_through_renaming_merging_dropping_and_adding(walls):
    item = walls.item("unseen")
    before = cached_points(walls, item)
    sure = [(before.labels == place) & (before.confidence > 0.6) for place in range(3)]
    assert min(map(np.sum, sure)) > 20
    with walls.edit("Correct") as edit:
        concepts.rename(edit, "portal", "door")
        concepts.merge(edit, "buttress", "door")
        concepts.drop(edit, "nave")
        concepts.keep(edit, "organ")
    after = cached_points(walls, item)
    assert after.concepts == (IDS[0], "landmark/organ")
    assert [set(after.at()[rows].tolist()) for rows in sure] == [{0}, {-1}, {0}]
    assert source_of(walls).unlearned == ("landmark/organ",)
    assert set(np.unique(cached_photo(walls, walls.item("unseen-14")).labels)) <= {-1, 0}
    walls.history.undo()
    assert np.array_equal(cached_points(walls, item).labels, before.labels)


def test_paint_wins_on_points_in_photos_and_in_exports(walls, tmp_path):
    item, photo = walls.item("unseen"), walls.item("unseen-1")
    seen = read_reconstruction(walls, item).of_view(1)
    assert (cached_points(walls, item).at()[seen.points[:2]] == 0).all()
    paint(walls, item, seen.points[:1], IDS[2])
    paint(walls, item, seen.points[1:2], None)
    found, (x, y) = cached_points(walls, item), (seen.xy[:2] * (WIDTH, HEIGHT)).astype(int).T
    assert found.at(1)[seen.points[:2]].tolist() == [2, -1] and found.painted.sum() == 2
    pixels = segment_photo(walls, photo)
    assert pixels.labels[y, x].tolist() == [2, -1] and 2 <= pixels.painted.sum() < 20

    export(walls, tmp_path / "clouds", "ply")
    vertices = PlyData.read(tmp_path / "clouds" / "unseen.ply")["vertex"]
    assert np.array_equal(vertices["label"], np.array([8, 5, 11, -1])[found.at()])
    assert np.array_equal(vertices["painted"], found.painted) and np.array_equal(
        vertices["confidence"], found.confidence
    )
    for folder, suggestions, elsewhere in (("masks", True, 8), ("paint", False, 255)):
        assert export(walls, tmp_path / folder, "masks", suggestions=suggestions).items == 30
        mask = np.asarray(Image.open(tmp_path / folder / "unseen-1.png"))
        assert mask.shape == (HEIGHT, WIDTH) and mask[y, x].tolist() == [11, 0] and np.median(mask) == elsewhere
    assert "11,buttress" in (tmp_path / "masks" / "legend.csv").read_text()
    with pytest.raises(FileInTheWay):
        export(walls, tmp_path / "masks", "masks")

    with walls.edit("Drop") as edit:
        concepts.drop(edit, "buttress")
    assert cached_points(walls, item).at()[seen.points[0]] == 0


def test_a_mask_has_the_size_of_the_source_photo(walls, tmp_path):
    with walls.database.transaction():
        walls.database.execute("UPDATE photos SET width = 3000, height = 2000 WHERE item = 1")
    export(walls, tmp_path / "out", "masks")
    assert Image.open(tmp_path / "out" / "seen-0.png").size == (3000, 2000)


def test_wikiscenes_numbers_follow_names_and_then_synonyms(walls):
    with walls.edit("Correct") as edit:
        concepts.rename(edit, "nave", "hall")
        concepts.merge(edit, "facade", "portal")
        concepts.keep(edit, "crypt")
    assert numbers_of(concepts.concepts_in(walls)) == [8, 5, 11, 12]


def test_typed_names_alone_give_a_first_segmentation_that_is_never_stale(tmp_path):
    with Project.create(tmp_path / "project", "landmarks") as project:
        item, photos = add_wall(project, "wall", 0, captioned=False)
        with project.edit("Remove") as edit:
            for photo in photos[1:7] + photos[8:]:
                edit.set_removed(photo, True)
        with pytest.raises(InputError, match="type their names"):
            lift_points(project, item)
        concepts.add_concepts(project, ["red stripes", "green stripes"])

        def cancel(update):
            if update.stage == "Lifting to 3D":
                raise Cancelled

        with pytest.raises(Cancelled):
            lift_points(project, item, cancel)
        assert cached_points(project, item) is None
        found = handle(LiftPoints(project.root, item.id), silent)
        shown = found.confidence > 0
        assert found.source == "CLIP" and np.mean(found.at()[shown] == true_places(project, item)[shown]) > 0.9
        assert np.median(handle(SegmentPhoto(project.root, photos[7].id), silent).labels) == 1
        concepts.add_concepts(project, ["tower"])
        assert cached_points(project, item) is cached_photo(project, photos[7]) is None


@pytest.mark.parametrize("name", [FIRST_CLIP, "timm/vit_small_patch14_dinov2.lvd142m"])
def test_features_lie_where_their_pixels_do(name):
    image = Image.new("RGB", (360, 240), "navy")
    ImageDraw.Draw(image).rectangle((180, 0, 360, 120), "orange")
    grid = load_backbone(name, silent).features(image, 320)
    corner, *others = read_at(grid, np.array([(0.8, 0.2), (0.65, 0.3), (0.2, 0.2), (0.8, 0.8), (0.2, 0.8)]))
    cosines = others @ corner / np.linalg.norm(others, axis=1)
    assert grid.shape[1] > grid.shape[0] and cosines.argmax() == 0
