"""The Slots tab: how active each of the model's slots is on the open item, and which prototype it goes to."""

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTableWidget, QTableWidgetItem

from partlens.search.results import SlotOverlay
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, EmptyState, column, dot, eliding, frame, label, tooltip
from partlens_explorer.state.colouring import ColourMode, numbered_colour


class SlotsTab(QStackedWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._shown: SlotOverlay | None = None
        self._title, self._run = eliding("title"), label(role="muted")
        self.table = QTableWidget(0, 4, showGrid=False, tabKeyNavigation=False, wordWrap=False)
        self.table.setHorizontalHeaderLabels(["Slot", "Goes to", "Active", "Points"])
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        hint = "Choose a slot to select its points. Point at a row for all its prototypes."
        self.empty = EmptyState("layers-search-outline", "", "")
        self.addWidget(self.empty)
        layout = column(self._title, self._run, self.table, label(hint, "muted", wrap=True), STRETCH, margin=12)
        layout.setStretch(2, 100)
        self.addWidget(frame(layout))
        self.table.selectionModel().currentRowChanged.connect(self._select_slot)
        shell.colouring.changed.connect(self._show)
        shell.scene.opened.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        colouring, item = self._shell.colouring, self._shell.scene.item
        colouring.want_overlay()
        overlay = colouring.overlay
        self.setCurrentIndex(overlay is not None)
        if item is None:
            self.empty.say("No item is open", "Choose one in the browser.")
        elif overlay is None:
            problem = colouring.overlay_problem
            self.empty.say("No slots to show" if problem else "Reading this item…", problem)
        elif overlay is not self._shown:
            self._shown = overlay
            self._title.setText(item.name)
            self._run.setText(f"As run {overlay.run} sees it")
            self._fill(overlay)

    def _fill(self, overlay: SlotOverlay) -> None:
        prototypes = self._shell.colouring.prototype_swatches(overlay)
        self.table.setRowCount(0)
        self.table.setRowCount(len(overlay.activation))
        for slot, (activation, weights) in enumerate(zip(overlay.activation, overlay.assignment, strict=True)):
            best, won = prototypes[weights.argmax()], np.mean(overlay.slots == slot)
            cells = [
                QTableWidgetItem(dot(numbered_colour(slot)), str(slot + 1)),
                QTableWidgetItem(dot(best.colour), f"{best.text} {weights.max():.0%}"),
                QTableWidgetItem(f"{activation:.2f}"),
                QTableWidgetItem(f"{won:.0%}"),
            ]
            every = "\n".join(f"{weights[place]:.1%}  {prototypes[place].text}" for place in np.argsort(-weights))
            for place, cell in enumerate(cells):
                cell.setToolTip(tooltip(every))
                if not won:
                    cell.setForeground(QColor(self._shell.theme.colours.muted))
                self.table.setItem(slot, place, cell)

    def _select_slot(self, index: QModelIndex) -> None:
        overlay = self._shell.colouring.overlay
        if overlay is not None and index.isValid():
            if not self._shell.colouring.mode.needs_model:
                self._shell.colouring.set_mode(ColourMode.SLOT)
            self._shell.scene.select(overlay.slots == index.row())
