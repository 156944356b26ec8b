import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from partlens.search.metrics import ranking_scores


def scored(scores, query_groups, gallery_groups):
    scores = np.array(scores, float)
    return ranking_scores(scores, np.array(query_groups), np.eye(scores.shape[1]), np.array(gallery_groups))


def test_a_case_worked_out_on_paper_with_several_photos_to_an_identity():
    gallery = [7, 3, 7, 3, 5, 7, 9]
    falling = [7, 6, 5, 4, 3, 2, 1]
    result = scored([falling, falling, falling], [7, 3, 9], gallery)  # hits at 1, 3, 6; at 2, 4; at 7
    assert result["rank"].tolist() == [1, 2, 7]
    assert [result[name].tolist() for name in ("rank1", "rank5", "rank10")] == [[100, 0, 0], [100, 100, 0], [100] * 3]
    assert result["map"] == pytest.approx([100 * (1 + 2 / 3 + 3 / 6) / 3, 50, 100 / 7])
    assert result["minp"] == pytest.approx([50, 50, 100 / 7])


def test_constant_features_rank_every_hit_last():
    result = scored([[1, 1, 1, 1]], [0], [0, 0, 1, 2])
    assert (result["rank"][0], result["rank1"][0], result["minp"][0]) == (3, 0, 50)
    assert result["map"][0] == pytest.approx(100 * (1 / 3 + 2 / 4) / 2)


def test_a_query_with_no_hit_or_with_broken_features_scores_nothing():
    result = scored([[3, 2, 1], [np.nan] * 3], [9, 0], [0, 1, 2])
    assert result["map"][0] == result["rank10"][0] == result["rank1"][1] == 0


@given(st.integers(0, 10_000))
def test_it_agrees_with_a_full_sort_and_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    scores, gallery = random.normal(size=(5, 30)), np.arange(30) % 6
    result = scored(scores, range(5), gallery)
    for query, row in enumerate(scores):
        places = 1 + np.flatnonzero(gallery[np.argsort(-row)] == query)
        assert result["rank"][query] == places[0]
        assert result["minp"][query] == pytest.approx(100 * len(places) / places[-1])
        assert result["map"][query] == pytest.approx(100 * average_precision_score(gallery == query, row))
