"""Segmenting photos with a run or with CLIP, and lifting that to 3D."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from scipy.special import softmax

from partlens.errors import InputError
from partlens.landmarks.features import Features
from partlens.landmarks.grids import packed, read_at, unpacked
from partlens.landmarks.reconstruction import Reconstruction, read_reconstruction
from partlens.landmarks.segmentation import (
    POINTS_AT_ONCE,
    Segmentation,
    cached_photo,
    cached_points,
    lifted_entries,
    scores_kind,
)
from partlens.landmarks.sources import FIRST_CLIP, Source, source_of
from partlens.models.clip import load_clip
from partlens.models.concept_head import load_head
from partlens.models.device import best_device
from partlens.progress import Progress, silent, track, track_batches
from partlens.project import Item, Project
from partlens.project.photos import Photo, photo_of, photos_in
from partlens.project.runs import MODEL_FILE, run_folder

_CLIP_SIDE = 548
_CLIP_SHARPNESS = 100  # CLIP's own temperature
_PHOTOS_AT_ONCE = 64
_PROMPTS = (
    *("a photo of a {}.", "a photo of the {} of a building.", "a close-up photo of the {}."),
    *("a cropped photo of a {}.", "a bad photo of the {}."),
)


def segment_photo(project: Project, item: Item, progress: Progress = silent) -> Segmentation:
    while (found := cached_photo(project, item)) is None:  # again if the concepts were edited meanwhile
        score_grids(project, source_of(project), [photo_of(project, item)], progress)
    return found


def lift_points(
    project: Project, item: Item, progress: Progress = silent, source: Source | None = None
) -> Segmentation:
    """Each point gets the concept of its mean descriptor over the photos that see it. Paint comes on top."""
    source = source or source_of(project)
    while (found := cached_points(project, item, source)) is None:  # again if a photo was removed meanwhile
        kind, keys = lifted_entries(project, item, source)
        sums, counts = _summed_scores(project, read_reconstruction(project, item), source, progress)
        chunks = {}
        for key, start in zip(keys, range(0, item.points, POINTS_AT_ONCE), strict=True):
            total, count = sums[start : start + POINTS_AT_ONCE], counts[start : start + POINTS_AT_ONCE, None]
            chunks[key] = packed((softmax(total / count.clip(1), axis=1) * (count > 0)).astype(np.float16))
        project.cache.put(kind, chunks)
    return found


def _summed_scores(
    project: Project, reconstruction: Reconstruction, source: Source, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The classifier is linear, so summing scores gives what summing descriptors would, in a tenth of the memory."""
    usable = {photo.item.id: photo for photo in photos_in(project) if not photo.missing}
    views = {view: usable[photo] for view, photo in enumerate(reconstruction.photos.tolist()) if photo in usable}
    sums = np.zeros((len(reconstruction.cloud), len(source.owners)), np.float32)
    counts = np.zeros(len(sums), np.float32)
    grids = score_grids(project, source, list(views.values()), progress)
    for view, grid in zip(track(list(views), "Lifting to 3D", progress), grids, strict=True):
        seen = reconstruction.of_view(view)
        sums[seen.points] += read_at(grid, seen.xy)
        counts[seen.points] += 1
    return sums, counts


def score_grids(project: Project, source: Source, photos: Sequence[Photo], progress: Progress) -> Iterator[np.ndarray]:
    """Each photo's (rows, columns, scores), read as it is asked for. The model runs first, if the cache lacks any."""
    if not source.concepts:
        raise InputError("There are no concepts yet. Mine them, or type their names, such as: portal, window, facade.")
    kind = scores_kind(source)
    by_content = {photo.item.content: photo for photo in photos}
    if missing := [by_content[content] for content in project.cache.missing(kind, by_content)]:
        features, score = _scorer(project, source, progress)
        features.prepare(missing, progress)
        for batch in track_batches(missing, _PHOTOS_AT_ONCE, "Segmenting the photos", progress):
            grids = {photo.item.content: score(features.of(photo).features) for photo in batch}
            project.cache.put(kind, {content: packed(grid.astype(np.float16)) for content, grid in grids.items()})
    return (unpacked(project.cache.get(kind, photo.item.content) or b"") for photo in photos)


def _scorer(
    project: Project, source: Source, progress: Progress
) -> tuple[Features, Callable[[np.ndarray], np.ndarray]]:
    if source.run:
        head = load_head(run_folder(project, source.run.name) / MODEL_FILE).to(best_device())
        return Features(project, head.settings.backbone, head.settings.side), head.score_grid
    load_clip(FIRST_CLIP, progress)
    names = np.array([_name_vector(name) for name in source.names])
    return Features(project, FIRST_CLIP, _CLIP_SIDE), lambda cells: _CLIP_SHARPNESS * _unit(cells) @ names.T


@cache
def _name_vector(name: str) -> np.ndarray:
    texts = load_clip(FIRST_CLIP).encode_texts([prompt.format(name) for prompt in _PROMPTS])
    return _unit(_unit(np.array([tokens[-1] for tokens in texts])).mean(axis=0))


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)
