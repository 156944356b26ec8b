"""Scoring a model on a split."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partlens.errors import InputError
from partlens.progress import Progress, silent, track_batches
from partlens.project import SPLITS, Item, Part, Project
from partlens.project.runs import active_run, run_folder
from partlens.search.embedding import Embedder, PartEmbedder, embedder_for, nearest_sampled
from partlens.search.index import SHAPES_AT_ONCE
from partlens.search.metrics import part_iou, retrieval_metrics

TRAINED_ON_FILE = "trained_on.txt"
"""In a run's folder: the geometry hashes of the shapes that it learned from."""


def evaluate(project: Project, split: str = "test", progress: Progress = silent) -> dict[str, Any]:
    """The active run's metrics in per cent, or zero-shot CLIP's. What cannot be measured is None."""
    if split not in SPLITS:
        raise InputError(f"'{split}' is not a split. Use one of: {', '.join(SPLITS)}.")
    run, items, notes = active_run(project), project.items(split), []
    if run and split != "train":
        trained_on = set((run_folder(project, run.name) / TRAINED_ON_FILE).read_text(encoding="ascii").split())
        unseen = [item for item in items if item.geometry not in trained_on]
        if len(unseen) < len(items):
            notes.append(f"{len(items) - len(unseen):,} items were left out, because the run trained on their shapes.")
        items = unseen
    if not items:
        raise InputError(" ".join([f"The {split} split has no items to score. 'partlens split' makes splits.", *notes]))
    if not run:
        notes.append("No model is trained yet, so these are the scores of zero-shot CLIP.")
    benchmark = Benchmark(project, items)
    if benchmark.generated:
        notes.append("No person wrote a caption in this split, so the queries are generated captions.")
    embedder = embedder_for(project, run)
    benchmark.prepare(embedder, progress)
    counts = {"items": len(items), "queries": len(benchmark.captions)}
    return benchmark.score(embedder, progress) | counts | {"split": split, "run": run and run.name, "notes": notes}


class Benchmark:
    """Some items with their captions. Generated captions count only where no person wrote any."""

    def __init__(self, project: Project, items: Sequence[Item]) -> None:
        self._project, self._items = project, items
        ids = {item.id for item in items}
        captions = [caption for caption in project.captions() if caption.item in ids]
        written = [caption for caption in captions if caption.model is None]
        self.captions = sorted(written or captions, key=lambda caption: len(caption.text))
        self.generated = bool(captions) and not written

    def prepare(self, embedder: Embedder, progress: Progress) -> None:
        embedder.features.prepare_texts([caption.text for caption in self.captions], progress)
        embedder.prepare(self._items, progress)

    def score(self, embedder: Embedder, progress: Progress) -> dict[str, Any]:
        shapes, ious = self._read_shapes(embedder, progress)
        result: dict[str, Any] = dict.fromkeys(["text_to_shape", "shape_to_text"])
        if self.captions:
            batches = track_batches(self.captions, 256, "Scoring captions", progress)
            texts = np.vstack([embedder.texts([embedder.features.text(c.text) for c in batch]) for batch in batches])
            owners, ids = np.array([each.item for each in self.captions]), np.array([item.id for item in self._items])
            described = np.isin(ids, owners)
            result["text_to_shape"] = retrieval_metrics(texts, owners, shapes[described], ids[described])
            result["shape_to_text"] = retrieval_metrics(shapes[described], ids[described], texts, owners)
        return result | {"part_miou": float(np.mean(ious)) if ious else None}

    def _read_shapes(self, embedder: Embedder, progress: Progress) -> tuple[np.ndarray, list[float]]:
        vectors, ious = [], []
        known = {part.id: part for part in self._project.parts(retired=True)}
        for batch in track_batches(self._items, SHAPES_AT_ONCE, "Scoring shapes", progress):
            if isinstance(embedder, PartEmbedder):
                codes, probabilities = embedder.shapes_and_parts(batch)
                parts = [known[part] for part in embedder.parts if part in known]
                for item, each in zip(batch, probabilities, strict=True):
                    ious.append(self._iou(item, parts, embedder.features.sample(item), each))
            else:
                codes = embedder.shapes(batch)
            vectors.append(codes.vectors)
        return np.vstack(vectors), [iou for iou in ious if iou is not None]

    def _iou(self, item: Item, parts: list[Part], sample: np.ndarray, probabilities: np.ndarray) -> float | None:
        own = [number for number, part in enumerate(parts) if part.category == item.category]
        nearest = nearest_sampled(self._project.cloud(item).upright(item.orientation), sample)
        labels = np.where(nearest >= 0, self._project.point_parts(item, parts), -1)
        if not (labels >= 0).any():
            return None
        return part_iou(np.array(own)[probabilities[:, own].argmax(axis=1)][nearest], labels, own)
