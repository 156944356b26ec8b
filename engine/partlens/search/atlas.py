"""A 2D map on which similar shapes, or shapes with a similar part, lie close together."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from partlens.errors import InputError
from partlens.progress import Progress, Update, silent, track_batches
from partlens.search.results import Atlas
from partlens.search.searcher import Searcher

_ANCHORS = 1500  # laid out by t-SNE; the rest are placed among their nearest anchors
_NEAREST = 4
_FEWEST = 4


def draw_atlas(searcher: Searcher, part: str | None = None, progress: Progress = silent) -> Atlas:
    searcher.update(progress)
    items, blocks = searcher.project.items(), searcher.embedder.blocks
    if len(items) < _FEWEST:
        raise InputError(f"A map needs at least {_FEWEST} shapes.")
    if part is not None and part not in blocks:
        raise InputError(f"The model in use does not know the part '{part}'.")
    columns = np.flatnonzero(np.repeat([part in (None, block) for block in blocks], list(blocks.values())))
    ids = np.array([item.id for item in items])
    chosen = np.sort(np.random.default_rng(0).permutation(len(ids))[:_ANCHORS])
    anchors = searcher.index.vectors[np.ix_(ids[chosen], columns)]
    progress(Update("Laying out the map"))
    laid_out = TSNE(
        perplexity=min(30, (len(anchors) - 1) / 3), max_iter=500, init="random", random_state=0
    ).fit_transform(anchors)
    clusters = KMeans(min(7, len(np.unique(anchors, axis=0))), random_state=0).fit_predict(anchors)
    finder, places, groups = NearestNeighbors(n_neighbors=_NEAREST).fit(anchors), [], []
    for batch in track_batches(ids.tolist(), 8192, "Placing shapes", progress):
        distances, nearest = finder.kneighbors(searcher.index.vectors[np.ix_(batch, columns)])
        weights = (distances + 1e-4) ** -4
        places.append((weights[..., None] * laid_out[nearest]).sum(axis=1) / weights.sum(axis=1, keepdims=True))
        groups.append(clusters[nearest[:, 0]])
    return Atlas([item.name for item in items], np.vstack(places).astype(np.float32), np.concatenate(groups))
