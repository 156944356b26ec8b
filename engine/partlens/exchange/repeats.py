"""Taking what is new from a file whose shape is already in the project."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from partlens.cloud import per_point
from partlens.exchange.categories import UNKNOWN
from partlens.exchange.segments import SOURCE_SEGMENT
from partlens.formats.shape import Shape
from partlens.project import Edit, Item, Project

_KEPT = {
    "confirmed": "have confirmed labels that differ from their file's. The confirmed ones were kept.",
    "split": "are in another split than their file says, and stayed there. 'partlens split' moves them.",
    "segments": "have other segments or unnamed labels in their file, which were not taken. Name labels with --parts.",
    "category": "have labels of another category, and kept that category.",
    "removed": "had been removed, and stay so until you restore them.",
}


class Repeats:
    """Counts whatever it does not take, so that nothing is dropped in silence."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._kept: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def category(self, item: Item, shape: Shape, chosen: str | None) -> str:
        """The category that the item should have now. One that has labels never changes."""
        wanted = chosen or (item.category == UNKNOWN and shape.segment_parts and shape.category) or item.category
        if wanted != item.category and any(segment.label for segment in self._project.segments(item)):
            self._keep("category", item)
            return item.category
        return wanted

    def update(self, edit: Edit, item: Item, shape: Shape, labels: Mapping[int, str]) -> None:
        """`labels` has the part id for each labelled segment of `shape`."""
        if item.removed:
            self._keep("removed", item)
        if shape.split and not item.split:
            edit.set_split(item, shape.split)
        elif shape.split not in (None, item.split):
            self._keep("split", item)
        if labels:
            self._take_labels(edit, item, shape, labels)
        elif shape.segments is not None and not self._has_segments(item, shape):
            self._keep("segments", item)

    def notes(self) -> list[str]:
        return [
            f"{count:,} of the shapes that were already there, such as {self._examples[kind]}, {_KEPT[kind]}"
            for kind, count in self._kept.items()
        ]

    def _keep(self, kind: str, item: Item) -> None:
        self._kept[kind] += 1
        self._examples.setdefault(kind, item.name)

    def _has_segments(self, item: Item, shape: Shape) -> bool:
        assert shape.segments is not None
        names = {segment.id: segment.name for segment in self._project.segments(item)}
        same_names = all(names.get(segment, name) == name for segment, name in shape.segment_names.items() if name)
        if same_names and np.array_equal(self._project.imported_segments(item), shape.segments):
            return True
        uncut = self._project.cloud(item, with_fields=True).fields.get(SOURCE_SEGMENT, ())
        return same_names and np.array_equal(uncut, shape.segments)

    def _take_labels(self, edit: Edit, item: Item, shape: Shape, labels: Mapping[int, str]) -> None:
        assert shape.segments is not None
        parts = sorted(set(labels.values()))
        wanted = per_point(
            shape.segments, {segment: parts.index(part) for segment, part in labels.items()}, -1, np.int32
        )
        owners = self._project.point_segments(item)
        segments = {segment.id: segment for segment in self._project.segments(item)}
        pairs, sizes = np.unique((owners.astype(np.int64) * len(parts) + wanted)[wanted >= 0], return_counts=True)
        left = {segment.id: segment.size for segment in segments.values()}
        differs = False
        for pair in np.argsort(sizes, kind="stable"):  # the largest share comes last, and keeps the id
            owner, number = divmod(int(pairs[pair]), len(parts))
            if segments[owner].label == parts[number]:
                continue
            if segments[owner].status == "confirmed":
                differs = True
                continue
            target = owner
            if sizes[pair] < left[owner]:
                target = edit.move_points(item, np.flatnonzero((owners == owner) & (wanted == number)))
                left[owner] -= sizes[pair]
            edit.rows.put(
                "segments", {"item": item.id, "id": target}, {"part": parts[number], "status": "imported"}, item.id
            )
        if differs:
            self._keep("confirmed", item)
