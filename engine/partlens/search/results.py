"""What is asked of search, and what it answers with. Importing this does not import torch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

WHOLE_SHAPE = "shape"  # the name of a vector's global block
SAVED_QUERIES = "saved_queries"  # the project's setting that lists them
Words = list[tuple[str, str | None]]  # a query's, each with the id of the part that it is about


class Likeness(NamedTuple):
    item: str
    part: str | None = None  # its id; None for the whole shape


@dataclass(frozen=True)
class Query:
    """Any mix of words, other shapes or their parts, and a picture."""

    text: str = ""
    like: tuple[Likeness, ...] = ()
    image: Path | None = None

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.like or self.image)


@dataclass(frozen=True)
class Hit:
    item: str
    score: float
    contributions: dict[str, float] = field(default_factory=dict)  # by part id, and "shape"; they sum to the score


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    run: str | None  # None when no model is trained, and zero-shot CLIP ranked the views
    notes: list[str] = field(default_factory=list)  # what the user should know about this answer
    words: Words = field(default_factory=list)


class CaptionHit(NamedTuple):
    text: str
    item: str  # whose caption it is
    score: float


class Standing(NamedTuple):
    """Where one shape ranks for a query."""

    rank: int
    among: int
    hit: Hit


class Atlas(NamedTuple):
    """A 2D map of the items."""

    names: list[str]
    places: np.ndarray  # (items, 2)
    groups: np.ndarray  # (items,): a cluster of similar vectors, to colour by
