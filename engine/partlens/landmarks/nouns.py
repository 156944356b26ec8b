"""The candidates for concepts: the nouns that photos are filed under, without names."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from partlens.landmarks.words import folded
from partlens.models import taggers
from partlens.progress import Progress, track
from partlens.project import Project

_LEAST_PHOTOS = 2
_MOST_CANDIDATES = 500
_VOTES = 12  # texts that decide whether a word is a name
_MOST_NAMED = 0.5  # of those
_CACHE_KIND = f"names/{taggers.NAME_FINDER}"
_DASH = re.compile(r"\s+[-–—]\s+")  # the name finder reads "Ulm Minster - Facade" as one name
_OPENING = re.compile(r"\w+ of ")


class _Use(NamedTuple):
    text: str
    start: int
    is_subject: bool  # as in "Dome of Reims Cathedral", which the name finder takes whole for a name


def common_nouns(project: Project, texts: Mapping[str, Counter[str]], progress: Progress) -> list[str]:
    """`texts` counts, for each landmark, the photos that have each text."""
    pieces = {piece for own in texts.values() for text in own for piece in _DASH.split(text)}
    nouns = {piece: list(taggers.nouns_of(piece)) for piece in track(sorted(pieces), "Finding the nouns", progress)}
    roles = Counter((folded(noun.lemma), noun.is_head) for own in nouns.values() for noun in own)
    heads = {piece: {folded(noun.lemma): noun.start for noun in own if noun.is_head} for piece, own in nouns.items()}
    uses: dict[str, dict[str, list[_Use]]] = defaultdict(lambda: defaultdict(list))
    photos = Counter[str]()
    for landmark, own in texts.items():
        found = [(*each, piece, text) for text in own for piece in _DASH.split(text) for each in heads[piece].items()]
        spread = Counter(word for word, *_ in found)
        for word, start, piece, text in found:
            opens, names_the_landmark = start == 0 and bool(_OPENING.match(piece)), spread[word] > len(own) / 2
            uses[word][landmark].append(_Use(piece, start, opens and not names_the_landmark))
            photos[word] += own[text]
    # A word that mostly describes another, as in "stained glass windows", would give its photos two concepts.
    frequent = [word for word in uses if photos[word] >= _LEAST_PHOTOS and 2 * roles[word, True] >= roles[word, False]]
    frequent.sort(key=lambda word: (-len(uses[word]), -photos[word], word))
    voters = {word: _spread(list(uses[word].values())) for word in frequent[:_MOST_CANDIDATES]}
    names = _names_in(project, [use.text for own in voters.values() for use in own if not use.is_subject], progress)

    def is_in_a_name(use: _Use) -> bool:
        return not use.is_subject and any(low <= use.start < high for low, high in names[use.text])

    return [word for word, own in voters.items() if sum(map(is_in_a_name, own)) <= _MOST_NAMED * len(own)]


def _spread(by_landmark: Sequence[Sequence[_Use]]) -> list[_Use]:
    """A few uses, from as many landmarks as there are, so that one place's way of naming does not decide."""
    return [uses[turn] for turn in range(_VOTES) for uses in by_landmark if turn < len(uses)][:_VOTES]


def _names_in(project: Project, texts: Sequence[str], progress: Progress) -> dict[str, list[list[int]]]:
    if new := project.cache.missing(_CACHE_KIND, texts):
        spans = taggers.name_spans(new, progress)
        project.cache.put(_CACHE_KIND, {text: json.dumps(own).encode() for text, own in zip(new, spans, strict=True)})
    return {text: json.loads(project.cache.get(_CACHE_KIND, text) or b"[]") for text in texts}
