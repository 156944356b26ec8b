"""The item in the 3D view, and the points that are selected in it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.cloud import per_point
from partlens.errors import PartlensError
from partlens.project import Item, Part, Project, Segment
from partlens_explorer.state.document import Document

_MOST_PRELOADED_POINTS = 2_000_000


@dataclass(eq=False)
class Shape:
    """An item with its arrays. Row numbers are the file's; rows without a position hold NaN."""

    item: Item
    points: np.ndarray  # (N, 3) float32: upright and centred, with a diagonal of 1
    colours: np.ndarray | None  # (N, 3) uint8: the real colours
    point_segments: np.ndarray  # (N,) int32
    segments: dict[int, Segment]
    moves: list[tuple[int, int]]  # identifies `point_segments`, so that a plain relabel does not read them again

    @classmethod
    def of(cls, project: Project, item: Item, points: np.ndarray, colours: np.ndarray | None) -> Self:
        moves = _moves(project, item)  # first, so that an edit in between is noticed later
        return cls(item, points, colours, project.point_segments(item), _segments(project, item), moves)

    def mask_of(self, segments: Iterable[int]) -> np.ndarray:
        """(N,) bool: the points of these segments."""
        return per_point(self.point_segments, dict.fromkeys(segments, True), False, bool)


class Scene(QObject):
    opened = Signal()  # `shape` has other points: another item, another orientation, or None
    labels_changed = Signal()  # the same points, with other segments, labels or suggestions
    item_changed = Signal()  # anything about the item, such as its note; also follows the two above
    selection_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.shape: Shape | None = None
        self.selection: np.ndarray | None = None  # (N,) bool with at least one True, or None
        self._whole: list[int] | None = []  # the selected segments, if the selection was made of whole ones
        self._touched: list[int] | None = None
        self._preloaded: Shape | None = None
        self.load: Callable[[int | str | None], None] = self._load  # whoever replaces it answers with `show`
        document.items_changed.connect(self._notice)
        document.parts_changed.connect(self.catch_up)

    @property
    def item(self) -> Item | None:
        return self.shape.item if self.shape else None

    @property
    def parts(self) -> list[Part]:
        return self._document.parts_of(self.shape.item.category) if self.shape else []

    @property
    def selected_segments(self) -> list[int]:
        """The segments that have a selected point."""
        if self._whole is not None:
            return self._whole
        if self._touched is None:
            assert self.shape is not None
            self._touched = np.unique(self.shape.point_segments[self.selection]).tolist()
        return self._touched

    @property
    def selected_count(self) -> int:
        return 0 if self.selection is None else int(np.count_nonzero(self.selection))

    def open(self, item: int | str | None) -> None:
        """Show the item with this id or name. Asking for the one that is shown does nothing."""
        if self.shape is None or item not in (self.shape.item.id, self.shape.item.name):
            self.load(item)

    def show(self, shape: Shape | None) -> None:
        self.shape, self.selection, self._whole, self._preloaded = shape, None, [], None
        self.opened.emit()
        self.item_changed.emit()
        self.selection_changed.emit()

    def catch_up(self) -> None:
        """Look at the open item again: a retired part takes its suggestions with it, and reading takes time."""
        if self.shape:
            self._notice([self._document.project.item(self.shape.item.id)])

    def preload(self, item_id: int) -> None:
        """Read an item that is likely to be opened next, unless it is large."""
        with suppress(PartlensError):  # opening it will say what is wrong
            item = self._document.project.item(item_id)
            if item != self.item and item.points <= _MOST_PRELOADED_POINTS:
                self._preloaded = self._read(item)

    def select(self, mask: np.ndarray | None) -> None:
        """Replace the selection. The scene keeps `mask`, so pass a new array each time."""
        if mask is None or not mask.any():
            self._set_selection(None, [])
        else:
            self._set_selection(mask, None)

    def select_segments(self, segments: Iterable[int]) -> None:
        if self.shape:
            chosen = sorted(set(segments) & self.shape.segments.keys())
            self._set_selection(self.shape.mask_of(chosen) if chosen else None, chosen)

    def step_segment(self, step: int) -> None:
        """Select the segment after or before the selected one."""
        if self.shape:
            order, chosen = list(self.shape.segments), self.selected_segments
            place = order.index(chosen[0]) + step if chosen else min(step, 0)
            self.select_segments([order[place % len(order)]])

    def label_selection(self, part: Part | None) -> bool:
        """Confirm the selected points as this part, or as no part."""
        if self.shape is None or self.selection is None:
            self._document.notices.tell("Select something first: click a segment, or press N.")
            return False
        item, mask, whole = self.shape.item, self.selection, self._whole
        part_id, name = (part.id, part.name) if part else (None, "no part")
        if whole is not None:
            what = f"segment {whole[0]}" if len(whole) == 1 else f"{len(whole)} segments"
            return self._document.edit(
                f"Label {what} of {item.name} as {name}", lambda edit: edit.label(item, whole, part_id)
            )
        rows = np.flatnonzero(mask)
        return self._document.edit(
            f"Label {len(rows):,} points of {item.name} as {name}", lambda edit: edit.label_points(item, rows, part_id)
        )

    def _set_selection(self, mask: np.ndarray | None, whole: list[int] | None) -> None:
        self.selection, self._whole, self._touched = mask, whole, None
        self.selection_changed.emit()

    def _load(self, name_or_id: int | str | None) -> None:
        self.shape, self.selection, self._whole = None, None, []  # free a large cloud before reading the next
        if name_or_id is not None:
            with self._document.notices.reporting():
                self.shape = self._read(self._document.project.item(name_or_id))
        self.show(self.shape)

    def _read(self, item: Item) -> Shape:
        project = self._document.project
        if self._preloaded and self._preloaded.item == item:
            return replace(self._preloaded, segments=_segments(project, item))  # the taxonomy may have changed
        cloud = project.cloud(item)
        return Shape.of(project, item, cloud.upright(item.orientation), cloud.colours)

    def _notice(self, items: list[Item]) -> None:
        shape, project = self.shape, self._document.project
        item = next((item for item in items if item.id == shape.item.id), None) if shape else None
        if shape is None or item is None:
            return
        if item.orientation != shape.item.orientation:
            self.load(item.id)
            return
        moves, segments = _moves(project, item), _segments(project, item)
        moved, relabelled = moves != shape.moves, segments != shape.segments
        shape.item, shape.moves, shape.segments = item, moves, segments
        if moved:
            shape.point_segments = project.point_segments(item)
            self._whole, self._touched = [] if self.selection is None else None, None
        if moved or relabelled:
            self.labels_changed.emit()
        self.item_changed.emit()


def _segments(project: Project, item: Item) -> dict[int, Segment]:
    return {segment.id: segment for segment in project.segments(item)}


def _moves(project: Project, item: Item) -> list[tuple[int, int]]:
    query = "SELECT segment, point_set FROM moves WHERE item = ? ORDER BY position"
    return project.database.execute(query, (item.id,)).fetchall()
