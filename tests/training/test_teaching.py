from dataclasses import replace

import numpy as np
import pytest

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.models.settings import ModelSettings
from partlens.models.words import words_of
from partlens.progress import silent
from partlens.project import Project
from partlens.project.runs import active_run
from partlens.project.taxonomy import built_in_parts, new_part
from partlens.search.evaluation import evaluate
from partlens.search.features import Features
from partlens.search.inspector import Inspector
from partlens.search.searcher import Searcher
from partlens.training.anchors import Anchors
from partlens.training.recipes import load_recipe
from partlens.training.shapes import apply_run, train
from partlens.training.teachers import point_targets
from support.furniture import ARMS, SEAT, SLATTED_BACK, SOLID_BACK, furniture, legs
from support.learning import seat

PARTS = built_in_parts("chair")


def test_a_phrase_belongs_to_the_one_part_that_it_names():
    text = "The thin legs, with curved armrests and back joins seat, lol. Tall armchair"
    targets = Anchors([*built_in_parts("table"), *PARTS], "chair").targets(text)
    names = [*(part.id for part in (*built_in_parts("table"), *PARTS)), "dustbin", None]
    assert [names[targets[word.tokens][0]] for word in words_of(text)] == [
        *("dustbin", "chair/leg", "chair/leg", "dustbin", "dustbin", "chair/arm", "chair/arm", "dustbin"),
        *("chair/back", None, "chair/seat", "dustbin", None, "dustbin", "dustbin", "dustbin"),
    ]
    assert targets[-1] == -1


def targets_and_truth(project, shapes, teacher, parts=PARTS):
    """The last shape is added with no labels and no segments."""
    project.add_parts(parts)
    items = project.add_items([*shapes[:-1], replace(shapes[-1], labels={}, segments=0 * shapes[-1].segments)])
    features, ids = Features(project, ModelSettings()), [part.id for part in parts]
    features.prepare_samples(items, silent)
    truth = [ids.index(shapes[-1].labels[each]) for each in shapes[-1].segments[features.sample(items[-1])["row"]]]
    return point_targets(project, features, items, parts, teacher, silent)[-1], np.array(truth)


def test_templates_teach_the_parts_of_a_bare_cloud(project):
    targets, truth = targets_and_truth(project, [furniture("bare", [*SEAT, *SOLID_BACK, *ARMS, *legs()])], "templates")
    assert (targets >= 0).mean() > 0.8
    assert (targets == truth)[targets >= 0].mean() > 0.9


def test_a_few_labelled_shapes_teach_a_category_that_has_no_templates(project):
    parts = [replace(part, template=None) for part in PARTS]
    shapes = [furniture(str(seed), [*SEAT, *SLATTED_BACK, *legs()], seed=seed) for seed in range(4)]
    targets, truth = targets_and_truth(project, shapes, "labels", parts)
    assert (targets >= 0).mean() > 0.2
    assert (targets == truth)[targets >= 0].mean() > 0.9


def test_a_fine_tune_learns_a_new_part_and_updates_overlays_suggestions_and_the_index(trained):
    (new,) = trained.add_items([replace(seat("new", "red", False, "test", 77), labels={})])
    before = Searcher(trained).search("a red stool", 1).hits[0].score
    column = new_part("chair", "column", trained.parts("chair"))
    trained.add_parts([column])
    with trained.edit("The legs are columns") as edit:
        for item in [*trained.items("train"), trained.item("val-red-stool")]:
            edit.label(item, [1], column.id)
    run = train(trained, load_recipe("fine-tune", {"steps": 60, "points": 128, "captions": 2}))
    assert (run.parent, active_run(trained)) == ("001", run)
    assert "outside the train split, on 1 of" in run.notes[0]
    assert (Inspector(trained).overlay(new).prototypes()[200:] == run.parts.index(column.id)).mean() > 0.8
    assert [(each.part, each.status) for each in trained.segments(new)] == [
        ("chair/seat", "suggested"),
        (column.id, "suggested"),
    ]
    hit = Searcher(trained).search("a red stool", 1).hits[0]
    assert hit.score != before
    assert column.id in hit.contributions


def test_a_fine_tune_needs_a_model(project):
    with pytest.raises(InputError, match="no model to fine-tune"):
        train(project, load_recipe("fine-tune"))


def test_another_projects_model_names_the_parts_of_shapes_that_have_no_templates(trained, tmp_path):
    shapes = [replace(seat(f"new-{seed}", "blue", True, "test", seed), labels={}) for seed in (0, 50)]
    with Project.create(tmp_path / "other") as other:
        other.add_parts(replace(part, template=None) for part in PARTS)
        other.add_items(shapes)
        apply_run(other, trained)
        assert [each.part for each in other.segments(other.item("new-50"))] == ["chair/seat", "chair/leg", "chair/back"]
        assert Searcher(other).search("a chair").run == "001"
        assert evaluate(other)["items"] == 1  # the first has the points of a shape that the run trained on
    with Project.create(tmp_path / "lamps") as lamps:
        lamps.add_items([replace(shapes[0], category="lamp")])
        with pytest.raises(InputError, match="--category chair"):
            apply_run(lamps, trained)


def test_clutter_lands_in_the_dustbin_and_parts_do_not(trained):
    shape, random = seat("cluttered", "red", True, None, 5), np.random.default_rng(0)
    strays = random.uniform((-1, 0.8, -0.2), (1, 2.4, 1), (30, 3))
    cloud = Cloud(np.vstack([shape.cloud.points, strays]), shape.cloud.colours[[0] * 630])
    (item,) = trained.add_items([replace(shape, cloud=cloud, segments=np.zeros(630, np.int32))])
    train(
        trained,
        load_recipe("fine-tune", {"steps": 60, "points": 128, "captions": 2, "clutter": 0.7, "learning_rate": 2e-3}),
    )
    overlay = Inspector(trained).overlay(item)
    binned = overlay.spread(overlay.points.chances()[:, -1])
    assert binned[600:].mean() > 3 * binned[:600].mean()
