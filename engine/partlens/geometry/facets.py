"""The flat facets of a few thousand surface points, and the convex solids that those bound.

Points that were sampled from a mesh lie on its planes almost exactly, so facets end where the parts do. A curved or
noisy surface has few facets, and its points stay at -1.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

NEIGHBOURS = 40
_SPANNING = 10  # a point's plane is sought among those through it and two of this many neighbours
_TOLERANCES = (2e-6, 2e-5)  # of the diagonal; the second is for files with five decimals
_CLEARLY_FLAT = 7  # points on a plane
_SMALLEST = 5  # points of a facet
_BULGE = 1e-3  # how far a convex solid may reach beyond one of its planes


class Facets(NamedTuple):
    owners: np.ndarray  # (N,) each point's facet, or -1
    heights: np.ndarray  # (F, N) how far each point lies outside each facet's plane
    normals: np.ndarray  # (F, 3)


def find_facets(points: np.ndarray, nearby: np.ndarray, spacing: float) -> Facets:
    """`nearby` holds each point's `NEIGHBOURS` nearest, itself first. `spacing` is the side of a point's surface."""
    count = len(points)
    if nearby.shape[1] < NEIGHBOURS:
        return Facets(np.full(count, -1), np.zeros((0, count)), np.zeros((0, 3)))
    normals, on_plane, tolerance = _planes(points, nearby)
    support = on_plane.sum(axis=1)
    parallel = np.linalg.norm(np.cross(normals[:, None], normals[nearby]), axis=2) < 50 * tolerance
    rows, places = np.nonzero(on_plane & parallel & (support[:, None] > 3) & (support[nearby] > 3))
    graph = coo_array((np.ones(len(rows)), (rows, nearby[rows, places])), shape=(count, count))
    owners = connected_components(graph, directed=False)[1]

    settled = np.bincount(owners)[owners] >= 3  # the others join a neighbour whose plane they lie on
    rows, places = np.nonzero(on_plane & settled[:, None] & ~settled[nearby])
    owners[nearby[rows, places]] = owners[rows]
    kept = np.bincount(owners) >= _SMALLEST
    owners = np.where(kept, np.cumsum(kept) - 1, -1)[owners]

    surest = np.zeros(kept.sum() + 1, int)
    order = np.argsort(support, kind="stable")
    surest[owners[order]] = order
    normals, anchors = normals[surest[:-1]], points[surest[:-1]]
    heights = normals @ points.T - (normals * anchors).sum(axis=1, keepdims=True)
    signs = _outward_signs(points, owners, heights, spacing)[:, None]
    return Facets(owners, heights * signs, normals * signs)


def convex_solids(facets: Facets, nearby: np.ndarray) -> np.ndarray:
    """(N,) each point's solid, or -1. Facets join along their longest edges first, while the whole stays convex."""
    owners, count = facets.owners, len(facets.normals)
    if not count:
        return owners
    reach = np.column_stack([facets.heights[:, owners == facet].max(axis=1) for facet in range(count)])
    contact = np.zeros((count + 1, count + 1))
    np.add.at(contact, (owners[:, None], owners[nearby]), 1)
    square = np.abs(facets.normals @ facets.normals.T) < 2e-3
    contact = (contact + contact.T)[:count, :count] * np.where(square, 6, 1)
    contact[(reach > _BULGE) | (reach.T > _BULGE) | np.eye(count, dtype=bool)] = -np.inf
    solids = np.arange(count)
    while contact.max() > 0:
        kept, gone = divmod(int(contact.argmax()), count)
        contact[kept] = contact[:, kept] = contact[kept] + contact[gone]
        contact[gone] = contact[:, gone] = -np.inf
        solids[solids == gone] = kept
    return np.append(np.unique(solids, return_inverse=True)[1], -1)[owners]


def _planes(points: np.ndarray, nearby: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The normal of each point's best-supported plane, which of its neighbours lie on that, and within what."""
    offsets = (points[nearby] - points[:, None]).astype(np.float32)
    first, second = np.triu_indices(_SPANNING, 1)
    normals = np.cross(offsets[:, first + 1], offsets[:, second + 1])
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    normals /= np.where(lengths > 1e-7, lengths, np.nan)  # three points in a line span no plane
    misses = np.abs(normals @ offsets.mT)
    for tolerance in _TOLERANCES:
        support = np.count_nonzero(misses < tolerance, axis=2)
        if np.median(support.max(axis=1)) >= _CLEARLY_FLAT:
            break
    best = np.arange(len(points)), support.argmax(axis=1)
    return normals[best], misses[best] < tolerance, tolerance


def _outward_signs(points: np.ndarray, owners: np.ndarray, heights: np.ndarray, spacing: float) -> np.ndarray:
    """(F,) 1 where a facet's normal points out. By Gauss, a closed surface fills half the view from a point on it."""
    step = len(points) // 512 + 1
    lengths = (points**2).sum(axis=1)
    squares = np.maximum(lengths[::step, None] + lengths - 2 * points[::step] @ points.T, 0)
    squares += spacing**2 / 9  # a point stands for a patch, which cannot fill more than the view
    members = (owners[:, None] == np.arange(len(heights))).astype(np.float32)
    angles = (1 / (squares * np.sqrt(squares))) @ members * -heights.T[::step] * spacing**2 / (4 * np.pi)
    return np.where(np.linalg.solve(angles.T @ angles + 0.1 * np.eye(len(heights)), angles.sum(axis=0)) < 0, -1, 1)
