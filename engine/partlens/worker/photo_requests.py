"""What the window can ask about photos, beyond the requests that every kind shares."""

from dataclasses import dataclass

from partlens.photos.doubts import CaptionDoubt
from partlens.photos.readings import MaskedPair, WordMaps
from partlens.worker.requests import Request


@dataclass(frozen=True)
class LocateWords(Request[WordMaps]):
    item: int
    text: str


@dataclass(frozen=True)
class MaskPair(Request[MaskedPair]):
    """Mask the photo and the text as training does, and have the predictors fill them in."""

    item: int
    text: str
    seed: int = 0


@dataclass(frozen=True)
class RankCaptions(Request[list[CaptionDoubt]]):
    """The undecided captions that fit their photo least, worst first."""

    count: int = 500
