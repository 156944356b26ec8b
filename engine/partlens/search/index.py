"""Each item's vector, kept in the project's cache and redone only for items whose looks have changed."""

from collections.abc import Collection, Sequence

import numpy as np

from partlens.progress import Progress, track_batches
from partlens.project import Item, Project
from partlens.search.embedding import Embedder, ShapeCodes

SHAPES_AT_ONCE = 4  # larger batches fall out of the CPU's cache
_LOADED_AT_ONCE = 16_384  # so that loading a large index never holds it twice


def index_kind(identity: str) -> str:
    return f"index/{identity}"


def shape_codes(project: Project, embedder: Embedder, items: Sequence[Item], progress: Progress) -> ShapeCodes:
    """The items' codes, computing those that are missing."""
    kind, keys = index_kind(embedder.identity), list(map(embedder.features.key, items))
    stored = {key: value for key in keys if (value := project.cache.get(kind, key))}
    missing = {key: item for key, item in zip(keys, items, strict=True) if key not in stored}
    if missing:
        embedder.prepare(list(missing.values()), progress)
    for batch in track_batches(list(missing), 16 * SHAPES_AT_ONCE, "Indexing", progress):
        shapes = [missing[key] for key in batch]
        parts = [embedder.shapes(shapes[at : at + SHAPES_AT_ONCE]) for at in range(0, len(shapes), SHAPES_AT_ONCE)]
        rows = np.vstack([np.hstack(codes) for codes in parts]).astype("<f4")
        computed = {key: row.tobytes() for key, row in zip(batch, rows, strict=True)}
        project.cache.put(kind, computed)
        stored |= computed
    width = sum(embedder.blocks.values())
    table = np.frombuffer(b"".join(map(stored.__getitem__, keys)), "<f4").reshape(len(keys), -1 if keys else width)
    return ShapeCodes(*np.hsplit(table, [width]))


class Index:
    """The project's vectors in memory, one row for each item id."""

    def __init__(self, project: Project, embedder: Embedder) -> None:
        self._project, self._embedder = project, embedder
        self._revision = 0
        self._keys: dict[int, str] = {}
        self.vectors = np.zeros((0, sum(embedder.blocks.values())), np.float32)
        self.present = np.zeros(0, bool)

    def update(self, progress: Progress) -> None:
        """Take in the items that were added, turned, removed or restored since the last call."""
        revision = self._project.revision
        changed = self._project.items_changed_since(self._revision) if revision != self._revision else []
        if changed and (added := changed[-1].id + 1 - len(self.present)) > 0:
            added = max(added, len(self.present) // 8)  # room to grow, so that one new item does not copy them all
            self.vectors, self.present = np.pad(self.vectors, ((0, added), (0, 0))), np.pad(self.present, (0, added))
        keys = {item.id: self._embedder.features.key(item) for item in changed if not item.removed}
        stale = [item for item in changed if self._keys.get(item.id) != keys.get(item.id) and not item.removed]
        for start in range(0, len(stale), _LOADED_AT_ONCE):
            batch = stale[start : start + _LOADED_AT_ONCE]
            self.vectors[[item.id for item in batch]] = shape_codes(self._project, self._embedder, batch, progress)[0]
        self._keys |= keys
        self.present[[item.id for item in changed]] = [not item.removed for item in changed]
        self._revision = revision

    def scores(self, query: np.ndarray, without: Collection[int] = ()) -> np.ndarray:
        """By item id, with -inf where there is no item."""
        # Not `@`: BLAS's threads would go on spinning, and slow down CLIP's for the next query.
        scores = np.where(self.present, np.einsum("ij,j->i", self.vectors, query), -np.inf)
        scores[list(without)] = -np.inf
        return scores

    def by_block(self, vectors: np.ndarray, query: np.ndarray) -> list[dict[str, float]]:
        """Each vector's score, split into the whole shape's share and each part's."""
        starts = np.cumsum([0, *self._embedder.blocks.values()])[:-1]
        shares = np.add.reduceat(vectors * query, starts, axis=1).tolist()
        return [dict(zip(self._embedder.blocks, row, strict=True)) for row in shares]


def best_rows(scores: np.ndarray, count: int) -> list[int]:
    """The rows of the highest finite scores, best first. The earlier row wins a tie."""
    rows = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return [row for row in rows[np.lexsort((rows, -scores[rows]))].tolist() if np.isfinite(scores[row])]
