"""A model's slots on one shape, its views and a caption, as plain arrays. Importing this does not import torch."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from partlens.files import written_whole


@dataclass(frozen=True, eq=False)
class SlotArrays:
    """One modality. Its N elements are sampled points, patches view by view and row by row, or words."""

    attention: np.ndarray  # (iterations, K, N), summing to 1 over the slots
    activation: np.ndarray  # (K,) = from_prior + from_estimate
    from_prior: np.ndarray  # (K,) α·π
    from_estimate: np.ndarray  # (K,) (1 − α) times the slot's own estimate
    assignment: np.ndarray  # (K, parts + 1): slots × prototypes, with the dustbin last

    def chances(self, iteration: int = -1) -> np.ndarray:
        """(N, parts + 1): each element's probability of each prototype."""
        return self.attention[iteration].T @ self.assignment


@dataclass(frozen=True, eq=False)
class SlotOverlay:
    """A run's reading of an item's points."""

    run: str
    parts: list[str]  # the prototypes' part ids
    points: SlotArrays
    rows: np.ndarray  # (sampled points,): their rows in the cloud
    nearest: np.ndarray  # (cloud's rows,): each one's nearest sampled point, or -1 without a position

    def spread(self, values: np.ndarray, missing: float = -1) -> np.ndarray:
        """From a value for each sampled point to one for each row of the cloud."""
        return np.concatenate([values, np.full_like(values[:1], missing)]).take(self.nearest, axis=0)

    def slots(self, iteration: int = -1) -> np.ndarray:
        """The slot that wins each row of the cloud."""
        return self.spread(self.points.attention[iteration].argmax(axis=0).astype(np.int8))

    def prototypes(self, iteration: int = -1) -> np.ndarray:
        """Each row's place in `parts`, or len(parts) for the dustbin."""
        return self.spread(self.points.chances(iteration).argmax(axis=1).astype(np.int16))


@dataclass(frozen=True, eq=False)
class Counterparts:
    """The same run's reading of the item's views, and of a text read as a query."""

    images: np.ndarray  # (views, size, size, 3) uint8
    views: SlotArrays
    words: list[str]
    text: SlotArrays
    correspondence: np.ndarray  # (point slots, text slots)


def named_arrays(overlay: SlotOverlay, counterparts: Counterparts | None = None) -> dict[str, np.ndarray]:
    """Every array by a flat name, such as `points_attention`."""
    arrays: dict[str, np.ndarray] = {}
    for name, value in (asdict(overlay) | (asdict(counterparts) if counterparts else {})).items():
        fields = (
            {f"{name}_{field}": each for field, each in value.items()} if isinstance(value, dict) else {name: value}
        )
        arrays |= {field: np.asarray(each) for field, each in fields.items()}
    return arrays


def save_arrays(path: Path, overlay: SlotOverlay, counterparts: Counterparts | None = None) -> None:
    with written_whole(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **named_arrays(overlay, counterparts))
