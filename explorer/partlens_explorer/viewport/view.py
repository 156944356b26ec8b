"""The 3D view of one cloud."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from partlens.geometry import detail
from partlens.geometry.viewpoint import Viewpoint
from partlens_explorer.viewport.canvas import Canvas
from partlens_explorer.viewport.overlay import Overlay, paint_compass
from partlens_explorer.viewport.shading import Looks, ink

_DEGREES_A_PIXEL = 0.4
_ZOOM_A_NOTCH = 1.15


class CloudView(QWidget):
    """Rows and masks are always the cloud's own, and positions are Qt's logical pixels."""

    clicked = Signal(int, Qt.KeyboardModifier)  # the row under the cursor, or -1

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 160)
        self.canvas = Canvas(self)
        self._overlay = Overlay(self, self._paint_overlay)
        self._points = np.empty((0, 3), np.float32)
        self._spacing = 0.0
        self._framed: np.ndarray | None = None  # kept in the picture through resizes, until the person moves
        self._pressed = self._last = QPointF()
        self._dragging = False

    @property
    def viewpoint(self) -> Viewpoint:
        return self.canvas.viewpoint

    def show_cloud(self, upright_points: np.ndarray, keep_camera: bool = False) -> None:
        """Show (N, 3) float32 points of the upright unit frame, in grey, with no selection and no mesh."""
        self._points = upright_points
        self._spacing = detail.spacing(upright_points)
        self.canvas.scene.set_points(upright_points, detail.splat_radius(self._spacing))
        self.canvas.looks = Looks(len(upright_points))
        self.set_mesh(None)
        if not keep_camera:
            self.canvas.viewpoint = Viewpoint(self.viewpoint.size)
            self.frame(None)

    def set_colours(self, colours: np.ndarray) -> None:
        """(N, 3) uint8."""
        self.canvas.looks.set_colours(colours)
        self.canvas.update()

    def set_selection(self, mask: np.ndarray | None) -> None:
        """Outline the points of an (N,) bool mask, and fade the others."""
        self.canvas.looks.set_selection(mask)
        self.canvas.update()

    def set_mesh(self, vertices: np.ndarray | None, faces: np.ndarray | None = None) -> None:
        """Show triangles of the upright unit frame under the points, or none."""
        self.canvas.scene.set_mesh(vertices, faces)
        self.canvas.redraw()

    def set_background(self, colour: QColor | str) -> None:
        self.canvas.background = QColor(colour)
        self.canvas.update()
        self._overlay.update()

    def frame(self, mask: np.ndarray | None = None) -> None:
        """Fill the picture with the points of a mask, or with all."""
        some = detail.sample(self._points, mask)
        if len(some):
            self.look_from(self.viewpoint.framing(some, least_distance=50 * self._spacing))
            self._framed = some

    def look_from(self, viewpoint: Viewpoint, moving: bool = False) -> None:
        self._framed = None
        self.canvas.viewpoint = replace(viewpoint, size=(self.width(), self.height()))
        self.canvas.redraw(moving)
        self._overlay.update()

    def position_of(self, row: int) -> QPoint:
        """Where in the widget a point is drawn."""
        x, y, _ = self.viewpoint.project(self._points[[row]])[:, 0]
        return QPoint(round(x), round(y))

    def row_at(self, position: QPointF) -> int:
        """The point drawn at a position, or -1."""
        x, y, depth = self.viewpoint.project(self._points)
        reach = np.maximum(detail.splat_radius(self._spacing) * self.viewpoint.focal_length / depth, 3)
        rows = np.flatnonzero(np.hypot(x - position.x(), y - position.y()) <= reach)
        return int(rows[depth[rows].argmin()]) if len(rows) else -1

    def close(self) -> bool:
        """Release VTK and OpenGL. The window must call this before it goes."""
        self.canvas.close()
        return super().close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.setGeometry(self.rect())
        self._overlay.setGeometry(self.rect())
        framed, resized = self._framed, replace(self.viewpoint, size=(self.width(), self.height()))
        self.look_from(resized if framed is None else resized.framing(framed, 50 * self._spacing), moving=True)
        self._framed = framed

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragging |= (event.position() - self._pressed).manhattanLength() >= QApplication.startDragDistance() / 2
        if self._dragging:
            step, self._last = event.position() - self._last, event.position()
            if event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.look_from(self.viewpoint.panned(step.x(), step.y()), moving=True)
            else:
                turn = step * _DEGREES_A_PIXEL
                self.look_from(self.viewpoint.orbited(turn.x(), turn.y()), moving=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._dragging:
            self.clicked.emit(self.row_at(event.position()), event.modifiers())

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = _ZOOM_A_NOTCH ** (event.angleDelta().y() / 120)
        self.look_from(self.viewpoint.zoomed(factor, event.position().x(), event.position().y()), moving=True)

    def _paint_overlay(self, painter: QPainter) -> None:
        if len(self._points):
            paint_compass(painter, QPointF(56, self.height() - 52), self.viewpoint.camera, ink(self.canvas.background))
