"""Scoring a run, or else CLIP, on the landmarks that it has seen and on those that it has not."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.special import softmax

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.landmarks import metrics
from partlens.landmarks.captions import caption_scores
from partlens.landmarks.concepts import concepts_in, side_of
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.lifting import lift_points, score_grids
from partlens.landmarks.numbering import places_by_number
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.segmentation import PHI, size_within, spread, unpainted_points
from partlens.landmarks.sources import source_of
from partlens.landmarks.truth import true_mask, true_points
from partlens.models.concept_head import BACKGROUND_SCORE
from partlens.models.concept_losses import photo_chances
from partlens.photos.embedding import CAPTIONS_FOLDER, embedder_for
from partlens.progress import Progress, silent, track
from partlens.project import Project
from partlens.project.photos import Photo, photos_in
from partlens.project.records import check_split
from partlens.project.runs import Run, trained_on

_PHIS = {"": PHI, "_75": 0.75}
_MASK_SIDE = 448
_UNKNOWN = -2


def evaluate(
    project: Project,
    split: str = "test",
    progress: Progress = silent,
    run: Run | None = None,
    per_query: Path | None = None,
) -> dict[str, Any]:
    """Metrics in per cent. What cannot be measured is None. They are the model's alone: paint is not put on top."""
    check_split(split)
    if per_query:
        raise InputError("--per-query is for shapes and photos. For landmarks, --json has each concept's AP.")
    judge = _Judge(project, run, progress)
    run, photos, notes = judge.source.run, [photo for photo in photos_in(project) if not photo.missing], []
    if not photos:
        raise InputError("There are no photos to score. Import the landmark again with its photos' files.")
    learned = trained_on(project, run) if run else {each.item.geometry for each in photos if each.item.split == "train"}
    seen = {photo.landmark for photo in photos if photo.item.geometry in learned}
    groups = {}
    for name, is_seen in (("seen", True), ("unseen", False)):
        own = [photo for photo in photos if (photo.landmark in seen) == is_seen]
        chosen = [photo for photo in own if photo.item.split == split]
        if not chosen and split == "test" and (chosen := [photo for photo in own if photo.item.split == "val"]):
            notes.append(f"The {name} landmarks have no test photos, so their validation photos are scored.")
        fair = [photo for photo in chosen if split == "train" or photo.item.geometry not in learned]
        if left_out := len(chosen) - len(fair):
            notes.append(f"Left out, because the run trained on them: {counted(left_out, 'photo')}.")
        groups[name] = fair, seen if is_seen else {photo.landmark for photo in fair}
    if not any(landmarks for _, landmarks in groups.values()):
        raise InputError(f"The {split} split has no photos to score. 'partlens split' makes splits.")
    if not run:
        notes.append("No model is trained yet, so these are the scores of zero-shot CLIP.")
    if unlearned := [each.name for each in judge.concepts if each.id in judge.source.unlearned]:
        notes.append(f"The run has not learned these concepts, and never finds them: {', '.join(unlearned)}.")
    scores = {name: judge.scores(*group) for name, group in groups.items()}
    return scores | {"split": split, "run": run and run.name, "notes": notes}


class _Judge:
    def __init__(self, project: Project, run: Run | None, progress: Progress) -> None:
        self._project, self._progress = project, progress
        self.source, self.concepts = source_of(project, run), concepts_in(project)
        self._places = np.full(256, _UNKNOWN)  # by a mask's number. Truth of a concept that is not in use is ignored
        for number, place in (places_by_number(self.concepts) | {0: -1}).items():
            self._places[number] = place

    def scores(self, photos: Sequence[Photo], landmarks: Collection[str]) -> dict[str, Any]:
        ids = self.source.concepts
        found = photo_labels(self._project, photos)
        labels = {item: ids.index(label.single) for item, label in found.items() if label.single in ids}
        embedder = embedder_for(self._project, self.source.run, CAPTIONS_FOLDER)
        return {
            **self._of_photos(photos, labels),
            **self._of_points(landmarks),
            **caption_scores(embedder, photos, labels, self._progress),
            **{"landmarks": len(landmarks), "photos": len(photos), "labelled": len(labels)},
        }

    def _of_photos(self, photos: Sequence[Photo], labels: dict[int, int]) -> dict[str, Any]:
        project, source, size = self._project, self.source, len(self.concepts) + 1
        photos = [photo for photo in photos if photo.item.id in labels or true_mask(project, photo) is not None]
        chances, truths, confusion = [], [], np.zeros(size * size, np.int64)
        grids = score_grids(project, source, photos, self._progress)
        for photo, grid in zip(track(photos, "Scoring", self._progress), grids, strict=True):
            if photo.item.id in labels:
                scores = np.log(source.merged(softmax(grid.astype(np.float32), axis=-1)).clip(1e-37))
                chances.append(photo_chances(scores - scores[..., :1] + BACKGROUND_SCORE))
                truths.append(labels[photo.item.id])
            if (mask := true_mask(project, photo)) is not None:
                shown = size_within(photo, _MASK_SIDE)
                true = self._places[np.asarray(Image.fromarray(mask).resize(shown, Image.Resampling.NEAREST))]
                pairs = (true + 1) * size + spread(source, grid, *shown).labels + 1
                confusion += np.bincount(pairs[true != _UNKNOWN], minlength=len(confusion))
        precisions = metrics.average_precisions(np.array(chances), np.array(truths))
        return {
            "map": metrics.mean_of(precisions.values()),
            "map_by_photo": metrics.map_by_photo(precisions, np.array(truths)),
            "ap": {self.concepts[place].name: value for place, value in precisions.items()},
            **metrics.overlap_scores(confusion.reshape(size, size)),
        }

    def _of_points(self, landmarks: Collection[str]) -> dict[str, float | None]:
        project, sides = self._project, np.array([None, *map(side_of, self.concepts)])
        counts: dict[str, list[metrics.Counts]] = {suffix: [] for suffix in _PHIS}
        right = []
        for item, landmark in reconstructions_in(project):
            if landmark not in landmarks:
                continue
            lift_points(project, item, self._progress, self.source)
            lifted = unpainted_points(project, item, self.source)
            assert lifted
            for suffix, phi in _PHIS.items():
                tally = np.bincount(lifted.at(phi) + 1, minlength=len(sides))
                inside, outside = (int(tally[sides == side].sum()) for side in ("interior", "exterior"))
                counts[suffix].append(metrics.Counts(landmark, item.points, int(tally[0]), inside, outside))
            if (numbers := true_points(project, item)) is not None and ((true := self._places[numbers]) >= 0).any():
                right.append(100 * float(np.mean((lifted.at() == true)[true >= 0])))
        shares = {"theta": metrics.theta, "delta": metrics.delta}
        scores = {name + suffix: share(own) for suffix, own in counts.items() for name, share in shares.items()}
        return scores | {"point_accuracy": metrics.mean_of(right)}
