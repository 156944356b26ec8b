"""How long jobs report progress and learn that they were cancelled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Update:
    """`done` of `total` units of a stage. A total of 0 means that the amount of work is unknown."""

    stage: str
    done: int = 0
    total: int = 0
    metrics: Mapping[str, float] = field(default_factory=dict)


Progress = Callable[[Update], None]
"""Receives updates, and raises `Cancelled` to stop the job. Jobs call it only where stopping is safe."""


def silent(update: Update) -> None:
    """The default `Progress`."""


def track(things: Sequence[T], stage: str, progress: Progress) -> Iterator[T]:
    """Yield each thing, reporting before each and after the last."""
    for done, thing in enumerate(things):
        progress(Update(stage, done, len(things)))
        yield thing
    if things:
        progress(Update(stage, len(things), len(things)))


def track_batches(things: Sequence[T], size: int, stage: str, progress: Progress) -> Iterator[Sequence[T]]:
    """Like `track`, in slices of at most `size`."""
    for done in range(0, len(things), size):
        progress(Update(stage, done, len(things)))
        yield things[done : done + size]
    if things:
        progress(Update(stage, len(things), len(things)))
