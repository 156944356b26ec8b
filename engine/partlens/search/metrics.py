"""Retrieval and segmentation metrics, in per cent. A tie never counts in the model's favour."""

import numpy as np

_DEPTH = 5
_RESAMPLES = 2000
_SCORES_AT_ONCE = 1 << 24


def retrieval_scores(
    queries: np.ndarray, query_owners: np.ndarray, gallery: np.ndarray, gallery_owners: np.ndarray
) -> dict[str, np.ndarray]:
    """Each query's RR@1, RR@5, NDCG@5 and the rank of its best right row, when ranking by dot product.

    A gallery row is right if it has the query's owner.
    """
    discounts = 1 / np.log2(np.arange(_DEPTH) + 2)
    hits = np.zeros((len(queries), _DEPTH), bool)
    right_counts, ranks = np.zeros((2, len(queries)), int)
    step = max(1, _SCORES_AT_ONCE // len(gallery))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        scores, right = queries[rows] @ gallery.T, query_owners[rows, None] == gallery_owners
        wrong, best_right = np.where(right, -np.inf, scores), _largest(np.where(right, scores, -np.inf))
        # Wrong rows come first, so a stable sort puts them ahead of right rows with the same score.
        hits[rows] = np.argsort(-np.hstack([_largest(wrong), best_right]), axis=1, kind="stable")[:, :_DEPTH] >= _DEPTH
        right_counts[rows] = right.sum(axis=1)
        ranks[rows] = 1 + (wrong >= best_right.max(axis=1, keepdims=True)).sum(axis=1)
    ideal = np.cumsum(discounts)[np.clip(right_counts, 1, _DEPTH) - 1]
    shares = {"rr@1": hits[:, 0], "rr@5": hits.any(axis=1), "ndcg@5": hits @ discounts / ideal}
    return {name: 100.0 * values for name, values in shares.items()} | {"rank": ranks}


def ranking_scores(
    queries: np.ndarray, query_groups: np.ndarray, gallery: np.ndarray, gallery_groups: np.ndarray
) -> dict[str, np.ndarray]:
    """Each query's Rank-1, 5 and 10, average precision, INP and the rank of its first hit, over the full ranking.

    A gallery row is a hit if it has the query's group. A query without any scores 0.
    """
    first, precision, last = np.full(len(queries), np.inf), np.zeros(len(queries)), np.zeros(len(queries))
    step = max(1, _SCORES_AT_ONCE // max(len(gallery), 1))
    for start in range(0, len(queries), step):
        for row, scores in enumerate(np.nan_to_num(queries[start : start + step] @ gallery.T, nan=-np.inf), start):
            right = gallery_groups == query_groups[row]
            if right.any():
                hits = np.arange(1, right.sum() + 1)
                ranks = hits + np.searchsorted(np.sort(-scores[~right]), np.sort(-scores[right]), side="right")
                first[row], precision[row], last[row] = ranks[0], (hits / ranks).mean(), hits[-1] / ranks[-1]
    shares = {f"rank{depth}": first <= depth for depth in (1, 5, 10)} | {"map": precision, "minp": last}
    return {name: 100.0 * values for name, values in shares.items()} | {"rank": first}


def _largest(scores: np.ndarray) -> np.ndarray:
    """Each row's `_DEPTH` largest scores in any order, padded with -inf."""
    padded = np.pad(scores, ((0, 0), (0, max(0, _DEPTH - scores.shape[1]))), constant_values=-np.inf)
    return np.partition(padded, -_DEPTH, axis=1)[:, -_DEPTH:]


def part_ious(confusion: np.ndarray) -> np.ndarray:
    """Each part's IoU, from a count of points by label and prediction. A part absent from both scores 100."""
    both = confusion.diagonal()
    either = confusion.sum(axis=0) + confusion.sum(axis=1) - both
    return 100 * np.divide(both, either, out=np.ones(len(both)), where=either > 0)


def bootstrap_interval(values: np.ndarray, shapes: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean. Whole shapes are resampled, since the queries of one shape succeed together."""
    groups = np.unique(shapes, return_inverse=True)[1]
    sums, counts, random = np.bincount(groups, values), np.bincount(groups), np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    low, high = np.percentile([sums[drawn].sum() / counts[drawn].sum() for drawn in draws], [2.5, 97.5])
    return float(low), float(high)
