import numpy as np
import pytest

from partlens.errors import InputError
from partlens.landmarks import metrics
from partlens.landmarks.captions import borrowed_pairs, caption_scores, english_pairs, is_english
from partlens.landmarks.evaluation import evaluate
from partlens.landmarks.metrics import Counts
from partlens.landmarks.overlap import find_overlap
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import photos_in
from support.spots import add_spots
from support.walls import IDS, paint


def test_average_precision_by_concept_and_by_photo():
    chances = np.array([[0.9, 0.1, 0], [0.8, 0.7, 0], [0.3, 0.7, 0], [0.1, 0.2, 0]])
    labels = np.array([0, 1, 0, 0])
    precisions = metrics.average_precisions(chances, labels)
    assert precisions == pytest.approx({0: 100 * (1 + 2 / 3 + 3 / 4) / 3, 1: 50})  # the tie counts against it
    assert metrics.map_by_photo(precisions, labels) == pytest.approx((3 * precisions[0] + 50) / 4)
    assert metrics.average_precisions(chances, np.zeros(4, int)) == {}


def test_theta_goes_by_landmark_and_delta_by_size():
    counts = [Counts("a", 100, 50, 10, 30), Counts("a", 300, 50, 100, 0), Counts("b", 10, 10, 0, 0)]
    assert metrics.theta(counts) == pytest.approx((25 + 100) / 2)
    assert metrics.delta(counts) == pytest.approx(25 * 100 / 400)
    assert metrics.delta(counts[2:]) is metrics.theta([]) is None


def test_overlap_leaves_out_the_background_and_absent_concepts():
    confusion = np.array([[50, 2, 0, 9], [4, 6, 0, 0], [5, 0, 0, 0], [0, 0, 0, 0]])
    assert metrics.overlap_scores(confusion) == pytest.approx({"iou": 25, "precision": 37.5, "recall": 30})


def test_english_is_told_from_other_languages():
    assert all(map(is_english, ["pipe organ", "The west facade of Notre Dame", "Chapel of Saint Anne in the evening"]))
    assert not any(map(is_english, ["Le chœur de la cathédrale", "Bleiglasfenster im Münster", "Вид на собор"]))


@pytest.fixture
def spotted(tmp_path):
    with Project.create(tmp_path / "project", "landmarks") as project:
        texts = ["the door", "", "a view of the door from the street", "Le chœur de la cathédrale", "the held-out door"]
        spots = [[0, 1], [0, 1, 2], [1, 3, 4, 5], [0, 1], [0, 1]]
        add_spots(project, "a", [(own, text, None) for own, text in zip(spots, texts, strict=True)])
        yield project


def test_only_english_captions_of_the_given_photos_are_lent_and_only_at_enough_overlap(spotted):
    photos = photos_in(spotted)[:4]
    pairs = borrowed_pairs(english_pairs(spotted, photos), photos, find_overlap(spotted).ious, 0.3)
    assert [(pair.photo.item.name, pair.text) for pair in pairs] == [("a1", "the door"), ("a3", "the door")]


def test_recall_asks_for_the_photo_and_s_for_its_concept(spotted):
    class Embedder:
        project = spotted

        def photos(self, photos, progress):
            return np.eye(5)

        def texts(self, texts, progress):
            return np.eye(5)[[0, 1, 0]]  # of the captions of photos 0, 2 and 4

    photos = photos_in(spotted)
    scores = caption_scores(Embedder(), photos, {photos[0].item.id: 7, photos[4].item.id: 7}, silent)
    assert (scores["queries"], scores["recall@1"], scores["recall@5"]) == (3, pytest.approx(100 / 3), None)
    assert scores["s@1"] == 100


def test_seen_and_unseen_are_scored_apart_and_without_paint(walls):
    scores = evaluate(walls)
    seen, unseen = scores["seen"], scores["unseen"]
    assert (seen["photos"], unseen["photos"], unseen["landmarks"]) == (5, 15, 1)
    assert min(unseen["map"], unseen["ap"]["nave"]) > 90
    assert unseen["iou"] > 60 and unseen["point_accuracy"] > 70
    assert unseen["theta"] <= unseen["theta_75"] and unseen["theta"] < 30
    assert 35 < unseen["delta"] <= 50  # a portal and a nave of the same size
    paint(walls, walls.item("unseen"), range(400), IDS[0])
    assert evaluate(walls)["unseen"] == unseen


def test_what_the_run_trained_on_is_never_scored_as_held_out(walls):
    with walls.edit("Move") as edit:
        for photo in photos_in(walls):
            edit.set_split(photo.item, "test")
    scores = evaluate(walls)
    assert (scores["seen"]["photos"], scores["unseen"]["photos"]) == (5, 15)
    assert "10 photos" in " ".join(scores["notes"])
    assert evaluate(walls, "val")["unseen"]["map"] is None
    with pytest.raises(InputError, match="not a split"):
        evaluate(walls, "dev")
