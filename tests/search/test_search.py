import csv
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from partlens.cloud import Cloud, Orientation
from partlens.errors import InputError, ModelError
from partlens.search.evaluation import evaluate
from partlens.search.features import NEIGHBOURS, SAMPLE_POINTS, sample_cloud
from partlens.search.inspector import Inspector
from partlens.search.results import Likeness, Query
from partlens.search.searcher import Searcher
from support.learning import seat


def names(results):
    return [hit.item for hit in results.hits]


def test_search_finds_the_shapes_described_and_explains_each_score(trained):
    results = Searcher(trained).search("a blue stool", 24)
    assert set(names(results)[:3]) == {"train-blue-stool", "val-blue-stool", "test-blue-stool"}
    scores = [hit.score for hit in results.hits]
    assert scores == sorted(scores, reverse=True)
    assert list(results.hits[0].contributions) == ["shape", "chair/back", "chair/seat", "chair/leg", "chair/arm"]
    assert sum(results.hits[0].contributions.values()) == pytest.approx(scores[0])
    assert (results.run, results.notes) == ("001", [])


def test_the_index_follows_new_turned_and_removed_items_and_redoes_only_those(trained):
    searcher, updates = Searcher(trained), []
    before = {hit.item: hit.score for hit in searcher.search("a red stool", 99).hits}
    trained.add_items([seat("new", "red", False, None, 99)])
    with trained.edit("Change three shapes") as edit:
        edit.set_removed(trained.item("val-red-stool"), True)
        edit.set_orientation(trained.item("test-red-stool"), Orientation("z"))
        edit.label(trained.item("train-red-stool"), [0], "chair/arm")
    after = {hit.item: hit.score for hit in searcher.search("a red stool", 99, updates.append).hits}
    assert {update.total for update in updates if update.stage == "Indexing"} == {2}
    assert set(after) == set(before) - {"val-red-stool"} | {"new"}
    assert after["test-red-stool"] != before["test-red-stool"]

    trained.history.undo()
    assert {hit.item: hit.score for hit in searcher.search("a red stool", 99).hits} == before | {"new": after["new"]}


def test_without_a_model_search_is_zero_shot_and_says_so(trained):
    trained.database.set_setting("active_run", None)
    searcher = Searcher(trained)
    results = searcher.search("a green chair", 3)
    assert all("green" in name for name in names(results))
    assert results.run is None
    assert "zero-shot" in results.notes[0]
    assert evaluate(trained)["part_miou"] is None
    with pytest.raises(ModelError, match="Train a model"):
        Inspector(trained)


def test_odd_queries_get_a_plain_note_or_a_refusal(trained):
    searcher = Searcher(trained)
    assert "77 tokens" in searcher.search("red " * 100).notes[0]
    assert "English" in searcher.search("красный стул").notes[0]
    for query in (" ", "a" * 10_001):
        with pytest.raises(InputError):
            searcher.search(query)


def test_words_go_to_their_parts_and_filler_to_none(trained):
    words = dict(Searcher(trained).search("a red chair with a tall back").words)
    assert (words["back"], words["tall"], words["with"], words["a"]) == ("chair/back", "chair/back", None, None)


def test_a_shape_finds_its_twins_and_its_captions(trained):
    searcher = Searcher(trained)
    results = searcher.search(Query(like=(Likeness("test-blue-stool"),)), 99)
    assert (set(names(results)[:2]), len(results.hits)) == ({"train-blue-stool", "val-blue-stool"}, 23)
    best = searcher.captions_for(trained.item("test-blue-stool"), 2)
    assert {hit.text for hit in best} == {"a blue stool", "stool in blue"}
    with trained.edit("Caption") as edit:
        edit.add_caption(trained.item("test-red-chair"), "blue stool")
    assert "blue stool" in [hit.text for hit in searcher.captions_for(trained.item("test-blue-stool"), 3)]


def test_a_composed_query_scores_the_sum_of_its_pieces(trained):
    def scores(query):
        return {hit.item: hit for hit in Searcher(trained).search(query, 99).hits}

    back, seat_ = Likeness("train-red-chair", "chair/back"), Likeness("train-green-stool", "chair/seat")
    pieces = [scores(query) for query in (Query("tall"), Query(like=(back,)), Query(like=(seat_,)))]
    for name, hit in scores(Query("tall", (back, seat_))).items():
        assert hit.score == pytest.approx(sum(piece[name].score for piece in pieces), abs=1e-5)
    assert set(list(pieces[1])[:2]) == {"val-red-chair", "test-red-chair"}
    assert [part for part, share in pieces[1]["val-red-chair"].contributions.items() if share] == ["chair/back"]
    with pytest.raises(ModelError, match="does not know"):
        scores(Query(like=(Likeness("train-red-chair", "chair/base"),)))


@pytest.mark.parametrize("run", ["001", None])
def test_a_picture_finds_its_shape_even_when_it_is_stored_sideways(trained, tmp_path, run):
    trained.database.set_setting("active_run", run)
    searcher = Searcher(trained)
    picture = Image.fromarray(searcher.embedder.features.images(trained.item("test-green-chair"))[0]).resize((500, 500))
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90).save(tmp_path / "photo.jpg", exif=exif)
    assert names(searcher.search(Query(image=tmp_path / "photo.jpg")))[0].endswith("green-chair")
    (tmp_path / "photo.jpg").write_text("not a picture")
    with pytest.raises(InputError, match=r"photo\.jpg"):
        searcher.search(Query(image=tmp_path / "photo.jpg"))


def test_eval_says_when_test_labels_have_changed_and_writes_each_querys_rank(trained, tmp_path):
    with trained.edit("Note") as edit:
        edit.set_note(trained.item("test-red-stool"), "look again")
    result = evaluate(trained, per_query=tmp_path / "ranks.csv")
    ranks = [int(row["rank"]) for row in csv.DictReader((tmp_path / "ranks.csv").read_text("utf-8-sig").splitlines())]
    assert (result["notes"], len(ranks)) == ([], 16)
    assert 100 * ranks.count(1) / 16 == result["text_to_shape"]["rr@1"]
    with trained.edit("Relabel") as edit:
        edit.label(trained.item("test-red-stool"), [0], "chair/arm")
    assert "labels of 1 of the test items have changed" in evaluate(trained)["notes"][0]
    trained.history.undo()
    assert evaluate(trained)["notes"] == []


def test_an_empty_project_has_no_hits(project):
    assert Searcher(project).search("a chair").hits == []


def test_prototypes_land_on_the_parts_of_an_unseen_cloud_with_a_missing_row(trained):
    shape = seat("unseen", "red", True, None, 123)
    points = np.repeat(shape.cloud.points, 5, axis=0) + np.random.default_rng(0).normal(0, 0.02, (3000, 3))
    points[7] = np.nan
    cloud = Cloud(points, np.repeat(shape.cloud.colours, 5, axis=0))
    (item,) = trained.add_items([replace(shape, cloud=cloud, segments=np.repeat(shape.segments, 5))])
    overlay = Inspector(trained).overlay(item)
    assert overlay.slots()[7] == overlay.prototypes()[7] == -1
    assert (overlay.prototypes() == trained.point_parts(item, trained.parts())).mean() > 0.85
    assert overlay.points.assignment.sum(axis=1) == pytest.approx(np.ones(8))


def test_the_model_generalises_to_the_test_split(trained):
    result = evaluate(trained)
    assert (result["items"], result["queries"], result["notes"]) == (8, 16, [])
    assert result["text_to_shape"]["rr@1"] >= 85
    assert result["shape_to_text"]["rr@1"] >= 85
    assert result["part_miou"] > 85


def test_generated_captions_never_enter_a_human_score(trained):
    before = evaluate(trained)
    trained.add_captions([(item, "something else entirely", "a model") for item in trained.items()])
    assert evaluate(trained) == before


def test_a_shape_that_the_run_trained_on_is_never_scored_as_unseen(trained):
    before = evaluate(trained)
    with trained.edit("Move to test") as edit:
        edit.set_split(trained.item("train-red-chair"), "test")
    after = evaluate(trained)
    assert "trained on" in after["notes"][0]
    assert after | {"notes": []} == before


def test_the_model_never_sees_a_shapes_labels(trained):
    before = Searcher(trained).search("a tall chair", 24)
    with trained.edit("Scramble") as edit:
        for item in trained.items():
            edit.label_points(item, np.arange(0, item.points, 2), "chair/arm")
    with closing(sqlite3.connect(trained.root / "cache.sqlite")) as cache, cache:
        cache.execute("DELETE FROM entries WHERE kind LIKE 'index%' OR kind LIKE 'sample%'")
    assert Searcher(trained).search("a tall chair", 24) == before


@pytest.mark.parametrize("count", [1, 5, 3000])
def test_sampled_neighbours_are_the_nearest(count):
    points = np.random.default_rng(count).random((count, 3), np.float32)
    sample = sample_cloud(points, None)
    assert len(sample) == SAMPLE_POINTS
    assert np.array_equal(sample["point"], points[sample["row"]])
    distinct = sample["point"][: min(count, SAMPLE_POINTS)]
    distances = np.linalg.norm(distinct - distinct[0], axis=1)
    expected = np.argsort(distances)[1 : NEIGHBOURS + 1].tolist() or [0]
    assert list(dict.fromkeys(sample["neighbours"][0].tolist())) == expected
