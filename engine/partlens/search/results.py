"""What search and the model answer with. Importing this does not import torch."""

from dataclasses import dataclass, field

import numpy as np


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


@dataclass(frozen=True, eq=False)
class SlotOverlay:
    """A model's reading of one item. Rows without a position hold -1."""

    run: str
    slots: np.ndarray  # (N,) int8: the slot that wins each point
    prototypes: np.ndarray  # (N,) int16: each point's place in `parts`, or len(parts) for the dustbin
    parts: list[str]  # the prototypes' part ids
    activation: np.ndarray  # (K,)
    assignment: np.ndarray  # (K, len(parts) + 1): slots × prototypes, with the dustbin last
