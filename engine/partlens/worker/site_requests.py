"""What the window can ask in order to fetch a landmark's photos and to reconstruct it."""

from dataclasses import dataclass

from partlens.exchange.options import CommonsOptions, ImportReport
from partlens.worker.requests import Request


@dataclass(frozen=True)
class ImportCommons(Request[ImportReport]):
    category: str
    options: CommonsOptions


@dataclass(frozen=True)
class Reconstruct(Request[str]):
    """Answers with a sentence about what was built."""

    landmark: str
