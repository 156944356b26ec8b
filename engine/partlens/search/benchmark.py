"""One pass of a model over some shapes and their captions, which validation, `eval` and the health report share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partlens.progress import Progress, track_batches
from partlens.project import Caption, Item, Project
from partlens.search.batches import array
from partlens.search.embedding import Embedder, PartEmbedder, nearest_sampled
from partlens.search.index import SHAPES_AT_ONCE, shape_codes
from partlens.search.metrics import part_ious, retrieval_scores
from partlens.search.scored_parts import folding, parts_told_apart
from partlens.shapes.built import current_captions

IN_USE = 0.01  # of a shape's points; a slot or prototype that wins fewer is not in use there
WAYS = ("text_to_shape", "shape_to_text")


@dataclass(frozen=True)
class ShapeFinding:
    item: Item
    slot_shares: np.ndarray  # (K,) of the points that each slot wins
    slot_weights: np.ndarray  # (K,) of the attention
    overlaps: np.ndarray  # (K, K) cosines between the slots' attention maps
    prototype_shares: np.ndarray  # (prototypes + 1,)
    certainty: np.ndarray  # (prototypes + 1,): each one's mean probability on the points that it wins
    confusion: np.ndarray  # (parts, parts): labelled points by label and prediction
    iou: float | None  # the mean over the category's parts


@dataclass(frozen=True)
class Findings:
    shapes: list[ShapeFinding]  # none for a model without slots
    retrieval: dict[str, dict[str, np.ndarray]]  # for each of WAYS: each query's scores, and its "owner"

    def summary(self) -> dict[str, Any]:
        """In per cent, but for the count of slots. What cannot be measured is None."""
        result: dict[str, Any] = dict.fromkeys([*WAYS, "part_miou", "slots"])
        for way, scores in self.retrieval.items():
            result[way] = {name: float(scores[name].mean()) for name in ("rr@1", "rr@5", "ndcg@5")}
        if ious := [shape.iou for shape in self.shapes if shape.iou is not None]:
            result["part_miou"] = float(np.mean(ious))
        if self.shapes:
            shares = 100 * np.mean([shape.prototype_shares for shape in self.shapes], axis=0)
            result["slots"] = {
                "slots_in_use": float(np.mean([(shape.slot_shares >= IN_USE).sum() for shape in self.shapes])),
                "largest_prototype": float(shares.max()),
                "dustbin_share": float(shares[-1]),
            }
        return result


class Benchmark:
    """Generated captions count only where no person wrote any."""

    def __init__(
        self, project: Project, items: Sequence[Item], captions_each: int | None = None, described: bool = True
    ) -> None:
        self._project, self.items, self.parts = project, items, parts_told_apart(project)
        every = [current_captions(project, item, described) for item in items]
        captions = [caption for own in every for caption in own[:captions_each]]
        written = [caption for own in every for caption in [each for each in own if not each.model][:captions_each]]
        self.captions: list[Caption] = sorted(written or captions, key=lambda caption: len(caption.text))
        self.generated = bool(captions) and not written

    def prepare(self, embedder: Embedder, progress: Progress) -> None:
        embedder.features.prepare_texts([caption.text for caption in self.captions], progress)
        embedder.features.prepare_samples(self.items, progress)
        if not embedder.identity:  # a model in training has no index to read from
            embedder.prepare(self.items, progress)

    def run(self, embedder: Embedder, progress: Progress) -> Findings:
        shapes, findings = self._read_shapes(embedder, progress)
        if not self.captions:
            return Findings(findings, {})
        batches = track_batches(self.captions, 256, "Scoring captions", progress)
        texts = np.vstack([embedder.texts([embedder.features.text(c.text) for c in batch]) for batch in batches])
        owners, ids = np.array([each.item for each in self.captions]), np.array([item.id for item in self.items])
        shapes, ids = shapes[described := np.isin(ids, owners)], ids[described]
        scores = [
            retrieval_scores(texts, owners, shapes, ids) | {"owner": owners},
            retrieval_scores(shapes, ids, texts, owners) | {"owner": ids},
        ]
        return Findings(findings, dict(zip(WAYS, scores, strict=True)))

    def _read_shapes(self, embedder: Embedder, progress: Progress) -> tuple[np.ndarray, list[ShapeFinding]]:
        indexed = shape_codes(self._project, embedder, self.items, progress) if embedder.identity else None
        if indexed and not indexed.priors.shape[1]:  # no slots
            return indexed.vectors, []
        assert isinstance(embedder, PartEmbedder)
        vectors, findings, fold = [], [], folding(self._project, embedder.parts, self.parts)
        for rows in track_batches(range(len(self.items)), SHAPES_AT_ONCE, "Scoring shapes", progress):
            batch = [self.items[row] for row in rows]
            if indexed:
                points = embedder.read_points(batch, indexed.priors[rows])
                vectors.append(indexed.vectors[rows])
            else:
                points = (readings := embedder.read_shapes(batch)).points
                vectors.append(embedder.codes(readings).vectors)
            attentions, chances = array(points.attentions[-1]), array(points.part_probabilities())
            for item, attention, own in zip(batch, attentions, chances, strict=True):
                if not len(attention):
                    continue
                confusion, iou = self._against_labels(item, embedder.features.sample(item), own @ fold)
                unit = attention / (np.linalg.norm(attention, axis=1, keepdims=True) + 1e-9)
                slot_shares = np.bincount(attention.argmax(axis=0), minlength=len(attention)) / len(own)
                won = np.bincount(own.argmax(axis=1), minlength=len(fold))
                certainty = np.bincount(own.argmax(axis=1), own.max(axis=1), len(fold)) / np.maximum(won, 1)
                slots = slot_shares, attention.mean(axis=1), unit @ unit.T
                findings.append(ShapeFinding(item, *slots, won / len(own), certainty, confusion, iou))
        return np.vstack(vectors), findings

    def _against_labels(self, item: Item, sample: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, float | None]:
        count = len(self.parts)
        own = np.array([place for place, part in enumerate(self.parts) if part.category == item.category], int)
        labels = self._project.point_parts(item, self.parts).astype(int)
        if not len(own) or labels.max() < 0:
            return np.zeros((count, count), int), None
        nearest = nearest_sampled(self._project.cloud(item).upright(item.orientation), sample)
        pairs = (labels * count + own[chances[:, own].argmax(axis=1)][nearest])[(labels >= 0) & (nearest >= 0)]
        confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
        return confusion, float(part_ious(confusion)[own].mean())
