"""Mesh groups that span several parts, such as one shell for seat and back, or one frame from the feet to the top.

Modellers often group by material. A group is cut up only where that brings out a part that the shape would
otherwise lack, so groups that do follow the parts stay as they are.
"""

from collections.abc import Collection, Sequence

import numpy as np

from partlens.project import Part
from partlens.shapes.measures import measure_segments
from partlens.shapes.segmentation import auto_segments
from partlens.shapes.templates import fallback_columns, template_chances

_LARGE_GROUP = 0.15  # of the shape's points
_LACKING_PART, _EVIDENT_PART = 0.03, 0.1  # likewise
_TALL_GROUP, _TALL_FRAME = 0.3, 0.55  # of the shape's height
_HIDDEN_IN_GROUP = 0.12  # of the group's points


def split_compounds(
    points: np.ndarray, groups: np.ndarray, connected: np.ndarray, parts: Sequence[Part], whole: Collection[int] = ()
) -> np.ndarray:
    """(N,) int32 segments of a mesh's upright points. A cut group's largest piece keeps its id.

    `connected` numbers the mesh's connected pieces. The groups in `whole` are never cut.
    """
    large = [group for group in _spanning(points, groups, _LARGE_GROUP, _TALL_GROUP) if group not in whole]
    if not large or not any(part.template for part in parts):
        return groups
    frames = _spanning(points, connected, _LARGE_GROUP / 3, _TALL_FRAME)
    connected = np.where(np.isin(connected, frames), -1, connected)
    finer = groups.copy()
    for group in large:
        rows = groups == group
        pieces = auto_segments(points[rows], connected[rows], rows.mean())
        finer[rows] = np.where(pieces == 0, group, finer.max() + pieces)

    as_grouped, as_cut = (_point_parts(points, segments, parts) for segments in (groups, finer))
    before, after = (np.bincount(each, minlength=len(parts)) / len(each) for each in (as_grouped, as_cut))
    hidden = ((after > _EVIDENT_PART) & (before < _LACKING_PART))[as_cut]
    compound = [group for group in large if hidden[groups == group].mean() > _HIDDEN_IN_GROUP]
    return np.where(np.isin(groups, compound), finer, groups)


def _spanning(points: np.ndarray, owners: np.ndarray, share: float, tallness: float) -> list[int]:
    """The owners with more than these shares of the shape's points and of its height."""
    ids, sizes = np.unique(owners, return_counts=True)
    heights = points[:, 1]
    large = ids[sizes > share * len(owners)].tolist()
    return [each for each in large if np.ptp(heights[owners == each]) > tallness * np.ptp(heights)]


def _point_parts(points: np.ndarray, segments: np.ndarray, parts: Sequence[Part]) -> np.ndarray:
    """Each point's place in `parts` by the templates, where a part counts as its fallback."""
    records = measure_segments(points, segments, parts[0].category)
    fallbacks = fallback_columns(parts)
    named = [fallbacks.get(column, column) for column in template_chances(parts, records["values"]).argmax(axis=1)]
    return np.array(named)[np.searchsorted(records["segment"], segments)]
