"""Finding the photos whose label disagrees with those of the photos that see the same 3D points."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partlens.landmarks.concepts import concepts_in
from partlens.landmarks.labelling import PhotoLabel, photo_labels
from partlens.landmarks.overlap import find_overlap, nearest
from partlens.progress import Progress, silent
from partlens.project import Edit, Project
from partlens.project.photos import WHOLE, photo_of
from partlens.shapes.review_decisions import Verdict

WORTH_LISTING = 0.3
_CONFIRMED_WEIGHT = 3.0
_DOUBT = 0.05  # a vote for nobody, so that one faint neighbour decides little


class Doubt(NamedTuple):
    item: int
    given: str
    suggested: str
    score: float  # 0 to 1
    reason: str
    neighbours: tuple[int, ...]  # those that have the suggested concept, nearest first

    @property
    def key(self) -> str:
        return f"{WHOLE}/{self.given}"


def rank_photos(project: Project, progress: Progress = silent) -> list[Doubt]:
    """Worst first, slight doubts included. Confirmed labels are never doubted, and weigh more as neighbours."""
    labels = {item: label for item, label in photo_labels(project).items() if label.concepts}
    names = {concept.id: concept.name for concept in concepts_in(project)}
    ious = find_overlap(project, progress).ious
    decided = set(project.database.execute("SELECT item, card FROM decisions"))
    labelled = np.zeros(ious.shape[0], bool)
    labelled[list(labels)] = True
    doubts = (
        _doubt(item, label.single, nearest(ious, item, labelled), labels, names)
        for item, label in labels.items()
        if label.single and not label.confirmed
    )
    return sorted(
        (each for each in doubts if each and (each.item, each.key) not in decided), key=lambda each: -each.score
    )


def _doubt(
    item: int, given: str, neighbours: Mapping[int, float], labels: Mapping[int, PhotoLabel], names: Mapping[str, str]
) -> Doubt | None:
    votes = {given: 0.0}
    for other, iou in neighbours.items():
        label = labels[other]
        for concept in label.concepts:
            weight = iou**2 * (_CONFIRMED_WEIGHT if label.confirmed else 1) / len(label.concepts)
            votes[concept] = votes.get(concept, 0) + weight
    suggested = max(votes, key=votes.__getitem__)
    if suggested == given:
        return None
    for_it = tuple(other for other in neighbours if suggested in labels[other].concepts)
    against = sum(given in labels[other].concepts for other in neighbours)
    reason = (
        f"Of its {len(neighbours)} nearest photos in 3D, {names[suggested]} is the label of {len(for_it)} "
        f"and {names[given]} of {against or 'none'}."
    )
    return Doubt(
        item, given, suggested, (votes[suggested] - votes[given]) / (sum(votes.values()) + _DOUBT), reason, for_it
    )


def is_open(project: Project, doubt: Doubt) -> bool:
    """Whether nobody has decided or skipped it, and it still describes the photo."""
    item = project.item(doubt.item)
    label = photo_labels(project, [photo_of(project, item)])[item.id]
    decided = project.database.execute("SELECT 1 FROM decisions WHERE item = ? AND card = ?", (item.id, doubt.key))
    is_a_concept = any(concept.id == doubt.suggested for concept in concepts_in(project))
    return is_a_concept and label.single == doubt.given and not (item.removed or label.confirmed or decided.fetchone())


def decide(edit: Edit, doubt: Doubt, verdict: Verdict, chosen: str | None = None) -> None:
    """Accept the neighbours' concept, reject it for the given one, change to the `chosen` one, or skip."""
    if verdict != "skipped":
        concept = {"accepted": doubt.suggested, "rejected": doubt.given, "changed": chosen}[verdict]
        edit.label(edit.item(doubt.item), [WHOLE], concept)
    edit.rows.put("decisions", {"item": doubt.item, "card": doubt.key}, {"verdict": verdict}, doubt.item)
