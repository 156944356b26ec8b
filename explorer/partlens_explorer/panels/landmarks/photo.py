"""Looking through a camera: the photo with its segmentation and its 3D points, which the tools select here too."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolBar

from partlens.geometry.zbuffer import z_buffer
from partlens.landmarks.reconstruction import Observations
from partlens_explorer.panels.landmarks.cloud import TOOLS
from partlens_explorer.panels.photo_stage import PhotoStage
from partlens_explorer.panels.photo_view import Marks
from partlens_explorer.panels.selection_tools import DRAGS, fill_tool_bar, held
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.colouring import DUSTBIN, part_swatch, rgb
from partlens_explorer.state.landmark_colours import Coloured, Look
from partlens_explorer.state.landmark_tour import Tour
from partlens_explorer.state.pictures import image_of
from partlens_explorer.viewport import Drag
from partlens_explorer.viewport.gestures import Gesture
from partlens_explorer.viewport.overlay import paint_hint, paint_ring

_CLICK_REACH = 24  # pixels
_STAND_IN_SIDE = 900
_MOST_DOTS = 4000
_DARK, _LIGHT = "#14161a", "#ffffff"


class PhotoPane(PhotoStage):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__(shell, "COLMAP models, WikiScenes folders and lists, or photos of a building to reconstruct.")
        self._tour, self._site, self._gesture = tour, tour.site, Gesture()
        self._bar = QToolBar(iconSize=QSize(18, 18))
        fill_tool_bar(shell, self._bar, (TOOLS, ("take-back", "show-place")))
        self.tools.addWidget(self._bar)
        self._seen: Observations | None = None
        self.view.layers.append(self._paint)
        self.view.installEventFilter(self)
        self.view.clicked.connect(self._click)
        shell.escape_handlers.append(self._cancel_drag)
        for signal in (tour.selecting.changed, shell.scene.selection_changed):
            signal.connect(self._show_marks)
        tour.site.about_to_show.connect(self._follow)
        tour.site.changed.connect(self._follow)
        tour.site.point_picked.connect(self.view.update)
        tour.site.listed.connect(lambda: self._bar.setVisible(bool(tour.site.reconstructions)))

    def show_colours(self) -> Coloured | None:
        looks = self._tour.looks
        if self._shell.photo.image is None:
            self._stand_in()
        shown, palette = looks.pixels(), looks.palette()
        self.view.set_overlay(shown.colours if shown else None)
        self._show_marks()
        if looks.look is Look.TRACK and palette and self._seen:
            return Coloured(palette.track_colours(), palette.track_legend())
        return shown

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """With a tool in hand, the left button draws. The others still pan."""
        gesture = self._gesture
        if event.type() == QEvent.Type.Leave:
            gesture.cursor = None
            self.view.update()
        if gesture.drag is Drag.ORBIT or not isinstance(event, QMouseEvent):
            return False
        gesture.cursor, is_left = event.position(), event.button() == Qt.MouseButton.LeftButton
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        is_drawing = (is_left and not is_release) or bool(gesture.trail)
        if is_drawing:
            gesture.trail.append(event.position())
            if self._seen and (gesture.drag is Drag.BRUSH or is_release):
                rows = self._seen.points[gesture.region().contains(*self._positions(self._seen))]
                goes_on = gesture.drag is Drag.BRUSH and len(gesture.trail) > 1
                self._tour.selecting.take(rows, held(event.modifiers()), goes_on)
            if is_release:
                gesture.trail = []
        if is_drawing or gesture.drag is Drag.BRUSH:
            self.view.update()
        return is_drawing or is_left

    def _follow(self) -> None:
        self._seen = self._site.seen
        self._cancel_drag()

    def _cancel_drag(self) -> bool:
        drawing, self._gesture.trail = bool(self._gesture.trail), []
        self.view.update()
        return drawing

    def _positions(self, seen: Observations) -> tuple[np.ndarray, np.ndarray]:
        area = self.view.area()
        return area.left() + seen.xy[:, 0] * area.width(), area.top() + seen.xy[:, 1] * area.height()

    def _click(self, across: float, down: float) -> None:
        if self._seen and len(self._seen.points):
            at, (x, y) = self.view.position_of(across, down), self._positions(self._seen)
            distances = np.hypot(x - at.x(), y - at.y())
            row = int(self._seen.points[distances.argmin()]) if distances.min() < _CLICK_REACH else -1
            self._tour.click(row, held(QGuiApplication.keyboardModifiers()))

    def _stand_in(self) -> None:
        """A missing photo is drawn from the points that its camera saw."""
        loaded, seen, view = self._site.loaded, self._seen, self._site.view
        if loaded and seen and view is not None and (coloured := self._tour.looks.points()):
            aspect = float(loaded.reconstruction.aspects[view])
            width, height = (max(round(_STAND_IN_SIDE * min(each, 1)), 1) for each in (aspect, 1 / aspect))
            x, y = (seen.xy * (width, height)).T
            rows = z_buffer(x, y, np.zeros(len(x)), (height, width), radius=4)
            colours = np.vstack([coloured.colours[seen.points], rgb(self._shell.theme.colours.hover)]).astype(np.uint8)
            self.view.image = image_of(colours[rows])

    def _show_marks(self) -> None:
        tour, seen = self._tour, self._seen if self._site.through else None
        self._gesture.drag = DRAGS.get(tour.selecting.tool, Drag.ORBIT) if seen else Drag.ORBIT
        self._gesture.brush_radius = tour.selecting.brush_radius
        self.view.set_marks(self._marks(seen.take(np.s_[:: len(seen.xy) // _MOST_DOTS + 1])) if seen else ())

    def _marks(self, seen: Observations) -> list[Marks]:
        looks, found, selection = self._tour.looks, self._tour.segmenting.points, self._shell.scene.selection
        marks = [] if self._gesture.drag is Drag.ORBIT else _dots(seen.xy, _LIGHT, 1.1)
        if looks.look is Look.TRACK and (palette := looks.palette()):
            lengths = np.minimum(palette.reconstruction.track_lengths[seen.points], palette.longest)
            colours = palette.track_colours()
            marks += [Marks(seen.xy[lengths == n], "#" + colours[n].tobytes().hex(), 2.2) for n in np.unique(lengths)]
        elif looks.look is Look.CONCEPT and found:
            painted = seen.take(found.painted[seen.points])
            labels = found.labels[painted.points]
            for each in np.unique(labels):
                colour = part_swatch(found.concepts[each], self._shell.document.parts).colour if each >= 0 else DUSTBIN
                marks += _dots(painted.xy[labels == each], colour, 2.2)
        if selection is not None:
            marks += _dots(seen.xy[selection[seen.points]], _LIGHT, 2.6)
        return marks

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        seen, colours = self._seen, self._shell.theme.colours
        for x, y in seen.xy[seen.points == self._site.point].tolist() if seen else ():
            paint_ring(painter, QPointF(self.view.position_of(x, y)), QColor(colours.accent), QColor(_LIGHT), 10)
        if self._shell.photo.image is None:
            text = "The photo's file is missing. These are the points that its camera saw."
            paint_hint(painter, self.view.rect(), text, QColor(colours.text), QColor(colours.canvas))
        self._gesture.paint(painter, QColor(_LIGHT), QColor(_DARK))


def _dots(places: np.ndarray, colour: str, radius: float) -> list[Marks]:
    """With a dark rim, to show on any photo."""
    return [Marks(places, _DARK, radius + 0.8), Marks(places, colour, radius)]
