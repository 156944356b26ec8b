"""What the Search workspace and the presentation share: the query box, its words, and the grid of hits."""

from dataclasses import replace

import qtawesome
from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit

from partlens.project import Item
from partlens.search.results import WHOLE_SHAPE, Likeness, Query
from partlens_explorer.panels.grid import Card, Grid, draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.colouring import UNNAMED, Swatch, part_swatch
from partlens_explorer.state.searching import Searching

_TYPING_MS = 120
_EXAMPLES = {
    "chair": (
        "a chair with a slatted back and no arms",
        "an office chair on a swivel base",
        "a chair with armrests and a tall solid back",
    ),
    "table": ("a round table on a pedestal", "a square wooden table with four legs"),
}
_SHOWN_EXAMPLES = 5


def contribution_swatch(shell: Shell, block: str, item: Item) -> Swatch:
    if block == WHOLE_SHAPE:
        return Swatch("whole shape", UNNAMED)
    return part_swatch(block, shell.document.parts, item.category)


def coloured_words(shell: Shell, searching: Searching) -> list[tuple[str, str | None]]:
    words = searching.results.words if searching.results else []
    return [(word, part and part_swatch(part, shell.document.parts).colour) for word, part in words]


def likeness_title(shell: Shell, likeness: Likeness) -> str:
    name = likeness.item if len(likeness.item) <= 20 else f"{likeness.item[:10]}…{likeness.item[-9:]}"
    return f"{part_swatch(likeness.part, shell.document.parts).text} like {name}" if likeness.part else f"like {name}"


def query_title(shell: Shell, query: Query) -> str:
    title = " + ".join(filter(None, [query.text, *(likeness_title(shell, each) for each in query.like)]))
    return title if len(title) < 60 else f"{title[:58]}…"


def offered_queries(shell: Shell, searching: Searching) -> list[Query]:
    """The saved queries or, without any, some examples."""
    if saved := searching.saved():
        return saved
    categories = {part.category for part in shell.document.parts.values()}
    texts = [text for category, each in _EXAMPLES.items() if category in categories for text in each]
    texts = [*searching.examples, *texts]
    if not texts and shell.current.item:
        texts = [caption.text for caption in shell.project.captions(shell.current.item) if len(caption.text) < 60]
    return list(map(Query, texts[:_SHOWN_EXAMPLES]))


class HitCard(Card):
    footer_lines = 1.8

    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__(shell)
        self._searching = searching

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        assert self._searching.results is not None
        colours, hits = self.shell.theme.colours, self._searching.results.hits
        top, bottom = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom
        rank = painter.fontMetrics().boundingRect(picture, top | Qt.AlignmentFlag.AlignLeft, str(row + 1))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawRoundedRect(rank.adjusted(-4, -3, 5, 2), 5, 5)  # in the card's colour, so that it shows on a photo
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


class HitGrid(Grid):
    def __init__(self, shell: Shell, searching: Searching, least_width: int) -> None:
        super().__init__(shell, HitCard(shell, searching), least_width)
        self._searching = searching
        self.names: list[str] = []
        searching.changed.connect(self._follow)
        searching.answered.connect(self._open_best)
        shell.current.opened.connect(self._mark_open_item)
        self._follow()

    def step(self, step: int) -> None:
        if self.names:
            place = self._open_row()
            self._shell.current.open(self.names[0 if place is None else min(max(place + step, 0), len(self.names) - 1)])

    def _follow(self) -> None:
        results = self._searching.results
        if self.names != (names := [hit.item for hit in results.hits] if results else []):
            self.names = names
            self.show_names(names)
            self._mark_open_item()
        self.viewport().update()

    def _open_best(self) -> None:
        if self.names and self.isVisible():
            self._shell.current.open(self.names[0])
            self.scrollToTop()

    def _open_row(self) -> int | None:
        item = self._shell.current.item
        return self.names.index(item.name) if item and item.name in self.names else None

    def _mark_open_item(self) -> None:
        self.mark(self._open_row())


class SearchBox(QLineEdit):
    """Searches as one types. The down arrow goes on to the hits."""

    def __init__(self, shell: Shell, searching: Searching, grid: HitGrid, placeholder: str, keeps_pieces: bool) -> None:
        """Unless it `keeps_pieces`, typing drops the items and the picture of the query before."""
        super().__init__(searching.query.text, placeholderText=placeholder, clearButtonEnabled=True)
        self.addAction(qtawesome.icon("mdi6.magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self._shell, self._searching, self._grid, self._keeps_pieces = shell, searching, grid, keeps_pieces
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.search)
        self.textEdited.connect(lambda: self._typing.start())
        self.returnPressed.connect(self.search)
        searching.changed.connect(self._follow)

    def search(self) -> None:
        self._typing.stop()
        if self._shell.catalogue.any_items:
            self._searching.search(replace(self._searching.query if self._keeps_pieces else Query(), text=self.text()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._grid.setFocus()
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        if (
            not self._typing.isActive()
            and self.text().strip() != self._searching.query.text
            and self._shell.catalogue.any_items
        ):
            self.setText(self._searching.query.text)
