"""The Parts tab: the digit keys, the guideline of the part in hand, and the item's segments."""

from collections import Counter
from functools import partial

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QPushButton, QTableView, QWidget

from partlens.project import Part, Segment
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    action_button,
    clear,
    column,
    count,
    dot,
    eliding,
    frame,
    heading,
    label,
    row,
    styled,
    tooltip,
)
from partlens_explorer.state.colouring import UNNAMED, segment_swatch

Index = QModelIndex | QPersistentModelIndex
_NO_PART = "For stray points and whatever belongs to none of the parts."


class PartButton(QPushButton):
    entered = Signal()

    def __init__(self, key: str, name: str, colour: str) -> None:
        super().__init__(accessibleName=name)
        styled(self, "row")
        self.share = label(role="muted")
        mark = QLabel(pixmap=dot(colour).pixmap(16))
        layout = row(label(key, "key") if key else label(), mark, label(name), STRETCH, self.share)
        layout.setContentsMargins(6, 5, 8, 5)
        self.setLayout(layout)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.entered.emit()


class SegmentTable(QAbstractTableModel):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self.segments: list[Segment] = []

    def show(self, segments: list[Segment]) -> None:
        if segments and len(segments) == len(self.segments):  # keeps the scroll position through a relabel
            self.segments = segments
            self.dataChanged.emit(self.index(0, 0), self.index(len(segments) - 1, 2))
        else:
            self.beginResetModel()
            self.segments = segments
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.segments)

    def columnCount(self, parent: Index | None = None) -> int:
        return 3

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        segment, place = self.segments[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            status = f"{segment.confidence:.0%} sure" if segment.status == "suggested" else segment.status or ""
            part = segment_swatch(segment, self._shell.document.parts).text
            return (part, f"#{segment.id}  {'' if segment.name == part else segment.name}", status)[place]
        if role == Qt.ItemDataRole.DecorationRole and place == 0:
            return dot(segment_swatch(segment, self._shell.document.parts).colour)
        if role == Qt.ItemDataRole.ForegroundRole and place > 0:
            return self._shell.palette().placeholderText()
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"Segment {segment.id} {segment.name}\n{count(segment.size, 'point')}")
        return None


class PartsTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._parts: list[Part] | None = None
        self._following = False
        self.buttons: dict[str | None, PartButton] = {}
        self._title, self._selected = eliding("title"), label(role="muted")
        self._keys = column(spacing=0)
        self.guideline = label(role="muted", wrap=True)
        self.guideline.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.guideline.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._model = SegmentTable(shell)
        self.table = QTableView(showGrid=False, tabKeyNavigation=False, wordWrap=False)
        self.table.setModel(self._model)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.hide()
        self._confirm = action_button(shell.commands["confirm"], "primary", "Confirm suggestions  (Y)")
        self._map = action_button(shell.commands["map"], text="Suggest parts")
        self._guide_box = frame(column(self.guideline, shell.under_guideline, margin=9), "inset")
        self.setLayout(
            column(
                *(self._title, self._keys, self._guide_box, row(heading("Segments"), STRETCH, self._selected)),
                *(self.table, self._confirm, self._map),
                margin=12,
            )
        )
        self.table.selectionModel().selectionChanged.connect(self._select_rows)
        shell.scene.item_changed.connect(self._show_item)
        shell.document.parts_changed.connect(self._show_item)
        shell.scene.selection_changed.connect(self._show_selection)
        self._show_item()

    def _show_item(self) -> None:
        scene = self._shell.scene
        segments = list(scene.shape.segments.values()) if scene.shape else []
        if scene.parts != self._parts:
            self._show_parts(scene.parts)
        self._title.setText(scene.item.name if scene.item else "No item is open")
        sizes: Counter[str | None] = Counter()
        for segment in segments:
            sizes[segment.part] += segment.size if segment.status else 0
        for part_id, button in self.buttons.items():
            button.share.setText(f"{sizes[part_id] / scene.item.points:.0%}" if scene.item and sizes[part_id] else "")
        self._model.show(segments)
        self._confirm.setVisible(any(segment.status == "suggested" for segment in segments))
        self._map.setVisible(any(segment.status is None for segment in segments))
        self._show_selection()

    def _show_parts(self, parts: list[Part]) -> None:
        self._parts, self.buttons = parts, {}
        clear(self._keys)
        keyed: list[tuple[str, Part | None]] = [
            (str(number) if number < 10 else "", part) for number, part in enumerate(parts, 1)
        ]
        for key, part in [*keyed, ("0", None)] if parts else []:
            button = PartButton(key, *((part.name, part.colour) if part else ("no part", UNNAMED)))
            button.clicked.connect(partial(self._pick, part))
            button.entered.connect(partial(self._show_guideline, part))
            self._keys.addWidget(button)
            self.buttons[part.id if part else None] = button

    def _pick(self, part: Part | None) -> None:
        self._shell.pick_part(part)

    def _show_guideline(self, part: Part | None) -> None:
        text = f"{part.name.capitalize()}: {part.guideline or 'no guideline yet.'}" if part else _NO_PART
        self._guide(text, part)

    def _guide(self, text: str, part: Part | None = None) -> None:
        self.guideline.setText(text)
        self._shell.guideline_shown.emit(part)

    def _show_selection(self) -> None:
        scene, parts = self._shell.scene, self._shell.document.parts
        chosen = set(scene.selected_segments)
        self._selected.setText(f"{count(scene.selected_count, 'point')} selected" if chosen else "")
        named = {segment.part for segment in self._model.segments if segment.id in chosen}
        if len(named) == 1 and (part := parts.get(named.pop() or "")):
            self._show_guideline(part)
        elif scene.parts and chosen:
            self._guide("Press a digit to give the selection that part. Point at a part for its guideline.")
        elif scene.parts:
            self._guide("Click a segment, or press N for the next one. Then press its part's digit.")
        else:
            self._guide("This category has no parts yet. Choose one on the Item tab, or add parts to it.")
        self._guide_box.setVisible(scene.shape is not None)
        if not self._following:
            self._mark_rows([place for place, segment in enumerate(self._model.segments) if segment.id in chosen])

    def _mark_rows(self, places: list[int]) -> None:
        marked = QItemSelection()
        for place in places:
            marked.select(self._model.index(place, 0), self._model.index(place, 2))
        self._following = True
        self.table.selectionModel().select(marked, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if places:
            first = self._model.index(places[0], 0)
            self.table.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        self._following = False

    def _select_rows(self) -> None:
        if not self._following:
            self._following = True
            rows = self.table.selectionModel().selectedRows()
            self._shell.scene.select_segments(self._model.segments[index.row()].id for index in rows)
            self._following = False
