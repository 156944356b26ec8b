"""A grid of thumbnail cards, which the browser and the search results share."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from partlens.project import Item
from partlens_explorer.panels.shell import Shell

_GAP = 4
_PADDING = 7


class Card(QStyledItemDelegate):
    """Paints a thumbnail above a footer that subclasses fill."""

    footer_lines = 1.0

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.shell = shell
        self.size = QSize()

    def in_real_colours(self) -> bool:
        raise NotImplementedError

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        raise NotImplementedError

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self.size

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, (item, _) = self.shell.theme.colours, self.shell.catalogue.read(index.data())
        chosen = option.state & QStyle.StateFlag.State_Selected
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        card = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(QColor(colours.accent), 1.5) if chosen else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.chosen if chosen else colours.hover if hovered else colours.field))
        painter.drawRoundedRect(card, 9, 9)
        inside = card.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        picture = QRect(inside.x(), inside.y(), inside.width(), inside.width())
        image = self.shell.thumbnails.get(item, self.in_real_colours())
        if image is not None:
            painter.drawImage(picture, image)
        painter.setFont(option.font)
        self.paint_details(painter, picture, inside.adjusted(0, picture.height(), 0, 0), index.row(), item)
        painter.restore()


def draw_text(painter: QPainter, area: QRect, text: str, colour: str, align: Qt.AlignmentFlag) -> None:
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.drawText(area, align, fitting)


class Grid(QListView):
    """Lists items by name, opens the current one, and follows the scene.

    The names live in a C++ model and the cards are one size, so no Python runs for a row that is out of sight.
    """

    def __init__(self, shell: Shell, card: Card, least_width: int) -> None:
        super().__init__()
        self._shell, self._card, self._least_width = shell, card, least_width
        self._names = QStringListModel(self)
        self._following = False
        self.setModel(self._names)
        self.setItemDelegate(card)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().valueChanged.connect(shell.thumbnails.forget_wanted)
        self.selectionModel().selectionChanged.connect(self._open_selected)
        for signal in (shell.thumbnails.ready, shell.document.changed, shell.colouring.changed):
            signal.connect(self.viewport().update)

    def show_names(self, names: list[str]) -> None:
        scrolled = self.verticalScrollBar().value()
        self._names.setStringList(names)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, row: int | None, reveal: bool = True) -> None:
        """Show this row as the open one, without opening anything."""
        self._following = True
        self.setAutoScroll(reveal)
        if row is None:
            self.selectionModel().clear()
        else:
            self.setCurrentIndex(self._names.index(row))
        self.setAutoScroll(True)
        self._following = False

    def reveal(self) -> None:
        """Scroll to the open item: by as little as it takes, or after a jump, until it is in the middle."""
        index = self.currentIndex()
        near = self.viewport().rect().adjusted(0, -self._card.size.height(), 0, self._card.size.height())
        hints = QListView.ScrollHint
        self.scrollTo(index, hints.EnsureVisible if near.intersects(self.visualRect(index)) else hints.PositionAtCenter)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here, so one that does nothing must not jump to another item."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(1, room // self._least_width)
        self._card.size = QSize(width, width + round(self._card.footer_lines * self.fontMetrics().height()))
        self.setGridSize(self._card.size)
        super().resizeEvent(event)

    def _open_selected(self) -> None:
        if not self._following and (selected := self.selectedIndexes()):
            self._shell.scene.open(selected[0].data())
