import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from partlens.errors import Cancelled, InputError, ModelError
from partlens.photos.embedding import CAPTIONS_FOLDER, embedder_for
from partlens.photos.evaluation import evaluate
from partlens.photos.pairs import pairs_in
from partlens.photos.searcher import PhotoSearcher
from partlens.photos.task import MatchTask
from partlens.photos.training import apply_run, judge, train, train_matcher
from partlens.progress import silent
from partlens.project import runs
from partlens.project.photos import photos_in, set_identity
from partlens.training.loop import Outcome
from partlens.worker import kept, photo_requests
from partlens.worker.handlers import handle
from support.photo_sets import tiny_recipe


def pairs(project, split):
    return pairs_in(project, photos_in(project, split))


def weights(project, run):
    return load_file(runs.run_folder(project, run.name) / runs.MODEL_FILE)


def test_a_run_learns_and_search_follows_it(taught, album):
    run = runs.active_run(taught)
    first, *_, last = (point for point in runs.read_curves(taught, run) if "loss" in point)
    assert {"loss/contrastive", "loss/text", "loss/image"} < set(last) and last["loss"] < first["loss"]
    assert run.settings["model"]["frame"] == "square"
    assert evaluate(taught, "train")["map"] > evaluate(album, "train")["map"]

    searcher = PhotoSearcher(album)
    assert searcher.search("a blue triangle").run is None
    copy = apply_run(album, taught)
    results = searcher.search("a blue triangle", 1)
    assert results.run == copy.name and results.hits[0].item.startswith("blue-triangle")


def test_the_engine_shows_each_predictors_error_and_where_words_look(taught):
    item = taught.item("red-square-0").id
    try:
        pair = handle(photo_requests.MaskPair(taught.root, item, "one square that is painted red"), silent)
        found = handle(photo_requests.LocateWords(taught.root, item, "red square"), silent)
    finally:
        kept.project_at(taught.root).close()
    assert pair.text.each.shape == (6,) and pair.image.each.shape == (7, 7) and not pair.notes
    assert pair.text.each[pair.masked_words].mean() == pytest.approx(pair.text.predicted)
    assert pair.image.predicted < pair.image.unaided and pair.image.mismatched != pair.image.predicted
    assert found.words == ["red", "square"] and found.maps.max() == 1


def test_eval_leaves_out_identities_that_the_run_trained_on(taught):
    learned = next(
        each for each in photos_in(taught) if each.item.geometry in runs.trained_on(taught, runs.active_run(taught))
    )
    with taught.edit("Leak") as edit:
        set_identity(edit, taught.item("red-triangle-0"), learned.identity)
    scores = evaluate(taught)
    assert scores["items"] == 7 and "1 photo" in scores["notes"][0]


def test_only_detached_targets_stay_put_and_each_direction_can_stand_alone(album):
    def gradient(**changes):
        recipe = tiny_recipe("base", model__frame="square", losses__text=0, **changes)
        task = MatchTask(album, recipe, pairs(album, "val"), [], silent)
        losses = task.losses(np.random.default_rng(0), 0)
        assert list(losses) == list(task.model.predictors) == ["image"]
        losses["image"].backward()
        return losses["image"].item(), task.model.clip.image_projection.grad

    moving, detached = gradient(), gradient(detach=True, losses__image=2)
    assert detached[0] == pytest.approx(2 * moving[0])
    assert not torch.allclose(detached[1], 2 * moving[1], atol=1e-6)


def test_a_collapsed_run_says_so_and_is_not_activated(taught):
    run = train(taught, tiny_recipe("base", steps=8, clip_learning_rate=3e-3))
    assert "features collapsed" in run.notes[0] and "search does not use" in run.notes[1].lower()
    assert run.finished and runs.active_run(taught).name == "001"


@pytest.mark.parametrize(
    ("rank1", "mean", "spread", "useful"),
    [(50, 60, 30, True), (49, 70, 30, False), (60, 59, 30, False), (60, 70, 5, False)],
)
def test_a_run_is_useful_only_if_it_is_nowhere_worse_than_zero_shot(rank1, mean, spread, useful):
    outcome = Outcome(validation={"rank1": rank1, "map": mean, "spread": spread})
    assert judge(outcome, {"rank1": 50, "map": 60, "spread": 30}).useful == useful


def test_a_resumed_run_repeats_an_unbroken_one(taught):
    def stop(update):
        if update.stage == "Training" and update.done == 1:
            raise Cancelled

    unbroken = train(taught, tiny_recipe())
    with pytest.raises(Cancelled):
        train(taught, tiny_recipe(), progress=stop)
    resumed = train(taught, tiny_recipe(steps=99), resume=True)
    torch.testing.assert_close(weights(taught, resumed), weights(taught, unbroken), rtol=0, atol=0)


def test_without_a_val_split_whole_identities_of_train_validate(taught):
    with taught.edit("As in ICFG-PEDES") as edit:
        for item in taught.items("val"):
            edit.set_split(item, "train")
    run = train(taught, tiny_recipe("contrastive"))
    learned = [item.name[:-2] for item in taught.items() if item.geometry in runs.trained_on(taught, run)]
    assert len(learned) == 22 and len(set(learned)) == 11 and "6 photos of train" in run.notes[-2]
    assert not taught.items("val")


def test_too_few_captions_are_explained(album):
    with album.edit("Delete") as edit:
        for caption in album.captions()[10:]:
            edit.change_caption(caption, None)
    with pytest.raises(InputError, match="at least 8 identities"):
        train(album, tiny_recipe())
    assert runs.list_runs(album) == []


def test_a_subfolder_keeps_only_a_useful_model(taught):
    run, data = runs.active_run(taught), (pairs(taught, "train"), pairs(taught, "val"))
    folder = runs.run_folder(taught, run.name)
    assert not train_matcher(taught, tiny_recipe("base", clip_learning_rate=0.05), folder / "bad", *data).useful
    assert not embedder_for(taught, run, "bad").trained
    verdict = train_matcher(taught, tiny_recipe("contrastive"), folder / CAPTIONS_FOLDER, *data)
    assert verdict.useful and PhotoSearcher(taught, CAPTIONS_FOLDER).search("a red circle").run == run.name
    assert train_matcher(taught, tiny_recipe(steps=10**6), folder / CAPTIONS_FOLDER, *data) == verdict


def test_a_damaged_model_is_named(taught):
    (runs.run_folder(taught, "001") / runs.MODEL_FILE).write_bytes(b"broken")
    with pytest.raises(ModelError, match="missing or damaged"):
        PhotoSearcher(taught)
