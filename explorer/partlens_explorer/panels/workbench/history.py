"""The History tab: everyone's edits, newest first, with author and time."""

from datetime import datetime

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QListView,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from partlens.project import HistoryEntry
from partlens_explorer.actions import Action
from partlens_explorer.panels.grid import draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, EmptyState, column, row, tool_button, tooltip

Index = QModelIndex | QPersistentModelIndex
_PAGE = 200


def byline(entry: HistoryEntry) -> str:
    time = datetime.fromisoformat(entry.time).astimezone()
    shown = f"{time:%H:%M}" if time.date() == datetime.now().date() else f"{time:%Y-%m-%d %H:%M}"
    return "  ·  ".join((entry.author, shown, *entry.remarks))


class _Entries(QAbstractListModel):
    """Reads a page at a time, as the list is scrolled."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._history = shell.project.history
        self._item: int | None = None
        self._more = False
        self.entries: list[HistoryEntry] = []

    def load(self, item: int | None) -> None:
        self.beginResetModel()
        self._item, self.entries = item, self._history.entries(_PAGE, item=item)
        self._more = len(self.entries) == _PAGE
        self.endResetModel()

    def canFetchMore(self, parent: Index) -> bool:
        return self._more

    def fetchMore(self, parent: Index) -> None:
        older = self._history.entries(_PAGE, len(self.entries), self._item)
        self._more = len(older) == _PAGE
        if older:
            self.beginInsertRows(parent, len(self.entries), len(self.entries) + len(older) - 1)
            self.entries += older
            self.endInsertRows()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        entry = self.entries[index.row()]
        text = f"{entry.summary}\n{byline(entry)}"
        return (
            text
            if role == Qt.ItemDataRole.DisplayRole
            else tooltip(text)
            if role == Qt.ItemDataRole.ToolTipRole
            else None
        )


class _TwoLines(QStyledItemDelegate):
    def __init__(self, shell: Shell, model: _Entries) -> None:
        super().__init__(shell)
        self._shell, self._model = shell, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, 2 * option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours = self._model.entries[index.row()], self._shell.theme.colours
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.chosen))
        area = option.rect.adjusted(6, 6, -6, -6)
        summary = " ".join(entry.summary.split())
        draw_text(painter, area, summary, colours.text if entry.stands else colours.faint, Qt.AlignmentFlag.AlignTop)
        draw_text(painter, area, byline(entry), colours.muted, Qt.AlignmentFlag.AlignBottom)


class HistoryTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, _Entries(shell)
        self.only_item = QCheckBox("This item only")
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_TwoLines(shell, self._model))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.list)
        self._pages.addWidget(EmptyState("history", "No edits yet", "Every edit is saved at once and listed here."))
        buttons = (tool_button(shell.commands[name]) for name in ("undo", "redo"))
        self.setLayout(column(row(self.only_item, STRETCH, *buttons, spacing=2), self._pages, margin=12))
        self.only_item.toggled.connect(self._load)
        self.list.selectionModel().selectionChanged.connect(self._open_item)
        shell.document.changed.connect(self._load)
        shell.current.opened.connect(lambda: self._load() if self.only_item.isChecked() else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def come_forward(self) -> None:
        self._shell.show_tab(self)
        self.list.setFocus()

    def _load(self) -> None:
        if self.isVisible():
            item = self._shell.current.item
            self._model.load(item.id if item and self.only_item.isChecked() else None)
            self._pages.setCurrentIndex(not self._model.entries)

    def _open_item(self) -> None:
        shown = {item.id for item in (self._shell.scene.item, self._shell.photo.item) if item}
        for index in self.list.selectedIndexes():
            items = self._shell.project.history.items_of(self._model.entries[index.row()].revision)
            if items and shown.isdisjoint(items):
                self._shell.open_item(items[0])


def install(shell: Shell) -> None:
    tab = HistoryTab(shell)
    shell.add_tab("Annotate", "History", tab)
    shell.commands.add(
        Action("history", "History", "Edit", "Ctrl+H", "See who changed what, and when", tab.come_forward, "history")
    )
