import numpy as np
import pytest
from PIL import Image

from partlens.demo import create
from partlens.demo.cathedrals import generate
from partlens.demo.cathedrals.panels import Panel, render
from partlens.demo.cathedrals.sheets import Texture
from partlens.errors import InputError, ProjectError
from partlens.landmarks.concepts import concept_rows, concepts_in
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.lifting import segment_photo
from partlens.landmarks.numbering import numbers_of
from partlens.landmarks.reconstruction import read_reconstruction, reconstructions_in
from partlens.landmarks.sources import source_of
from partlens.landmarks.splits import unseen_landmarks
from partlens.landmarks.truth import MASK_CONCEPTS, true_mask, true_points
from partlens.project import Project
from partlens.project.photos import photo_of, photos_in
from partlens.project.runs import trained_on


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("cathedrals") / "demo"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(create, "CATHEDRALS", 3)
        assert create.create_demo(root, kind="landmarks") == 330
        with Project(root) as project:
            yield project


def test_the_renderer_agrees_with_casting_each_ray():
    random = np.random.default_rng(0)
    bases = random.normal(0, 3, (12, 3, 3))
    halved = Image.new("RGBA", (64, 64), "red")
    halved.paste((0, 0, 0, 0), (0, 0, 64, 32))  # the upper half is a hole
    rendering = render([Panel(basis, Texture(halved), 0) for basis in bases], np.eye(4)[:3], 60.0, (80, 60))
    y, x = np.mgrid[:60, :80] + 0.5
    rays = np.stack([(x - 40) / 60, (y - 30) / 60, np.ones_like(x)], axis=-1)
    depths = []
    for across, up, corner in bases.transpose(0, 2, 1):
        u, v, depth = np.linalg.solve(np.stack(np.broadcast_arrays(-across, -up, rays), -1), corner).transpose(2, 0, 1)
        depths.append(np.where((u >= 0) & (u < 1) & (v >= 0) & (v < 0.5) & (depth > 0), depth, np.inf))
    nearest = np.where(np.isinf(depths).all(axis=0), -1, np.argmin(depths, axis=0))
    assert len(np.unique(nearest)) > 3 and (rendering.panels == nearest).mean() > 0.995


def test_a_seed_gives_the_same_cathedral_and_another_seed_another():
    first, again, other = (generate(1, seed, 1)[0] for seed in (5, 5, 6))
    assert [(each.data, each.captions) for each in first.photos] == [
        (each.data, each.captions) for each in again.photos
    ]
    assert np.array_equal(first.model[0].points, again.model[0].points)
    assert first.photos[0].data != other.photos[0].data


def test_tracks_masks_and_true_points_tell_the_same_story(demo):
    concepts = set()
    for item, _ in reconstructions_in(demo)[:2]:
        model, truth, agreeing = read_reconstruction(demo, item), true_points(demo, item), []
        concepts |= set(truth.tolist())
        assert model.track_lengths.min() >= 2
        for view, id in enumerate(model.photos):
            seen, mask = model.of_view(view), true_mask(demo, photo_of(demo, demo.item(id)))
            assert np.allclose(model.project(view, model.cloud.points[seen.points])[0], seen.xy, atol=1e-5)
            x, y = (seen.xy * mask.shape[::-1]).astype(int).T
            agreeing += (mask[y, x] == truth[seen.points]).tolist()
        assert np.mean(agreeing) > 0.97
    assert concepts == set(range(11))


def test_the_demo_is_mined_and_split_and_its_labels_are_noisy(demo):
    rows = concept_rows(demo)
    assert {row.word for row in rows if row.kept} == set(MASK_CONCEPTS)
    assert {row.word for row in rows if "scattered" in row.reason} == {"detail", "evening", "postcard"}
    photos, labels = photos_in(demo), photo_labels(demo)
    assert len(unseen_landmarks(photos)) == 1
    labelled = [(photo, label.rpartition("/")[2]) for photo in photos if (label := labels[photo.item.id].single)]
    shown = [(true_mask(demo, photo) == MASK_CONCEPTS.index(word) + 1).mean() > 0.03 for photo, word in labelled]
    assert 0.75 < len(labelled) / len(photos) < 0.95 and 0.85 < np.mean(shown) < 0.99


def test_making_it_again_changes_nothing_and_kinds_do_not_mix(demo):
    revision = demo.revision
    assert create.create_demo(demo.root) == 330 and not demo.items_changed_since(revision)
    with pytest.raises(InputError, match="holds landmarks"):
        create.create_demo(demo.root, kind="shapes")
    with pytest.raises(ProjectError, match="demo of landmarks"):
        create.reset_demo(demo.root, kind="shapes")
    with pytest.raises(InputError, match="no demo of photos"):
        create.create_demo(demo.root, kind="photos")


def test_the_shipped_head_finds_the_concepts_of_a_cathedral_that_it_has_not_seen(demo):
    photos = photos_in(demo)
    source = source_of(demo)
    assert source.title == "run demo" and not source.unlearned
    assert not trained_on(demo, source.run) & {photo.item.geometry for photo in photos}
    numbers, right = np.array([*numbers_of(concepts_in(demo)), 0]), []
    for photo in photos[:6]:
        found = numbers[segment_photo(demo, photo.item).at()]
        true = np.asarray(Image.fromarray(true_mask(demo, photo)).resize(found.shape[::-1], Image.Resampling.NEAREST))
        right += (found == true)[found > 0].tolist()
    assert len(right) > 50_000 and np.mean(right) > 0.6
