"""What is hidden, locked or pulled apart in the open item. It lasts until another item is opened."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.errors import InputError
from partlens.geometry.explosion import exploded
from partlens.geometry.neighbourhoods import has_position
from partlens.project import Edit
from partlens_explorer.state.document import Document
from partlens_explorer.state.scene import Scene


def _joined(mask: np.ndarray | None, more: np.ndarray | None) -> np.ndarray | None:
    return more if mask is None else mask if more is None else mask | more


class Arrangement(QObject):
    """Hidden and locked points cannot be selected, by whatever means, and no edit of this window may change them."""

    changed = Signal()

    def __init__(self, document: Document, scene: Scene) -> None:
        super().__init__(scene)
        self._document, self._scene = document, scene
        self._item: int | None = None
        self.hidden: np.ndarray | None = None
        self.locked: np.ndarray | None = None
        self.protected: np.ndarray | None = None  # either of the two
        self.exploded = False
        self.positions = np.empty((0, 3), np.float32)  # where each point is shown; NaN if it is hidden
        scene.opened.connect(self._notice_shape)
        scene.selection_changed.connect(self._deselect_protected)
        document.guards.append(self._refuse_if_protected)
        self._notice_shape()

    def free_points(self) -> np.ndarray:
        """(N,) bool: the points that can be selected."""
        return self.without_protected(has_position(self.positions))

    def without_protected(self, mask: np.ndarray) -> np.ndarray:
        return mask if self.protected is None else mask & ~self.protected

    def hide_selection(self) -> None:
        self.hidden = _joined(self.hidden, self._scene.selection)
        self._rearrange()

    def isolate_selection(self) -> None:
        if self._scene.selection is not None:
            self.hidden = ~self._scene.selection
            self._rearrange()

    def show_all(self) -> None:
        self.hidden = None
        self._rearrange()

    def lock_selection(self) -> None:
        self.locked = _joined(self.locked, self._scene.selection)
        self._protect()

    def unlock_all(self) -> None:
        self.locked = None
        self._protect()

    def toggle_exploded(self) -> None:
        self.exploded = not self.exploded
        self._rearrange()

    def _notice_shape(self) -> None:
        item = self._scene.item.id if self._scene.item else None
        if item != self._item:  # the same item comes again when it is turned
            self._item, self.hidden, self.locked, self.exploded = item, None, None, False
        self._rearrange()

    def _rearrange(self) -> None:
        shape = self._scene.shape
        self.positions = shape.points if shape else np.empty((0, 3), np.float32)
        if shape and self.exploded:
            self.positions = exploded(shape.points, shape.point_segments)
        if self.hidden is not None:
            self.positions = np.where(self.hidden[:, None], np.float32("nan"), self.positions)
        self._protect()

    def _protect(self) -> None:
        self.protected = _joined(self.hidden, self.locked)
        self.changed.emit()
        self._deselect_protected()

    def _deselect_protected(self) -> None:
        selection = self._scene.selection
        if selection is not None and self.protected is not None and (selection & self.protected).any():
            self._scene.select(selection & ~self.protected)

    def _refuse_if_protected(self, edit: Edit) -> None:
        shape, project = self._scene.shape, self._document.project
        if shape is None or self.protected is None:
            return
        tables = {change.table for change in edit.rows.changes if change.item == shape.item.id}
        if not tables & {"segments", "moves"}:
            return
        owners = shape.point_segments[self.protected]
        moved = "moves" in tables and (project.point_segments(shape.item)[self.protected] != owners).any()
        relabelled = [
            segment.id
            for segment in project.segments(shape.item)
            if (old := shape.segments.get(segment.id)) and (old.part, old.status) != (segment.part, segment.status)
        ]
        if moved or np.isin(owners, relabelled).any():
            raise InputError(
                f"Nothing was changed, because that would change hidden or locked points of '{shape.item.name}'. "
                "Show or unlock them first."
            )
