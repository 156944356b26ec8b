"""The kinds of collection, and the plain facts about each. What they do is in `partlens.kinds`."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Traits:
    noun: str  # for one item
    headline: Mapping[str, str]  # the validation metrics that sum up a run, with their titles


TRAITS = {
    "shapes": Traits(
        "shape",
        {"text_to_shape_rr@5": "text to shape RR@5", "shape_to_text_rr@5": "shape to text RR@5", "part_miou": "mIoU"},
    ),
    "landmarks": Traits("photo", {"map": "mAP"}),
    "photos": Traits("photo", {"rank1": "Rank-1", "map": "mAP"}),
}
