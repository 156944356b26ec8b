"""Item to text: the project's captions that fit the open shape or photo best."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from partlens.search.results import CaptionHit
from partlens.worker.requests import CaptionsFor
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, clear, column, label, scrolling


class CaptionsTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._about, self._lines = label(role="muted", wrap=True), column(spacing=2)
        self.hits: list[CaptionHit] = []
        self.setLayout(column(scrolling(column(self._about, self._lines, STRETCH, margin=12))))
        shell.current.item_changed.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _ask(self) -> None:
        if not self.isVisible():
            return
        self._show(
            [], "Reading the captions…" if self._shell.current.item else f"Open a {self._shell.traits.noun} first."
        )
        if item := self._shell.current.item:
            request = CaptionsFor(self._shell.project.root, item.id)
            self._shell.jobs.ask(request, "Ranking captions", self._take, lambda reason: self._show([], reason))

    def _take(self, hits: list[CaptionHit]) -> None:
        best = f"Of all the project's captions, these fit this {self._shell.traits.noun} best."
        self._show(hits, best if hits else "The project has no captions.")

    def _show(self, hits: list[CaptionHit], about: str) -> None:
        self.hits, item = hits, self._shell.current.item
        self._about.setText(about)
        clear(self._lines)
        for hit in hits:
            whose = "its own" if item and hit.item == item.name else f"written for {hit.item}"
            source = label(f"{hit.score:.2f} · {whose}", "small")
            source.setContentsMargins(0, 0, 0, 8)
            self._lines.addWidget(label(hit.text, wrap=True))
            self._lines.addWidget(source)
