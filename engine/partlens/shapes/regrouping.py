"""Splitting and merging an item's segments. `rows` are ascending, and `point_segments` is each point's segment now."""

from collections.abc import Iterator

import numpy as np

from partlens.errors import InputError
from partlens.project import Edit, Item
from partlens.shapes.segmentation import auto_segments


def split_off(edit: Edit, item: Item, point_segments: np.ndarray, rows: np.ndarray) -> None:
    """Cut the rows out of each segment that they fill only in part. Every point keeps its label."""
    sizes = dict(zip(*np.unique(point_segments, return_counts=True), strict=True))
    cuts = [group for segment, group in _grouped(rows, point_segments[rows]) if len(group) < sizes[segment]]
    if not cuts:
        raise InputError("Only whole segments are selected. Select a piece of one with the box, lasso or brush.")
    for group in cuts:
        edit.move_points(item, group)


def split_automatically(
    edit: Edit, item: Item, point_segments: np.ndarray, rows: np.ndarray, upright_points: np.ndarray
) -> None:
    """Cut the rows of each segment into bars, panels and blocks. Every point keeps its label."""
    cuts = [
        piece
        for _, group in _grouped(rows, point_segments[rows])
        for number, piece in _grouped(group, auto_segments(upright_points[group]))
        if number > 0  # the largest piece stays where it is
    ]
    if not cuts:
        raise InputError("There is nothing to split: each segment is already one bar, panel or block.")
    for piece in cuts:
        edit.move_points(item, piece)


def merge(edit: Edit, item: Item, point_segments: np.ndarray, rows: np.ndarray) -> None:
    """Move the rows into the segment that holds most of them, whose label they take."""
    owners = point_segments[rows]
    segments, counts = np.unique(owners, return_counts=True)
    if len(segments) < 2:
        raise InputError("Select points of at least two segments to merge.")
    target = int(segments[counts.argmax()])
    edit.move_points(item, rows[owners != target], target)


def _grouped(rows: np.ndarray, keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(rows[order], starts)[1:], strict=True)
