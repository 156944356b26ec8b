import numpy as np
import pytest
import torch
from PIL import Image

from partlens.errors import InputError
from partlens.models.checkpoints import load_model, save_model
from partlens.project.runs import MODEL_FILE, run_folder
from partlens.search.atlas import draw_atlas
from partlens.search.health import check_health
from partlens.search.inspector import Inspector
from partlens.search.readings import named_arrays, save_arrays
from partlens.search.searcher import Searcher
from partlens.shapes.turntable import save_turntable

TEXT = "a red chair with a tall back"


def test_the_arrays_are_the_models_own_tensors(trained, tmp_path):
    inspector, item = Inspector(trained), trained.item("test-red-chair")
    overlay, counterparts = inspector.overlay(item), inspector.counterparts(item, TEXT)
    points, views, prior = inspector.embedder.read_shapes([item])
    for arrays, reading in ((overlay.points, points), (counterparts.views, views)):
        np.testing.assert_allclose(arrays.attention, torch.cat(reading.attentions), atol=1e-4)
        np.testing.assert_allclose(arrays.assignment, reading.assignment[0], atol=1e-4)
        np.testing.assert_allclose(arrays.from_prior, 0.3 * prior[0], atol=1e-4)
        np.testing.assert_allclose(arrays.from_estimate, 0.7 * reading.estimate[0], atol=1e-4)
    assert not counterparts.text.from_prior.any()
    expected = overlay.points.assignment[:, :-1] @ counterparts.text.assignment[:, :-1].T
    np.testing.assert_allclose(counterparts.correspondence, expected, atol=1e-5)

    save_arrays(tmp_path / "numbers.npz", overlay, counterparts)
    with np.load(tmp_path / "numbers.npz") as saved:
        np.testing.assert_equal(dict(saved), named_arrays(overlay, counterparts))
        assert (saved["words"].tolist(), saved["text_attention"].shape) == (TEXT.split(), (3, 8, 7))


def test_patches_go_to_the_parts_that_they_show_and_blank_ones_to_the_dustbin(trained):
    counterparts = Inspector(trained).counterparts(trained.item("test-red-chair"), "")
    front = counterparts.views.chances().argmax(axis=1)[:49].reshape(7, 7)
    assert (front[0, 0], front[1, 3], front[5, 3]) == (4, 0, 2)


def test_what_if_changes_only_the_parts_that_the_slots_hold(trained):
    inspector, searcher, item = Inspector(trained), Searcher(trained), trained.item("test-red-chair")
    before = searcher.standing(item, TEXT)
    hits = searcher.search(TEXT, 24).hits
    assert (hits[before.rank - 1].item, before.among) == (item.name, 24)
    unchanged = searcher.standing(item, TEXT, inspector.altered_vector(item, [], {}))
    assert unchanged.hit.score == pytest.approx(before.hit.score, abs=1e-4)

    backs = np.flatnonzero(inspector.overlay(item).points.assignment.argmax(axis=1) == 0).tolist()
    for muted, forced in ((backs, {}), ([], dict.fromkeys(backs, 4))):
        after = searcher.standing(item, TEXT, inspector.altered_vector(item, muted, forced))
        assert after.rank == 1 + sum(hit.score >= after.hit.score for hit in hits if hit.item != item.name)
        assert after.hit.contributions["chair/back"] < before.hit.contributions["chair/back"] - 0.02
        assert after.hit.contributions["shape"] == pytest.approx(before.hit.contributions["shape"])
    with pytest.raises(InputError, match="8 slots"):
        inspector.altered_vector(item, [8], {})


def test_the_health_report_passes_a_good_run_and_finds_a_wrong_label(trained):
    with trained.edit("A mistake") as edit:
        edit.label(trained.item("val-blue-chair"), [2], "chair/arm")
    report = check_health(Inspector(trained))
    assert report.healthy
    assert (report.confusions[0].title, report.confusions[0].item) == ("arm seen as back", "val-blue-chair")
    back = report.prototypes[0]
    assert report.worst_shapes[0].item == back.worst[0][0] == "val-blue-chair"
    assert set(back.words[:2]) == {"back", "tall"}
    assert "a" in report.prototypes[-1].words


@pytest.mark.parametrize(
    ("weights", "fault"),
    [
        ("prototypes.project.weight prototypes.offset", "Prototype collapse"),
        ("point_branch.attention.start", "Duplicate slots"),
    ],
)
def test_the_health_report_flags_a_planted_collapse(trained, weights, fault):
    path = run_folder(trained, "001") / MODEL_FILE
    model = load_model(path)
    for name in weights.split():
        model.state_dict()[name].zero_()
    save_model(path, model)
    report = check_health(Inspector(trained))
    assert fault in [row.title for row in report.checks if row.verdict == "fault"]
    assert not report.healthy


def test_twins_are_neighbours_on_the_map_also_when_they_are_no_anchors(trained, monkeypatch):
    monkeypatch.setattr("partlens.search.atlas._ANCHORS", 20)
    atlas = draw_atlas(Searcher(trained))
    distances = np.linalg.norm(atlas.places[:, None] - atlas.places, axis=2) + np.diag([np.inf] * 24)
    kinds = np.array([name.split("-", 1)[1] for name in atlas.names])
    assert (kinds[distances.argmin(axis=1)] == kinds).mean() > 0.8
    assert draw_atlas(Searcher(trained), "chair/back").places.shape == (24, 2)


def test_a_turntable_goes_round_without_jumping(trained, tmp_path):
    save_turntable(trained, trained.item("test-red-chair"), tmp_path / "turn.GIF")
    with Image.open(tmp_path / "turn.GIF") as animation:
        masks = [animation.seek(n) or np.asarray(animation.convert("L")) < 200 for n in range(animation.n_frames)]
    assert len(masks) == 72
    assert np.ptp([np.flatnonzero(mask.any(axis=1))[-1] for mask in masks]) < 20
    assert (masks[0] != masks[36]).sum() > 3 * (masks[0] != masks[-1]).sum() > 0
