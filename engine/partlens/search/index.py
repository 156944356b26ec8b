"""Each item's vector, kept in the project's cache and redone only for items whose looks have changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from partlens.progress import Progress, Update, track_batches
from partlens.project import Item, Project
from partlens.search.embedding import Embedder, ShapeCodes

T = TypeVar("T")
SHAPES_AT_ONCE = 4  # larger batches fall out of the CPU's cache
_LOADED_AT_ONCE = 16_384  # so that loading a large index never holds it twice


def index_kind(identity: str) -> str:
    return f"index/{identity}"


def cached_rows(
    project: Project,
    kind: str,
    keys: Sequence[str],
    things: Sequence[T],
    compute: Callable[[list[T]], Iterable[np.ndarray]],
) -> np.ndarray:
    """A float32 row for each thing, end to end. `compute` yields those that are missing, in batches, each kept."""
    stored = {key: value for key in keys if (value := project.cache.get(kind, key))}
    missing = {key: thing for key, thing in zip(keys, things, strict=True) if key not in stored}
    waiting = iter(missing)
    for rows in compute(list(missing.values())) if missing else ():
        computed = {next(waiting): row.tobytes() for row in rows.astype("<f4")}
        project.cache.put(kind, computed)
        stored |= computed
    return np.frombuffer(b"".join(map(stored.__getitem__, keys)), "<f4")


def shape_codes(project: Project, embedder: Embedder, items: Sequence[Item], progress: Progress) -> ShapeCodes:
    """The items' codes, computing those that are missing."""

    def compute(missing: list[Item]) -> Iterator[np.ndarray]:
        embedder.prepare(missing, progress)
        for shapes in track_batches(missing, 16 * SHAPES_AT_ONCE, "Indexing", progress):
            parts = [embedder.shapes(shapes[at : at + SHAPES_AT_ONCE]) for at in range(0, len(shapes), SHAPES_AT_ONCE)]
            yield np.vstack([np.hstack(codes) for codes in parts])

    keys, width = list(map(embedder.features.key, items)), sum(embedder.blocks.values())
    table = cached_rows(project, index_kind(embedder.identity), keys, items, compute)
    return ShapeCodes(*np.hsplit(table.reshape(len(keys), -1 if keys else width), [width]))


class Index:
    """The project's vectors in memory, one row for each item id.

    `keys_of` names what the model sees of each item, by its id, and leaves out those that cannot be searched.
    """

    def __init__(
        self,
        project: Project,
        width: int,
        keys_of: Callable[[Sequence[Item]], dict[int, str]],
        vectors_of: Callable[[Sequence[Item], Progress], np.ndarray],
    ) -> None:
        self._project, self._keys_of, self.vectors_of = project, keys_of, vectors_of
        self._revision = 0
        self._keys: dict[int, str] = {}
        self.vectors = np.zeros((0, width), np.float32)
        self.present = np.zeros(0, bool)

    def update(self, progress: Progress) -> None:
        """Take in the items that were added, turned, removed or restored since the last call."""
        revision = self._project.revision
        changed = self._project.items_changed_since(self._revision) if revision != self._revision else []
        if changed and (added := changed[-1].id + 1 - len(self.present)) > 0:
            added = max(added, len(self.present) // 8)  # room to grow, so that one new item does not copy them all
            self.vectors, self.present = np.pad(self.vectors, ((0, added), (0, 0))), np.pad(self.present, (0, added))
        keys = self._keys_of([item for item in changed if not item.removed]) if changed else {}
        stale = [item for item in changed if item.id in keys and self._keys.get(item.id) != keys[item.id]]
        for start in range(0, len(stale), _LOADED_AT_ONCE):
            batch = stale[start : start + _LOADED_AT_ONCE]
            self.vectors[[item.id for item in batch]] = self.vectors_of(batch, _among(len(stale), start, progress))
        self._keys |= keys
        self.present[[item.id for item in changed]] = [item.id in keys for item in changed]
        self._revision = revision

    def scores(self, query: np.ndarray, without: Collection[int] = ()) -> np.ndarray:
        """By item id, with -inf where there is no item."""
        # Not `@`: BLAS's threads would go on spinning, and slow down CLIP's for the next query.
        scores = np.where(self.present, np.einsum("ij,j->i", self.vectors, query), -np.inf)
        scores[list(without)] = -np.inf
        return scores


def _among(total: int, start: int, progress: Progress) -> Progress:
    """One bar for a large index, though it is loaded in pieces."""
    if total <= _LOADED_AT_ONCE:
        return progress
    return lambda update: progress(Update(update.stage, start + update.done, total))


def best_rows(scores: np.ndarray, count: int) -> list[int]:
    """The rows of the highest finite scores, best first. The earlier row wins a tie."""
    rows = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return [row for row in rows[np.lexsort((rows, -scores[rows]))].tolist() if np.isfinite(scores[row])]
