"""Which photos see the same 3D points."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from partlens.landmarks.reconstruction import read_reconstruction, reconstructions_in
from partlens.progress import Progress, silent, track
from partlens.project import Project

LEAST_SHARED = 10  # points, for two photos to be neighbours
_NEAREST = 8


class Overlap(NamedTuple):
    """Rows and columns are item ids."""

    ious: sparse.csr_array  # of two neighbours' sets of points; of the reconstruction where it is highest
    registered: np.ndarray  # bool: whether any reconstruction has the photo


def find_overlap(project: Project, progress: Progress = silent) -> Overlap:
    size = project.database.execute("SELECT coalesce(max(id), 0) + 1 FROM items").fetchone()[0]
    registered, edges = np.zeros(size, bool), [(np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for listed in track(reconstructions_in(project), "Comparing the photos' points", progress):
        reconstruction = read_reconstruction(project, listed.item)
        seen, photos = reconstruction.seen, reconstruction.photos
        shared, counts = (seen @ seen.T).tocoo(), np.diff(seen.indptr)
        linked = (shared.data >= LEAST_SHARED) & (photos[shared.row] != photos[shared.col])
        first, second, both = shared.row[linked], shared.col[linked], shared.data[linked]
        ious = (both / (counts[first] + counts[second] - both)).astype(np.float32)
        edges.append((photos[first] * size + photos[second], ious))
        registered[photos] = True
    pairs, ious = map(np.concatenate, zip(*edges, strict=True))
    order = np.argsort(-ious, kind="stable")
    pairs, firsts = np.unique(pairs[order], return_index=True)
    return Overlap(sparse.csr_array((ious[order[firsts]], np.divmod(pairs, size)), (size, size)), registered)


def nearest(ious: sparse.csr_array, item: int, among: np.ndarray) -> dict[int, float]:
    """The IoUs of the few photos, of those marked in `among`, that overlap this one most. The nearest is first."""
    row = slice(*ious.indptr[item : item + 2])
    others, overlaps = ious.indices[row], ious.data[row] * among[ious.indices[row]]
    return {int(others[at]): float(overlaps[at]) for at in np.argsort(-overlaps)[:_NEAREST] if overlaps[at]}


def density(overlap: Overlap, photos: np.ndarray) -> float:
    """The share of these photos' pairs that are neighbours."""
    return overlap.ious[photos][:, photos].nnz / max(len(photos) * (len(photos) - 1), 1)
