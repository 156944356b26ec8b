"""What the Train page shows of each kind of collection, beside the headline metrics in its traits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from partlens_explorer.panels.widgets import count

Scores = Mapping[str, Any]


@dataclass(frozen=True)
class Scoreboard:
    tiles: Mapping[str, Mapping[str, str]]  # by group and title, the path of a score, such as "seen/map"
    extent: Callable[[Scores], str]  # what was scored
    health_title: str = ""
    health: Mapping[str, str] | None = None  # titles, by the keys of the curves; the first one compares runs
    listed: Mapping[str, str] | None = None  # short titles of the metrics under a run's name, if not the headline
    without_run: str = "Until then, search uses zero-shot CLIP."


def score_at(scores: Scores, path: str) -> float | None:
    """
    >>> score_at({"seen": {"map": 1.5}}, "seen/map"), score_at({"seen": None}, "seen/map")
    (1.5, None)
    """
    value: Any = scores
    for key in path.split("/"):
        value = (value or {}).get(key)
    return value


def _retrieval(direction: str) -> dict[str, str]:
    return {metric.upper(): f"{direction}/{metric}" for metric in ("rr@1", "rr@5", "ndcg@5")}


def _classification(group: str) -> dict[str, str]:
    return {
        "mAP": f"{group}/map",
        "IoU": f"{group}/iou",
        "θ, unlabelled": f"{group}/theta",
        "Δ, mixed": f"{group}/delta",
    }


SHAPES = Scoreboard(
    {
        "Text to shape": _retrieval("text_to_shape"),
        "Shape to text": _retrieval("shape_to_text"),
        "Parts": {"mIoU": "part_miou"},
    },
    lambda scores: f"{count(scores['items'], 'item')} and {count(scores['queries'], 'caption')}",
    "Slot health",
    {
        "val/largest_prototype": "Largest prototype, %",
        "val/dustbin_share": "Dustbin, %",
        "val/slots_in_use": "Slots in use",
    },
    {"text_to_shape_rr@5": "RR@5", "part_miou": "mIoU"},
)
PHOTOS = Scoreboard(
    {"Text to photo": {"Rank-1": "rank1", "Rank-5": "rank5", "Rank-10": "rank10", "mAP": "map", "mINP": "minp"}},
    lambda scores: f"{count(scores['items'], 'photo')} and {count(scores['queries'], 'caption')}",
    "Feature health",
    {"val/spread": "Spread (0 is a collapse)"},
)
LANDMARKS = Scoreboard(
    {"Seen landmarks": _classification("seen"), "Unseen landmarks": _classification("unseen")},
    lambda scores: " and ".join(
        f"{count(scores[group]['photos'], 'photo')} of {group} landmarks" for group in ("seen", "unseen")
    ),
    without_run="Until then, CLIP finds the concepts by their names.",
)
