"""Search on the full screen. It is a window of its own, so none of the keys that edit reach it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QWidget
from superqt import QFlowLayout

from partlens_explorer.panels.photo_view import PhotoView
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
from partlens_explorer.state.searching import Searching

_WORTH_SHOWING = 0.005


class Showcase:
    """How a kind of item is shown to an audience."""

    view: QWidget

    def __init__(self, shell: Shell, searching: Searching) -> None:
        self.shell, self.searching = shell, searching
        self.words = WordLine(shell.theme, 22)

    def keys(self) -> dict[str, tuple[str, Callable[[], object]]]:
        """What each of its own keys is for, and what it calls."""
        return {}

    def show_item(self) -> None:
        raise NotImplementedError

    def show_words(self) -> None:
        borrowed = [(f"+ {likeness_title(self.shell, each)}", None) for each in self.searching.query.like]
        self.words.show_words([*coloured_words(self.shell, self.searching), *borrowed])

    def close(self) -> None:
        pass


MakeShowcase = Callable[[Shell, Searching], Showcase]


class PhotoShowcase(Showcase):
    view: PhotoView

    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__(shell, searching)
        self.view = PhotoView(shell.theme, margin=0)

    def show_item(self) -> None:
        self.view.show_image(self.shell.photo.image, self.shell.photo.problem)


class Presentation(QFrame):
    def __init__(self, shell: Shell, searching: Searching, showcase: Showcase) -> None:
        super().__init__(shell, Qt.WindowType.Window, windowTitle="Partlens")
        styled(self, "canvas")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setGeometry(shell.geometry())
        self._shell, self._searching, self.showcase = shell, searching, showcase
        self._queries = offered_queries(shell, searching)
        self.view, self.grid = showcase.view, HitGrid(shell, searching, least_width=190)
        box = SearchBox(shell, searching, self.grid, f"Describe a {shell.traits.noun}", keeps_pieces=False)
        self.box, self._status, self._shares = styled(box, "large"), eliding("muted"), QFlowLayout()
        keys: dict[str, tuple[str, Callable[[], object]]] = {
            "Tab": ("next query", self._next_query),
            "PgDown": ("next hit", partial(self.grid.step, 1)),
            "PgUp": ("previous", partial(self.grid.step, -1)),
            **showcase.keys(),
            "Esc": ("leave", self.close),
        }
        self._lay_out("    ".join(f"{key}: {purpose}" for key, (purpose, _) in keys.items()))
        for key, (_, run) in (keys | {"F11": keys["Esc"]}).items():
            QShortcut(QKeySequence(key), self).activated.connect(run)
        shell.current.opened.connect(self._show_item)
        shell.closing.connect(self.close)
        searching.changed.connect(self._show_reasons)
        self._show_item()
        self.box.setFocus()
        if not searching.query:
            self._next_query()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._shell.current.opened.disconnect(self._show_item)
        self._shell.closing.disconnect(self.close)
        self.showcase.close()
        self._shell.activateWindow()

    def _lay_out(self, keys: str) -> None:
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
        shape = column(self.showcase.words, self.view, reasons)
        shape.setStretch(1, 1)
        middle = row(shape, frame(column(self.grid, margin=8), "card"), spacing=24)
        middle.setStretch(0, 1)
        middle.setStretch(1, 1)
        bottom = row(self._status, label(keys, "small"))
        bottom.setStretch(0, 1)
        layout = column(self.box, frame(saved), middle, bottom, margin=28, spacing=14)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def _next_query(self) -> None:
        if queries := self._queries:
            current = self._searching.query
            self._searching.search(queries[(queries.index(current) + 1) % len(queries) if current in queries else 0])
            self.box.selectAll()

    def _show_item(self) -> None:
        self.showcase.show_item()
        self._show_reasons()

    def _show_reasons(self) -> None:
        searching, item = self._searching, self._shell.current.item
        self.showcase.show_words()
        notes = " ".join(searching.results.notes) if searching.results else ""
        self._status.setText(searching.problem or ("Getting search ready…" if searching.preparing else notes))
        clear(self._shares)
        if item and (hit := searching.hit(item.name)):
            self._shares.addWidget(label(f"Score {hit.score:.2f}", "title"))
            for block, share in hit.contributions.items():
                if abs(share) >= _WORTH_SHOWING:
                    text, colour = contribution_swatch(self._shell, block, item)
                    self._shares.addWidget(chip(f"{text} {share:+.2f}", colour))
