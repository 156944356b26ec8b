"""Part suggestions that take a trained model's opinion into account."""

from collections.abc import Sequence

import numpy as np

from partlens.progress import Progress
from partlens.project import Item, Part, Project
from partlens.search.batches import array
from partlens.search.embedding import PartEmbedder
from partlens.search.index import shape_codes
from partlens.search.scored_parts import folding
from partlens.shapes.mapping import MapReport, map_parts


def suggest_parts(project: Project, embedder: PartEmbedder, progress: Progress) -> MapReport:
    """Like `map_parts`. A model without prototypes, or one that is shown the parts' colours, has no opinion."""
    if not embedder.parts or embedder.model.settings.part_colours:
        return MapReport()

    def opinion(item: Item, parts: Sequence[Part]) -> dict[int, np.ndarray]:
        fold = folding(project, embedder.parts, parts)
        if not fold.any():
            return {}
        prior = shape_codes(project, embedder, [item], progress).priors
        overlay = embedder.read_cloud(item, prior)
        chances = array(overlay.reading.part_probabilities()[0]) @ fold
        placed = overlay.nearest >= 0
        segments, rows = np.unique(project.point_segments(item)[placed], return_inverse=True)
        votes = np.column_stack([np.bincount(rows, column[overlay.nearest[placed]]) for column in chances.T])
        return dict(zip(segments.tolist(), votes / (votes.sum(axis=1, keepdims=True) + 1e-12), strict=True))

    return map_parts(project, progress=progress, second_opinion=opinion)
