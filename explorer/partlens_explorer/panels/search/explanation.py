"""Why the open hit ranks where it does: its score, split by part."""

from functools import partial

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QToolButton

from partlens.search.results import WHOLE_SHAPE, Likeness
from partlens_explorer.panels.search.hits import contribution_swatch
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    Bar,
    EmptyState,
    chip,
    clear,
    column,
    eliding,
    heading,
    label,
    scrolling,
    tooltip,
)
from partlens_explorer.state.colouring import DUSTBIN, Swatch
from partlens_explorer.state.searching import Searching


class Explanation(QStackedWidget):
    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__()
        self._shell, self._searching = shell, searching
        self._title, self.rank, self._about = eliding("title"), label(role="muted"), label(role="muted", wrap=True)
        self.bars = QGridLayout(verticalSpacing=0, horizontalSpacing=6)
        self.bars.setColumnStretch(1, 1)
        self._captions = column()
        self.addWidget(EmptyState("chart-bar", "No hit is open", "Open one to see which parts earned its score."))
        details = (heading("Score by part"), self.bars, self._about, self._captions)
        self.addWidget(scrolling(column(self._title, self.rank, *details, STRETCH, margin=12)))
        searching.changed.connect(self._show)
        shell.scene.item_changed.connect(self._show)
        shell.document.parts_changed.connect(self._show)

    def _show(self) -> None:
        item, results = self._shell.scene.item, self._searching.results
        hit = self._searching.hit(item.name) if item else None
        self.setCurrentIndex(hit is not None)
        if item is None or results is None or hit is None:
            return
        self._title.setText(item.name)
        self.rank.setText(f"Rank {results.hits.index(hit) + 1}, with a score of {hit.score:.3f}")
        clear(self.bars)
        shares = [0, *(share for each in results.hits for share in each.contributions.values())]
        own = {WHOLE_SHAPE, *(part.id for part in self._shell.scene.parts)}
        rows: list[tuple[str | None, float]] = sorted(
            ((block, share) for block, share in hit.contributions.items() if block in own), key=lambda pair: -pair[1]
        )
        if len(rows) < len(hit.contributions):
            rows.append((None, hit.score - sum(share for _, share in rows)))
        for place, (block, share) in enumerate(rows):
            swatch = contribution_swatch(self._shell, block, item) if block else Swatch("other parts", DUSTBIN)
            self.bars.addWidget(chip(*swatch), place, 0)
            self.bars.addWidget(Bar(share, min(share, *shares), max(share, *shares), swatch.colour), place, 1)
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            self.bars.addWidget(label(f"{share:+z.3f}", "muted"), place, 2, right)
            if block:
                more = QToolButton(
                    icon=qtawesome.icon("mdi6.shape-plus-outline"), accessibleName=f"{swatch.text} like this"
                )
                more.setToolTip(tooltip(f"Add to the query: {swatch.text} like this one's"))
                more.clicked.connect(
                    partial(self._searching.borrow, Likeness(item.name, None if block == WHOLE_SHAPE else block))
                )
                self.bars.addWidget(more, place, 3)
        self._about.setText(
            "The bars add up to the score. A part that the shape lacks scores when the query asks for none."
            if results.run
            else "Zero-shot CLIP sees only whole views. A trained model scores each part."
        )
        clear(self._captions)
        if captions := self._shell.project.captions(item):
            self._captions.addWidget(heading("Its captions"))
        for caption in captions:
            self._captions.addWidget(label(caption.text, wrap=True))
