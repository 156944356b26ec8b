"""A grid of thumbnail cards, which the browser and the search results share."""

import qtawesome
from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QRectF,
    QSize,
    QSizeF,
    QStringListModel,
    Qt,
    QTimer,
)
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QResizeEvent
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
        return True

    def picture(self, item: Item) -> QImage | None:
        return self.shell.thumbnails.get(item, self.in_real_colours())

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
        picture = QRect(inside.x(), inside.y(), inside.width(), round(inside.width() * self.shell.thumbnails.tallness))
        draw_fitted(painter, QRectF(picture), self.picture(item))
        painter.setFont(option.font)
        self.paint_details(painter, picture, inside.adjusted(0, picture.height(), 0, 0), index.row(), item)
        painter.restore()


def draw_fitted(painter: QPainter, area: QRectF, image: QImage | None) -> None:
    """In the middle of the area, in its own proportions. An image that could not be read gets a sign."""
    if image is None:
        return
    if image.isNull():
        image = qtawesome.icon("mdi6.image-off-outline").pixmap(64, QIcon.Mode.Disabled).toImage()
        room = QSizeF(32, 32)
    else:
        room = area.size()
    fitted = QRectF(QPointF(), QSizeF(image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(area.center())
    painter.drawImage(fitted, image)


def draw_text(painter: QPainter, area: QRect, text: str, colour: str, align: Qt.AlignmentFlag) -> None:
    painter.setPen(QColor(colour))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.drawText(area, align, fitting)


class Grid(QListView):
    """Lists items by name, opens the current one, and marks it.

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
        self.selectionModel().currentChanged.connect(self._open_selected)
        self.clicked.connect(shell.picked)
        for signal in (shell.thumbnails.ready, shell.document.changed, shell.colouring.changed):
            signal.connect(self.viewport().update)

    def show_names(self, names: list[str]) -> None:
        scrolled = self.verticalScrollBar().value()
        self._size_cards()
        self._names.setStringList(names)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def chosen_names(self) -> list[str]:
        names, selection = self._names.stringList(), self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return [names[row] for span in spans for row in range(span.top(), span.bottom() + 1)]

    def mark(self, row: int | None, reveal: bool = True) -> None:
        """Show this row as the open one, without opening anything."""
        self._following = True
        self.setAutoScroll(reveal)
        if row is None:
            self.selectionModel().clear()
        elif not (
            row == self.currentIndex().row() and self.selectionModel().hasSelection()
        ):  # or several would be let go
            self.selectionModel().setCurrentIndex(
                self._names.index(row), QItemSelectionModel.SelectionFlag.ClearAndSelect
            )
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
        opened = self.visualRect(self.currentIndex())
        self._size_cards()
        super().resizeEvent(event)
        if opened.bottom() > 0 and opened.top() < self.height():  # keep it in sight, though the rows break elsewhere
            QTimer.singleShot(0, self, self.reveal)

    def _size_cards(self) -> None:
        room = self.viewport().width() - 2
        width = room // max(1, room // self._least_width)
        taller = (width - 2 * (_GAP + _PADDING)) * (self._shell.thumbnails.tallness - 1)
        self._card.size = QSize(width, width + round(taller + self._card.footer_lines * self.fontMetrics().height()))
        self.setGridSize(self._card.size)

    def _open_selected(self) -> None:
        if not self._following and self.selectionModel().isSelected(self.currentIndex()):
            self._shell.current.open(self.currentIndex().data())
