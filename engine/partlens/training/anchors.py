"""Which prototype each word of a caption belongs to, where its wording makes that plain."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from partlens.models.words import words_of
from partlens.project import Part
from partlens.shapes.wording import plural

_BREAKS = frozenset({"and", "with", "but", "has", "have", "or"})
_FILLERS = _BREAKS | frozenset(
    re.findall(r"\S+", "a an the this that it its is are 's i you one of to in on at for as by very like looks")
)


class Anchors:
    def __init__(self, parts: Sequence[Part], category: str) -> None:
        self._dustbin, self._category = len(parts), category
        self._places = {
            form: place
            for place, part in enumerate(parts)
            for name in (part.name, *part.aliases)
            for form in (name, plural(name))
            if part.category == category
        }

    def targets(self, text: str) -> np.ndarray:
        """Each token's prototype, or -1. A phrase that names one part belongs to it, and filler to the dustbin."""
        words = words_of(text)
        targets = np.full(words[-1].tokens.stop + 1 if words else 1, -1)
        for _, group in groupby(words, lambda word: word.text in _BREAKS or _is_punctuation(word.text)):
            phrase = list(group)
            named = {self._places[word.text] for word in phrase if word.text in self._places}
            if not named and any(word.text.endswith(self._category) for word in phrase):
                named = {self._dustbin}  # it is about the whole shape
            topic = named.pop() if len(named) == 1 else -1
            for word in phrase:
                is_filler = word.text in _FILLERS or _is_punctuation(word.text)
                targets[word.tokens] = self._places.get(word.text, self._dustbin if is_filler else topic)
        return targets


def _is_punctuation(word: str) -> bool:
    return word != "-" and not any(map(str.isalnum, word))
