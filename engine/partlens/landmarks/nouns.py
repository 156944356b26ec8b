"""The candidates for concepts: the nouns that photos are filed under, without names."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from partlens.landmarks.words import folded
from partlens.models import taggers
from partlens.progress import Progress, track
from partlens.project import Project

_LEAST_PHOTOS = 2
_MOST_CANDIDATES = 500
_VOTES = 12  # texts that decide whether a word is a name
_LEAST_COMMON = 0.5
_CACHE_KIND = f"names/{taggers.NAME_FINDER}"

_Use = tuple[str, int]  # a text, and where the word starts in it


def common_nouns(project: Project, texts: Mapping[str, Counter[str]], progress: Progress) -> list[str]:
    """`texts` counts, for each landmark, the photos that have each text."""
    everywhere = sum(map(Counter, texts.values()), Counter[str]())
    heads = {
        text: {folded(noun.lemma): noun.start for noun in taggers.nouns_of(text) if noun.is_head}
        for text in track(list(everywhere), "Finding the nouns", progress)
    }
    uses: dict[str, dict[str, list[_Use]]] = defaultdict(lambda: defaultdict(list))
    photos = Counter[str]()
    for landmark, own in texts.items():
        for text, count in own.items():
            for word, start in heads[text].items():
                uses[word][landmark].append((text, start))
                photos[word] += count
    frequent = [word for word in uses if photos[word] >= _LEAST_PHOTOS]
    frequent.sort(key=lambda word: (-len(uses[word]), -photos[word], word))
    voters = {word: _spread(list(uses[word].values())) for word in frequent[:_MOST_CANDIDATES]}
    names = _names_in(project, [text for its_uses in voters.values() for text, _ in its_uses], progress)

    def is_common(its_uses: Sequence[_Use]) -> bool:
        named = sum(any(low <= start < high for low, high in names[text]) for text, start in its_uses)
        return 1 - named / len(its_uses) >= _LEAST_COMMON

    return [word for word, its_uses in voters.items() if is_common(its_uses)]


def _spread(by_landmark: Sequence[Sequence[_Use]]) -> list[_Use]:
    """A few uses, from as many landmarks as there are, so that one place's way of naming does not decide."""
    return [uses[turn] for turn in range(_VOTES) for uses in by_landmark if turn < len(uses)][:_VOTES]


def _names_in(project: Project, texts: Sequence[str], progress: Progress) -> dict[str, list[list[int]]]:
    if new := project.cache.missing(_CACHE_KIND, texts):
        spans = taggers.name_spans(new, progress)
        project.cache.put(_CACHE_KIND, {text: json.dumps(own).encode() for text, own in zip(new, spans, strict=True)})
    return {text: json.loads(project.cache.get(_CACHE_KIND, text) or b"[]") for text in texts}
