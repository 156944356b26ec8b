"""The little English grammar that generated sentences need."""

import re
from collections.abc import Sequence


def listed(phrases: Sequence[str]) -> str:
    """
    >>> listed(["a seat", "a back", "four legs"])
    'a seat, a back and four legs'
    """
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def with_articles(text: str) -> str:
    """Make each "a" or "an" suit the word after it.

    >>> with_articles("A oval top on an red base")
    'An oval top on a red base'
    """
    text = re.sub(r"\b([Aa])n (?=\w)", r"\1 ", text)
    return re.sub(r"\b([Aa]) (?=[aeiouX])", r"\1n ", text)
