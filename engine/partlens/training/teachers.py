"""The part of each sampled point and image patch, which slots are taught to find: its label, or else a guess.

A guess splits the shape into pieces several times over, names each piece, and lets the splits vote.
"""

from collections.abc import Sequence

import numpy as np

from partlens.geometry.render import Scene
from partlens.progress import Progress, track, track_batches
from partlens.project import Item, Part, Project
from partlens.search.features import CAMERAS, SAMPLE_POINTS, Features
from partlens.shapes.learners import blended, forest_chances
from partlens.shapes.measures import measure_segments
from partlens.shapes.segmentation import partitions
from partlens.shapes.survey import by_category
from partlens.shapes.templates import template_chances
from partlens.shapes.views import RENDERER_VERSION
from partlens.training.shape_recipe import Teacher

_SPLITS = 3
_PIECE_COST = 0.02
_SURE = 0.6  # a point with a less certain guess teaches nothing
_MOST_EXAMPLES = 300  # labelled shapes
_HALFWAY = 3  # labelled shapes at which they have as much say as the templates
_PROBES = 4  # along each side of a patch
_KIND = f"pieces/{SAMPLE_POINTS}/{_SPLITS}/{_PIECE_COST}"


def point_targets(
    project: Project,
    features: Features,
    items: Sequence[Item],
    parts: Sequence[Part],
    teacher: Teacher,
    progress: Progress,
) -> np.ndarray:
    """(items, sampled points) int16: a place in `parts`, or -1. Only the teacher "labels" reads labels or segments."""
    targets = np.full((len(items), SAMPLE_POINTS), -1, np.int16)
    if teacher == "none":
        return targets
    guessed = np.ones_like(targets, bool)
    if teacher == "labels":
        for row, item in enumerate(track(items, "Reading labels", progress)):
            sampled = features.sample(item)["row"]
            targets[row] = project.point_parts(item, parts)[sampled]
            unnamed = [segment.id for segment in project.segments(item) if segment.status in (None, "suggested")]
            guessed[row] = np.isin(project.point_segments(item)[sampled], unnamed) if unnamed else False
    rows = {item.id: row for row, item in enumerate(items)}
    for category, members in by_category(items).items():
        places = np.array([place for place, part in enumerate(parts) if part.category == category])
        waiting = [item for item in members if guessed[rows[item.id]].any()]
        labelled = [item for item in members if (targets[rows[item.id]] >= 0).any()][:_MOST_EXAMPLES]
        if not waiting or not (labelled or any(parts[place].template for place in places)):
            continue
        guesser = _Guesser(project, features, [parts[place] for place in places], teacher == "labels")
        guesser.learn(labelled, [targets[rows[item.id], :, None] == places for item in labelled], progress)
        for item, chances in zip(waiting, guesser.chances(waiting, progress), strict=True):
            guess = np.where(chances.max(axis=1) >= _SURE, places[chances.argmax(axis=1)], -1)
            np.copyto(targets[rows[item.id]], guess, where=guessed[rows[item.id]], casting="unsafe")
    return targets


def patch_targets(
    project: Project, features: Features, items: Sequence[Item], targets: np.ndarray, dustbin: int, progress: Progress
) -> np.ndarray:
    """(items, patches of all views): the point target that most of a patch shows, or the dustbin if it is blank."""
    side = round((features.views(items[0]).shape[1] - 1) ** 0.5)
    kind, by_key = f"patch points/{side}/{RENDERER_VERSION}", {item.appearance: item for item in items}
    for keys in track_batches(project.cache.missing(kind, by_key), 64, "Linking views to points", progress):
        project.cache.put(kind, {key: _patch_points(features.sample(by_key[key]), side).tobytes() for key in keys})
    result = []
    for item, own in zip(items, targets, strict=True):
        rows = np.frombuffer(project.cache.get(kind, item.appearance) or b"", "<i2").reshape(-1, _PROBES**2)
        votes = (np.append(own, -1)[rows][..., None] == np.arange(dustbin + 1)).sum(axis=1)
        result.append(np.where((rows < 0).all(axis=1), dustbin, np.where(votes.any(axis=1), votes.argmax(axis=1), -1)))
    return np.array(result, np.int16)


def _patch_points(sample: np.ndarray, side: int) -> np.ndarray:
    """(views, side, side, probes, probes): the sampled point seen at each of a few places in each patch, or -1."""
    scene, step = Scene(sample["point"], None, side * _PROBES * 4), 4
    rows = np.array([scene.render(camera).index()[step // 2 :: step, step // 2 :: step] for camera in CAMERAS], "<i2")
    return rows.reshape(len(CAMERAS), side, _PROBES, side, _PROBES).swapaxes(2, 3)


class _Guesser:
    def __init__(self, project: Project, features: Features, parts: Sequence[Part], with_segments: bool) -> None:
        self._project, self._features, self._parts, self._with_segments = project, features, parts, with_segments
        self._examples: list[np.ndarray] = []
        self._labels: list[np.ndarray] = []
        self._shapes_with_part = np.zeros(len(parts))

    def learn(self, items: Sequence[Item], labels: Sequence[np.ndarray], progress: Progress) -> None:
        """`labels` holds an (N, parts) bool array for each item."""
        for (splits, measures), marks in zip(self._pieces(items, progress), labels, strict=True):
            votes = np.zeros((len(measures), len(self._parts)))
            np.add.at(votes, splits, marks)
            clear = votes.max(axis=1) > _SURE * np.bincount(splits.ravel())
            self._examples.append(measures[clear])
            self._labels.append(votes[clear].argmax(axis=1))
            self._shapes_with_part += marks.any(axis=0)

    def chances(self, items: Sequence[Item], progress: Progress) -> list[np.ndarray]:
        """(N, parts) for each item."""
        pieces = self._pieces(items, progress)
        measures = np.vstack([each for _, each in pieces])
        chances = template_chances(self._parts, measures)
        if sum(map(len, self._labels)):
            examples = np.vstack(self._examples)
            known = np.hstack([examples, template_chances(self._parts, examples)])
            asked = np.hstack([measures, chances])
            learned = forest_chances(known, np.concatenate(self._labels), len(self._parts), asked, trees=100)
            chances = blended(chances, learned, self._shapes_with_part, _HALFWAY)
        by_item = np.split(chances.astype(np.float16), np.cumsum([len(each) for _, each in pieces])[:-1])
        return [own[splits].mean(axis=0) for (splits, _), own in zip(pieces, by_item, strict=True)]

    def _pieces(self, items: Sequence[Item], progress: Progress) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each item, (splits, N) rows of its pieces' measures, and those measures."""
        cache, by_key = self._project.cache, {item.appearance: item for item in items}
        for keys in track_batches(cache.missing(_KIND, by_key), 64, "Splitting shapes into pieces", progress):
            cache.put(_KIND, {key: _automatic_splits(self._features.sample(by_key[key])).tobytes() for key in keys})
        result = []
        for item in track(items, "Measuring pieces", progress):
            sample = self._features.sample(item)
            splits = list(np.frombuffer(cache.get(_KIND, item.appearance) or b"", np.uint8).reshape(_SPLITS, -1))
            if self._with_segments:
                splits.append(self._project.point_segments(item)[sample["row"]])
            rows, measures, first = [], [], 0
            for split in splits:
                records = measure_segments(sample["point"], split, item.category)
                rows.append(np.searchsorted(records["segment"], split) + first)
                first += len(records)
                measures.append(records["values"])
            if self._with_segments:  # a file's own segments are usually cleaner, so they get half of the votes
                rows += rows[-1:] * (_SPLITS - 1)
            result.append((np.array(rows, np.int16), np.vstack(measures)))
        return result


def _automatic_splits(sample: np.ndarray) -> np.ndarray:
    nearby = np.column_stack([np.arange(len(sample)), sample["neighbours"][:, :7]])
    return np.array([partitions(sample["point"], nearby, [_PIECE_COST], seed)[0] for seed in range(_SPLITS)], np.uint8)
