"""A shape's mirror plane, and the twin of a selection on its other side."""

import numpy as np
from scipy.spatial import KDTree

from partlens.geometry.neighbourhoods import nearest_in_sample, sample_rows

_SAMPLE = 60_000
_PROBES = 256
_NEARLY_AS_GOOD = 1.15


def mirror_twin(upright_points: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """(N,) bool: the points at the mirror image of the masked ones. None, where the shape has nothing there."""
    rows = sample_rows(upright_points, _SAMPLE)
    chosen = np.flatnonzero(mask)
    chosen = chosen[sample_rows(upright_points[chosen], _SAMPLE)]
    if not len(chosen):
        return np.zeros(len(mask), bool)
    even = upright_points[rows]
    normal, offset = mirror_plane(even)
    spacing = np.median(KDTree(even).query(even[:: len(even) // _PROBES + 1], [2])[0])
    if mask[rows].sum() < _PROBES:  # a small selection in a large cloud could slip through the sample
        rows = np.union1d(rows, chosen[:: len(chosen) // _PROBES + 1])
    sample = upright_points[rows]
    distances, sources = KDTree(sample).query(mirrored(sample, normal, offset), distance_upper_bound=4 * spacing + 0.01)
    twin = np.isfinite(distances) & np.append(mask[rows], False)[sources]
    return np.append(twin, False)[nearest_in_sample(sample, upright_points)]


def mirror_plane(sample: np.ndarray) -> tuple[np.ndarray, float]:
    """The unit normal and offset of the upright plane that mirrors the points best. Left and right win a tie."""
    sample = sample[:: len(sample) // 8192 + 1].astype(np.float64)
    tree, probes = KDTree(sample), sample[:: len(sample) // _PROBES + 1]

    def plane(degrees: float) -> tuple[np.ndarray, float]:
        normal = np.array([np.cos(np.radians(degrees)), 0, np.sin(np.radians(degrees))])
        return normal, float(np.quantile(sample @ normal, [0.002, 0.998]).mean())

    def mismatch(degrees: float) -> float:
        return float(np.minimum(tree.query(mirrored(probes, *plane(degrees)), distance_upper_bound=0.1)[0], 0.1).mean())

    coarse = min(range(0, 180, 10), key=mismatch)
    best = min(np.arange(coarse - 5.0, coarse + 6.0), key=mismatch)
    enough = mismatch(best) * _NEARLY_AS_GOOD + 1e-6
    return plane(next(degrees for degrees in (0, 90, best) if mismatch(degrees) <= enough))


def mirrored(points: np.ndarray, normal: np.ndarray, offset: float) -> np.ndarray:
    return points - 2 * (points @ normal - offset)[:, None] * normal
