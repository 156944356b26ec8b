"""Concepts on points and pixels: the model's cached answer, with the paint on top. This does not import torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy.special import softmax

from partlens.landmarks.concepts import concepts_in
from partlens.landmarks.grids import unpacked
from partlens.landmarks.paint import UNPAINTED, PhotoPaint, paint_on
from partlens.landmarks.reconstruction import Reconstruction
from partlens.landmarks.sources import Source, digest, source_of
from partlens.project import Item, Project
from partlens.project.photos import Photo, photo_of

PHI = 0.5
POINTS_AT_ONCE = 1 << 18
_SHOWN_SIDE = 448
_last_lifted: dict[str, "Segmentation"] = {}  # each stroke of paint asks again


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The arrays are (N,) for a reconstruction, and (height, width) for an upright photo."""

    concepts: tuple[str, ...]
    labels: np.ndarray  # int16: a place in `concepts`, or -1 for the background
    confidence: np.ndarray  # float32: the likeliest concept's chance, and 1 where painted
    painted: np.ndarray
    source: str  # "run 003", "CLIP", or "" for paint alone

    def at(self, phi: float = PHI) -> np.ndarray:
        """The labels that are painted, or whose confidence exceeds φ. The others are -1."""
        return np.where((self.confidence > phi) | self.painted, self.labels, np.int16(-1))

    def under(self, paint: np.ndarray | None) -> "Segmentation":
        if paint is None:
            return self
        painted = paint != UNPAINTED
        labels, confidence = np.where(painted, paint, self.labels), np.where(painted, np.float32(1), self.confidence)
        return replace(self, labels=labels, confidence=confidence, painted=painted)


def blank(concepts: Sequence[str], *shape: int) -> Segmentation:
    labels = np.full(shape, -1, np.int16)
    return Segmentation(tuple(concepts), labels, np.zeros(shape, np.float32), np.zeros(shape, bool), "")


def painted_points(project: Project, item: Item) -> Segmentation:
    concepts = [concept.id for concept in concepts_in(project)]
    return blank(concepts, item.points).under(paint_on(project, item, concepts))


def cached_points(project: Project, item: Item, source: Source | None = None) -> Segmentation | None:
    """None until the reconstruction has been lifted with today's model and photos."""
    source = source or source_of(project)
    lifted = unpainted_points(project, item, source)
    return lifted and lifted.under(paint_on(project, item, source.concepts))


def unpainted_points(project: Project, item: Item, source: Source) -> Segmentation | None:
    """What the model alone says."""
    kind, keys = lifted_entries(project, item, source)
    name = digest(source.key, source.title, keys)
    if project.cache.missing(kind, keys) or not source.concepts:
        return None
    if (lifted := _last_lifted.get(name)) is None:
        chunks = (source.merged(unpacked(project.cache.get(kind, key) or b"")) for key in keys)
        labels, confidence = map(np.concatenate, zip(*(_decided(chunk.T) for chunk in chunks), strict=True))
        lifted = Segmentation(source.concepts, labels, confidence, np.zeros(len(labels), bool), source.title)
        _last_lifted.clear()
        _last_lifted[name] = lifted
    return lifted


def lifted_entries(project: Project, item: Item, source: Source) -> tuple[str, list[str]]:
    """Where the cache keeps the points' chances, in chunks. Removing or supplying a photo changes the keys."""
    query = """SELECT position, turn, content FROM views JOIN items ON id = photo
               WHERE reconstruction = ? AND NOT removed ORDER BY position"""
    inputs = digest(item.content, project.database.execute(query, (item.id,)).fetchall())
    return f"lifted/{source.identity}", [f"{inputs}/{start}" for start in range(0, item.points, POINTS_AT_ONCE)]


def scores_kind(source: Source) -> str:
    """The cache keeps a (rows, columns, scores) grid for each photo, by its content."""
    return f"scores/{source.identity}"


def cached_photo(project: Project, item: Item, known: Iterable[Reconstruction] = ()) -> Segmentation | None:
    """None until today's model has scored the photo. `known` reconstructions need not be read for their paint."""
    source, photo = source_of(project), photo_of(project, item)
    data = project.cache.get(scores_kind(source), photo.item.content)
    if data is None or not source.concepts:
        return None
    size = size_within(photo, _SHOWN_SIDE)
    return spread(source, unpacked(data), *size).under(PhotoPaint(project, source.concepts, known).over(item, *size))


def size_within(photo: Photo, longest: int) -> tuple[int, int]:
    shrink = min(1, longest / max(photo.width, photo.height))
    return max(1, round(shrink * photo.width)), max(1, round(shrink * photo.height))


def spread(source: Source, scores: np.ndarray, width: int, height: int) -> Segmentation:
    """A photo's grid of scores as a concept for each pixel."""
    chances = np.moveaxis(source.merged(softmax(scores.astype(np.float32), axis=-1)), -1, 0)
    planes = (Image.fromarray(each.copy()).resize((width, height), Image.Resampling.BILINEAR) for each in chances)
    labels, confidence = _decided(map(np.asarray, planes))
    return Segmentation(source.concepts, labels, confidence, np.zeros(labels.shape, bool), source.title)


def _decided(chances: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Labels and confidence, from the background's chances and then each concept's."""
    planes = iter(chances)
    background = next(planes)
    labels, best = np.full(background.shape, -1, np.int16), np.zeros(background.shape, np.float32)
    for place, plane in enumerate(planes):
        np.copyto(labels, place, where=plane > best)
        np.maximum(best, plane, out=best)
    labels[best <= background] = -1
    return labels, best.clip(max=1)
