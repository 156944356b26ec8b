"""A widget of numbered boxes, which says which one is pointed at."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget


class Pointable(QWidget):
    hovered = Signal(int)  # a box's number, or -1
    clicked = Signal(int)
    slack = 0  # pixels past a box that still count, so that the gaps between boxes do not flicker

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)

    def boxes(self) -> list[QRectF]:
        raise NotImplementedError

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self._box_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._box_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(-1)

    def _box_at(self, position: QPointF) -> int:
        reaches = (box.adjusted(0, 0, self.slack, self.slack) for box in self.boxes())
        return next((number for number, box in enumerate(reaches) if box.contains(position)), -1)
