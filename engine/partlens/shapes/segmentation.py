"""Splitting a shape into pieces that are each roughly one bar, panel or block.

Small patches are merged for as long as one Gaussian describes two neighbours nearly as well as two do. That holds
along a bar or across a panel, and fails round a corner.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from partlens.geometry.neighbourhoods import nearest_in_sample, neighbours, sample_rows

_SAMPLE = 4096
_PATCHES = 128
_THINNEST = 0.006  # of the diagonal: anything thinner counts as this thick
_PIECE_COST = 0.02
_SPECK, _HUGE = 0.002, 0.4  # shares of the shape


def auto_segments(upright_points: np.ndarray, connected: np.ndarray | None = None, share: float = 1.0) -> np.ndarray:
    """(N,) int32: a piece for each point, numbered from 0 by falling size. Rows without a position join piece 0.

    A mesh's `connected` pieces count as they are, unless they are huge, specks or -1. The points may be only a
    `share` of their shape.
    """
    sample = upright_points[sample_rows(upright_points, _SAMPLE)]
    if not len(sample):
        return np.zeros(len(upright_points), np.int32)
    [pieces] = partitions(sample, neighbours(sample, 8)[1], [_PIECE_COST / share])
    pieces = np.append(_by_size(pieces), np.int32(0))[nearest_in_sample(sample, upright_points)]
    if connected is None:
        return pieces
    shares = np.bincount(connected + 1)[connected + 1] * share / len(connected)
    usable = (connected >= 0) & (shares > _SPECK) & (shares < _HUGE)
    return _by_size(_renumbered(np.where(usable, connected + pieces.max() + 1, pieces)))


def _by_size(pieces: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(-np.bincount(pieces), kind="stable")).astype(np.int32)[pieces]


def partitions(points: np.ndarray, nearby: np.ndarray, costs: Sequence[float], seed: int = 0) -> list[np.ndarray]:
    """Ever coarser splits of a few thousand points, one for each rising cost that a merge may have.

    `nearby` holds each point's neighbours. Another seed gives other, equally plausible splits.
    """
    points = points.astype(np.float64)
    terms = np.column_stack([np.ones(len(points)), points, *(points[:, i] * points[:, j] for i, j in _PAIRS)])
    pieces = _patches(points, seed)
    results = []
    for cost in costs:
        pieces = _tidied(_merged(pieces, terms, nearby, cost), terms, nearby)
        results.append(pieces)
    return results


_PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
_FIRST, _SECOND = np.array(_PAIRS).T
_FLOOR = np.array([1, 1, 1, 0, 0, 0]) * _THINNEST**2


def _patches(points: np.ndarray, seed: int) -> np.ndarray:
    count = min(_PATCHES, len(points) // 12 + 1)
    centres = points[np.random.default_rng(seed).choice(len(points), count, replace=False)]
    for _ in range(2):
        patches = _renumbered(KDTree(centres).query(points)[1])
        centres = _sums(patches, points) / np.bincount(patches)[:, None]
    return patches


def _renumbered(pieces: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(pieces) > 0) - 1)[pieces]


def _sums(pieces: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(pieces, column) for column in values.T])


def _covariances(moments: np.ndarray) -> np.ndarray:
    """(P, 6) in the order of `_PAIRS`, from (P, 10) sums of 1, the coordinates and their products."""
    means = moments[:, 1:] / moments[:, :1]
    return means[:, 3:] - means[:, _FIRST] * means[:, _SECOND] + _FLOOR


def _misfit(moments: np.ndarray) -> np.ndarray:
    """Each piece's negative log likelihood under its own Gaussian, up to a constant."""
    xx, yy, zz, xy, xz, yz = _covariances(moments).T
    determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - 2 * yz * xz) - yy * xz * xz
    return moments[:, 0] * np.log(np.sqrt(determinant) / moments[:, 0])


def _merged(pieces: np.ndarray, terms: np.ndarray, nearby: np.ndarray, limit: float) -> np.ndarray:
    """In each round, the touching pieces that are each other's cheapest partner merge."""
    moments = _sums(pieces, terms)
    count = len(moments)
    touching = np.zeros((count, count), bool)
    touching[pieces[:, None], pieces[nearby]] = True
    first, second = np.nonzero(np.triu(touching | touching.T, 1))
    owners = np.arange(count)
    while len(first):
        misfit = _misfit(moments)
        costs = np.full((count, count), np.inf)
        joint = _misfit(moments[first] + moments[second]) - misfit[first] - misfit[second]
        costs[first, second] = costs[second, first] = joint / len(pieces)
        partners = costs.argmin(axis=1)
        own = np.arange(count)
        kept = np.flatnonzero((partners[partners] == own) & (own < partners) & (costs[own, partners] < limit))
        if not len(kept):
            break
        moments[kept] += moments[partners[kept]]
        own[partners[kept]] = kept
        owners, first, second = own[owners], own[first], own[second]
        first, second = first[first != second], second[first != second]
    return _renumbered(owners[pieces])


def _tidied(pieces: np.ndarray, terms: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    """Move each point near a border to the neighbouring piece whose box holds it best."""
    points = terms[:, 1:4]
    for _ in range(3):
        moments = _sums(pieces, terms)
        variances, axes = np.linalg.eigh(_covariances(moments)[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]])
        whitening = axes / np.sqrt(variances)[:, None]
        density = np.log(moments[:, 0]) - np.log(variances).sum(axis=1) / 2
        border = np.flatnonzero((pieces[nearby] != pieces[:, None]).any(axis=1))
        options = pieces[nearby[border]]
        offsets = points[border, None] - (moments[:, 1:4] / moments[:, :1])[options]
        squares = np.einsum("nki,nkij->nkj", offsets, whitening[options]) ** 2
        fit = density[options] - squares.sum(axis=2) / 2
        pieces = pieces.copy()
        pieces[border] = options[np.arange(len(border)), fit.argmax(axis=1)]
        pieces = _renumbered(pieces)
    return pieces
