import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch

from partlens.errors import Cancelled, InputError, ModelError
from partlens.models.checkpoints import load_model
from partlens.models.clip import pretrained_clip
from partlens.progress import silent
from partlens.project.runs import MODEL_FILE, active_run, list_runs, read_curves, run_folder
from partlens.project.taxonomy import built_in_parts
from partlens.search.inspector import Inspector
from partlens.search.scored_parts import parts_told_apart
from partlens.search.searcher import Searcher
from partlens.shapes.build import build
from partlens.shapes.built import current_captions
from partlens.training.recipes import load_recipe, recipe_names
from partlens.training.shape_task import ShapeTask
from partlens.training.shapes import train
from support.learning import COLOURS, TINY, seat


def weights(project, run):
    return torch.cat(
        [each.flatten() for each in load_model(run_folder(project, run.name) / MODEL_FILE).state_dict().values()]
    )


@pytest.mark.parametrize("stop_at", [3, 6, 12])
def test_a_cancelled_run_resumes_to_exactly_the_unbroken_result(trained, stop_at):
    def cancel(update):
        if update.stage == "Training" and update.done == stop_at:
            raise Cancelled

    unbroken = train(trained, TINY)
    with pytest.raises(Cancelled):
        train(trained, TINY, progress=cancel)
    assert active_run(trained) == unbroken
    resumed = train(trained, load_recipe(), resume=True)
    assert (resumed.name, resumed.validation) == ("003", unbroken.validation)
    assert torch.equal(weights(trained, resumed), weights(trained, unbroken))
    with pytest.raises(InputError, match="no stopped run"):
        train(trained, TINY, resume=True)


def test_a_killed_run_resumes_from_its_checkpoint_to_exactly_the_unbroken_result(trained):
    recipe = TINY.changed({"steps": 104, "validations": 1, "points": 16, "shapes": 2, "model.iterations": 1})
    script = """if True:
        import os, sys
        from partlens.project import Project
        from partlens.training.shape_recipe import ShapeRecipe
        from partlens.training.shapes import train
        kill = lambda update: update.stage == "Training" and update.done == 102 and os._exit(9)
        train(Project(sys.argv[1]), ShapeRecipe.model_validate_json(sys.argv[2]), progress=kill)"""
    assert subprocess.run([sys.executable, "-c", script, trained.root, recipe.model_dump_json()]).returncode == 9
    updates = []
    resumed = train(trained, TINY, resume=True, progress=updates.append)
    assert min(update.done for update in updates if update.stage == "Training") == 101
    assert torch.equal(weights(trained, resumed), weights(trained, train(trained, recipe)))


def forget_derived_data(project):
    """Before both runs, because a feature's rounding depends on the batch that it was computed in."""
    with closing(sqlite3.connect(project.root / "cache.sqlite")) as cache, cache:
        cache.execute("DELETE FROM entries")


def test_label_free_learns_the_same_from_scrambled_labels_and_segments(trained):
    recipe = TINY.changed({"teacher": load_recipe("label-free").teacher, "validations": 4})
    forget_derived_data(trained)
    first, with_labels, random = train(trained, recipe), train(trained, TINY), np.random.default_rng(0)
    with trained.edit("Scramble") as edit:
        for item in trained.items():
            for part in random.permutation([part.id for part in trained.parts()])[:3].tolist():
                edit.label_points(item, np.unique(random.integers(item.points, size=300)), part)
    forget_derived_data(trained)
    assert torch.equal(weights(trained, train(trained, recipe)), weights(trained, first))
    assert train(trained, TINY).validation != with_labels.validation


def test_training_clips_last_layer_changes_it_and_search_uses_it(trained):
    recipe = TINY.changed({"steps": 2, "validations": 1, "shapes": 2, "model.clip_layers": 1})
    run = train(trained, recipe)
    tuned, original = (
        load_model(run_folder(trained, run.name) / MODEL_FILE).clip,
        pretrained_clip(recipe.model.clip, silent),
    )
    for blocks, tower in ((tuned.text_blocks, original), (tuned.image_blocks, original.visual)):
        change = (blocks[0].mlp.c_fc.weight - tower.transformer.resblocks[-1].mlp.c_fc.weight).abs().max()
        assert 0 < change < 5 * recipe.clip_learning_rate
    results = Searcher(trained).search("a red stool", 3)
    assert (len(results.hits), [word for word, _ in results.words]) == (3, ["a", "red", "stool"])


def test_running_out_of_memory_says_what_to_lower(trained, monkeypatch):
    monkeypatch.setattr(ShapeTask, "losses", lambda *_: torch.empty(1 << 60, dtype=torch.uint8))
    with pytest.raises(ModelError, match="ran out of memory"):
        train(trained, TINY)
    assert active_run(trained).name == "001"


def test_a_run_in_training_cannot_be_resumed_by_another(trained):
    def resume_meanwhile(update):
        if update.stage == "Training" and update.done == 1:
            with pytest.raises(ModelError, match="being trained"):
                train(trained, TINY, resume=True)
            raise Cancelled

    with pytest.raises(Cancelled):
        train(trained, TINY, progress=resume_meanwhile)


def test_deleting_the_active_runs_folder_brings_zero_shot_back(trained):
    shutil.rmtree(run_folder(trained, "001"))
    assert Searcher(trained).search("a stool").run is None
    assert train(trained, TINY).name == "002"


def test_outdated_descriptions_are_written_again_and_label_free_never_reads_any(project):
    project.add_parts(built_in_parts("chair"))
    items = project.add_items([replace(seat(str(seed), "red", True, "train", seed), captions=()) for seed in range(2)])
    build(project)
    with project.edit("Relabel") as edit:
        edit.label(items[0], [2], "chair/arm")
    assert not current_captions(project, items[0])
    train(project, TINY)
    assert "arm" in current_captions(project, items[0])[0].text
    with pytest.raises(InputError, match="made from labels"):
        train(project, load_recipe("label-free"))


def test_opening_steps_teach_the_points_alone_and_are_never_kept(trained):
    run = train(trained, TINY.changed({"opening": 0.75, "validations": 1}))
    taught = {point["step"]: sorted(point)[1:-1] for point in read_curves(trained, run) if "loss" in point}
    assert taught[9] == ["loss/overlap", "loss/points", "loss/presence"]
    assert "loss/score" in taught[12]
    assert run.best_step == 12


def test_the_kept_weights_are_the_best_on_validation(trained):
    run = train(trained, TINY.model_copy(update={"validations": 4}))
    curves = json.loads((run_folder(trained, run.name) / "curves.json").read_text())
    scores = {point["step"]: point["val/score"] for point in curves if "val/score" in point}
    assert list(scores) == [3, 6, 9, 12]
    assert scores[run.best_step] == max(scores.values())


def test_nothing_of_the_test_split_reaches_training(trained):
    first = train(trained, TINY)
    with trained.edit("Spoil the test split") as edit:
        for item in trained.items("test"):
            edit.label(item, [0, 1], "chair/base")
            edit.add_caption(item, "a spaceship")
            edit.set_removed(item, item.name.endswith("stool"))
    assert torch.equal(weights(trained, train(trained, TINY)), weights(trained, first))


def test_a_diverging_run_says_so_and_leaves_the_active_one(trained):
    with pytest.raises(ModelError, match="diverged"):
        train(trained, TINY.model_copy(update={"learning_rate": 1e30}))
    assert active_run(trained).name == "001"


def test_shapes_with_no_parts_labels_or_splits_train_and_search(project):
    shapes = [seat(str(seed), colour, True, None, seed) for seed, colour in enumerate([*COLOURS] * 2)]
    project.add_items([replace(shape, category="thing", labels={}) for shape in shapes])
    run = train(project, TINY.changed({"opening": 0.5}))
    assert (run.parts, run.best_step, run.settings["steps"]) == ([], 6, 6)  # no steps go to parts that it lacks
    assert all(item.split for item in project.items())
    searcher = Searcher(project)
    assert len(searcher.search("red").hits) == 8
    assert set(Inspector(project).overlay(project.item("0")).prototypes().tolist()) == {0}


def test_training_without_captions_says_what_to_do_and_starts_no_run(project):
    project.add_parts(built_in_parts("chair"))
    project.add_items([replace(seat(str(seed), "red", True, "train", seed), captions=()) for seed in range(3)])
    with pytest.raises(InputError, match="partlens build"):
        train(project, TINY)
    assert list_runs(project) == []


def test_a_base_gets_a_prototype_only_where_labels_tell_it_from_legs(trained):
    assert [part.name for part in parts_told_apart(trained)] == ["back", "seat", "leg", "arm"]
    with trained.edit("A base") as edit:
        edit.label(trained.item("train-red-stool"), [1], "chair/base")
    assert parts_told_apart(trained)[-1].name == "base"


@pytest.mark.parametrize("name", recipe_names())
def test_every_shipped_recipe_trains(trained, name):
    run = train(trained, load_recipe(name, {"steps": 2, "validations": 1, "points": 64}))
    assert (run.recipe, run.best_step) == (name, 2)
    assert len(Searcher(trained).search("a stool", 5).hits) == 5


def test_a_recipe_file_sets_what_it_names_and_refuses_a_misspelling(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("steps = 7\r\n[model]\r\nslots = 4\r\n", encoding="utf-8-sig")
    recipe = load_recipe(str(path), {"seed": "3"})
    assert (recipe.name, recipe.steps, recipe.seed, recipe.model.slots, recipe.model.iterations) == ("mine", 7, 3, 4, 3)
    path.write_text("[model]\nslot = 4\n")
    with pytest.raises(InputError, match=r"model\.slot"):
        load_recipe(str(path))
