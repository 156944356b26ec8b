from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.search.metrics import bootstrap_interval, part_ious, retrieval_scores


def retrieval_metrics(*arrays):
    return {name: values.mean() for name, values in retrieval_scores(*arrays).items()}


def test_retrieval_on_a_worked_case():
    gallery = np.array([[7.0], [6], [5], [4], [3], [2], [1]])
    owners = np.array([0, 1, 2, 1, 3, 4, 1])
    metrics = retrieval_metrics(np.ones((3, 1)), np.array([0, 1, 4]), gallery, owners)
    second = (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / log2(4))
    assert metrics == pytest.approx(
        {"rr@1": 100 / 3, "rr@5": 200 / 3, "ndcg@5": 100 * (1 + second) / 3, "rank": (1 + 2 + 6) / 3}
    )


def test_a_model_that_scores_everything_alike_gets_nothing():
    owners = np.arange(10)
    assert retrieval_metrics(np.ones((10, 2)), owners, np.ones((10, 2)), owners) == {
        "rr@1": 0,
        "rr@5": 0,
        "ndcg@5": 0,
        "rank": 10,
    }


@given(st.integers(0, 10_000), st.integers(1, 12))
def test_retrieval_equals_a_plain_sort(seed, size):
    random = np.random.default_rng(seed)
    gallery, owners = random.integers(0, 3, (size, 2)).astype(float), random.integers(0, 4, size)
    queries, wanted = random.integers(0, 3, (6, 2)).astype(float), random.choice(owners, 6)
    rows = []
    for query, owner in zip(queries, wanted, strict=True):
        hits = [hit for _, hit in sorted(zip(-gallery @ query, owners == owner, strict=True))]
        ideal = sum(1 / log2(rank + 2) for rank in range(min(5, sum(hits))))
        rows.append(
            [
                hits[0],
                any(hits[:5]),
                sum(hit / log2(rank + 2) for rank, hit in enumerate(hits[:5])) / ideal,
                (hits.index(True) + 1) / 100,
            ]
        )
    assert list(retrieval_metrics(queries, wanted, gallery, owners).values()) == pytest.approx(100 * np.mean(rows, 0))


def test_part_iou_scores_an_absent_part_as_right():
    assert part_ious(np.array([[2, 1, 0], [0, 1, 0], [0, 0, 0]])).tolist() == pytest.approx([200 / 3, 50, 100])


def test_the_interval_counts_shapes_and_not_their_queries():
    values = np.tile([0.0, 100.0], 200)
    margin = 1.96 * 50 / 400**0.5
    assert bootstrap_interval(values, np.arange(400)) == pytest.approx((50 - margin, 50 + margin), abs=0.5)
    assert bootstrap_interval(values.repeat(9), np.arange(400).repeat(9)) == bootstrap_interval(values, np.arange(400))
