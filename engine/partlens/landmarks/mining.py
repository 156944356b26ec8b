"""Mining concepts: the nouns that many landmarks use, for photos that see the same 3D points."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partlens.errors import InputError
from partlens.landmarks.concepts import SIDES, Candidate, concepts_in, first_word, store_candidates, terms_of
from partlens.landmarks.labelling import captions_of, mentions_in
from partlens.landmarks.nouns import common_nouns
from partlens.landmarks.overlap import Overlap, density, find_overlap
from partlens.landmarks.words import DIRECTIONS, Vocabulary, folded
from partlens.progress import Progress, silent, track
from partlens.project import Project
from partlens.project.photos import Photo, photos_in

LEAST_SUPPORT = 0.25  # of the landmarks
LEAST_COHERENCE = 0.08
_GRAPH_NODES = 10
_LIFT = 1.5  # how much denser than the whole landmark's a concept's graph must be
_ALL_IN_SIGHT = 0.5  # a landmark with a denser graph cannot tell words apart
_EXAMPLES = 8


class _Graphs(NamedTuple):
    """A word's graphs, in the landmarks that have enough of its photos."""

    coherence: float
    chance: float  # what any photos of those landmarks would give

    @property
    def needed(self) -> float:
        """The published threshold is for thousands of photos, few of which overlap. Among fewer, any set passes it."""
        return max(LEAST_COHERENCE, _LIFT * self.chance if self.chance < _ALL_IN_SIGHT else 0)


def mine(project: Project, progress: Progress = silent, nouns: Collection[str] | None = None) -> list[Candidate]:
    """Rank the candidates by support, and keep the good ones as concepts. People's decisions stand.

    Given `nouns` are the candidates, and no tagger runs.
    """
    photos = photos_in(project)
    texts = _filed_under(project, photos)
    if not texts:
        raise InputError("No photo has a category or a caption to mine. Type the concepts' names instead.")
    words = common_nouns(project, texts, progress) if nouns is None else nouns
    own = {first_word(concept): terms_of(concept) for concept in concepts_in(project)}
    spoken_for = {folded(term) for terms in own.values() for term in terms}
    vocabulary = Vocabulary({word: [word] for word in words if word not in spoken_for} | own)

    support = Counter(
        word for filed in texts.values() for word in {each.concept for text in filed for each in vocabulary.find(text)}
    )
    showing: dict[str, list[Photo]] = defaultdict(list)
    for photo, mentions in zip(photos, mentions_in(project, photos, vocabulary).values(), strict=True):
        for word in {mention.concept for mention in mentions if not mention.after}:
            showing[word].append(photo)
    judge = _Judge(find_overlap(project, progress), photos, texts)
    candidates = [
        judge.candidate(word, support[word], showing[word])
        for word in track(sorted({*support, *showing, *own}), "Measuring coherence", progress)
    ]
    blankets = _blankets({each.word: showing[each.word] for each in candidates if each.kept}, len(photos))
    reason = "It is said of most photos, whatever else they show."
    candidates = [each._replace(kept=False, reason=reason) if each.word in blankets else each for each in candidates]
    store_candidates(project, candidates := sorted(candidates, key=lambda each: (-each.landmarks, -each.photos)))
    return candidates


def _blankets(showing: Mapping[str, Sequence[Photo]], photos: int) -> list[str]:
    """Words for the whole landmark, such as "church". They would give most photos two concepts, and none to learn."""
    words = Counter(photo.item.id for own in showing.values() for photo in own)
    return [word for word, own in showing.items() if sum(words[photo.item.id] > 1 for photo in own) > photos / 2]


def _filed_under(project: Project, photos: Sequence[Photo]) -> dict[str, Counter[str]]:
    """Each landmark's leaf categories, with their counts. Captions stand in where a landmark has no tree of them."""
    leaves: dict[str, Counter[str]] = defaultdict(Counter)
    for photo in photos:
        leaves[photo.landmark].update(photo.categories[-1:])
    flat = {landmark for landmark, own in leaves.items() if len(own) < 2}
    unfiled = [photo for photo in photos if photo.landmark in flat or not photo.categories]
    captions = captions_of(project, unfiled)
    for photo in unfiled:
        leaves[photo.landmark].update(captions[photo.item.id])
    return {landmark: own for landmark, own in leaves.items() if own}


class _Judge:
    def __init__(self, overlap: Overlap, photos: Sequence[Photo], landmarks: Collection[str]) -> None:
        self._overlap = overlap
        sizes = Counter(photo.landmark for photo in photos)
        large = [each for each in landmarks if sizes[each] >= _GRAPH_NODES]  # the others have too few words to ask of
        self._least_support = math.ceil(LEAST_SUPPORT * len(large or landmarks))
        registered = self._registered(photos)
        self._chance = {landmark: density(overlap, ids) for landmark, ids in registered.items()}
        self._least_nodes = {
            landmark: int(np.clip(len(ids) // _GRAPH_NODES, 3, _GRAPH_NODES)) for landmark, ids in registered.items()
        }

    def candidate(self, word: str, support: int, photos: Sequence[Photo]) -> Candidate:
        graphs = self._graphs(photos)
        fault = self._fault(word, support, graphs)
        reason = fault or ("Common and coherent in 3D." if graphs else "Common. There is no 3D to check it against.")
        return Candidate(word, support, len(photos), graphs and graphs.coherence, not fault, reason, _examples(photos))

    def _fault(self, word: str, support: int, graphs: _Graphs | None) -> str:
        if word in (*SIDES, *DIRECTIONS):
            return "It names a side of the landmark, and not a thing."
        if support < self._least_support:
            return f"Too rare: {self._least_support} landmarks are needed."
        if graphs and graphs.coherence < graphs.needed:
            return f"Its photos are scattered in 3D: a coherence of {graphs.needed:.2f} is needed."
        return "Too few of its photos are in a reconstruction." if self._chance and not graphs else ""

    def _graphs(self, photos: Sequence[Photo]) -> _Graphs | None:
        large = {name: ids for name, ids in self._registered(photos).items() if len(ids) >= self._least_nodes[name]}
        densities = [(density(self._overlap, ids), self._chance[name]) for name, ids in large.items()]
        return _Graphs(*np.mean(densities, axis=0).tolist()) if large else None

    def _registered(self, photos: Sequence[Photo]) -> Mapping[str, np.ndarray]:
        ids = defaultdict(list)
        for photo in photos:
            if self._overlap.registered[photo.item.id]:
                ids[photo.landmark].append(photo.item.id)
        return {landmark: np.array(own) for landmark, own in ids.items()}


def _examples(photos: Sequence[Photo]) -> tuple[int, ...]:
    """Spread over the import order, and so over the landmarks."""
    shown = [photo for photo in photos if not photo.missing] or photos
    return tuple(photo.item.id for photo in shown[:: max(len(shown) // _EXAMPLES, 1)][:_EXAMPLES])
