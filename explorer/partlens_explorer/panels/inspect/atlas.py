"""A 2D map of the shapes, or of one of their parts. A lasso on it filters the browser."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from partlens.project.runs import active_run
from partlens.search.results import Atlas
from partlens.worker.requests import DrawAtlas
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import choices, column, eliding, fill, row
from partlens_explorer.state.colouring import numbered_colour, part_swatch

_MARGIN = 8
_REACH = 10  # pixels, for a click
_HINT = "Similar shapes lie together. Click one to open it; draw round some to list only those."


class Scatter(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__(accessibleName="Map of the shapes")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._shell = shell
        self.atlas: Atlas | None = None
        self._trail: list[QPointF] = []
        shell.scene.opened.connect(self.update)
        shell.catalogue.query_changed.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 80)

    def positions(self) -> np.ndarray:
        """(items, 2) pixels."""
        assert self.atlas is not None
        places = self.atlas.places - self.atlas.places.min(axis=0)
        return _MARGIN + places / np.maximum(places.max(axis=0), 1e-9) * (np.array(self.size().toTuple()) - 2 * _MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.atlas is None:
            return
        colours, item, only = self._shell.theme.colours, self._shell.scene.item, self._shell.catalogue.query.only
        positions, names = self.positions(), self.atlas.names
        groups = (
            self.atlas.groups if only is None else np.where([name in only for name in names], self.atlas.groups, -1)
        )
        size = 5 if len(names) < 2000 else 3
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(names) < 20_000)
            for group in np.unique(groups).tolist():
                colour = colours.line if group < 0 else numbered_colour(group)
                painter.setPen(QPen(QColor(colour), size, c=Qt.PenCapStyle.RoundCap))
                painter.drawPointsNp(*np.ascontiguousarray(positions[groups == group].T, np.float64))
            painter.setPen(QPen(QColor(colours.text), 1.5))
            if item and item.name in names:
                painter.drawEllipse(QPointF(*positions[names.index(item.name)]), 6, 6)
            painter.drawPolygon(QPolygonF(self._trail))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._trail = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._trail.append(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline, self._trail = QPolygonF(self._trail), []
        self.update()
        if self.atlas is None:
            return
        positions, names, box, catalogue = (
            self.positions(),
            self.atlas.names,
            outline.boundingRect(),
            self._shell.catalogue,
        )
        if box.width() + box.height() < _REACH:
            distances = np.linalg.norm(positions - event.position().toTuple(), axis=1)
            if distances.min() < _REACH:
                self._shell.scene.open(names[distances.argmin()])
            return
        near = ((positions >= box.topLeft().toTuple()) & (positions <= box.bottomRight().toTuple())).all(axis=1)
        rule = Qt.FillRule.WindingFill
        inside = [names[n] for n in np.flatnonzero(near) if outline.containsPoint(QPointF(*positions[n]), rule)]
        catalogue.set_query(replace(catalogue.query, only=frozenset(inside) or None))


class AtlasPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.part, self._note, self.scatter = choices("What to map", {}), eliding("small"), Scatter(shell)
        self.part.setMinimumWidth(150)
        top = row(self.part, self._note)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.scatter, margin=8, spacing=2))
        self._asked: object = None
        self.part.activated.connect(self._draw)
        shell.colouring.changed.connect(self._draw)

    def showEvent(self, event: QShowEvent) -> None:
        self._asked = self._asked if self.scatter.atlas else None  # try again after a failure
        self._draw()

    def _draw(self) -> None:
        if not self.isVisible():
            return
        shell = self._shell
        with shell.notices.reporting():
            run = active_run(shell.project)
            parts = {
                part_swatch(part, shell.document.parts, "").text.capitalize(): part
                for part in (run.parts if run else [])
            }
            fill(self.part, {"Whole shapes": None} | parts)
            (count,) = shell.project.database.execute("SELECT count(*) FROM items WHERE NOT removed").fetchone()
            if self._asked != (wanted := (run, self.part.currentData(), count)):
                self._asked = wanted
                self._note.setText("Laying out the map…")
                shell.jobs.ask(
                    DrawAtlas(shell.project.root, self.part.currentData()), "Mapping", self._take, self._fail
                )

    def _take(self, atlas: Atlas | None) -> None:
        self.scatter.atlas = atlas
        self.scatter.update()
        self._note.setText(_HINT)

    def _fail(self, reason: str) -> None:
        self._take(None)
        self._note.setText(reason)
