"""What the window can ask about the concepts of points and pixels. The active run answers, or else CLIP."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from partlens.worker.requests import Request

if TYPE_CHECKING:
    from partlens.landmarks.segmentation import Segmentation  # noqa: F401


@dataclass(frozen=True)
class LiftPoints(Request["Segmentation"]):
    item: int  # a reconstruction


@dataclass(frozen=True)
class SegmentPhoto(Request["Segmentation"]):
    item: int
