"""A reconstruction's cameras, drawn as small pyramids over the 3D picture."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from partlens.geometry.selection import Picker, Position

_EDGES = np.array([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4), (4, 1)])
_MOST_PYRAMIDS = 150  # more would hide the building, so the other cameras are dots
_MOST_RAYS = 40
_CLICK_REACH = 6  # pixels
_WIDEST = 160  # pixels; a camera just in front of the eye would cover the picture


class _Seen(NamedTuple):
    picker: Picker
    corners: np.ndarray  # (V, 5, 2) in the picture
    inside: np.ndarray  # (V,) bool
    covered: np.ndarray  # (V,) bool: behind the points


class Frusta:
    def __init__(self, pyramids: np.ndarray | None = None) -> None:
        """(V, 5, 3) in the cloud's frame: each camera's place, and then the corners of its photo."""
        self.pyramids = np.empty((0, 5, 3), np.float32) if pyramids is None else pyramids
        self.shown = True
        self.current: int | None = None
        self.hovered: int | None = None
        self.witnesses = np.empty(0, np.int32)  # the cameras that see the marked point
        self._drawn_whole = np.zeros(len(self.pyramids), bool)
        self._drawn_whole[:: len(self.pyramids) // _MOST_PYRAMIDS + 1] = True
        self._seen: _Seen | None = None
        self._sheet: tuple[_Seen, QColor, QPixmap] | None = None  # a brush repaints the overlay at every step

    def at(self, picker: Picker, position: Position) -> int | None:
        """The camera at a position. A crowd of them gives way to the points behind, or it would cover them all."""
        if not self.shown or not len(self.pyramids):
            return None
        seen = self._look(picker)
        near = seen.corners - np.array(position, np.float32)
        middles = np.linalg.norm(near.mean(axis=1), axis=1)
        tips = np.linalg.norm(near[:, 0], axis=1)
        boxed = ((near.min(axis=1) <= 2) & (near.max(axis=1) >= -2)).all(axis=1)
        free = seen.inside & ~seen.covered
        for hit, distances in ((boxed & self._whole(), middles), (tips <= _CLICK_REACH, tips)):
            if len(views := np.flatnonzero(hit & free)):
                gives_way = not self._drawn_whole.all() and picker.row_at(position) >= 0
                return None if gives_way else int(views[distances[views].argmin()])
        return None

    def position_of(self, picker: Picker, view: int) -> QPointF:
        return QPointF(*self._look(picker).corners[view].mean(axis=0).tolist())

    def paint(self, painter: QPainter, picker: Picker, ink: QColor, accent: QColor, point: QPointF | None) -> None:
        if not self.shown or not len(self.pyramids):
            return
        seen = _, corners, inside, _ = self._look(picker)
        if self._sheet is None or self._sheet[0] is not seen or self._sheet[1] != ink:
            self._sheet = seen, ink, self._draw_all(seen, ink, painter.device().devicePixelRatioF())
        painter.drawPixmap(0, 0, self._sheet[2])
        painter.save()
        witnesses = self.witnesses[:: len(self.witnesses) // _MOST_RAYS + 1]
        painter.setPen(QPen(accent, 1))
        if point is not None:
            painter.setOpacity(0.35)
            tips = corners[witnesses, 0]
            painter.drawLines([QLineF(point, QPointF(x, y)) for x, y in tips[np.isfinite(tips[:, 0])].tolist()])
        painter.setOpacity(1)
        painter.drawLines(_lines(corners[witnesses[inside[witnesses]]]))
        for view, colour in ((self.current, accent), (self.hovered, ink)):
            if view is not None and inside[view]:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 110))
                painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners[view, 1:].tolist()]))
                painter.setPen(QPen(colour, 1.8, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(_lines(corners[[view]]))
        painter.restore()

    def _draw_all(self, seen: _Seen, ink: QColor, scale: float) -> QPixmap:
        sheet = QPixmap(*(round(scale * side) for side in seen.picker.viewpoint.size))
        sheet.setDevicePixelRatio(scale)
        sheet.fill(Qt.GlobalColor.transparent)
        with QPainter(sheet) as painter:
            for which, opacity in ((seen.inside & seen.covered, 0.12), (seen.inside & ~seen.covered, 0.45)):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setOpacity(opacity)
                painter.setPen(QPen(ink, 1))
                painter.drawLines(_lines(seen.corners[which & self._drawn_whole]))
                x, y = seen.corners[which & ~self._drawn_whole, 0].T.astype(float, order="C")
                if len(x):
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                    painter.drawPointsNp(x, y)
        return sheet

    def _whole(self) -> np.ndarray:
        whole = self._drawn_whole.copy()
        whole[[] if self.current is None else self.current] = True
        return whole

    def _look(self, picker: Picker) -> _Seen:
        if self._seen is None or self._seen.picker is not picker:
            corners = replace(picker.viewpoint, cut=None).project(self.pyramids.reshape(-1, 3))[:2].T.reshape(-1, 5, 2)
            low, high = corners.min(axis=1), corners.max(axis=1)
            inside = ((high >= 0) & (low <= picker.viewpoint.size) & (high - low < _WIDEST)).all(axis=1)
            self._seen = _Seen(picker, corners, inside, picker.hides(self.pyramids[:, 0]))
        return self._seen


def _lines(corners: np.ndarray) -> list[QLineF]:
    return [QLineF(*ends) for ends in corners[:, _EDGES].reshape(-1, 4).tolist()]
