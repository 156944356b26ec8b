"""The open hit: its rank and what is known about it."""

from PySide6.QtWidgets import QStackedWidget

from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, EmptyState, clear, column, eliding, heading, label, scrolling
from partlens_explorer.state.searching import Searching


class HitTab(QStackedWidget):
    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__()
        self._shell, self._searching = shell, searching
        self._title, self.rank, self._facts = eliding("title"), label(role="muted", wrap=True), column()
        self.addWidget(EmptyState("image-search-outline", "No hit is open", "Open one to see its score and captions."))
        self.addWidget(scrolling(column(self._title, self.rank, self._facts, STRETCH, margin=12)))
        searching.changed.connect(self._show)
        shell.photo.item_changed.connect(self._show)

    def _show(self) -> None:
        photo, results = self._shell.photo.photo, self._searching.results
        hit = self._searching.hit(photo.item.name) if photo else None
        self.setCurrentIndex(hit is not None)
        if photo is None or results is None or hit is None:
            return
        self._title.setText(hit.item)
        split = f"  ·  {photo.item.split} split" if photo.item.split else ""
        self.rank.setText(f"Rank {results.hits.index(hit) + 1}, with a score of {hit.score:.3f}{split}")
        clear(self._facts)
        captions = [caption.text for caption in self._shell.project.captions(photo.item)]
        for title, texts in {
            "Its identity": [photo.identity] if photo.identity else [],
            "Its captions": captions,
        }.items():
            if texts:
                self._facts.addWidget(heading(title))
            for text in texts:
                self._facts.addWidget(label(text, wrap=True))
        self._facts.addWidget(label("The score comes from the pixels alone, never from captions.", "small", wrap=True))
