"""Each item's vector, kept in the project's cache and redone only for items whose looks have changed."""

from collections.abc import Sequence

import numpy as np

from partlens.progress import Progress, track_batches
from partlens.project import Item, Project
from partlens.search.embedding import Embedder, ShapeCodes

SHAPES_AT_ONCE = 4  # larger batches fall out of the CPU's cache


def index_kind(identity: str) -> str:
    return f"index/{identity}"


def shape_codes(project: Project, embedder: Embedder, items: Sequence[Item], progress: Progress) -> ShapeCodes:
    """The items' codes, computing those that are missing."""
    kind, by_key = index_kind(embedder.identity), {item.appearance: item for item in items}
    stored = {key: value for key in by_key if (value := project.cache.get(kind, key))}
    missing = [item for key, item in by_key.items() if key not in stored]
    if missing:
        embedder.prepare(missing, progress)
    for batch in track_batches(missing, 16 * SHAPES_AT_ONCE, "Indexing", progress):
        parts = [embedder.shapes(batch[at : at + SHAPES_AT_ONCE]) for at in range(0, len(batch), SHAPES_AT_ONCE)]
        rows = np.vstack([np.hstack(codes) for codes in parts]).astype("<f4")
        computed = {item.appearance: row.tobytes() for item, row in zip(batch, rows, strict=True)}
        project.cache.put(kind, computed)
        stored |= computed
    table = np.frombuffer(b"".join(stored[item.appearance] for item in items), "<f4").reshape(len(items), -1)
    return ShapeCodes(*np.hsplit(table, [sum(embedder.blocks.values())]))


class Index:
    """The project's vectors in memory, one row for each item id."""

    def __init__(self, project: Project, embedder: Embedder) -> None:
        self._project, self._embedder = project, embedder
        self._revision = 0
        self._appearances: dict[int, str] = {}
        self._vectors = np.zeros((0, sum(embedder.blocks.values())), np.float32)
        self._present = np.zeros(0, bool)

    def update(self, progress: Progress) -> None:
        """Take in the items that were added, turned, removed or restored since the last call."""
        revision = self._project.revision
        changed = self._project.items_changed_since(self._revision)
        if changed and (added := changed[-1].id + 1 - len(self._present)) > 0:
            self._vectors, self._present = (
                np.pad(self._vectors, ((0, added), (0, 0))),
                np.pad(self._present, (0, added)),
            )
        stale = [item for item in changed if not item.removed and self._appearances.get(item.id) != item.appearance]
        if stale:
            codes = shape_codes(self._project, self._embedder, stale, progress)
            self._vectors[[item.id for item in stale]] = codes.vectors
            self._appearances |= {item.id: item.appearance for item in stale}
        self._present[[item.id for item in changed]] = [not item.removed for item in changed]
        self._revision = revision

    def best(self, query: np.ndarray, count: int) -> tuple[list[int], np.ndarray]:
        """The ids of the best items, best first, and each one's score split by block: (count, blocks)."""
        ids = np.flatnonzero(self._present)
        scores = (self._vectors @ query)[ids]
        top = np.argpartition(-scores, count)[:count] if count < len(ids) else np.arange(len(ids))
        ids = ids[top[np.lexsort((top, -scores[top]))]]
        starts = np.cumsum([0, *self._embedder.blocks.values()])[:-1]
        return ids.tolist(), np.add.reduceat(self._vectors[ids] * query, starts, axis=1)
