"""Finding the captions that do not fit their photo.

Zero-shot CLIP always has half of the say, since a trained model may have learned a wrong caption by heart.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from partlens.photos.doubts import WORTH_LISTING, CaptionDoubt, undecided
from partlens.photos.embedding import embedder_for
from partlens.photos.splits import groups_of
from partlens.progress import Progress, silent, track_batches
from partlens.project import Caption, Project
from partlens.project.photos import Photo, photos_in
from partlens.project.runs import active_run, trained_on

_WRONG_SHARES = 0.05, 0.95  # the least and the most that are expected
_TOGETHER = 0.2  # of the wrong captions, those whose siblings are wrong with them
_LEAST_USUAL = 1.5  # a lower median means that most captions are wrong, and not that right ones fit so badly
_SIBLING_WEIGHT = 0.6
_CLEARLY_BETTER, _FAIR_FIT = 0.5, 0.75  # of the usual fit: what a suggestion must gain, and reach
_LEAD = 0.5  # of a suggested photo over the next identity: among look-alikes, the best is a guess
_SUSPECT_FROM, _MOST_SUSPECTS = 0.1, 2000  # the captions that may be suggested for another photo
_ROWS_AT_ONCE = 8192


def rank_captions(project: Project, progress: Progress = silent, count: int | None = None) -> list[CaptionDoubt]:
    """The undecided captions that are likeliest wrong, worst first. A `count` lists even slight doubts."""
    photos = [photo for photo in photos_in(project) if not photo.missing]
    rows = {photo.item.id: row for row, photo in enumerate(photos)}
    captions = [caption for caption in project.captions() if caption.item in rows]
    if len(photos) < 3 or not captions:  # a fit is judged against those of the other photos
        return []
    run, owners = active_run(project), np.array([rows[caption.item] for caption in captions])
    embedders = [embedder_for(project, each) for each in ((None, run) if run else (None,))]
    gallery = np.hstack([embedder.photos(photos, progress) for embedder in embedders])
    texts = np.hstack([embedder.texts([each.text for each in captions], progress) for embedder in embedders])
    seen = trained_on(project, run) if run else set()
    fits = Fits(texts, gallery, owners, groups_of(photos), np.array([each.item.geometry in seen for each in photos]))
    is_open = set(undecided(project, captions))
    worst = [row for row in np.argsort(-fits.odds, kind="stable").tolist() if captions[row] in is_open]
    listed = worst[:count] if count else [row for row in worst if expit(fits.odds[row]) >= WORTH_LISTING]
    suspects = np.array([row for row in worst[:_MOST_SUSPECTS] if expit(fits.odds[row]) >= _SUSPECT_FROM], int)
    return [
        _doubt(row, scores, fits, suspects, captions, photos)
        for batch in track_batches(listed, 64, "Ranking captions", progress)
        for row, scores in zip(batch, fits.texts[batch] @ fits.photos.T, strict=True)
    ]


class Fits:
    """How well each text fits its photo and its identity's other texts, in standard deviations above chance.

    `owners` has each text's row among the photos, and `groups` each photo's identity. The photos that a model has
    `learned` fit their texts better than the others do, so each sort is judged by its own usual fit.
    """

    def __init__(
        self, texts: np.ndarray, photos: np.ndarray, owners: np.ndarray, groups: np.ndarray, learned: np.ndarray
    ) -> None:
        self.texts, self.photos, self.owners, self.groups = _centred(texts), _centred(photos), owners, groups
        self.to_photo, self.scales = _above_chance(self.texts, self.photos, owners)
        sorts = learned[owners]
        self.usual = _usual(self.to_photo, sorts)
        self.wrong = float(np.clip(2 * np.mean(self.to_photo < 0), *_WRONG_SHARES))  # half of them are below chance
        self.odds = _log_odds(self.to_photo, sorts, self.wrong)  # that the text is wrong
        self.to_siblings = np.full(len(texts), np.nan)

        identities = groups[owners]
        sums = np.zeros((groups.max() + 1, texts.shape[1]), np.float32)
        np.add.at(sums, identities, self.texts)
        if len(rows := np.flatnonzero(np.bincount(identities)[identities] > 1)) and len(set(identities[rows])) > 2:
            siblings = _unit(sums[identities[rows]] - self.texts[rows])
            self.to_siblings[rows] = _above_chance(self.texts[rows], siblings, np.arange(len(rows)))[0]
            both = (self.to_photo[rows] + _SIBLING_WEIGHT * self.to_siblings[rows]) / (1 + _SIBLING_WEIGHT)
            together = _log_odds(self.to_photo[rows], sorts[rows], self.wrong) + np.log(max(_TOGETHER, self.wrong))
            self.odds[rows] = np.logaddexp(_log_odds(both, sorts[rows], self.wrong) + np.log(1 - _TOGETHER), together)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    return vectors


def _centred(vectors: np.ndarray) -> np.ndarray:
    """What all share says nothing of a pair, and makes plain texts fit every photo."""
    return _unit(vectors - vectors.mean(axis=0))


def _above_chance(texts: np.ndarray, others: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text's score with its `own` row, in units of its spread over all rows, and that spread.

    The rows' second moments give it without scoring every pair.
    """
    moments = others.T @ others / len(others)
    scores, scales = np.zeros((2, len(texts)))
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        scores[rows] = np.einsum("ij,ij->i", texts[rows], others[own[rows]])
        scales[rows] = np.sqrt(np.einsum("ij,ij->i", texts[rows] @ moments, texts[rows]).clip(1e-12))
    return scores / scales, scales


def _usual(fits: np.ndarray, sorts: np.ndarray) -> np.ndarray:
    medians = {sort: np.median(fits[sorts == sort]) for sort in np.unique(sorts).tolist()}
    return np.where(sorts, medians.get(True, 0), medians.get(False, 0)).clip(_LEAST_USUAL)


def _log_odds(fits: np.ndarray, sorts: np.ndarray, share: float) -> np.ndarray:
    """Wrong texts are taken to fit like a unit normal about 0, and right ones like one about the median."""
    usual = _usual(fits, sorts)
    return np.log(share / (1 - share)) + usual * (usual / 2 - fits)


def _doubt(
    row: int, scores: np.ndarray, fits: Fits, suspects: np.ndarray, captions: Sequence[Caption], photos: Sequence[Photo]
) -> CaptionDoubt:
    owner = fits.owners[row]
    enough = max(fits.to_photo[row] + _CLEARLY_BETTER * fits.usual[row], _FAIR_FIT * fits.usual[row])
    strangers = fits.groups != fits.groups[owner]
    to_photos = np.where(strangers, scores / fits.scales[row], -np.inf)
    by_luck = np.sqrt(2 * np.log(len(photos)))  # about the best fit among so many unrelated photos
    best = int(to_photos.argmax())
    runner_up = to_photos[fits.groups != fits.groups[best]].max(initial=-np.inf)
    better_photo = photos[best].item.id if to_photos[best] > max(enough, by_luck, runner_up + _LEAD) else None
    others = suspects[strangers[fits.owners[suspects]]]
    to_owner = fits.texts[others] @ fits.photos[owner] / fits.scales[others]
    better_caption = captions[others[to_owner.argmax()]] if to_owner.max(initial=-np.inf) > enough else None

    ahead = int((to_photos > fits.to_photo[row]).sum())
    reason = f"It fits {ahead:,} of the {strangers.sum():,} other photos better than its own."
    if not ahead:
        reason = "It fits its photo best, but less clearly than most captions do."
    if fits.to_siblings[row] < 1:
        reason += " It has little in common with the other captions of this photo or identity."
    if fits.wrong > 0.5:
        reason += " Most captions here fit no better: check that their table's rows are not shifted."
    return CaptionDoubt(captions[row], float(expit(fits.odds[row])), reason, better_photo, better_caption)
