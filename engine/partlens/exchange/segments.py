"""Turning a file's segments and labels into segments that have one part each."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from partlens.errors import InputError
from partlens.formats.shape import Shape

MAX_SEGMENTS = 100_000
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


def settle_segments(shape: Shape, label_names: Mapping[int, str]) -> Shape:
    """Fold the per-point labels into `segment_parts` and `segment_names`.

    Without segments, each label is one. Where a segment mixes labels, the commonest keeps its id and the others
    get new ones, and the file's own ids stay as the field `source_segment`.
    """
    segments = shape.labels if shape.segments is None else shape.segments
    assert segments is not None
    ids = distinct(segments)
    _check_count(len(ids))
    labels = {}
    if shape.labels is not None:
        labels = _labels_by_segment(segments, shape.labels, ids)
        if labels is None:
            shape = replace(
                shape, cloud=replace(shape.cloud, fields={**shape.cloud.fields, "source_segment": segments})
            )
            segments, labels, parents = _split_mixed(segments, shape.labels)
            inherited = {new: shape.segment_names[old] for new, old in parents.items() if old in shape.segment_names}
            shape, ids = replace(shape, segment_names=inherited), list(labels)
    parts, names = {}, {}
    for segment in ids:
        label = labels.get(segment, -1)
        if part := shape.segment_parts.get(segment) or label_names.get(label):
            parts[segment] = part
        names[segment] = shape.segment_names.get(segment, part or (f"{_LABEL_PREFIX}{label}" if label >= 0 else ""))
    return replace(shape, segments=segments, labels=None, segment_parts=parts, segment_names=names)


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
