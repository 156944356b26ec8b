"""The search box, and the Search workspace's grid of ranked thumbnails."""

from functools import partial

import qtawesome
from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from partlens.project import Item
from partlens_explorer.actions import Action
from partlens_explorer.panels.explanation import Explanation, contribution_swatch
from partlens_explorer.panels.grid import Card, Grid, draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.status import JobBar
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    button,
    clear,
    column,
    count,
    eliding,
    frame,
    label,
    row,
)
from partlens_explorer.state.searching import Searching

WORKSPACE = "Search"
_TYPING_MS = 150
_EXAMPLES = {
    "chair": (
        "a chair with a slatted back and no arms",
        "an office chair on a swivel base",
        "a chair with armrests and a tall solid back",
    ),
    "table": ("a round table on a pedestal", "a square wooden table with four legs"),
}
_SHOWN_EXAMPLES = 5


class SearchBox(QLineEdit):
    def __init__(self, results: "ResultsPanel") -> None:
        super().__init__(placeholderText="Describe a shape to find it   ( / )", clearButtonEnabled=True)
        self.addAction(qtawesome.icon("mdi6.magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.setMaximumWidth(640)
        self._results = results

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._results.grid.setFocus()
        else:
            super().keyPressEvent(event)


class HitCard(Card):
    footer_lines = 1.8

    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__(shell)
        self._searching = searching

    def in_real_colours(self) -> bool:
        return True

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        assert self._searching.results is not None
        colours, hits = self.shell.theme.colours, self._searching.results.hits
        top, bottom = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom
        draw_text(painter, picture, str(row + 1), colours.muted, top | Qt.AlignmentFlag.AlignLeft)
        score = f"{hits[row].score:.2f}"
        draw_text(painter, footer, score, colours.text, bottom | Qt.AlignmentFlag.AlignRight)
        beside_score = footer.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(score + " "), 0)
        draw_text(painter, beside_score, item.name, colours.muted, bottom | Qt.AlignmentFlag.AlignLeft)

        longest = max(sum(share for share in hit.contributions.values() if share > 0) for hit in hits)
        piece = QRectF(footer.left(), footer.top() + 2, 0, 5)
        painter.setPen(Qt.PenStyle.NoPen)
        for block, share in hits[row].contributions.items():
            if share > 0:
                piece = QRectF(piece.right(), piece.top(), footer.width() * share / longest, piece.height())
                painter.setBrush(QColor(contribution_swatch(self.shell, block, item).colour))
                painter.drawRoundedRect(piece.adjusted(0, 0, -min(1, piece.width()), 0), 1.5, 1.5)


class ResultsPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.searching = Searching(shell.document, shell.jobs)
        self.box = SearchBox(self)
        self.summary, self.notes = eliding("muted"), label(role="warning", wrap=True)
        self.grid = Grid(shell, HitCard(shell, self.searching), least_width=130)
        self._names: list[str] = []
        self.examples = column(spacing=6)
        self._examples_frame = frame(row(STRETCH, self.examples, STRETCH))
        self._job_bar, self.retry = JobBar(width=120), button("Try again")
        below = row(STRETCH, self._job_bar, self.retry, STRETCH)
        self.empty = EmptyState("text-search", "", "", below, self._examples_frame)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.grid)
        layout = column(column(self.summary, self.notes, margin=5, spacing=4), self._pages, spacing=2)
        layout.setContentsMargins(6, 6, 2, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._add_actions()

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._search)
        self.box.textChanged.connect(lambda: self._typing.start())
        self.box.returnPressed.connect(self._search)
        self.retry.clicked.connect(self._try_again)
        self.searching.changed.connect(self._show)
        self.searching.answered.connect(self._open_best)
        shell.jobs.changed.connect(self._follow_jobs)
        shell.scene.opened.connect(self._mark_open_item)
        shell.document.changed.connect(self._freshen)
        shell.workspace_changed.connect(self._freshen)

    def _add_actions(self) -> None:
        def has_hits() -> bool:
            return self._shell.workspace == WORKSPACE and bool(self._names)

        self._shell.commands.add(
            Action("search", "Search by text", "Model", "/ | Ctrl+L", "Describe a shape to find it", self._focus),
            Action(
                "next-hit",
                "Next hit",
                "Model",
                "D | PgDown",
                "Open the next hit",
                partial(self._step, 1),
                enabled=has_hits,
            ),
            Action(
                "previous-hit",
                "Previous hit",
                "Model",
                "A | PgUp",
                "Open the previous hit",
                partial(self._step, -1),
                enabled=has_hits,
            ),
        )

    def _focus(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.box.setFocus()
        self.box.selectAll()

    def _search(self) -> None:
        self._typing.stop()
        if self.box.text().strip():
            self._shell.show_workspace(WORKSPACE)
        self.searching.search(self.box.text() if self._shell.catalogue.any_items else "")

    def _try_again(self) -> None:
        self.searching.prepare()
        self._search()

    def _freshen(self) -> None:
        if self._shell.workspace == WORKSPACE:
            if not self._shell.jobs.shown:  # an import changes the project many times a second
                self.searching.freshen()
            self._show_examples()
            self._show()

    def _follow_jobs(self) -> None:
        self._job_bar.follow(self.searching.preparing)

    def _show_examples(self) -> None:
        clear(self.examples)
        categories = {part.category for part in self._shell.document.parts.values()}
        texts = [text for category, each in _EXAMPLES.items() if category in categories for text in each]
        if not texts and self._shell.scene.item:
            texts = [caption.text for caption in self._shell.project.captions(self._shell.scene.item)]
        for text in [text for text in texts if len(text) < 60][:_SHOWN_EXAMPLES]:
            example = button(text)
            example.clicked.connect(partial(self._try_example, text))
            self.examples.addWidget(example)

    def _try_example(self, text: str) -> None:
        self.box.setText(text)
        self.box.setFocus()
        self._search()

    def _show(self) -> None:
        searching, results = self.searching, self.searching.results
        names = [hit.item for hit in results.hits] if results else []
        if names != self._names:
            self._names = names
            self.grid.show_names(names)
            self._mark_open_item()
        self.grid.viewport().update()
        self._pages.setCurrentWidget(self.grid if names else self.empty)
        model = f"run {results.run}" if results and results.run else "zero-shot CLIP"
        self.summary.setText(f"Best {count(len(names), 'hit')}, ranked by {model}" if names else "")
        self.notes.setText(" ".join(results.notes) if results else "")
        self.notes.setVisible(bool(self.notes.text()))
        self.retry.setVisible(bool(searching.problem))
        self._examples_frame.setVisible(not searching.text and not searching.problem)
        self._follow_jobs()
        if not self._shell.catalogue.any_items:
            self.empty.say("Nothing to search yet", "Import some shapes first.")
        elif searching.problem:
            self.empty.say("Search is not ready", searching.problem)
        elif searching.preparing:
            self.empty.say("Getting search ready", "CLIP is downloaded once, and each shape is read once.")
        elif searching.text:
            self.empty.say("Searching…", "")
        else:
            self.empty.say("Find a shape by its parts", "Type a description above, or try one of these.")
        self._shell.commands.refresh()

    def _open_best(self) -> None:
        if self._names and self._shell.workspace == WORKSPACE:
            self._shell.scene.open(self._names[0])
            self.grid.scrollToTop()

    def _open_row(self) -> int | None:
        item = self._shell.scene.item
        return self._names.index(item.name) if item and item.name in self._names else None

    def _mark_open_item(self) -> None:
        self.grid.mark(self._open_row())

    def _step(self, step: int) -> None:
        place = self._open_row()
        self._shell.scene.open(self._names[0 if place is None else min(max(place + step, 0), len(self._names) - 1)])


def install(shell: Shell) -> Searching:
    panel = ResultsPanel(shell)
    shell.top_middle.addWidget(panel.box)
    shell.add_workspace(WORKSPACE, "magnify", "Find shapes by describing them", side=panel, share=0.42)
    shell.add_tab(WORKSPACE, "Why this hit", Explanation(shell, panel.searching))
    # The results leave no room for the selection tools' buttons; their keys still work.
    shell.workspace_changed.connect(lambda name: shell.tool_bar.setVisible(name != WORKSPACE))
    return panel.searching
