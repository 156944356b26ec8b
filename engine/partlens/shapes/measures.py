"""What is measured of each segment: where it is, its form, and how it relates to the rest of the shape.

Places are shares of the shape's bounding box. Height runs from 0 at the floor to 1, depth from 0 at the back to 1 at
the front, and side from 0 in the middle to 1 at the left or right. The *deck* is the seat or top.
"""

import numpy as np

from partlens.geometry.neighbourhoods import has_position, sample_rows
from partlens.shapes.stance import Stance, deck_rows, waist

MEASURES = (
    *("height", "bottom", "top", "tallness", "forward", "rear", "front", "depth"),
    *("side", "inner", "outer", "offset", "width", "radius", "footprint"),
    *("share", "length", "elongation", "flatness", "runs_across", "runs_up", "runs_along"),
    *("faces_across", "faces_up", "faces_along", "lean"),
    *("rise", "top_rise", "bottom_rise", "deck_share", "above_deck", "below_deck"),
    *("top_over_deck", "bottom_over_deck", "top_over_underside", "bottom_over_underside"),
    *("outside_deck", "inside_deck", "before_deck", "behind_deck", "deck_gap"),
    *("before_crown", "outside_crown", "under_crown", "crown_gap", "twin_gap"),
    *("contacts", "contact_top", "contact_bottom", "contact_front", "carries_front", "carries_top", "stands_on"),
    *("deck_height", "deck_thickness", "shape_tallness", "shape_width", "segments", "arm_space", "waist"),
)
COLUMN = {name: column for column, name in enumerate(MEASURES)}
# The mirror twin, then the three segments that it touches most: rows among the shape's segments, or -1.
LINKS = 4
RECORD = np.dtype([("segment", "<i8"), ("values", "<f4", len(MEASURES)), ("links", "<i4", LINKS)])

_SAMPLE = 16_384
_POINTS_A_SEGMENT = 64
_LARGEST = 64  # only so many segments count as others' context, which keeps the time linear
_TOUCHING = 0.02
_SAME_PLACE = 0.06


def measure_segments(upright_points: np.ndarray, segments: np.ndarray, category: str) -> np.ndarray:
    """One `RECORD` for each segment that has a point with a position, by rising id."""
    even = sample_rows(upright_points, _SAMPLE)
    if not len(even):
        return np.zeros(0, RECORD)
    stance = Stance.of(upright_points[even], category)
    rows, ids, sizes = _rows_by_segment(upright_points, segments, even)
    pieces = _Pieces(stance.place(upright_points[rows]), np.searchsorted(ids, segments[rows]), stance.size)
    shares = sizes / sizes.sum()
    context, links = _context(pieces, shares)
    measured = _place(pieces) | _form(pieces) | context | {"share": np.log10(shares)}
    records = np.zeros(len(ids), RECORD)
    records["segment"], records["links"] = ids, links
    values = records["values"]
    for name, column in COLUMN.items():
        values[:, column] = measured[name]
    return records


def _rows_by_segment(points: np.ndarray, segments: np.ndarray, even: np.ndarray) -> tuple[np.ndarray, ...]:
    """Rows sorted by segment, the ids, and their sizes. Small segments of a large cloud are sampled more densely."""
    rows = even
    if len(points) > _SAMPLE:
        valid = has_position(points)
        ids, sizes = np.unique(segments[valid], return_counts=True)
        scarce = np.flatnonzero(valid & np.isin(segments, ids[sizes * _SAMPLE < _POINTS_A_SEGMENT * sizes.sum()]))
        chances = _POINTS_A_SEGMENT / sizes[np.searchsorted(ids, segments[scarce])]
        rows = np.union1d(even, scarce[np.random.default_rng(0).random(len(scarce)) < chances])
    else:
        ids, sizes = np.unique(segments[rows], return_counts=True)
    return rows[np.argsort(segments[rows], kind="stable")], ids, sizes


class _Pieces:
    """Placed points, sorted by their segment's row, with each segment's box."""

    def __init__(self, placed: np.ndarray, owners: np.ndarray, size: np.ndarray) -> None:
        self.placed, self.owners, self.size = placed, owners, size
        self.counts = np.bincount(owners)
        self._starts = np.cumsum(self.counts) - self.counts
        self.low, self.high, self.centre = self.least(placed), self.most(placed), self.mean(placed)
        self.sides = np.abs(2 * placed[0] - 1)
        self.inner, self.outer = self.least(self.sides), self.most(self.sides)

    def least(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self._starts, axis=-1)

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._starts, axis=-1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts, axis=-1, dtype=np.float64) / self.counts


def _place(pieces: _Pieces) -> dict[str, np.ndarray]:
    width, tallness, depth = pieces.high - pieces.low
    return {
        **{"height": pieces.centre[1], "bottom": pieces.low[1], "top": pieces.high[1], "tallness": tallness},
        **{"forward": pieces.centre[2], "rear": pieces.low[2], "front": pieces.high[2], "depth": depth},
        **{"side": pieces.mean(pieces.sides), "inner": pieces.inner, "outer": pieces.outer, "width": width},
        "offset": np.abs(2 * pieces.centre[0] - 1),
        "radius": pieces.mean(np.sqrt(pieces.sides**2 + (2 * pieces.placed[2] - 1) ** 2)),
        "footprint": np.sqrt(width * depth),
    }


def _form(pieces: _Pieces) -> dict[str, np.ndarray]:
    points = pieces.placed * pieces.size[:, None]
    centres = pieces.centre * pieces.size[:, None]
    covariances = (pieces.mean(points[:, None] * points) - centres[:, None] * centres).T
    variances, axes = np.linalg.eigh(covariances)
    thickness, breadth, length = np.sqrt(12 * np.maximum(variances.T, 0)) + 0.01
    return {
        **{"length": length, "elongation": np.log10(length / breadth), "flatness": np.log10(breadth / thickness)},
        **dict(zip(("runs_across", "runs_up", "runs_along"), np.abs(axes[:, :, 2].T), strict=True)),
        **dict(zip(("faces_across", "faces_up", "faces_along"), np.abs(axes[:, :, 0].T), strict=True)),
        "lean": covariances[:, 1, 2] / (covariances[:, 1, 1] + covariances[:, 2, 2] + 1e-4),
    }


def _context(pieces: _Pieces, shares: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    (_, bottom, rear), (_, top, front), height = pieces.low, pieces.high, pieces.centre[1]
    y, z = pieces.placed[1:]
    count = len(shares)
    resting = deck_rows(pieces.placed)
    level = np.sort(y[resting])[len(resting) // 2]
    deck_shares = np.bincount(pieces.owners[resting], minlength=count) / len(resting)
    deck = deck_shares.argmax()
    crown = (shares * height**6 * (1.1 - pieces.inner)).argmax()  # the main piece of a chair's back

    others = np.union1d(np.argsort(-shares, kind="stable")[:_LARGEST], [deck, crown])
    itself = np.arange(count)[:, None] == others
    low, high = pieces.low * pieces.size[:, None], pieces.high * pieces.size[:, None]
    overlaps = np.minimum(high[:, :, None], high[:, None, others]) - np.maximum(low[:, :, None], low[:, None, others])
    gaps = -overlaps.min(axis=0)
    touching = (gaps < _TOUCHING) & ~itself
    contact = np.where(touching, np.prod(overlaps + _TOUCHING, axis=0), 0)
    carried = touching & (height[others] > height[:, None]) & (top[others] > top[:, None])

    box = np.vstack([low, high])
    mirror = np.vstack([pieces.size[0] - high[0], low[1:], pieces.size[0] - low[0], high[1:]])
    mismatch = np.abs(mirror[:, :, None] - box[:, None, others]).max(axis=0)
    twin = others[mismatch.argmin(axis=1)]
    links = np.full((count, LINKS), -1)
    links[:, 0] = np.where((mismatch.min(axis=1) < _SAME_PLACE) & (twin != np.arange(count)), twin, -1)
    closest = np.argsort(-contact, axis=1, kind="stable")[:, : LINKS - 1]
    links[:, 1 : 1 + closest.shape[1]] = np.where(np.take_along_axis(touching, closest, 1), others[closest], -1)

    def most(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.where(among | itself, values[others], -1).max(axis=1).clip(values, None)

    return {
        **{"rise": height - level, "top_rise": top - level, "bottom_rise": bottom - level, "deck_share": deck_shares},
        **{"above_deck": pieces.mean(y > level + 0.03), "below_deck": pieces.mean(y < bottom[deck])},
        **{"top_over_deck": top - top[deck], "bottom_over_deck": bottom - top[deck]},
        **{"top_over_underside": top - bottom[deck], "bottom_over_underside": bottom - bottom[deck]},
        **{"outside_deck": pieces.outer - pieces.outer[deck], "inside_deck": pieces.outer[deck] - pieces.inner},
        **{"before_deck": front - front[deck], "behind_deck": rear[deck] - rear},
        **{"before_crown": front - front[crown], "outside_crown": pieces.outer - pieces.outer[crown]},
        "under_crown": bottom[crown] - bottom,
        "deck_gap": gaps[:, np.searchsorted(others, deck)],
        "crown_gap": gaps[:, np.searchsorted(others, crown)],
        "twin_gap": mismatch.min(axis=1),
        "contacts": np.log10(1 + touching.sum(axis=1)),
        **{"contact_top": most(top, touching), "contact_bottom": 1 - most(1 - bottom, touching)},
        **{"contact_front": most(front, touching), "carries_front": most(front, carried)},
        "carries_top": most(top, carried),
        "stands_on": 1 - most(1 - bottom, touching & (height[others] < height[:, None])),
        **{"deck_height": level, "deck_thickness": top[deck] - bottom[deck], "segments": np.log10(count)},
        "shape_tallness": np.log10(pieces.size[1] / pieces.size[2]),
        "shape_width": np.log10(pieces.size[0] / pieces.size[2]),
        "arm_space": np.sqrt(np.mean((y > level + 0.08) & (z > 0.55))),
        "waist": waist(pieces.placed, level),
    }, links
