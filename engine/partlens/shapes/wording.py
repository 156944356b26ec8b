"""The little English grammar that generated sentences need."""

import re
from collections.abc import Sequence

NUMBERS = dict(enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1))


def plural(noun: str) -> str:
    """
    >>> [plural(noun) for noun in ("leg", "shelf", "body", "box", "foot", "legs")]
    ['legs', 'shelves', 'bodies', 'boxes', 'feet', 'legs']
    """
    for ending, replacement in ((r"foot", "feet"), (r"(?<=l)f", "ves"), (r"(?<=[^aeiou])y", "ies"), (r"(?<!s)s", "s")):
        if re.search(f"{ending}$", noun):
            return re.sub(f"{ending}$", replacement, noun)
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def spoken(name: str) -> str:
    """A part or category of PartNet's as one would say it.

    >>> spoken("chair_back/back_frame"), spoken("chair-3")
    ('back frame', 'chair')
    """
    return re.sub(r"-[23]$", "", name.rpartition("/")[2]).replace("_", " ") or name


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
