"""Measures the form of one part. Lengths are shares of the shape's diagonal, and a doubtful word is left out."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, KDTree

SUPPORTS = ("pedestal", "sled", "trestle", "panel")
_ENOUGH_POINTS = 24
_MOST_SLICES = 6
_TURNS = np.radians(np.arange(0, 90, 5))


class Form(BaseModel):
    count: int | None = None  # of separate pieces; None where they cannot be told apart
    # Of a face: round, oval, square, rectangular, curved. Of a support: straight, splayed, or one of `SUPPORTS`.
    shape: str | None = None
    proportion: str | None = None  # tall, low, long, short
    thickness: str | None = None  # thin, thick
    surface: str | None = None  # solid, slatted, ladder, open
    slats: int | None = None  # upright bars or rungs, counting those at the edges
    braced: bool = False


def measure_form(points: np.ndarray, floor: float, top: float) -> Form:
    """`points` are the part's (N, 3) in the upright frame; `floor` and `top` are the whole shape's heights."""
    if len(points) < _ENOUGH_POINTS:
        return Form()
    points = points.astype(np.float64)
    low, high = points[:, 1].min() - floor, points[:, 1].max() - floor
    central = np.abs(points[:, ::2].min(axis=0) + points[:, ::2].max(axis=0)).max() < 0.26
    if low < 0.12 * (top - floor) and low < 0.5 * high and central:
        form = _support(points)
        is_plate = np.ptp(points[:, 1]) < 0.2 * np.ptp(points[:, ::2], axis=0).max()
        return _sheet(points).model_copy(update={"count": 1}) if is_plate and form == Form() else form
    x = points[:, 0]
    sides = [points[x < 0], points[x > 0]]
    if min(map(len, sides)) > 0.2 * len(points) and np.mean(np.abs(x) < 0.4 * np.median(np.abs(x))) < 0.02:
        return _sheet(max(sides, key=len)).model_copy(update={"count": 2, "shape": None, "proportion": None})
    pieces = _pieces(points, _groups(points, 0.11))
    return _sheet(max(pieces, key=len)).model_copy(update={"count": len(pieces)})


def _sheet(points: np.ndarray) -> Form:
    """A part that is seen as one face, such as a seat, a back or a top."""
    if len(points) < _ENOUGH_POINTS:
        return Form()
    centred = points - points.mean(axis=0)
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    level = abs(normal[1]) > 0.7
    up = np.eye(3)[2 if level else 1]
    up = up - normal * (up @ normal)
    up /= np.linalg.norm(up)
    face, depth = centred @ np.column_stack([np.cross(up, normal), up]), centred @ normal
    width, height = np.ptp(face, axis=0)
    if min(width, height) < 0.03:
        return Form()

    terms = np.column_stack([np.ones(len(face)), face, face**2])
    bow = np.linalg.lstsq(terms, depth)[0]
    thickness = np.ptp(np.percentile(depth - terms @ bow, [5, 95])) / max(width, height)
    hull = ConvexHull(face, qhull_options="QJ")
    spacing = np.median(KDTree(points).query(points[:: len(points) // 32 + 1], 2)[0][:, 1])
    surface, slats = _surface(face, hull, spacing) if thickness < 0.4 else (None, None)  # a block has no one face
    if level and slats:  # a seat has neither rungs nor uprights
        surface, slats = "slatted", None
    form = Form(surface=surface, slats=slats, thickness=_word(thickness, "thin", 0.075, 0.2, "thick"))
    form.shape = _outline(face[hull.vertices], hull.volume)
    if not level:
        form.proportion = _word(height / width, "low", 0.7, 1.35, "tall")
        if abs(bow[3]) * width / 4 > 0.13:
            form.shape, form.thickness = "curved", None
        elif form.shape in ("square", "rectangular"):  # the proportion says it better
            form.shape = None
    return form


def _outline(corners: np.ndarray, area: float) -> str | None:
    """By how much of its tightest rectangle it fills: an ellipse fills 0.79."""
    along, across = (np.ptp(corners @ [np.cos(turns), np.sin(turns)], axis=0) for turns in (_TURNS, _TURNS + np.pi / 2))
    fills = area / (along * across)
    aspects = np.maximum(along / across, across / along)
    if fills.max() > 0.89:
        return _word(aspects[fills.argmax()], "square", 1.15, 1.25, "rectangular")
    if 0.74 < fills.max() < 0.82 and (aspects.max() > 1.2 or fills.min() > 0.73):
        return "round" if aspects.max() < 1.2 else "oval"
    return None


def _surface(face: np.ndarray, hull: ConvexHull, spacing: float) -> tuple[str | None, int | None]:
    """The rows of a voxel grid or a scanner are `spacing` apart, and are no slats."""
    narrowest = 1.5 * spacing / np.ptp(face, axis=0)
    x, y = ((face - face.min(axis=0)) / np.ptp(face, axis=0)).T
    uprights = max(_bars(x[(y > low) & (y < low + 0.25)], narrowest[0]) for low in (0.3, 0.45))
    rungs = _bars(y[np.abs(x - 0.5) < 0.3], narrowest[1])
    if uprights >= 4 and rungs < 3:
        return "slatted", uprights
    if rungs >= 3:
        return "ladder", rungs
    grid = face.min(axis=0) + np.ptp(face, axis=0) * (np.mgrid[:16, :16].reshape(2, -1).T + 0.5) / 16
    grid = grid[(grid @ hull.equations[:, :2].T + hull.equations[:, 2] < 0).all(axis=1)]
    # At random, a solid face leaves under 2% of itself this far from every point. Its sides pile up on its rim.
    on_face = max(np.sum((np.abs(x - 0.5) < 0.4) & (np.abs(y - 0.5) < 0.4)) / 0.64, len(face) / 2)
    empty = KDTree(face).query(grid)[0] > max(1.15 * np.sqrt(hull.volume / min(on_face, len(face))), 0.008, spacing)
    return _word(empty.sum() / max(1, len(grid)), "solid", 0.08, 0.17, "open"), None


def _bars(places: np.ndarray, narrowest: float) -> int:
    """The number of runs in values from 0 to 1, parted by gaps too wide to be chance."""
    away_from_rim = np.sum(np.abs(places - 0.5) < 0.42) / 0.84
    return 1 + int(np.sum(np.diff(np.sort(places)) > max(0.03, narrowest, 9 / max(1, away_from_rim))))


class _Slice(NamedTuple):
    """A horizontal cut through a support."""

    level: float  # from 0 at the floor to 1
    pieces: list[np.ndarray]  # (N, 2) each, as seen from above

    @property
    def centres(self) -> np.ndarray:
        return np.array([piece.mean(axis=0) for piece in self.pieces])

    @property
    def extents(self) -> list[float]:
        return [np.ptp(piece, axis=0).max() for piece in self.pieces]


def _support(points: np.ndarray) -> Form:
    """A part that stands on the floor is judged by horizontal cuts, because braces join its legs into one piece."""
    width, height, depth = np.ptp(points, axis=0)
    span = max(width, depth)
    slices = _slices(points, max(0.05, min(0.17 * span, 0.3 * min(width, depth))))
    posts, feet = [each for each in slices if max(each.extents) < 0.33 * span], slices[0]
    if len(slices) > 2 and any(len(each.pieces) == 1 and np.abs(each.centres).max() < 0.2 * span for each in posts):
        return Form(count=1, shape="pedestal")
    if len(feet.pieces) <= 2 and min(feet.extents) > 0.33 * span:
        if posts:
            return Form(shape=_runners(np.vstack(feet.pieces), posts[0]))
        return Form(count=2, shape="panel") if {len(each.pieces) for each in slices[:-1]} == {2} else Form()

    votes = Counter(len(each.pieces) for each in posts)
    count = max(votes, key=lambda count: (votes[count], count), default=0)
    if votes[count] < (2 if len(slices) > 3 else 1):
        return Form()
    legs = [each for each in posts if len(each.pieces) == count]
    # A leaning leg is smeared along its lean, so its narrowest direction gives its girth.
    spreads = [np.linalg.eigvalsh(np.cov(piece.T))[0] for each in legs for piece in each.pieces if len(piece) > 3]
    return Form(
        count=count,
        shape=_splay(legs, height),
        proportion=_word(height / span, "short", 0.42, 1.35, "long"),
        thickness=_word(2.7 * abs(np.median(spreads)) ** 0.5, "thin", 0.021, 0.04, "thick") if spreads else None,
        braced=any(max(each.extents) > 0.5 * span for each in slices[1:-2]),
    )


def _splay(legs: list[_Slice], height: float) -> str | None:
    if len(legs) < 3:
        return None
    radii = [np.linalg.norm(each.centres - each.centres.mean(axis=0), axis=1).mean() for each in legs]
    lean = (radii[0] - radii[-1]) / (height * (legs[-1].level - legs[0].level))
    bent = np.ptp(radii) > abs(radii[0] - radii[-1]) + 0.012
    return None if bent or lean < -0.06 else _word(lean, "straight", 0.06, 0.12, "splayed")


def _runners(plan: np.ndarray, posts: _Slice) -> str | None:
    """Feet that are lines along the floor carry a sled at their ends, and a trestle in their middles."""
    middle, half = (plan.min(axis=0) + plan.max(axis=0)) / 2, np.ptp(plan, axis=0) / 2 + 1e-6
    if np.mean((np.abs(plan - middle) / half).max(axis=1) < 0.5) > 0.03:
        return None
    return "trestle" if (np.abs(posts.centres - middle) / half).min(axis=1).max() < 0.25 else "sled"


def _slices(points: np.ndarray, link: float) -> list[_Slice]:
    """From the floor up. A part with few points gets fewer cuts, so that no leg is missed by chance."""
    count = min(_MOST_SLICES, len(points) // _ENOUGH_POINTS)
    heights = points[:, 1] - points[:, 1].min()
    bands = np.minimum(heights * count / max(heights.max(), 1e-6), count - 1).astype(int)
    groups = _groups(np.column_stack([points[:, ::2], 2 * link * bands]), link)  # set apart, to be grouped in one go
    return [
        _Slice(band / count, _pieces(points[bands == band, ::2], groups[bands == band])) for band in np.unique(bands)
    ]


def _groups(points: np.ndarray, link: float) -> np.ndarray:
    """(N,) numbers of groups with no gap wider than about `link`. One point per grid cell stands for the rest."""
    cells = np.ravel_multi_index(((points - points.min(axis=0)) * (3 / link)).astype(int).T, (256, 256, 256))
    _, firsts, owners = np.unique(cells, return_index=True, return_inverse=True)
    pairs = KDTree(points[firsts]).query_pairs(link, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(firsts),) * 2)
    return connected_components(graph, directed=False)[1][owners]


def _pieces(points: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """The points of each group that is more than a speck."""
    sizes = np.bincount(groups)
    return [points[groups == group] for group in np.flatnonzero(sizes >= 0.08 * sizes.max())]


def _word(value: float, small: str, below: float, above: float, large: str) -> str | None:
    return small if value < below else large if value > above else None
