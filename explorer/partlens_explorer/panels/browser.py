"""The thumbnail browser, with its filters."""

from dataclasses import replace

import qtawesome
from PySide6.QtCore import QRect, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QToolButton, QWidget

from partlens.project import SPLITS, Item
from partlens_explorer.actions import Action
from partlens_explorer.panels.grid import Card, Grid, draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    choices,
    column,
    count,
    fill,
    frame,
    label,
    row,
    tool_button,
)
from partlens_explorer.state.catalogue import NO_SPLIT, Query
from partlens_explorer.state.colouring import ColourMode

_TYPING_MS, _REVEAL_MS = 200, 100
_LISTED_FOR_ONE_WRITTEN = 50  # rows, in the same time
_BADGE = 15


class ItemCard(Card):
    footer_lines = 1.4

    def badges(self, item: Item) -> list[tuple[str, str, object]]:
        """Each is an icon's name, its colour, and whether the item has it."""
        colours = self.shell.theme.colours
        return [("help-circle", colours.warning, item.unsure), ("note-text-outline", colours.muted, item.note)]

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        colours, font = self.shell.theme.colours, painter.font()
        font.setPointSizeF(0.9 * font.pointSizeF())
        painter.setFont(font)
        draw_text(
            painter, footer, item.name, colours.muted, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        )
        painter.setPen(Qt.PenStyle.NoPen)
        for place, (icon, colour) in enumerate((icon, colour) for icon, colour, shown in self.badges(item) if shown):
            corner = QRect(picture.right() - _BADGE + 2, picture.top() + place * (_BADGE + 4), _BADGE, _BADGE)
            painter.drawEllipse(corner.adjusted(-2, -2, 2, 2))  # in the card's colour, so that it shows on a photo
            qtawesome.icon(f"mdi6.{icon}", color=colour).paint(painter, corner)


class ShapeCard(ItemCard):
    footer_lines = 1.1

    def in_real_colours(self) -> bool:
        return self.shell.colouring.mode is ColourMode.REAL

    def badges(self, item: Item) -> list[tuple[str, str, object]]:
        colours, (_, tally) = self.shell.theme.colours, self.shell.catalogue.read(item.name)
        return [
            *super().badges(item),
            ("auto-fix", colours.muted, tally.suggested),
            ("check", colours.accent, tally.confirmed and not tally.suggested and not tally.unnamed),
        ]


class Browser(QWidget):
    def __init__(self, shell: Shell, card: Card) -> None:
        super().__init__()
        self._shell, listing = shell, shell.catalogue.listing
        self.text = QLineEdit(placeholderText="Filter by name or caption", clearButtonEnabled=True)
        self.status = choices("Status", {"Any status": None} | {name: name for name in listing.statuses})
        splits = {"Any split": None, **{split.title(): split for split in SPLITS}, "No split": NO_SPLIT}
        self.split = choices("Split", splits)
        self.facets = {facet.title: choices(facet.title, {}) for facet in listing.facets}
        self.order = choices("Order", {f"Sort: {name.lower()}": name for name in listing.orders})
        facets = list(self.facets.values())
        self._boxes = (self.status, self.split, *facets, self.order)
        self.filters = frame(
            column(self.status, row(*facets[:1], self.split, spacing=6), *facets[1:], self.order, spacing=6)
        )
        self.filters.hide()
        self.summary = label(role="muted")
        self.show_all = QToolButton(text="Show all", toolTip="Lift every filter")
        self.grid = Grid(shell, card, least_width=104)
        self._empty = EmptyState("filter-outline", "", "")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.grid)
        self._pages.addWidget(self._empty)
        self._add_actions()

        top = row(self.text, tool_button(shell.commands["filters"]), spacing=4)
        summary = frame(row(self.summary, STRETCH, self.show_all))
        summary.setFixedHeight(self.show_all.sizeHint().height())
        layout = column(column(top, self.filters, summary, margin=4), self._pages, spacing=2)
        layout.setContentsMargins(6, 6, 2, 0)
        self.setLayout(layout)

        self._revealing = QTimer(self, singleShot=True, interval=_REVEAL_MS)
        self._revealing.timeout.connect(self.grid.reveal)
        typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        typing.timeout.connect(self._apply)
        self.text.textChanged.connect(lambda: typing.start())
        self.text.returnPressed.connect(self.grid.setFocus)
        for box in self._boxes:
            box.currentIndexChanged.connect(self._apply)
        shell.document.changed.connect(self._fill_facets)
        shell.background.changed.connect(self._summarise)
        self.show_all.clicked.connect(self._lift_filters)
        shell.catalogue.listed.connect(self._show_list)
        shell.catalogue.query_changed.connect(self.grid.scrollToTop)
        shell.current.opened.connect(self._follow)
        self._show_list()

    def _add_actions(self) -> None:
        catalogue = self._shell.catalogue
        self._shell.commands.add(
            Action(
                "next-item",
                "Next item",
                "Item/move",
                "D | PgDown",
                "Open the next item in the browser",
                lambda: catalogue.step(1),
                "chevron-right",
                self.isVisible,
            ),
            Action(
                "previous-item",
                "Previous item",
                "Item/move",
                "A | PgUp",
                "Open the previous item in the browser",
                lambda: catalogue.step(-1),
                "chevron-left",
                self.isVisible,
            ),
            Action(
                "find",
                "Filter by name or caption",
                "Item/move",
                "Ctrl+F",
                "Type into the browser's filter",
                lambda: self._focus(self.text),
            ),
            Action(
                "filters",
                "Filter and sort",
                "Item/move",
                "Ctrl+Shift+F",
                "Filter and sort by status, split and more",
                self._toggle_filters,
                "tune-variant",
                checked=lambda: not self.filters.isHidden(),
            ),
        )

    def choose(self, facet: str, value: object) -> None:
        """Open the filters, and set one of the listing's facets."""
        self.filters.show()
        self._fill_facets()
        self.facets[facet].setCurrentIndex(max(self.facets[facet].findData(value), 0))

    def _fill_facets(self) -> None:
        if not self.filters.isHidden():
            for facet in self._shell.catalogue.listing.facets:
                fill(
                    self.facets[facet.title], {f"Any {facet.title.lower()}": None, **facet.choices(self._shell.project)}
                )

    def _focus(self, widget: QWidget) -> None:
        if not self.isVisible():
            self._shell.show_workspace("Annotate")
        widget.setFocus()

    def _toggle_filters(self) -> None:
        """Closing the filters lifts them, so that no hidden filter makes items seem lost."""
        self.filters.setVisible(self.filters.isHidden())
        if self.filters.isHidden():
            for box in self._boxes:
                box.setCurrentIndex(0)
        else:
            self._fill_facets()
            self._focus(self.status)

    def _apply(self) -> None:
        catalogue = self._shell.catalogue
        query = replace(
            catalogue.query,
            text=self.text.text().strip(),
            status=self.status.currentData(),
            split=self.split.currentData(),
            facets=tuple((title, box.currentData()) for title, box in self.facets.items() if box.currentIndex() > 0),
            order=self.order.currentData(),
        )
        if query != catalogue.query:
            catalogue.set_query(query)

    def _lift_filters(self) -> None:
        for box in self._boxes[:-1]:
            with QSignalBlocker(box):
                box.setCurrentIndex(0)
        self.text.clear()
        self._shell.catalogue.set_query(Query(order=self.order.currentData()))

    def _show_list(self) -> None:
        catalogue = self._shell.catalogue
        with self._shell.document.working("Listing", len(catalogue.names) / _LISTED_FOR_ONE_WRITTEN):
            self.grid.show_names(catalogue.names)
        self.grid.mark(catalogue.row_of(self._shell.current.item), reveal=False)
        self._summarise()

    def _summarise(self) -> None:
        names, query = self._shell.catalogue.names, self._shell.catalogue.query
        filtered = query.filters
        noun = "item" if self._shell.current is self._shell.scene else "photo"
        origin = f" {query.origin}" if query.only is not None else " found" if filtered else ""
        busy = self._shell.catalogue.is_listing
        self.summary.setText("Listing…" if busy else count(len(names), noun) + origin)
        self.show_all.setVisible(filtered)
        self._pages.setCurrentWidget(self.grid if names or busy else self._empty)
        if filtered:
            self._empty.say("Nothing matches", "Loosen the filters to see more.")
        else:
            self._empty.say("No items yet", "What you import appears here.")

    def _follow(self) -> None:
        """Scrolling far starts a page of thumbnails, so that waits until the item itself has been drawn."""
        self.grid.mark(self._shell.catalogue.row_of(self._shell.current.item), reveal=False)
        self._revealing.start()
