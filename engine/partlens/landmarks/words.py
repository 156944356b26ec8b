"""Finding concepts in a text, and telling those that a photo shows from those that only say where it looks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

CONNECTORS = frozenset(
    ("above", "over", "below", "under", "beside", "behind", "from", "towards", "toward", "next", "to")
)
DIRECTIONS = frozenset(("left", "right", "east", "west", "north", "south"))
_TOKEN = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[.,;:!?()\[\]|\n]|[\s_][-–—][\s_]")
_ABBREVIATION = re.compile(r"[a-z]|s[st][aeo]?|mt|dr|ca|n[or]")  # whose dot ends no sentence, as in "St. Mary"


class Found(NamedTuple):
    concept: str
    start: int
    end: int
    after: str | None  # the connector that cancels it


@lru_cache(maxsize=1 << 16)
def folded(word: str) -> str:
    """
    >>> folded("Façades")
    'facades'
    """
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).strip()


def _with_plurals(word: str) -> set[str]:
    plural = word + "es" if word.endswith(("s", "x", "z", "ch", "sh")) else word + "s"
    irregular = {"y": word[:-1] + "ies", "o": word + "es"}.get(word[-1])
    return {word, plural, irregular or word}


class Vocabulary:
    """Concepts by the words and phrases that stand for them, in any case, with or without accents and plurals."""

    def __init__(self, terms: Mapping[str, Iterable[str]]) -> None:
        phrases: dict[tuple[str, ...], str] = {}
        for exactly in (False, True):  # so that one concept's own word beats the plural of another's
            for concept, its_terms in terms.items():
                for words in filter(None, ([folded(word) for word in _TOKEN.findall(term)] for term in its_terms)):
                    endings = [words[-1]] if exactly else _with_plurals(words[-1] or "?")
                    phrases |= {(*words[:-1], last): concept for last in endings}
        self._by_first: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for phrase in sorted(phrases, key=len, reverse=True):
            self._by_first[phrase[0]].append((list(phrase), phrases[phrase]))

    def find(self, text: str) -> Iterator[Found]:
        """A connector cancels what follows it in its clause, and a direction is one only before "of".

        >>> words = Vocabulary({"n": ["nave"], "p": ["portal"]})
        >>> [(each.concept, each.after) for each in words.find("West nave, looking towards the portals")]
        [('n', None), ('p', 'towards')]
        """
        tokens = list(_TOKEN.finditer(text))
        words = [folded(token[0]) for token in tokens]
        connector, is_listing, place = None, False, 0
        while place < len(words):
            word, length = words[place], 1
            for phrase, concept in self._by_first.get(word, ()):
                if words[place : place + len(phrase)] == phrase:
                    length, is_listing = len(phrase), connector is not None
                    yield Found(concept, tokens[place].start(), tokens[place + length - 1].end(), connector)
                    break
            else:
                if word in CONNECTORS:
                    connector = word
                elif word in DIRECTIONS and words[place + 1 : place + 2] == ["of"]:
                    connector = f"{word} of"
                elif not word[:1].isalnum():
                    is_abbreviation = word == "." and _ABBREVIATION.fullmatch(words[place - 1])
                    if not is_abbreviation and not (word == "," and is_listing):  # "towards the altar, organ and apse"
                        connector, is_listing = None, False
            place += length
