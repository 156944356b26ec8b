"""The smart click: the part under the cursor, found from the geometry alone and refined by more clicks.

The shape is cut up in several ways: into flat facets, into convex solids, and into bars, panels and blocks. The
category's templates name the pieces, and their votes give each point a chance of being each part. Clicks choose the
part, and then shift the votes just enough to be obeyed, over the pieces that they lie in and those pieces' mirror twins.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import KDTree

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
# How much more a click moves a point for sharing its solid, its facet, its fine piece or its middling one.
_SHARING = (6.0, 1.0, 0.6, 0.3)
_NEAR, _FAR = 0.025, 0.3  # of the diagonal
_TWIN = 0.6
_DOUBT = 0.3  # added to each chance, so that no vote is beyond a click's reach
_MARGIN = 2.25  # in log odds, by which a click is obeyed


class SmartClick:
    """For one shape. Making it takes some tenths of a second, and a click then some milliseconds."""

    def __init__(self, upright_points: np.ndarray, category: str, parts: Sequence[Part]) -> None:
        """At least one point must have a position. Without templates, a click takes one solid and its twin."""
        self._points = points = upright_points[sample_rows(upright_points, _SAMPLE)]
        self._nearest = nearest_in_sample(points, upright_points)
        nearby, spacing = neighbours(points, NEIGHBOURS)[1], detail.spacing(points)
        facets = find_facets(points, nearby, spacing)
        solids = convex_solids(facets, nearby)

        cuts, votes = [], []
        for seed in range(_TRIES):
            fine, middling, coarse = partitions(points, nearby[:, :8], _COSTS, seed)
            blocks = _completed(solids, middling)
            cuts.append([blocks, _completed(facets.owners, fine), fine, middling])
            votes += [_chances(points, pieces, category, parts) for pieces in (blocks, middling, coarse)]
        self._cuts = np.array(cuts)  # (tries, ways, sample)
        self._chances = np.average(votes, axis=0, weights=[2, 1, 1] * _TRIES)
        gaps, twins = KDTree(points).query(mirrored(points, *mirror_plane(points)))
        self._twins, self._has_twin = twins, gaps < 2 * spacing

    def select(self, clicks: Mapping[int, bool]) -> np.ndarray:
        """(N,) bool. `clicks` says of each clicked row, oldest first, whether it belongs to the wanted part."""
        sampled = {int(self._nearest[row]): inside for row, inside in clicks.items()}
        rows, signs = list(sampled), np.where(list(sampled.values()), 1.0, -1.0)
        odds = self._odds(rows, signs > 0)
        reach = np.array([self._reach(row) for row in rows])
        # The least shift that puts each click on its side by the margin: a support vector machine's dual problem.
        between = (reach[:, rows] + reach[:, rows].T) / 2 * signs * signs[:, None]
        variances, axes = np.linalg.eigh(between)
        roots = np.sqrt(np.maximum(variances, 1e-3))
        strengths = nnls(roots[:, None] * axes.T, axes.T @ (_MARGIN - signs * odds[rows]) / roots)[0]
        mask = np.append(odds + (strengths * signs) @ reach > 0, False)[self._nearest]
        mask[list(clicks)] = list(clicks.values())
        return mask

    def _odds(self, rows: list[int], inside: np.ndarray) -> np.ndarray:
        """Each point's log odds of being the part that explains the clicks best, rather than its strongest rival."""
        if not self._chances.any():
            return np.full(len(self._points), np.log(_DOUBT))
        clicked = self._chances[rows]
        part = np.log(np.where(inside[:, None], clicked, 1 - clicked) + 0.02).sum(axis=0).argmax()
        rival = np.delete(self._chances, part, axis=1).max(axis=1, initial=0)
        return np.log((self._chances[:, part] + _DOUBT) / (rival + _DOUBT))

    def _reach(self, row: int) -> np.ndarray:
        """How much a click on this point moves each other."""
        shared = np.array(_SHARING) @ (self._cuts == self._cuts[:, :, row, None]).mean(axis=0)
        squares = ((self._points - self._points[row]) ** 2).sum(axis=1)
        reach = shared * (1 + np.exp(-squares / _FAR**2)) + np.exp(-squares / _NEAR**2)
        return reach + _TWIN * reach[self._twins] * self._has_twin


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
