"""What the window can ask of the engine process. Each request's type parameter is the type of its answer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from partlens.project.runs import Run
from partlens.search.results import Results, SlotOverlay

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Request(Generic[Answer]):
    project: Path


@dataclass(frozen=True)
class CreateDemo(Request[None]):
    """Fill a new or empty project with the demo."""


@dataclass(frozen=True)
class Train(Request[Run]):
    """Train, index, and make the run the active one. Updates of the stage "Training" carry metrics."""

    recipe: str = "default"
    steps: int | None = None
    resume: bool = False


@dataclass(frozen=True)
class Evaluate(Request[dict[str, Any]]):
    split: str = "test"


@dataclass(frozen=True)
class PrepareSearch(Request[None]):
    """Download and load CLIP and bring the index up to date, so that the first query is quick."""


@dataclass(frozen=True)
class Search(Request[Results]):
    text: str
    count: int = 60


@dataclass(frozen=True)
class Slots(Request[SlotOverlay]):
    """The active model's slots and prototypes on one item."""

    item: int
