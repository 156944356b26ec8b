"""The preview of "Fix all like this": similar segments as pictures, to be changed together."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from partlens.shapes.review_queue import Card
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.grid import draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, choices, count, dot, label, row
from partlens_explorer.panels.workbench.examples import draw_segments
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.reviewing import Reviewing

_CELL = QSize(140, 158)


class _Preview(QStyledItemDelegate):
    def __init__(self, shell: Shell, cards: list[Card], parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._cards = shell, cards

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return _CELL

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        card, colours = self._cards[index.row()], self._shell.theme.colours
        item, area = self._shell.project.item(card.item), option.rect.adjusted(4, 4, -4, -4)
        chosen, focused = (
            option.state & flag for flag in (QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus)
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent), 2) if focused else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.chosen if chosen else colours.field))
        painter.drawRoundedRect(area, 9, 9)
        inside = area.adjusted(6, 6, -6, -4)
        text, colour = (item.name, colours.text) if chosen else ("left out", colours.muted)
        draw_text(painter, inside, text, colour, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter)
        painter.setOpacity(1 if chosen else 0.3)
        picture = QRect(inside.topLeft(), QSize(inside.width(), inside.width()))
        draw_segments(self._shell, painter, picture, item, frozenset([card.segment]))
        painter.restore()


class FixAllDialog(Dialog):
    """All are chosen at first. A click or Space leaves one out, a digit picks the part, and Enter applies."""

    def __init__(self, shell: Shell, queue: Reviewing, cards: list[Card]) -> None:
        super().__init__(shell, "Fix all like this", "")
        self._shell, self._queue, self._cards, self._first = shell, queue, cards, queue.card
        parts = shell.document.parts_of(shell.document.parts[cards[0].suggested].category)
        self.part = choices("Part", {part.name: part.id for part in parts})
        for place, part in enumerate(parts):
            self.part.setItemIcon(place, dot(part.colour))
        self.part.setMinimumWidth(150)
        self.part.setCurrentIndex(self.part.findData(cards[0].suggested))
        self.list = QListWidget()
        self.list.setFlow(QListView.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setUniformItemSizes(True)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setItemDelegate(_Preview(shell, cards, self))
        self.list.addItems([""] * len(cards))
        self.list.setCurrentRow(0)
        self.list.selectAll()
        self.list.installEventFilter(self)

        state = f"labelled {part_swatch(cards[0].given, shell.document.parts).text}" if cards[0].given else "unlabelled"
        text = f"{count(len(cards), 'more segment')} like this one, all {state}, the most alike first."
        hint = label(f"{text} Click one, or use the arrows and Space, to leave it out.", "muted", wrap=True)
        self.fill(hint, self.list, row(label("Label them as"), self.part, STRETCH))
        self.resize(6 * _CELL.width() + 60, min(shell.height() - 80, 220 + _CELL.height() * -(-len(cards) // 6)))
        shell.thumbnails.ready.connect(self.list.viewport().update)
        self.list.verticalScrollBar().valueChanged.connect(shell.thumbnails.forget_wanted)
        self.list.itemSelectionChanged.connect(self._count)
        self.accepted.connect(self._apply)
        self._count()
        self.list.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            place = event.key() - Qt.Key.Key_1
            if 0 <= place < min(self.part.count(), 9):
                self.part.setCurrentIndex(place)
                return True
        return False

    def _count(self) -> None:
        self.go.setText(f"Label {count(len(self.list.selectedIndexes()) + 1, 'segment')}")

    def _apply(self) -> None:
        part, cards = self.part.currentData(), [self._cards[index.row()] for index in self.list.selectedIndexes()]
        if self._queue.card is self._first:
            self._queue.decide("accepted" if part == self._cards[0].suggested else "changed", part, cards)
        else:
            self._shell.notices.warn("Someone else decided that card meanwhile, so nothing was changed.")
