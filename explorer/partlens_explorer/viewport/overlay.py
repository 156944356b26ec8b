"""What is drawn flat over the 3D picture."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from partlens.geometry.render import Camera

_ARM = 26  # pixels


class Overlay(QWidget):
    """A see-through sheet. Repainting it costs no 3D drawing."""

    def __init__(self, parent: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint = paint

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter)


def paint_dots(painter: QPainter, positions: np.ndarray, colour: QColor) -> None:
    painter.save()
    painter.setOpacity(0.55)
    painter.setPen(QPen(colour, 2.5, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints([QPointF(x, y) for x, y in positions.tolist()])
    painter.restore()


def paint_ring(painter: QPainter, centre: QPointF, colour: QColor, background: QColor, radius: float = 7) -> None:
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(background, 3.6), QPen(colour, 1.8)):  # two tones, to show on any colour
        painter.setPen(pen)
        painter.drawEllipse(centre, radius, radius)
    painter.restore()


def paint_hint(painter: QPainter, picture: QRect, text: str, colour: QColor, background: QColor) -> None:
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    place = painter.boundingRect(picture.adjusted(12, 4, -12, 0), flags, text)
    painter.save()
    painter.setOpacity(0.8 if text else 0)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(background)
    painter.drawRoundedRect(place.adjusted(-8, -3, 8, 3), 6, 6)
    painter.setOpacity(0.62)
    painter.setPen(colour)
    painter.drawText(place, flags, text)
    painter.restore()


def paint_compass(painter: QPainter, centre: QPointF, camera: Camera, colour: QColor) -> None:
    """A small floor, with arrows that say which way is up and which is the front."""

    def place(x: float, y: float, z: float) -> QPointF:
        right, up, _ = camera.axes @ (x, y, z)
        return centre + QPointF(right, -up) * _ARM

    painter.save()
    painter.setOpacity(0.12)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([place(0.7 * x, 0, 0.7 * z) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    painter.setOpacity(0.6)
    painter.setPen(QPen(colour, 1.5, c=Qt.PenCapStyle.RoundCap))
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    for name, tip in {"up": place(0, 1, 0), "front": place(0, 0, 1.15)}.items():
        painter.drawLine(centre, tip)
        painter.drawEllipse(tip, 1.5, 1.5)
        label = QRectF(0, 0, 60, 20)
        label.moveCenter(tip + QPointF(0, -11 if tip.y() < centre.y() - 1 else 11))
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, name)
    painter.restore()
