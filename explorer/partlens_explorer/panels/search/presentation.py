"""Search on the full screen. It is a window of its own, so none of the keys that edit reach it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame
from superqt import QFlowLayout

from partlens.cloud import per_point
from partlens_explorer.panels.search.hits import (
    HitGrid,
    SearchBox,
    coloured_words,
    contribution_swatch,
    likeness_title,
    offered_queries,
    query_title,
)
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import button, chip, clear, column, eliding, frame, label, row, styled
from partlens_explorer.panels.words import WordLine
from partlens_explorer.state.colouring import UNNAMED, part_swatch, rgb
from partlens_explorer.state.searching import Searching
from partlens_explorer.viewport import CloudView

_DEGREES_A_SECOND = 24
_FRAME_MS = 33
_WORTH_SHOWING = 0.005
_KEYS = (
    "Tab: next query    PgDown, PgUp: next, previous hit    F2: real or part colours    F3: stop or turn    Esc: leave"
)


class Presentation(QFrame):
    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__(shell, Qt.WindowType.Window, windowTitle="Partlens")
        styled(self, "canvas")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setGeometry(shell.geometry())
        self._shell, self._searching, self._by_part = shell, searching, False
        self._queries = offered_queries(shell, searching)
        self.view, self.grid = CloudView(), HitGrid(shell, searching, least_width=190)
        self.box = styled(SearchBox(shell, searching, self.grid, "Describe a shape", keeps_pieces=False), "large")
        self.words, self._status, self._shares = WordLine(shell.theme, 22), eliding("muted"), QFlowLayout()
        self._lay_out()
        self.view.set_background(shell.theme.colours.canvas)

        self.turning, self._clock = QTimer(self, interval=_FRAME_MS), QElapsedTimer()
        self.turning.timeout.connect(self._turn)
        keys = {"Esc": self.close, "F11": self.close, "Tab": self._next_query, "F2": self._toggle_colours}
        keys |= {"F3": self._toggle_turning, "PgDown": partial(self.grid.step, 1), "PgUp": partial(self.grid.step, -1)}
        for key, run in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(run)
        shell.scene.opened.connect(self._show_shape)
        shell.closing.connect(self.close)
        searching.changed.connect(self._show_reasons)
        self._show_shape()
        self._toggle_turning()
        self.box.setFocus()
        if not searching.query:
            self._next_query()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.turning.stop()
        self._shell.scene.opened.disconnect(self._show_shape)
        self._shell.closing.disconnect(self.close)
        self.view.close()
        self._shell.activateWindow()

    def _lay_out(self) -> None:
        saved = QFlowLayout()
        saved.setContentsMargins(0, 0, 0, 0)
        for query in self._queries:
            pill = button(query_title(self._shell, query), "pill")
            pill.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            pill.clicked.connect(partial(self._searching.search, query))
            saved.addWidget(pill)
        self._shares.setHorizontalSpacing(16)
        self._shares.setContentsMargins(0, 0, 0, 0)
        reasons = frame(self._shares)
        reasons.setFixedHeight(2 * self.fontMetrics().height() + 8)
        shape = column(self.words, self.view, reasons)
        shape.setStretch(1, 1)
        middle = row(shape, frame(column(self.grid, margin=8), "card"), spacing=24)
        middle.setStretch(0, 1)
        middle.setStretch(1, 1)
        bottom = row(self._status, label(_KEYS, "small"))
        bottom.setStretch(0, 1)
        layout = column(self.box, frame(saved), middle, bottom, margin=28, spacing=14)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def _next_query(self) -> None:
        if queries := self._queries:
            current = self._searching.query
            self._searching.search(queries[(queries.index(current) + 1) % len(queries) if current in queries else 0])
            self.box.selectAll()

    def _toggle_colours(self) -> None:
        self._by_part = not self._by_part
        self._show_colours()

    def _toggle_turning(self) -> None:
        self._clock.start()
        if self.turning.isActive():
            self.turning.stop()
        else:
            self.turning.start()

    def _turn(self) -> None:
        self.view.look_from(self.view.viewpoint.orbited(_DEGREES_A_SECOND * self._clock.restart() / 1000, 0))

    def _show_shape(self) -> None:
        shape = self._shell.scene.shape
        self.view.show_cloud(shape.points if shape else np.empty((0, 3), np.float32), keep_camera=True)
        self._show_colours()
        self._show_reasons()

    def _show_colours(self) -> None:
        shape, parts = self._shell.scene.shape, self._shell.document.parts
        if shape and shape.colours is not None and not self._by_part:
            self.view.set_colours(shape.colours)
        elif shape:
            table = {each.id: rgb(part_swatch(each.part, parts).colour) for each in shape.segments.values()}
            self.view.set_colours(per_point(shape.point_segments, table, rgb(UNNAMED), np.uint8))

    def _show_reasons(self) -> None:
        searching, item = self._searching, self._shell.scene.item
        borrowed = [(f"+ {likeness_title(self._shell, each)}", None) for each in searching.query.like]
        self.words.show_words([*coloured_words(self._shell, searching), *borrowed])
        notes = " ".join(searching.results.notes) if searching.results else ""
        self._status.setText(searching.problem or ("Getting search ready…" if searching.preparing else notes))
        clear(self._shares)
        if item and (hit := searching.hit(item.name)):
            self._shares.addWidget(label(f"Score {hit.score:.2f}", "title"))
            for block, share in hit.contributions.items():
                if abs(share) >= _WORTH_SHOWING:
                    text, colour = contribution_swatch(self._shell, block, item)
                    self._shares.addWidget(chip(f"{text} {share:+.2f}", colour))
