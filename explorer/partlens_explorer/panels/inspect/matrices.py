"""The slot × prototype assignment, and the correspondence of point slots with text slots."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableWidget, QTableWidgetItem

from partlens.search.readings import SlotOverlay
from partlens_explorer.panels.inspect.base import ReadingPage
from partlens_explorer.panels.inspect.slots import pick_slot
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, label, row, tooltip
from partlens_explorer.state.inspecting import Inspecting


class _Tinted(QStyledItemDelegate):
    """The theme's style sheet would ignore a cell's background."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.fillRect(option.rect, index.data(Qt.ItemDataRole.BackgroundRole))
        super().paint(painter, option, index)


class Matrix(QTableWidget):
    """Values from 0 to 1 in per cent, with a row for each point slot."""

    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(accessibleName=name, wordWrap=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._theme = shell.theme
        self.setProperty("role", "matrix")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        for header, least in ((self.horizontalHeader(), 26), (self.verticalHeader(), 16)):
            header.setMinimumSectionSize(least)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setItemDelegate(_Tinted(self))

    def show_values(self, values: np.ndarray, columns: Sequence[str]) -> None:
        self.setRowCount(len(values))
        self.setColumnCount(len(columns))
        for place, name in enumerate(columns):
            title = QTableWidgetItem(name.replace(" ", "\n", 1))
            title.setToolTip(tooltip(name))
            self.setHorizontalHeaderItem(place, title)
        colours = self._theme.colours
        for (slot, place), value in np.ndenumerate(values):
            cell, tint = QTableWidgetItem(f"{100 * value:.0f}"), QColor(colours.accent)
            tint.setAlphaF(min(float(value), 1))
            cell.setBackground(tint)
            cell.setForeground(
                QColor(colours.on_accent if value > 0.6 else colours.text if value > 0.05 else colours.faint)
            )
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            cell.setToolTip(tooltip(f"Slot {slot + 1} × {columns[place]}: {value:.4f}"))
            self.setItem(slot, place, cell)


class MatricesPanel(ReadingPage):
    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell, inspecting)
        titles = "Slot × prototype, in %", "Point slot × text slot, in %"
        self.assignment, self.correspondence = matrices = [Matrix(shell, title) for title in titles]
        layout = row(margin=8, spacing=14)
        for title, matrix, share in zip(titles, matrices, (3, 2), strict=True):
            layout.addLayout(column(label(title, "small"), matrix, spacing=0), share)
            matrix.cellClicked.connect(lambda slot, _: pick_slot(shell, inspecting, slot))
        self.set_contents(layout)

    def draw(self, overlay: SlotOverlay) -> None:
        names = [swatch.text for swatch in self.shell.colouring.prototype_swatches(overlay)]
        self.assignment.show_values(overlay.points.assignment, names)
        counterparts = self.inspecting.counterparts
        values = counterparts.correspondence if counterparts else np.empty((0, 0))
        self.correspondence.show_values(values, [str(slot + 1) for slot in range(values.shape[1])])
