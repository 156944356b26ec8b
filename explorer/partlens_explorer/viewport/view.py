"""The 3D view of one cloud."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from partlens.geometry import detail
from partlens.geometry.selection import Picker
from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import Visibility
from partlens_explorer.state.setting import Setting
from partlens_explorer.viewport.canvas import Canvas
from partlens_explorer.viewport.frusta import Frusta
from partlens_explorer.viewport.gestures import Drag, Gesture
from partlens_explorer.viewport.overlay import Overlay, paint_compass, paint_dots, paint_hint, paint_ring
from partlens_explorer.viewport.shading import Looks, ink

_DEGREES_A_PIXEL = 0.4
_ZOOM_A_NOTCH = 1.15
_BEFORE_CUT = 0.03  # of the diagonal
_CLICK_WOBBLE = 4  # pixels
_FEWEST_FRAMED = 70  # spacings from the camera, so that a small selection keeps its surroundings


class CloudView(QWidget):
    """Rows and masks are always the cloud's own, and positions are Qt's logical pixels."""

    clicked = Signal(int, Qt.KeyboardModifier)  # the row under the cursor, or -1
    double_clicked = Signal(int, Qt.KeyboardModifier)  # follows `clicked`
    drawn = Signal(object, Qt.KeyboardModifier, bool)  # a Region, and whether it goes on from the last of its drag
    hovered = Signal(int)  # the row under the cursor, or -1; only while `reports_hover` is set
    camera_clicked = Signal(int)  # in place of `clicked`
    camera_hovered = Signal(object)  # a camera's number, or None
    moved = Signal()  # the viewpoint

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, accessibleName="3D view", mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 160)
        self.canvas = Canvas(self)
        self.gesture = Gesture()
        self.frusta = Frusta()
        self.reports_hover = False
        self._setting: Setting | None = None
        self._marked: int | None = None
        self._is_cut = False
        self._overlay = Overlay(self, self._paint_overlay)
        self.canvas.completed.connect(self._overlay.update)
        self._points = np.empty((0, 3), np.float32)
        self.picker = Picker(Visibility(self._points), self.viewpoint)
        self._selection: np.ndarray | None = None
        self._covered: np.ndarray | None = None
        self._hint = ""
        self._framed: np.ndarray | None = None  # kept in the picture through resizes, until the person moves
        self._last: QPointF | None = None  # of the drag or click in progress
        self._dragging = False

    @property
    def viewpoint(self) -> Viewpoint:
        return self.canvas.viewpoint

    @property
    def is_cut(self) -> bool:
        return self._is_cut

    def set_cut(self, is_cut: bool) -> None:
        """Leave out what is in front of the middle of the picture. It cannot be selected either."""
        self._is_cut = is_cut
        self.look_from(replace(self.viewpoint, cut=None))

    def show_cloud(self, upright_points: np.ndarray, keep_camera: bool = False, setting: Setting | None = None) -> None:
        """Show (N, 3) float32 points of the upright unit frame, in grey, with no selection and no mesh."""
        self._points, self._setting, self._marked = upright_points, setting, None
        shown, self.frusta = self.frusta.shown, Frusta(setting.pyramids if setting else None)
        self.frusta.shown = shown
        self.canvas.looks = Looks(len(upright_points))
        self.canvas.scene.set_mesh(None, None)
        self.canvas.scene.features = setting is not None
        self._is_cut = setting is not None and setting.is_room
        self._selection = None
        self.cancel_drag()
        self._place(setting.visibility if setting else Visibility(upright_points))
        if not keep_camera:
            self.reset_camera()

    def arrange(self, positions: np.ndarray) -> None:
        """Draw and pick the same points elsewhere, or, with NaN, nowhere. The mesh shows only at their own places."""
        if positions is not self.picker.visibility.points:
            self._place(Visibility(positions, self.picker.visibility.spacing))

    def set_colours(self, colours: np.ndarray) -> None:
        """(N, 3) uint8."""
        self.canvas.looks.set_colours(colours)
        self.canvas.reshade()

    def set_selection(self, mask: np.ndarray | None) -> None:
        """Outline the points of an (N,) bool mask, and fade the others."""
        self._selection, self._covered = mask, None
        self.canvas.looks.set_selection(mask)
        self.canvas.reshade()
        self._overlay.update()

    def set_locked(self, mask: np.ndarray | None) -> None:
        """Hatch the points of an (N,) bool mask."""
        self.canvas.looks.set_locked(mask)
        self.canvas.reshade()

    def mark_point(self, row: int | None, witnesses: np.ndarray) -> None:
        """Ring a point, and join it to the cameras with these numbers."""
        self._marked, self.frusta.witnesses = row, witnesses
        self._overlay.update()

    def mark_camera(self, number: int | None) -> None:
        self.frusta.current = number
        self._overlay.update()

    def show_cameras(self, shown: bool) -> None:
        self.frusta.shown = shown
        self._overlay.update()

    def set_mesh(self, vertices: np.ndarray | None, faces: np.ndarray | None = None) -> None:
        """Show triangles of the upright unit frame under the points, or none."""
        self.canvas.scene.set_mesh(vertices, faces)
        self.canvas.redraw()

    def set_background(self, colour: QColor | str) -> None:
        self.canvas.background = QColor(colour)
        self.canvas.reshade()
        self._overlay.update()

    def set_hint(self, text: str) -> None:
        """A line of plain text along the top of the picture."""
        self._hint = text
        self._overlay.update()

    def set_drag(self, drag: Drag, brush_radius: float) -> None:
        if drag is not self.gesture.drag:
            self.cancel_drag()
        self.gesture.drag, self.gesture.brush_radius = drag, brush_radius
        self._show_cursor()

    def cancel_drag(self) -> bool:
        """Drop the box, lasso or stroke in progress, and say whether there was one."""
        drawing = bool(self.gesture.trail)
        self._last, self.gesture.trail = None, []
        self._overlay.update()
        return drawing

    def reset_camera(self) -> None:
        self.look_from(Viewpoint(camera=self._setting.camera) if self._setting else Viewpoint())
        if self._setting:
            self._frame(self._setting.surroundings, moving=False)
        else:
            self.frame(None)

    def frame(self, mask: np.ndarray | None = None, room: float = 1) -> None:
        """Fill the picture with the points of a mask, or with all, in so many times their `room`.

        Outliers count only if there is nothing else.
        """
        if len(some := self._sample(mask)):
            nearest = np.quantile(
                (some - (some.min(axis=0) + some.max(axis=0)) / 2) @ self.viewpoint.camera.axes[2], 0.99
            )
            self.look_from(replace(self.viewpoint, cut=None if mask is None else float(nearest) + _BEFORE_CUT))
            self._frame(some if room == 1 else room * some - (room - 1) * some.mean(axis=0), moving=False)

    def look_from(self, viewpoint: Viewpoint, moving: bool = False) -> None:
        self._framed = self._covered = None
        cut = (viewpoint.cut or _BEFORE_CUT) if self._is_cut else None
        self.canvas.viewpoint = replace(viewpoint, size=(self.width(), self.height()), cut=cut)
        self.picker = Picker(self.picker.visibility, self.viewpoint)
        self.canvas.redraw(moving)
        self._overlay.update()
        self.moved.emit()

    def position_of(self, row: int) -> QPoint:
        """Where in the widget a point is drawn."""
        x, y, _ = self.viewpoint.project(self.picker.visibility.points[[row]])[:, 0]
        return QPoint(round(x), round(y))

    def close(self) -> bool:
        """Release VTK and OpenGL. The window must call this before it goes."""
        self.canvas.close()
        return super().close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.setGeometry(self.rect())
        self._overlay.setGeometry(self.rect())
        if self._framed is None:
            self.look_from(self.viewpoint, moving=True)
        else:
            self._frame(self._framed, moving=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cancel_drag()
        self._last, self._dragging = event.position(), False
        if event.button() == Qt.MouseButton.LeftButton and self.gesture.drag is not Drag.ORBIT:
            self._draw_to(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.gesture.drag is Drag.ORBIT:
            self.cancel_drag()
            self.double_clicked.emit(self._row_under(event), event.modifiers())
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.gesture.cursor = event.position()
        if self.gesture.drag is Drag.BRUSH:
            self._overlay.update()
        self._hover_camera(None if event.buttons() else self._camera_under(event))
        if self.reports_hover and not event.buttons():
            self.hovered.emit(self._row_under(event))
        if self._last is None or not event.buttons():
            return
        step = event.position() - self._last
        self._dragging |= step.manhattanLength() > _CLICK_WOBBLE
        if self.gesture.trail:
            self._draw_to(event)
        elif self._dragging:
            self._last = event.position()
            if event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.look_from(self.viewpoint.panned(step.x(), step.y()), moving=True)
            else:
                turn = step * _DEGREES_A_PIXEL
                self.look_from(self.viewpoint.orbited(turn.x(), turn.y()), moving=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._last is not None:
            if self.gesture.trail and self.gesture.trail[-1] != event.position():
                self._draw_to(event)
            if self.gesture.drag is not Drag.BRUSH and not self._dragging:
                if (camera := self._camera_under(event)) is not None:
                    self.camera_clicked.emit(camera)
                else:
                    self.clicked.emit(self._row_under(event), event.modifiers())
            elif self.gesture.drag in (Drag.BOX, Drag.LASSO):
                self.drawn.emit(self.gesture.region(), event.modifiers(), False)
        self.cancel_drag()

    def leaveEvent(self, event: QEvent) -> None:
        self.gesture.cursor = None
        self._hover_camera(None)
        self._overlay.update()
        if self.reports_hover:
            self.hovered.emit(-1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = _ZOOM_A_NOTCH ** (event.angleDelta().y() / 120)
        self.look_from(self.viewpoint.zoomed(factor, event.position().x(), event.position().y()), moving=True)

    def _place(self, visibility: Visibility) -> None:
        self.picker, self._covered = Picker(visibility, self.viewpoint), None
        self.canvas.scene.mesh_fits = visibility.points is self._points
        self.canvas.show_points(visibility.points, visibility.spacing, self._sample(None))
        self._overlay.update()

    def _sample(self, mask: np.ndarray | None) -> np.ndarray:
        points = self.picker.visibility.points
        if self._setting:
            some = detail.sample(points, self._setting.body if mask is None else self._setting.body & mask)
            if len(some):
                return some
        return detail.sample(points, mask)

    def _camera_under(self, event: QMouseEvent) -> int | None:
        if self.gesture.drag is not Drag.ORBIT:  # a slip of the hand must not leave the painting
            return None
        return self.frusta.at(self.picker, (event.position().x(), event.position().y()))

    def _hover_camera(self, camera: int | None) -> None:
        if camera != self.frusta.hovered:
            self.frusta.hovered = camera
            self._show_cursor()
            self.camera_hovered.emit(camera)

    def _show_cursor(self) -> None:
        shapes = Qt.CursorShape
        pointer = shapes.ArrowCursor if self.frusta.hovered is None else shapes.PointingHandCursor
        self.setCursor(pointer if self.gesture.drag is Drag.ORBIT else shapes.CrossCursor)
        self._overlay.update()

    def _frame(self, points: np.ndarray, moving: bool) -> None:
        sized = replace(self.viewpoint, size=(self.width(), self.height()))
        self.look_from(sized.framing(points, _FEWEST_FRAMED * self.picker.visibility.spacing), moving)
        self._framed = points

    def _row_under(self, event: QMouseEvent) -> int:
        return self.picker.row_at((event.position().x(), event.position().y()))

    def _draw_to(self, event: QMouseEvent) -> None:
        self.gesture.trail.append(event.position())
        self._overlay.update()
        if self.gesture.drag is Drag.BRUSH:
            self.drawn.emit(self.gesture.region(), event.modifiers(), len(self.gesture.trail) > 1)

    def _paint_marks(self, painter: QPainter, background: QColor) -> None:
        accent, point = self.palette().accent().color(), None
        if self._marked is not None:
            x, y, _ = self.viewpoint.project(self.picker.visibility.points[[self._marked]])[:, 0].tolist()
            point = QPointF(x, y) if np.isfinite(x) else None
        self.frusta.paint(painter, self.picker, ink(background), accent, point)
        if point is not None:
            paint_ring(painter, point, accent, background)

    def _paint_overlay(self, painter: QPainter) -> None:
        if not len(self._points):
            return
        background = self.canvas.background
        if self._selection is not None and self.canvas.complete and not self.gesture.trail:
            if self._covered is None:
                self._covered = self.picker.covered(self._selection)
            paint_dots(painter, self._covered, ink(background))
        self._paint_marks(painter, background)
        paint_compass(painter, QPointF(56, self.height() - 52), self.viewpoint.camera, ink(background))
        paint_hint(painter, self.rect(), self._hint, ink(background), background)
        if self._is_cut:
            foot = self.rect().adjusted(0, self.height() - 30, 0, 0)
            paint_hint(painter, foot, "Cut open (O closes)", ink(background), background)
        self.gesture.paint(painter, ink(background), background)
