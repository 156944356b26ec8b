"""The Mapping workspace: what each source label or segment has become, beside the taxonomy."""

from functools import partial
from itertools import islice

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from partlens.project import Part, Segment
from partlens.project.sources import SourceGroup, label_groups, source_groups
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    button,
    choices,
    clear,
    column,
    count,
    dot,
    frame,
    label,
    row,
    tooltip,
)
from partlens_explorer.panels.workbench.examples import draw_segments
from partlens_explorer.panels.workbench.taxonomy import TaxonomyEditor
from partlens_explorer.state.colouring import UNNAMED, segment_swatch

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = ("Source label", "Part", "Status", "Segments", "Items", "Points", "Examples")
_PICTURES = len(_COLUMNS) - 1
_ROW_HEIGHT = 68
_DIGITS = range(Qt.Key.Key_0, Qt.Key.Key_9 + 1)
_WINDOWS_OWN = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class _Groups(QAbstractTableModel):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self.groups: list[SourceGroup] = []

    def show(self, groups: list[SourceGroup]) -> None:
        self.beginResetModel()
        self.groups = groups
        self._several_categories = len({group.category for group in groups}) > 1
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.groups)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        return {
            Qt.ItemDataRole.DisplayRole: _COLUMNS[section],
            Qt.ItemDataRole.TextAlignmentRole: _alignment(section),
        }.get(Qt.ItemDataRole(role))

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        group, place = self.groups[index.row()], index.column()
        swatch = segment_swatch(Segment(0, 0, "", group.part, group.status, None), self._shell.document.parts)
        if role == Qt.ItemDataRole.DisplayRole:
            source = (f"{group.category}: " if self._several_categories else "") + (group.source or "(none)")
            status = (group.status or "") if group.confidence is None else f"{group.confidence:.0%} sure"
            numbers = (f"{number:,}" for number in (group.segments, group.items, group.points))
            return (source, swatch.text, status, *numbers, "")[place]
        if role == Qt.ItemDataRole.DecorationRole and place == 1:
            return dot(swatch.colour)
        if role == Qt.ItemDataRole.ToolTipRole and place == 0:
            return tooltip(group.source)
        return _alignment(place) if role == Qt.ItemDataRole.TextAlignmentRole else None


def _alignment(place: int) -> Qt.AlignmentFlag:
    sideways = (
        Qt.AlignmentFlag.AlignCenter
        if place == _PICTURES
        else Qt.AlignmentFlag.AlignRight
        if place > 2
        else Qt.AlignmentFlag.AlignLeft
    )
    return sideways | Qt.AlignmentFlag.AlignVCenter


class _Pictures(QStyledItemDelegate):
    def __init__(self, shell: Shell, model: _Groups) -> None:
        super().__init__(shell)
        self._shell, self._model = shell, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area, side = option.rect, _ROW_HEIGHT - 4
        members = self._model.groups[index.row()].members()
        for place, (item, segments) in enumerate(islice(members, (area.width() - 16) // side)):
            picture = QRect(area.x() + 16 + place * side, area.y() + 2, side, side)
            draw_segments(self._shell, painter, picture, self._shell.project.item(item), frozenset(segments))


class _Table(QTableView):
    """Takes the digits itself, since the window's follow the open item's category and not the row's."""

    digit_pressed = Signal(int)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _DIGITS and not event.modifiers() & _WINDOWS_OWN:
            self.digit_pressed.emit(_DIGITS.index(event.key()))
        else:
            super().keyPressEvent(event)


class MappingTable(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self.model = shell, _Groups(shell)
        self._all: list[SourceGroup] = []
        self.scope = choices("Scope", {"Whole project": False, "The open item": True})
        self.scope.setMinimumWidth(150)
        self.filter = QLineEdit(placeholderText="Filter source labels", clearButtonEnabled=True)
        self.filter.setMaximumWidth(240)
        self.table = _Table(showGrid=False, wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self.model)
        self.table.setItemDelegateForColumn(_PICTURES, _Pictures(shell, self.model))
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setHighlightSections(False)
        for place, width in enumerate((170, 130, 90, 80, 70, 100)):
            header.resizeSection(place, width)
        header.setSectionResizeMode(_PICTURES, QHeaderView.ResizeMode.Stretch)
        self._hint, self._buttons = label(role="muted"), row(spacing=4)
        top = row(label("Mapping table", "title"), STRETCH, self.filter, self.scope)
        self.setLayout(column(top, self.table, row(self._hint, self._buttons, STRETCH), spacing=10, margin=14))

        self.scope.currentIndexChanged.connect(self._load)
        self.filter.textChanged.connect(self._list)
        self.table.selectionModel().selectionChanged.connect(self._offer_parts)
        self.table.digit_pressed.connect(self._take_digit)
        self.table.activated.connect(self._open_example)
        shell.document.changed.connect(self._load)
        shell.scene.opened.connect(lambda: self._load() if self.scope.currentData() else None)
        shell.thumbnails.ready.connect(self.table.viewport().update)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()
        self.table.setFocus()

    def _load(self) -> None:
        if self.isVisible():
            item, one = self._shell.scene.item, self.scope.currentData()
            read = partial(source_groups, item=item if one else None)
            self._shell.background.ask(self, (lambda _: []) if one and item is None else read, self._take)
            self._offer_parts()

    def _take(self, groups: list[SourceGroup]) -> None:
        self._all = groups
        self._list()

    def _list(self) -> None:
        current, scrolled = self.table.currentIndex().row(), self.table.verticalScrollBar().value()
        wanted = self.filter.text().strip().casefold()
        self.model.show([group for group in self._all if wanted in group.source.casefold()])
        self.table.setCurrentIndex(self.model.index(min(max(current, 0), len(self.model.groups) - 1), 0))
        self.table.verticalScrollBar().setValue(scrolled)
        self._offer_parts()

    def _chosen(self) -> tuple[list[SourceGroup], list[Part]]:
        """The selected rows, and the parts that all of them can be given. None can while the rows are outdated."""
        if self._shell.background.is_reading(self):
            return [], []
        groups = [self.model.groups[index.row()] for index in self.table.selectionModel().selectedRows()]
        categories = {group.category for group in groups}
        return groups, self._shell.document.parts_of(categories.pop()) if len(categories) == 1 else []

    def _offer_parts(self) -> None:
        groups, parts = self._chosen()
        clear(self._buttons)
        if parts:
            self._hint.setText(f"Label {count(sum(group.segments for group in groups), 'segment')} as")
        elif self._shell.background.is_reading(self):
            self._hint.setText("Counting the segments…")
        else:
            self._hint.setText(
                "Choose rows of one category that has parts." if self.model.groups else "Nothing to map."
            )
        for number, part in [*enumerate(parts, 1), (0, None)] if parts else []:
            choice = button(f"{number if number < 10 else ''}  {part.name if part else 'no part'}")
            choice.setIcon(dot(part.colour if part else UNNAMED))
            choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            choice.setMinimumWidth(40)
            choice.clicked.connect(partial(self._label, part))
            self._buttons.addWidget(choice)

    def _take_digit(self, digit: int) -> None:
        if self._shell.background.is_reading(self):
            self._shell.notices.tell("The table is being counted again. Press the key once it is done.")
        parts = self._chosen()[1]
        if parts and digit <= len(parts):
            self._label(parts[digit - 1] if digit else None)

    def _label(self, part: Part | None) -> None:
        groups = self._chosen()[0]
        segments = count(sum(group.segments for group in groups), "segment")
        summary = f"Label {segments} as {part.name if part else 'no part'} in the mapping table"
        document, size = self._shell.document, sum(group.segments for group in groups)
        document.edit(
            summary, lambda edit: label_groups(edit, groups, part.id if part else None, document.progress), size
        )

    def _open_example(self, index: QModelIndex) -> None:
        item, segments = next(self.model.groups[index.row()].members())
        self._shell.show_workspace("Annotate")
        self._shell.scene.open(item)
        self._shell.scene.select_segments(segments)


def install(shell: Shell) -> None:
    table, editor = (frame(row(panel(shell)), "card") for panel in (MappingTable, TaxonomyEditor))
    editor.setFixedWidth(380)
    page = frame(row(table, editor, spacing=12, margin=12), "canvas")
    shell.add_workspace("Mapping", "table-arrow-right", "Map source labels to parts, and edit the taxonomy", page=page)
