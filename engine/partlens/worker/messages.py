"""What the engine process sends back. Each message carries the number of the request that it is about."""

from dataclasses import dataclass
from typing import Any

from partlens.progress import Update


@dataclass(frozen=True)
class Progressed:
    number: int
    update: Update


@dataclass(frozen=True)
class Finished:
    number: int
    answer: Any


@dataclass(frozen=True)
class Failed:
    number: int
    reason: str
    cancelled: bool = False
    engine_died: bool = False


Message = Progressed | Finished | Failed
