"""Retrieval and segmentation metrics, in per cent. A tie never counts in the model's favour."""

import numpy as np

_DEPTH = 5
_SCORES_AT_ONCE = 1 << 24


def retrieval_metrics(
    queries: np.ndarray, query_owners: np.ndarray, gallery: np.ndarray, gallery_owners: np.ndarray
) -> dict[str, float]:
    """RR@1, RR@5 and NDCG@5 of ranking by dot product. A gallery row is right if it has the query's owner."""
    discounts = 1 / np.log2(np.arange(_DEPTH) + 2)
    hits, right_counts = np.zeros((len(queries), _DEPTH), bool), np.zeros(len(queries), int)
    step = max(1, _SCORES_AT_ONCE // len(gallery))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        scores, right = queries[rows] @ gallery.T, query_owners[rows, None] == gallery_owners
        # Wrong rows come first, so a stable sort puts them ahead of right rows with the same score.
        best = np.hstack([_largest(np.where(right, -np.inf, scores)), _largest(np.where(right, scores, -np.inf))])
        hits[rows] = np.argsort(-best, axis=1, kind="stable")[:, :_DEPTH] >= _DEPTH
        right_counts[rows] = right.sum(axis=1)
    ideal = np.cumsum(discounts)[np.clip(right_counts, 1, _DEPTH) - 1]
    return {
        "rr@1": 100 * float(hits[:, 0].mean()),
        "rr@5": 100 * float(hits.any(axis=1).mean()),
        "ndcg@5": 100 * float((hits @ discounts / ideal).mean()),
    }


def _largest(scores: np.ndarray) -> np.ndarray:
    """Each row's `_DEPTH` largest scores in any order, padded with -inf."""
    padded = np.pad(scores, ((0, 0), (0, max(0, _DEPTH - scores.shape[1]))), constant_values=-np.inf)
    return np.partition(padded, -_DEPTH, axis=1)[:, -_DEPTH:]


def part_iou(predicted: np.ndarray, labels: np.ndarray, parts: list[int]) -> float:
    """One shape's mean IoU over its category's parts, on the labelled points. A part absent from both scores 100."""
    predicted, labels = predicted[labels >= 0], labels[labels >= 0]
    ious = []
    for part in parts:
        union = np.count_nonzero((predicted == part) | (labels == part))
        ious.append(np.count_nonzero((predicted == part) & (labels == part)) / union if union else 1.0)
    return 100 * float(np.mean(ious))
