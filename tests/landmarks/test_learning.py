import json
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import Cancelled, InputError, ModelError
from partlens.landmarks import concepts
from partlens.landmarks.batches import Batches
from partlens.landmarks.features import Cells
from partlens.landmarks.lessons import Lessons
from partlens.landmarks.overlap import find_overlap
from partlens.landmarks.segmentation import cached_points
from partlens.landmarks.splits import make_splits, unseen_landmarks
from partlens.landmarks.training import apply_run, train
from partlens.project import Project, runs
from partlens.project.photos import WHOLE, photos_in
from support.walls import IDS, NAMES, QUICK, add_wall, paint, true_places


@pytest.fixture
def bare(tmp_path):
    with Project.create(tmp_path / "bare", "landmarks") as project:
        add_wall(project, "wall", 2, (None,), captioned=False)
        yield project


def weights(project, run):
    return (runs.run_folder(project, run.name) / runs.MODEL_FILE).read_bytes()


def test_paint_alone_teaches_the_other_points_and_a_concept_without_examples_is_named(bare):
    item = bare.item("wall")
    truth, lower = true_places(bare, item), bare.cloud(item).points[:, 1] > 28
    concepts.add_concepts(bare, ["organ", *NAMES])
    paint(bare, item, np.flatnonzero(lower & (truth == 0)), IDS[0])
    with pytest.raises(InputError, match="examples of two concepts"):
        train(bare, QUICK)
    paint(bare, item, np.flatnonzero(lower & (truth == 1)), IDS[1])
    paint(bare, item, np.flatnonzero(lower & (truth == 2)), None)
    run = train(bare, QUICK.changed({"captions.train": True}))
    assert run.parts == list(IDS[:2]) and "organ, buttress" in run.notes[0] and "zero-shot" in run.notes[1]
    assert run.validation["paint"] > 85
    assert np.mean(cached_points(bare, item).at()[~lower] == np.array([1, 2, -1])[truth[~lower]]) > 0.9


def test_nothing_of_held_out_photos_reaches_the_weights_and_a_resumed_run_repeats_them(walls):
    expected = weights(walls, runs.active_run(walls))
    paint(walls, walls.item("unseen"), range(400), IDS[1])
    with walls.edit("Mislabel") as edit:
        for photo in photos_in(walls, "val") + photos_in(walls, "test"):
            edit.label(photo.item, [WHOLE], IDS[0])
        edit.set_removed(photos_in(walls, "val")[0].item, True)

    def stop(update):
        if update.stage == "Training" and update.done == 40:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(walls, QUICK, progress=stop)
    assert runs.active_run(walls).name == "001"
    with walls.edit("Drop") as edit:
        concepts.drop(edit, "nave")
    with pytest.raises(InputError, match="concepts have changed"):
        train(walls, QUICK, resume=True)
    walls.history.undo()
    run = train(walls, QUICK, resume=True)
    assert run.name == "002" and weights(walls, run) == expected
    assert runs.trained_on(walls, run) == {photo.item.geometry for photo in photos_in(walls, "train")}


def test_batches_balance_the_concepts_and_pair_pixels_of_the_same_point(walls):
    photos = photos_in(walls, "train")
    with walls.edit("Confirm") as edit:
        for photo in photos:
            edit.label(photo.item, [WHOLE], IDS[photo == photos[-1]])
    lessons = Lessons(walls, photos, IDS)

    def cells_of(item):  # a cell's features are its place on the wall, and its photo
        y, x = np.mgrid[:28, :42] * 2 + 1
        return Cells(np.dstack([x + 24 * (item - 1), y, np.full_like(x, item)]), np.zeros((28, 42, 3), np.uint8))

    batches, random = Batches(lessons, find_overlap(walls).ious, cells_of, QUICK), np.random.default_rng(0)
    linked, single = batches.pairs(random, 16)
    assert (len(linked), len(single)) == (8, 16)
    assert Counter(lessons.labels[photo] for photo in [first for first, _ in linked] + single) == {0: 12, 1: 12}
    batch = batches.draw(random, 16)
    first, second = (
        (batch.features[cells] * shares[..., None]).sum(axis=1) for cells, shares in (batch.first, batch.second)
    )
    assert len(first) > 100 and np.abs(first - second)[:, :2].max() <= 1.01
    for pixels in (first, second):
        assert (batch.features[batch.negatives, 2] != pixels[:, 2:].round()).all()


def test_a_run_applies_to_a_project_that_calls_a_concept_by_a_synonym(walls, bare):
    with bare.edit("Name") as edit:
        concepts.set_synonyms(edit, "hall", ["nave"])
    assert apply_run(bare, walls).parts == [IDS[0], "landmark/hall", IDS[2]]
    item = bare.item("wall")
    assert np.mean(cached_points(bare, item).labels == np.array([1, 0, 2])[true_places(bare, item)]) > 0.7


def test_an_unknown_backbone_is_refused_before_a_run_begins(walls):
    with pytest.raises(ModelError, match="not a pretrained model of timm"):
        train(walls, QUICK.changed({"model.backbone": "timm/nothing"}))
    assert len(runs.list_runs(walls)) == 1


def test_the_commands_train_both_stages_and_give_the_promised_keys(walls):
    def run(*arguments):
        result = CliRunner().invoke(app, [arguments[0], str(walls.root), *arguments[1:]], catch_exceptions=False)
        return json.loads(result.stdout) if "--json" in arguments else result.output

    trained = run("train", "--set", "steps=4", "--set", "captions.steps=1", "--json")
    model = runs.run_folder(walls, "002") / "captions" / runs.MODEL_FILE
    validation = trained["validation"]
    is_no_worse = all(
        validation[f"captions_{key}"] >= validation[f"captions_zero_shot_{key}"] for key in ("rank1", "map")
    )
    assert model.exists() == is_no_worse
    assert len(run("search", "the nave", "-k", "3", "--json")) == 3
    scores = run("eval", "--run", "1", "--json")
    assert {"map", "theta", "delta", "recall@5", "s@1"} <= set(scores["seen"]) == set(scores["unseen"])
    assert f"{scores['unseen']['theta_75']:.1f}" in run("eval", "--run", "1")
    first, _ = run("segment", "--phi", "0.4", "--json")
    assert first["source"] == "run 002" and sum(first["concepts"].values()) + first["unlabelled"] == 400
    assert "has not learned: organ" in run("segment", "--concepts", "Organ; nave")
    run("train", "--recipe", "concepts", "--set", "steps=2")
    assert (runs.run_folder(walls, "003") / "captions" / runs.MODEL_FILE).exists() == is_no_worse


def test_a_painted_landmark_is_not_held_out_unasked_and_one_that_is_gets_a_note(bare, walls):
    add_wall(bare, "second", 3, (None,))
    add_wall(bare, "third", 4, (None,))
    make_splits(bare)
    (chosen,) = unseen_landmarks(photos_in(bare))
    bare.history.undo()
    paint(bare, bare.item(chosen), [0], None)
    make_splits(bare)
    assert len(unseen_landmarks(photos_in(bare)) - {chosen}) == 1

    paint(walls, walls.item("unseen"), [0], IDS[0])
    assert "teach nothing: unseen" in train(walls, QUICK.changed({"steps": 2})).notes[0]
