"""Drags of the mouse, as real events."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def drag(widget, positions, held=Qt.KeyboardModifier.NoModifier, button=Qt.MouseButton.LeftButton):
    """Press at the first position, move through the others, and release at the last.

    The events go to the top-level window, so Qt itself decides which widget gets them.
    """
    none = Qt.MouseButton.NoButton
    steps = [
        (QEvent.Type.MouseButtonPress, positions[0], button, button),
        *((QEvent.Type.MouseMove, position, none, button) for position in positions[1:]),
        (QEvent.Type.MouseButtonRelease, positions[-1], button, none),
    ]
    window = widget.window()
    for kind, position, changed, down in steps:
        at = widget.mapTo(window, QPointF(*position))
        event = QMouseEvent(kind, at, at, window.mapToGlobal(at), changed, down, held)
        QApplication.sendEvent(window.windowHandle(), event)
