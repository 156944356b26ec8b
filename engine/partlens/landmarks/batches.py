"""Drawing balanced batches of pairs of photos, as the cells and pixels that the losses need."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partlens.landmarks.features import Cells
from partlens.landmarks.grids import neighbours, taps
from partlens.landmarks.lessons import Lessons
from partlens.training.landmark_recipe import LandmarkRecipe

_DABS_A_PHOTO = 32
_STRANGERS_A_PHOTO = 16
_EMPTY_SHARE = 0.1


class Pixels(NamedTuple):
    """Places between cells. A pixel's value is the weighted sum of four cells'."""

    cells: np.ndarray  # (n, 4) rows of the batch
    weights: np.ndarray  # (n, 4)

    @property
    def nearest(self) -> np.ndarray:
        return self.cells[np.arange(len(self.cells)), self.weights.argmax(axis=1)]


class Batch(NamedTuple):
    """Its rows are only the cells that some loss reads."""

    features: np.ndarray  # (rows, width)
    labels: np.ndarray  # (labelled photos,)
    lattice: np.ndarray  # (cells,) rows, evenly spread over each of those photos
    owners: np.ndarray  # (cells,) places in `labels`
    colours: np.ndarray  # (cells, 3)
    neighbours: np.ndarray  # (cells, 16) places in `lattice`
    first: Pixels
    second: Pixels  # the same 3D points in another photo
    negatives: np.ndarray  # (matches, negatives) rows of photos outside the pair
    dabs: Pixels
    dab_concepts: np.ndarray
    empty: np.ndarray  # rows far from every 3D point
    occupied: np.ndarray  # rows with a 3D point, in painted photos


class Batches:
    def __init__(
        self, lessons: Lessons, ious: sparse.csr_array, cells_of: Callable[[int], Cells], recipe: LandmarkRecipe
    ) -> None:
        self._lessons, self._ious, self._cells_of, self._recipe = lessons, ious, cells_of, recipe
        self._pools = example_pools(lessons, recipe)
        self._allowed = np.isin(np.arange(ious.shape[0]), list(lessons.photos))
        painted = np.concatenate([np.zeros(0, int), *(dabs.concepts for dabs in lessons.paint.values())])
        self._dab_odds = np.bincount(painted + 1).clip(1) ** -0.5  # a small concept is not drowned, nor does it spread

    def photos(self) -> list[int]:
        """Every photo that a batch can hold."""
        anchors = {photo for pools in self._pools.values() for pool in pools for photo in pool}
        return sorted(anchors.union(*(self._partners(photo).tolist() for photo in anchors)))

    def pairs(self, random: np.random.Generator, count: int) -> tuple[list[tuple[int, int]], list[int]]:
        """Half of the pairs share 3D points, where there are any. The photos of the others come singly."""
        anchors, linked, single = self._anchors(random), [], []
        for number in range(count):
            partners = self._partners(anchor := next(anchors))
            if number < count / 2 and len(partners):
                linked.append((anchor, int(random.choice(partners))))
            else:
                single += [anchor, next(anchors)]
        return linked, single

    def draw(self, random: np.random.Generator, count: int) -> Batch:
        lessons, recipe = self._lessons, self._recipe
        linked, single = self.pairs(random, count)
        photos = list(dict.fromkeys([*(photo for pair in linked for photo in pair), *single]))
        labelled = [photo for photo in photos if photo in lessons.labels and recipe.losses.image]
        sheet = _Sheet({photo: self._cells_of(photo) for photo in photos})
        dabs, concepts = self._dabs(random, sheet, photos if recipe.losses.paint else [])
        first, second, negatives = self._matches(random, sheet, linked if recipe.losses.contrastive else [])
        empty = self._empty(random, sheet, photos if recipe.losses.empty else [])
        occupied = self._occupied(random, sheet, photos if recipe.losses.occupied else [])

        lattices = [sheet.lattice(photo, recipe.stride, random) for photo in labelled]
        sizes, whole = [each.size for each in lattices], _joined([each.reshape(-1, 1) for each in lattices], 1)[:, 0]
        starts = np.cumsum([0, *sizes])
        around = [neighbours(*each.shape) + start for each, start in zip(lattices, starts, strict=False)]
        used = np.zeros(sheet.size, bool)
        for cells in (whole, first.cells, second.cells, negatives, dabs.cells, empty, occupied):
            used[cells] = True
        rows, (features, colours) = used.cumsum() - 1, sheet.take(used)
        return Batch(
            features,
            np.array([lessons.labels[photo] for photo in labelled], np.int64),
            rows[whole],
            np.repeat(np.arange(len(sizes)), sizes),
            colours[rows[whole]].astype(np.float32),
            _joined(around, neighbours(1, 1).shape[1]),
            Pixels(rows[first.cells], first.weights),
            Pixels(rows[second.cells], second.weights),
            rows[negatives],
            Pixels(rows[dabs.cells], dabs.weights),
            concepts,
            rows[empty],
            rows[occupied],
        )

    def _anchors(self, random: np.random.Generator) -> Iterator[int]:
        """Each concept in turn, however few photos it has."""
        for concept in cycle(random.permutation(sorted(self._pools)).tolist()):
            pool = self._pools[concept][random.integers(len(self._pools[concept]))]
            yield pool[random.integers(len(pool))]

    def _partners(self, photo: int) -> np.ndarray:
        others = self._ious.indices[slice(*self._ious.indptr[photo : photo + 2])]
        return others[self._allowed[others]]

    def _dabs(self, random: np.random.Generator, sheet: "_Sheet", photos: Sequence[int]) -> tuple[Pixels, np.ndarray]:
        places, concepts = [], [np.zeros(0, np.int64)]
        for photo in photos:
            if dabs := self._lessons.paint.get(photo):
                odds = self._dab_odds[dabs.concepts + 1]
                chosen = random.choice(len(odds), _DABS_A_PHOTO, p=odds / odds.sum())
                places.append((photo, dabs.xy[chosen]))
                concepts.append(dabs.concepts[chosen])
        return sheet.pixels(places), np.concatenate(concepts)

    def _empty(self, random: np.random.Generator, sheet: "_Sheet", photos: Sequence[int]) -> np.ndarray:
        """Once a person paints the background, this guess and the next are left out of photos without a label."""
        guessed = [photo for photo in photos if photo in self._lessons.labels or -1 not in self._pools]
        places = [(photo, self._lessons.empty_places(photo)) for photo in guessed]
        return sheet.pixels([(photo, xy[random.random(len(xy)) < _EMPTY_SHARE]) for photo, xy in places]).nearest

    def _occupied(self, random: np.random.Generator, sheet: "_Sheet", photos: Sequence[int]) -> np.ndarray:
        lessons = self._lessons
        painted = [
            each for each in photos if each in lessons.paint and each not in lessons.labels and -1 not in self._pools
        ]
        return sheet.pixels(
            [(each, random.choice(lessons.seen_places(each), _DABS_A_PHOTO)) for each in painted]
        ).nearest

    def _matches(
        self, random: np.random.Generator, sheet: "_Sheet", pairs: Sequence[tuple[int, int]]
    ) -> tuple[Pixels, Pixels, np.ndarray]:
        recipe, firsts, seconds, negatives = self._recipe, [], [], []
        strangers = {photo: random.integers(*sheet.rows_of(photo), _STRANGERS_A_PHOTO) for photo in sheet.cells}
        for pair in pairs:
            here, there = self._lessons.shared_places(*pair)
            chosen = random.permutation(len(here))[: recipe.matches]
            firsts.append((pair[0], here[chosen]))
            seconds.append((pair[1], there[chosen]))
            others = [rows for photo, rows in strangers.items() if photo not in pair] or list(strangers.values())
            negatives.append(random.choice(np.concatenate(others), (len(chosen), recipe.negatives)))
        return sheet.pixels(firsts), sheet.pixels(seconds), _joined(negatives, recipe.negatives)


def example_pools(lessons: Lessons, recipe: LandmarkRecipe) -> dict[int, list[list[int]]]:
    """For each concept that has any: its labelled photos, and those that see its paint."""
    sources = [lessons.labelled_photos()] * bool(recipe.losses.image) + [lessons.painted_photos()] * bool(
        recipe.losses.paint
    )
    return {concept: [each[concept] for each in sources if concept in each] for source in sources for concept in source}


class _Sheet:
    """The cells of some photos, numbered end to end."""

    def __init__(self, cells: dict[int, Cells]) -> None:
        self.cells = cells
        ends = np.cumsum([each.colours[..., 0].size for each in cells.values()]).tolist()
        self.starts, self._ends = dict(zip(cells, [0, *ends], strict=False)), dict(zip(cells, ends, strict=True))
        self.size = ends[-1]

    def rows_of(self, photo: int) -> tuple[int, int]:
        return self.starts[photo], self._ends[photo]

    def pixels(self, places: Sequence[tuple[int, np.ndarray]]) -> Pixels:
        found = [(self.starts[photo], *taps(self.cells[photo].colours.shape, xy)) for photo, xy in places]
        weights = _joined([weights for _, _, weights in found], 4).astype(np.float32)
        return Pixels(_joined([start + cells for start, cells, _ in found], 4), weights)

    def lattice(self, photo: int, stride: int, random: np.random.Generator) -> np.ndarray:
        """(rows, columns) of every so many cells, from a random corner."""
        shape = self.cells[photo].colours.shape[:2]
        top, left = random.integers(np.minimum(stride, shape))
        return np.arange(*self.rows_of(photo)).reshape(shape)[top::stride, left::stride]

    def take(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features and colours of these cells."""
        taken = []
        for photo, (features, colours) in self.cells.items():
            mask = used[slice(*self.rows_of(photo))].reshape(colours.shape[:2])
            taken.append((features[mask], colours[mask]))
        features, colours = map(np.concatenate, zip(*taken, strict=True))
        return features, colours


def _joined(arrays: Sequence[np.ndarray], width: int) -> np.ndarray:
    return np.concatenate([np.zeros((0, width), np.int64), *arrays])
