"""Turning a file's segments and labels into segments that have one part each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.exchange.categories import part_named_by
from partlens.formats.shape import Shape
from partlens.project import Part
from partlens.shapes.compounds import split_compounds
from partlens.shapes.segmentation import auto_segments

MAX_SEGMENTS = 100_000
SOURCE_SEGMENT = "source_segment"
_LABEL_PREFIX = "label "


def source_label(segment_name: str) -> int | None:
    """The label number that a segment is named after, where nobody said which part it means."""
    number = segment_name.removeprefix(_LABEL_PREFIX)
    return int(number) if number != segment_name and number.isdecimal() and len(number) <= 10 else None


def distinct(ids: np.ndarray) -> list[int]:
    """Like `np.unique`, without sorting a large cloud whose ids lie close together."""
    low, high = int(ids.min()), int(ids.max())
    if high - low > len(ids) + MAX_SEGMENTS:
        return np.unique(ids).tolist()
    present = np.zeros(high - low + 1, bool)
    present[ids - low if low else ids] = True
    return (np.flatnonzero(present) + low).tolist()


def settle_segments(shape: Shape) -> Shape:
    """Fold the per-point labels into `segment_parts` and `segment_names`. A shape with neither is left as it is.

    Without segments, each label is one. Where a segment mixes labels, the commonest keeps its id and the others
    get new ones, and the file's own ids stay as the field `source_segment`.
    """
    segments = shape.labels if shape.segments is None else shape.segments
    if segments is None:
        return replace(shape, label_names={})
    ids = distinct(segments)
    _check_count(len(ids))
    if segments is shape.labels and ids[-1] < 0:
        return replace(shape, labels=None, label_names={})
    labels = {} if shape.labels is None else _labels_by_segment(segments, shape.labels, ids)
    if labels is None:
        assert shape.labels is not None
        cloud = _with_source(shape.cloud, segments)
        segments, labels, parents = _split_mixed(segments, shape.labels)
        inherited = {new: shape.segment_names[old] for new, old in parents.items() if old in shape.segment_names}
        shape, ids = replace(shape, cloud=cloud, segment_names=inherited), list(labels)
    if not shape.label_names.keys() & {
        label for segment, label in labels.items() if segment not in shape.segment_parts
    }:
        shape = replace(shape, label_names={})  # they are meant for other files
    parts, names = {}, {}
    for segment in ids:
        label = labels.get(segment, -1)
        if part := shape.segment_parts.get(segment) or shape.label_names.get(label):
            parts[segment] = part
        names[segment] = shape.segment_names.get(segment, part or (f"{_LABEL_PREFIX}{label}" if label >= 0 else ""))
    return replace(shape, segments=segments, labels=None, segment_parts=parts, segment_names=names)


def needs_splitting(shape: Shape) -> bool:
    return shape.segments is None or shape.pieces is not None


def split_automatically(shape: Shape, parts: Sequence[Part]) -> Shape:
    """Give segments to a shape that has none, and cut up those groups of a mesh that span several of the `parts`.

    A group whose name says which part it is stays whole. Where one is cut, the field `source_segment` has the groups.
    """
    if not needs_splitting(shape):
        return shape
    points = shape.cloud.upright(shape.orientation)
    groups = auto_segments(points, shape.pieces) if shape.segments is None else shape.segments
    if shape.pieces is None:
        return replace(shape, segments=groups)
    named = [group for group, name in shape.segment_names.items() if part_named_by(name, parts)]
    segments = split_compounds(points, groups, shape.pieces, parts, named)
    if shape.segments is None or np.array_equal(segments, groups):
        return replace(shape, segments=segments)
    ids, firsts = np.unique(segments, return_index=True)
    names = {segment: shape.segment_names[groups[first]] for segment, first in zip(ids.tolist(), firsts, strict=True)}
    return replace(shape, cloud=_with_source(shape.cloud, groups), segments=segments, segment_names=names)


def _with_source(cloud: Cloud, segments: np.ndarray) -> Cloud:
    return replace(cloud, fields={**cloud.fields, SOURCE_SEGMENT: segments})


def _labels_by_segment(segments: np.ndarray, labels: np.ndarray, ids: list[int]) -> dict[int, int] | None:
    """None if any segment mixes labels."""
    if segments is labels:
        return {segment: segment for segment in ids}
    places = np.searchsorted(np.array(ids, np.int32), segments)
    table = np.empty(len(ids), np.int32)
    table[places] = labels
    return dict(zip(ids, table.tolist(), strict=True)) if np.array_equal(table[places], labels) else None


def _split_mixed(segments: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, dict[int, int], dict[int, int]]:
    """The new segments, with each one's label and the segment that it came from."""
    keys = (segments.astype(np.int64) << 32) | labels.view(np.uint32)
    pairs, counts = np.unique(keys, return_counts=True)
    _check_count(len(pairs))
    owners, pair_labels = (pairs >> 32).tolist(), pairs.astype(np.int32).tolist()
    taken = set(owners)
    free = (number for number in range(2 * MAX_SEGMENTS) if number not in taken)
    ids, parents = [0] * len(pairs), {}
    for pair in np.argsort(-counts, kind="stable").tolist():
        ids[pair] = next(free) if owners[pair] in parents else owners[pair]
        parents[ids[pair]] = owners[pair]
    return np.array(ids, np.int32)[np.searchsorted(pairs, keys)], dict(zip(ids, pair_labels, strict=True)), parents


def _check_count(segments: int) -> None:
    if segments > MAX_SEGMENTS:
        raise InputError(f"It has {segments:,} segments or labels, and the limit is {MAX_SEGMENTS:,} a shape.")
