"""The frame in which parts are measured: the shape squared up, facing +Z, with its seat or top found."""

from dataclasses import dataclass

import numpy as np

from partlens.cloud import Orientation
from partlens.shapes.orientation import facing_turns

_ANGLES = np.radians(np.arange(0, 90, 3))
_DIRECTIONS = np.array([[np.cos(_ANGLES), np.sin(_ANGLES)], [-np.sin(_ANGLES), np.cos(_ANGLES)]], np.float32)
_CLEARLY_SMALLER = 0.88
_DECK_COLUMNS = 3
_BANDS = 7


@dataclass(frozen=True)
class Stance:
    rotation: np.ndarray  # (3, 3) from the upright frame
    low: np.ndarray  # (3,) the lowest corner after the rotation
    size: np.ndarray  # (3,) width, height and depth

    @classmethod
    def of(cls, sample: np.ndarray, category: str) -> "Stance":
        """From an even sample of upright points, without NaN rows. A shape that plainly faces sideways is turned."""
        rotation = _squaring(sample)
        turns = facing_turns(sample @ rotation.T, category, trusted=rotation[0, 0] == 1)
        rotation = Orientation(turns=turns).matrix @ rotation
        columns = rotation @ sample.T
        low = columns.min(axis=1)
        return cls(rotation, low, np.maximum(columns.max(axis=1) - low, 1e-3))

    def place(self, upright_points: np.ndarray) -> np.ndarray:
        """(3, N): 0 to 1 from left to right, from the floor to the top, and from the back to the front."""
        return (self.rotation @ upright_points.T - self.low[:, None]) / self.size[:, None]


def deck_rows(placed: np.ndarray) -> np.ndarray:
    """The points that something set down on the middle of the shape would rest on: on a seat, or a table's top.

    `placed` comes from `Stance.place`. A shape with an empty middle gives its highest point.
    """
    x, y, z = placed
    rows = np.flatnonzero((np.abs(x - 0.5) < 0.2) & (np.abs(z - 0.65) < 0.2))
    if not len(rows):
        return np.array([y.argmax()])
    rows = rows[np.argsort(-y[rows])]
    across, along = ((np.array([x[rows] - 0.3, z[rows] - 0.45]) / 0.4) * _DECK_COLUMNS).astype(int)
    return rows[np.unique(across * _DECK_COLUMNS + along, return_index=True)[1]]


def waist(placed: np.ndarray, deck_height: float) -> float:
    """How wide the shape is at its narrowest under the deck: near 0 on a single column, near 1 on legs."""
    x, y, z = placed[:, placed[1] < deck_height]
    bands = (y * (_BANDS / max(deck_height, 1e-6))).astype(int)
    spans = [max(np.ptp(x[rows]), np.ptp(z[rows])) for band in range(1, _BANDS - 1) if (rows := bands == band).any()]
    return float(min(spans, default=1.0))


def _squaring(sample: np.ndarray) -> np.ndarray:
    """A turn about Y that lines a skewed shape up with the axes. Feet are left out: a swivel base points anywhere."""
    heights = sample[:, 1]
    plan = sample[heights >= heights.min() + 0.3 * (heights.max() - heights.min())][:, ::2]
    plan = plan[:: len(plan) // 400 + 1].T
    across, along = (np.ptp(directions.T @ plan, axis=1) for directions in _DIRECTIONS)
    areas = across * along
    angle = _ANGLES[areas.argmin()] if areas.min() < _CLEARLY_SMALLER * areas[0] else 0.0
    angle -= np.pi / 2 * (angle > np.pi / 4)
    return np.array([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]])
