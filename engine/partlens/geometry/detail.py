"""Level of detail: how densely a cloud is sampled, and the layers in which a big one is drawn."""

import math

import numpy as np
from scipy.spatial import KDTree

from partlens.geometry.neighbourhoods import has_position, sample_rows

LAYER_POINTS = 100_000  # the fewest that are drawn of a big cloud
_SAMPLE = 20_000
_NEIGHBOURS = 8
_WIDEST_SPACING = 0.035  # of the diagonal; a handful of points is drawn as dots, not as boulders


def layer_count(points: int) -> int:
    return max(1, points // LAYER_POINTS)


def layer_rows(points: int, layer: int) -> np.ndarray:
    """One layer's rows. Each layer looks like the whole cloud with fewer points, and together they hold every row.

    Every run of rows is dealt to the layers from a random start, because a stride would cut stripes out of a scan.
    """
    count = layer_count(points)
    runs = np.arange(0, points, count)
    rows = runs + (np.random.default_rng(0).integers(count, size=len(runs)) + layer) % count
    return rows[rows < points]


def sample(points: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """(M, 3): the rows that have a position, of all or of those in the mask; or a random draw from very many."""
    chosen = points if mask is None else points.compress(mask, axis=0)
    return chosen[sample_rows(chosen, _SAMPLE)]


def spacing(points: np.ndarray) -> float:
    """The side of the square of surface that a typical point stands for, in the upright unit frame."""
    some = np.unique(sample(points), axis=0)
    if len(some) <= _NEIGHBOURS:
        return _WIDEST_SPACING
    tree = KDTree(some, balanced_tree=False, compact_nodes=False)
    reach = np.median(tree.query(some[:: max(1, len(some) // 500)], [_NEIGHBOURS + 1])[0])
    share = min(1.0, _SAMPLE / int(np.count_nonzero(has_position(points))))
    return min(float(reach) * math.sqrt(math.pi * share / _NEIGHBOURS), _WIDEST_SPACING)


def splat_radius(spacing: float) -> float:
    """Sparse points stay apart enough to be told from one another; dense ones overlap until no hole is left."""
    return spacing * float(np.interp(spacing, [0.002, 0.012], [1.3, 0.84]))
