"""The regions that a drag draws in the picture."""

from enum import Enum, auto

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from partlens.geometry.selection import Box, Lasso, Region, Stroke


class Drag(Enum):
    """What dragging with the left button does."""

    ORBIT = auto()
    BOX = auto()
    LASSO = auto()
    BRUSH = auto()


class Gesture:
    def __init__(self) -> None:
        self.drag = Drag.ORBIT
        self.brush_radius = 24.0
        self.trail: list[QPointF] = []  # empty while nothing is being drawn
        self.cursor: QPointF | None = None

    def region(self) -> Region:
        """The box or the lasso so far, or the brush's last step."""
        trail = [(point.x(), point.y()) for point in self.trail]
        if self.drag is Drag.BRUSH:
            return Stroke(trail[max(len(trail) - 2, 0)], trail[-1], self.brush_radius)
        return Box(trail[0], trail[-1]) if self.drag is Drag.BOX else Lasso(tuple(trail))

    def paint(self, painter: QPainter, ink: QColor, background: QColor) -> None:
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        if self.drag is Drag.BRUSH and self.cursor is not None:
            path.addEllipse(self.cursor, self.brush_radius, self.brush_radius)
        elif self.drag is Drag.BOX and self.trail:
            path.addRect(QRectF(self.trail[0], self.trail[-1]))
        elif self.drag is Drag.LASSO and self.trail:
            path.addPolygon(QPolygonF(self.trail))
            path.closeSubpath()
        painter.fillPath(path, QColor(ink.red(), ink.green(), ink.blue(), 22))
        painter.strokePath(path, QPen(background, 3))  # two tones, to show on any colour
        painter.strokePath(path, QPen(ink, 1.2))
