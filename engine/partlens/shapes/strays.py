"""Stray patches: a few points that lie far from the rest of their segment, surrounded by another one."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from partlens.geometry.neighbourhoods import nearest_in_sample, sample_rows

_SAMPLE = 50_000
_LARGEST_SHARE = 0.02  # of the shape
_APART = 0.15  # of the diagonal, from the rest of its segment
_RING = 12
_SURROUNDED = 0.6  # the share of the points round a patch that one segment must own
_LOPSIDED = 0.45  # the length of the mean direction to them: 0 in the middle of a surface, 1 at the end of a leg
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


class Patch(NamedTuple):
    segment: int
    host: int  # the segment round it
    rows: np.ndarray  # ascending; all of the segment's patches inside this host


def stray_patches(upright_points: np.ndarray, segments: np.ndarray) -> list[Patch]:
    rows = sample_rows(upright_points, _SAMPLE)
    if len(rows) <= _RING:
        return []
    points = upright_points[rows]
    ids, owners = np.unique(segments[rows], return_inverse=True)
    islands = _islands(points, owners)
    sizes = np.bincount(islands)[islands]
    largest = np.zeros(len(ids), int)
    np.maximum.at(largest, owners, sizes)
    # Pieces of about one size, such as four feet, are no strays.
    small = (sizes < _LARGEST_SHARE * len(rows)) & (sizes < 0.7 * largest[owners])
    if not small.any() or (~small).sum() < _RING:
        return []
    hosts = np.full(len(rows), -1)
    hosts[small] = _hosts(points[small], islands[small], points[~small], owners[~small])
    hosts[hosts == owners] = -1

    patches = []
    for owner in np.unique(owners[hosts >= 0]):
        strays = (owners == owner) & (hosts >= 0)
        gaps = KDTree(points[(owners == owner) & ~strays]).query(points[strays])[0]
        hosts[np.isin(islands, islands[strays][gaps < _APART])] = -1
        members = np.flatnonzero(segments == ids[owner])
        nearest = nearest_in_sample(points[owners == owner], upright_points[members])
        member_hosts = np.append(hosts[owners == owner], -1)[nearest]
        for host in np.unique(member_hosts[member_hosts >= 0]):
            patches.append(Patch(int(ids[owner]), int(ids[host]), members[member_hosts == host]))
    return patches


def _islands(points: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Numbers each segment's connected pieces, on a grid about three times as coarse as the points."""
    cells = ((points - points.min(axis=0)) / max(0.02, 2.7 / len(points) ** 0.5)).astype(int) + 1
    strides = (cells.max() + 2) ** np.arange(4)
    keys, places = np.unique(cells @ strides[:3] + owners * strides[3], return_inverse=True)
    wanted = keys + (_STEPS @ strides[:3])[:, None]
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    steps, sources = np.nonzero(keys[found] == wanted)
    graph = coo_array((np.ones(len(sources)), (sources, found[steps, sources])), shape=(len(keys),) * 2)
    return connected_components(graph, directed=False)[1][places]


def _hosts(points: np.ndarray, islands: np.ndarray, others: np.ndarray, their_owners: np.ndarray) -> np.ndarray:
    """For each point of the small islands, the segment that surrounds its island, or -1."""
    islands = np.unique(islands, return_inverse=True)[1]

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.column_stack([np.bincount(islands, each) for each in values.T]) / np.bincount(islands)[:, None])[
            islands
        ]

    ring = KDTree(others, balanced_tree=False, compact_nodes=False).query(points, _RING)[1]
    offsets = others[ring] - mean(points)[:, None]
    directions = offsets / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
    lopsided = np.linalg.norm(mean(directions.mean(axis=1)), axis=1)
    votes = coo_array((np.ones(ring.size), (np.repeat(islands, _RING), their_owners[ring].ravel()))).tocsr()
    hosts = np.ravel(votes.argmax(axis=1))[islands]
    shares = mean((their_owners[ring] == hosts[:, None]).mean(axis=1, keepdims=True))[:, 0]
    return np.where((shares >= _SURROUNDED) & (lopsided < _LOPSIDED), hosts, -1)
