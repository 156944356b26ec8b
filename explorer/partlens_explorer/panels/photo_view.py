"""A photo that can be zoomed and panned, with an overlay and marks on top."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from partlens_explorer.state.pictures import image_of
from partlens_explorer.theme import Theme

_MARGIN = 14
_MOST_ZOOM = 32
_ZOOM_A_NOTCH = 1.25


class Marks(NamedTuple):
    places: np.ndarray  # (N, 2)
    colour: str
    radius: float = 3


class PhotoView(QWidget):
    """A place in the photo is (x, y) from its top left corner, in fractions of its width and height."""

    hovered = Signal(object)  # a place, or None
    clicked = Signal(float, float)

    def __init__(self, theme: Theme, margin: int = _MARGIN) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus, accessibleName="Photo")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._theme, self._margin = theme, margin
        self.image: QImage | None = None
        self.overlay: QImage | None = None
        self.marks: Sequence[Marks] = ()
        self.message = ""
        self.layers: list[Callable[[QPainter, QRectF], object]] = []  # each paints over the photo's rectangle
        self.magnification = 1.0  # of the photo as it fits
        self._middle = QPointF(0.5, 0.5)
        self._smooth = True
        self._held: QPointF | None = None
        self._panned = False
        theme.changed.connect(self.update)

    def show_image(self, image: QImage | None, message: str = "") -> None:
        """Show the whole image with nothing on top, or else the message."""
        self.image, self.message, self.overlay, self.marks = image, message, None, ()
        self.fit()

    def set_overlay(self, pixels: np.ndarray | None, smooth: bool = True) -> None:
        """Stretch (H, W, 4) uint8 over the photo."""
        self.overlay, self._smooth = None if pixels is None else image_of(pixels), smooth
        self.update()

    def set_marks(self, marks: Sequence[Marks]) -> None:
        self.marks = marks
        self.update()

    def fit(self) -> None:
        self.magnification = 1
        self._move_to(QPointF(0.5, 0.5))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Keep what is at `about`, or in the middle, where it is."""
        about = QRectF(self.rect()).center() if about is None else about
        place = self._place_at(about)
        self.magnification = min(max(self.magnification * factor, 1), _MOST_ZOOM)
        self._pan(about - self.position_of(*place))

    def area(self) -> QRectF:
        """Where the photo is drawn."""
        room = QSizeF(max(self.width() - 2 * self._margin, 1), max(self.height() - 2 * self._margin, 1))
        shape = QSizeF(self.image.size()) if self.image else room
        size = shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio) * self.magnification
        middle = QPointF(self._middle.x() * size.width(), self._middle.y() * size.height())
        return QRectF(QRectF(self.rect()).center() - middle, size)

    def position_of(self, x: float, y: float) -> QPointF:
        area = self.area()
        return QPointF(area.left() + x * area.width(), area.top() + y * area.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is None:
                painter.setPen(QColor(self._theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.message)
                return
            area = self.area()
            for image, smooth in ((self.image, True), (self.overlay, self._smooth)):
                if image is not None:
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
                    painter.drawImage(area, image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for places, colour, radius in self.marks:
                x, y = area.left() + places[:, 0] * area.width(), area.top() + places[:, 1] * area.height()
                painter.setPen(QPen(QColor(colour), 2 * radius, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawPointsNp(x.astype(float), y.astype(float))
            for paint in self.layers:
                paint(painter, area)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held, self._panned = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            self.hovered.emit(self._place_in_photo(event.position()))
        elif self._panned or (event.position() - self._held).manhattanLength() >= QApplication.startDragDistance():
            self._pan(event.position() - self._held)
            self._held, self._panned = event.position(), True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._held is not None and not self._panned and event.button() == Qt.MouseButton.LeftButton
        self._held = None
        if is_click and (place := self._place_in_photo(event.position())):
            self.clicked.emit(*place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def _place_at(self, position: QPointF) -> tuple[float, float]:
        area = self.area()
        return (position.x() - area.left()) / area.width(), (position.y() - area.top()) / area.height()

    def _place_in_photo(self, position: QPointF) -> tuple[float, float] | None:
        place = self._place_at(position)
        return place if self.image and all(0 <= each < 1 for each in place) else None

    def _pan(self, pixels: QPointF) -> None:
        self._move_to(QPointF(*self._place_at(QRectF(self.rect()).center() - pixels)))

    def _move_to(self, middle: QPointF) -> None:
        """As far as the photo still covers the view."""
        area = self.area()
        x, y = (min(self.width() / area.width(), 1) / 2, min(self.height() / area.height(), 1) / 2)
        self._middle = QPointF(min(max(middle.x(), x), 1 - x), min(max(middle.y(), y), 1 - y))
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.magnification > 1 else Qt.CursorShape.ArrowCursor)
        self.update()
