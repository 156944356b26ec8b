"""The metrics of concepts on photos, pixels and points, in per cent. What cannot be measured is None."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score


class Counts(NamedTuple):
    """Of one reconstruction's points, at one φ."""

    landmark: str
    points: int
    unlabelled: int
    interior: int
    exterior: int


def mean_of(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def average_precisions(chances: np.ndarray, labels: np.ndarray) -> dict[int, float]:
    """Of ranking (photos, concepts) for each concept that some of the photos have, and others do not."""
    present = np.unique(labels).tolist()
    ranked = present if len(present) > 1 else []
    return {each: 100 * float(average_precision_score(labels == each, chances[:, each])) for each in ranked}


def map_by_photo(precisions: Mapping[int, float], labels: np.ndarray) -> float | None:
    """Each concept's AP counts as often as it has photos."""
    return mean_of(map(precisions.get, labels.tolist()))


def theta(counts: Sequence[Counts]) -> float | None:
    """The share of a landmark's points that have no concept, averaged over the landmarks."""
    landmarks = [[each for each in counts if each.landmark == name] for name in {each.landmark for each in counts}]
    return mean_of(100 * sum(each.unlabelled for each in own) / sum(each.points for each in own) for own in landmarks)


def delta(counts: Sequence[Counts]) -> float | None:
    """The share of the rarer side among a reconstruction's interior and exterior points, weighted by its size."""
    sided = [each for each in counts if each.interior + each.exterior]
    shares = [min(each.interior, each.exterior) / (each.interior + each.exterior) for each in sided]
    return 100 * float(np.average(shares, weights=[each.points for each in sided])) if sided else None


def overlap_scores(confusion: np.ndarray) -> dict[str, float | None]:
    """Means over the concepts that the truth has, from counts by truth and prediction with the background first."""
    both, true, found = confusion.diagonal()[1:], confusion.sum(axis=1)[1:], confusion.sum(axis=0)[1:]
    wholes = {"iou": true + found - both, "precision": found, "recall": true}
    return {name: mean_of((100 * both / whole.clip(1))[true > 0]) for name, whole in wholes.items()}
