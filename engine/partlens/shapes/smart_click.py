"""The smart click: the part under the cursor, found from the geometry alone and refined by more clicks.

The shape is cut up in several ways: into flat facets, into convex solids, and into bars, panels and blocks. The
category's templates name the pieces, and their votes give each point a chance of being each part. The first click
chooses the part. Each click then pulls the points that are like it over to its side.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from partlens.geometry import detail
from partlens.geometry.facets import NEIGHBOURS, convex_solids, find_facets
from partlens.geometry.neighbourhoods import nearest_in_sample, neighbours, sample_rows
from partlens.project import Part
from partlens.shapes.measures import measure_segments
from partlens.shapes.segmentation import partitions
from partlens.shapes.symmetry import mirror_plane, mirrored
from partlens.shapes.templates import fallback_columns, template_chances

_SAMPLE = 4096
_TRIES = 3  # of each way of cutting, as each try puts the borders elsewhere
_COSTS = (0.004, 0.01, 0.025)  # of fine, middling and coarse pieces
_SURE = 7.0  # the belief in a point that all votes agree on
_CLICKED = 5.6  # the belief that a click pulls towards
# What adds to the log odds that a click pulls a point along. Tuned on the train split of the PartNet box chairs.
_PULL = {
    "anywhere": -4.1,
    "same block": 3.0,
    "same block, and flat": 2.2,
    "same facet": 1.9,
    "log distance": -1.9,
    "other votes": -2.4,
    "mirrored": -3.8,
    "belief in the point": 1.5,
    "belief in the click": -0.7,
    "earlier pulls": 1.9,
    "first click": 2.0,
}


class SmartClick:
    """For one shape. Making it takes some tenths of a second, and a click then some milliseconds."""

    def __init__(self, upright_points: np.ndarray, category: str, parts: Sequence[Part]) -> None:
        """At least one point must have a position. Without templates, a click takes one solid."""
        self._points = points = upright_points[sample_rows(upright_points, _SAMPLE)]
        self._nearest = nearest_in_sample(points, upright_points)
        nearby, spacing = neighbours(points, NEIGHBOURS)[1], detail.spacing(points)
        facets = find_facets(points, nearby, spacing)
        solids = convex_solids(facets, nearby)

        blocks, faces, votes = [], [], []
        for seed in range(_TRIES):
            fine, middling, coarse = partitions(points, nearby[:, :8], _COSTS, seed)
            blocks.append(_completed(solids, middling))
            faces.append(_completed(facets.owners, fine))
            votes += [_chances(points, pieces, category, parts) for pieces in (blocks[-1], middling, coarse)]
        self._blocks, self._faces, self._flat = np.array(blocks), np.array(faces), facets.owners >= 0
        self._chances = np.average(votes, axis=0, weights=[2, 1, 1] * _TRIES)
        gaps, self._twins = KDTree(points).query(mirrored(points, *mirror_plane(points)))
        self._has_twin = gaps < 2 * spacing

    def select(self, clicks: Mapping[int, bool]) -> np.ndarray:
        """(N,) bool. `clicks` says of each clicked row, oldest first, whether it is in the part. The first one is."""
        rows = self._nearest[list(clicks)]
        chances = self._chances
        if not chances.any():
            own = _shared(self._blocks, rows[0])
            chances = np.column_stack([own, 1 - own])
        part = chances[rows[0]].argmax()
        beliefs = _SURE * (chances[:, part] - np.delete(chances, part, axis=1).max(axis=1, initial=0))
        pulled = np.zeros(len(beliefs))  # from -1 to 1
        for number, (row, inside) in enumerate(zip(rows, clicks.values(), strict=True)):
            side, likeness = 1 if inside else -1, self._likeness(row, chances)
            odds = np.where(self._has_twin, np.maximum(likeness, likeness[self._twins] + _PULL["mirrored"]), likeness)
            odds += side * (_PULL["belief in the point"] * beliefs + _PULL["belief in the click"] * beliefs[row])
            pull = expit(odds + side * _PULL["earlier pulls"] * pulled + _PULL["first click"] * (number == 0))
            beliefs += pull * (side * _CLICKED - beliefs)
            pulled += pull * (side - pulled)
        beliefs[rows] = np.where(list(clicks.values()), 1, -1)
        return np.append(beliefs > 0, False)[self._nearest]

    def _likeness(self, row: int, chances: np.ndarray) -> np.ndarray:
        return (
            _PULL["anywhere"]
            + (_PULL["same block"] + _PULL["same block, and flat"] * self._flat) * _shared(self._blocks, row)
            + _PULL["same facet"] * _shared(self._faces, row)
            + _PULL["log distance"] * np.log(np.linalg.norm(self._points - self._points[row], axis=1) + 0.01)
            + _PULL["other votes"] * np.abs(chances - chances[row]).sum(axis=1)
        )


def _shared(cuts: np.ndarray, row: int) -> np.ndarray:
    """(N,) the share of the cuts that put each point in one piece with this one."""
    return (cuts == cuts[:, row, None]).mean(axis=0)


def _completed(owners: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Numbered from 0: the owners, and the pieces where there is no owner."""
    return np.unique(np.where(owners >= 0, owners, -1 - pieces), return_inverse=True)[1]


def _chances(points: np.ndarray, pieces: np.ndarray, category: str, parts: Sequence[Part]) -> np.ndarray:
    """(N, P). A part counts as its fallback: a base's column and its feet are one thing to click on."""
    chances = template_chances(parts, measure_segments(points, pieces, category)["values"])
    for part, fallback in fallback_columns(parts).items():
        chances[:, fallback] += chances[:, part]
        chances[:, part] = 0
    return chances[pieces]
