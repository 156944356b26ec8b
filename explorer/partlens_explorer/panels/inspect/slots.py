"""The Slots tab: each slot's activation and prototype, and what the ranking would be without it."""

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QSlider,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from partlens.project import Part
from partlens.search.readings import SlotOverlay
from partlens_explorer.actions import Action
from partlens_explorer.panels.inspect.base import ReadingPage
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    action_button,
    button,
    choices,
    column,
    dot,
    eliding,
    fill,
    heading,
    label,
    row,
    scrolling,
    tooltip,
)
from partlens_explorer.state.colouring import ColourMode, numbered_colour
from partlens_explorer.state.inspecting import Focus, Inspecting

WORKSPACE = "Inspect"
_ACTIVE = 2  # the column
_SHARES = Qt.ItemDataRole.UserRole


class _ActivationBar(QStyledItemDelegate):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._theme = shell.theme

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        colours, left = self._theme.colours, option.rect.left() + option.fontMetrics.horizontalAdvance("0.00") + 12
        bar = QRectF(left, option.rect.center().y() - 3, option.rect.right() - 4 - left, 8)
        painter.fillRect(bar, QColor(colours.line))
        piece = QRectF(bar.left(), bar.top(), 0, bar.height())
        for share, colour in zip(index.data(_SHARES), (colours.muted, colours.accent), strict=True):
            piece = QRectF(piece.right(), bar.top(), share * bar.width(), bar.height())
            painter.fillRect(piece, QColor(colour))


class SlotsTab(ReadingPage):
    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell, inspecting)
        self._add_actions()
        self._title, self._run = eliding("title"), label(role="muted")
        self.iteration = QSlider(Qt.Orientation.Horizontal, minimum=1, pageStep=1, accessibleName="Iteration")
        self._iteration_text = label(role="muted")
        self.table = self._make_table()
        self.force, self._restore = choices("Prototype", {}), button("Reset")
        self._mute = action_button(shell.commands["mute-slot"], text="Mute")
        self._correct = action_button(shell.commands["label-slot"])
        self._what_if, self.standing = heading(""), label(wrap=True)
        key = label("The bar's grey part is the image prior; the blue is the slot's own estimate.", "small", wrap=True)
        what_if = row(self._mute, self.force, self._restore, spacing=6)
        what_if.setStretch(1, 1)
        top = (self._title, self._run, row(self._iteration_text, self.iteration), self.table, key)
        self.set_contents(
            scrolling(column(*top, self._what_if, what_if, self.standing, self._correct, STRETCH, margin=12, spacing=6))
        )

        self.iteration.valueChanged.connect(lambda number: shell.colouring.choose(iteration=number - 1))
        self.table.itemSelectionChanged.connect(self._pick_row)
        self.table.cellEntered.connect(lambda slot, _: inspecting.hover(Focus("slot", slot)))
        self.force.activated.connect(lambda: inspecting.alter(shell.colouring.slot, prototype=self.force.currentData()))
        self._restore.clicked.connect(inspecting.restore)
        inspecting.altered.connect(self.refresh)
        inspecting.focused.connect(self._mark_picked)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.inspecting.hover(None)
        return False

    def draw(self, overlay: SlotOverlay) -> None:
        colouring, item, iterations = self.shell.colouring, self.shell.scene.item, len(overlay.points.attention)
        self._title.setText(item.name if item else "")
        self._run.setText(f"As run {overlay.run} sees it")
        with QSignalBlocker(self.iteration):
            self.iteration.setMaximum(iterations)
            self.iteration.setValue(colouring.iteration % iterations + 1)
        self._iteration_text.setText(f"Iteration {self.iteration.value()} of {iterations}")
        self._fill_table(overlay)
        self._show_what_if(overlay)
        self._mark_picked()
        self.shell.commands.refresh()

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, 4, showGrid=False, tabKeyNavigation=False, wordWrap=False, mouseTracking=True)
        table.setHorizontalHeaderLabels(["Slot", "Goes to", "Active", "Points"])
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setItemDelegateForColumn(_ACTIVE, _ActivationBar(self.shell))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        table.viewport().installEventFilter(self)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        for place, width in ((0, 46), (_ACTIVE, 86), (3, 50)):
            header.resizeSection(place, width)
        return table

    def _add_actions(self) -> None:
        shell, inspecting = self.shell, self.inspecting

        def ready() -> bool:
            return shell.workspace == WORKSPACE and inspecting.overlay is not None

        shell.commands.add(
            Action(
                "next-slot", "Next slot", "Model/inspect", "J", "Pick the next slot", self._next_slot, enabled=ready
            ),
            Action(
                "mute-slot",
                "Mute the slot",
                "Model/inspect",
                "Z",
                "See how the shape would rank without the chosen slot",
                lambda: inspecting.alter(shell.colouring.slot, muted=shell.colouring.slot not in inspecting.muted),
                enabled=ready,
            ),
            Action(
                "label-slot",
                "Label the slot's points as its part",
                "Model/inspect",
                "Shift+L",
                "Correct the labels of the points that the chosen slot wins",
                self._label_points,
                enabled=lambda: ready() and self._correction(),
            ),
        )

    def _fill_table(self, overlay: SlotOverlay) -> None:
        arrays, inspecting = overlay.points, self.inspecting
        prototypes, count = self.shell.colouring.prototype_swatches(overlay), len(arrays.activation)
        won = np.bincount(arrays.attention[self.shell.colouring.iteration].argmax(axis=0), minlength=count)
        self.table.setRowCount(count)
        for slot, weights in enumerate(arrays.assignment):
            best = prototypes[inspecting.forced.get(slot, weights.argmax())]
            how = (
                "muted"
                if slot in inspecting.muted
                else "forced"
                if slot in inspecting.forced
                else f"{weights.max():.0%}"
            )
            cells = [
                QTableWidgetItem(dot(numbered_colour(slot)), str(slot + 1)),
                QTableWidgetItem(f"{best.text} {how}"),
                QTableWidgetItem(f"{arrays.activation[slot]:.2f}"),
                QTableWidgetItem(f"{won[slot] / won.sum():.0%}"),
            ]
            prior, own = float(arrays.from_prior[slot]), float(arrays.from_estimate[slot])
            cells[_ACTIVE].setData(_SHARES, (prior, own))
            cells[_ACTIVE].setToolTip(f"{prior:.2f} from the image prior + {own:.2f} from its own estimate")
            cells[1].setToolTip(
                tooltip("\n".join(f"{weights[n]:.1%}  {prototypes[n].text}" for n in np.argsort(-weights)))
            )
            for place, cell in enumerate(cells):
                if not won[slot]:
                    cell.setForeground(QColor(self.shell.theme.colours.muted))
                self.table.setItem(slot, place, cell)
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + self.table.verticalHeader().length() + 2
        )

    def _show_what_if(self, overlay: SlotOverlay) -> None:
        inspecting, slot = self.inspecting, self.shell.colouring.slot
        swatches = self.shell.colouring.prototype_swatches(overlay)
        self._what_if.setText(f"WHAT IF SLOT {slot + 1} WERE DIFFERENT")
        self._mute.setText("Unmute" if slot in inspecting.muted else "Mute")
        fill(self.force, {"Force to…": None} | {swatch.text: place for place, swatch in enumerate(swatches)})
        self.force.setCurrentIndex(inspecting.forced.get(slot, -1) + 1)
        changed = bool(inspecting.muted or inspecting.forced)
        self._restore.setEnabled(changed)
        part = self._correction()
        self._correct.setText(f"Label its points as {part.name}".replace("&", "&&") if part else "Label its points")
        if inspecting.standings:
            before, after = inspecting.standings
            text = (
                f"For the caption, this shape ranks {before.rank:,} of {before.among:,}, with {before.hit.score:.3f}."
            )
            self.standing.setText(text + f" It would rank {after.rank:,}, with {after.hit.score:.3f}." * changed)
        else:
            waiting = inspecting.problem or "Ranking…"
            self.standing.setText(
                waiting if inspecting.text.strip() else "Type a caption under the 3D view to rank by."
            )

    def _correction(self) -> Part | None:
        """The part that the chosen slot goes to, if it wins points and the item can have that part."""
        overlay, colouring = self.inspecting.overlay, self.shell.colouring
        if overlay is None or colouring.slot not in overlay.points.attention[colouring.iteration].argmax(axis=0):
            return None
        place = self.inspecting.forced.get(colouring.slot, overlay.points.assignment[colouring.slot].argmax())
        return next((part for part in self.shell.scene.parts if [part.id] == overlay.parts[place : place + 1]), None)

    def _label_points(self) -> None:
        overlay, colouring, scene = self.inspecting.overlay, self.shell.colouring, self.shell.scene
        if overlay and (part := self._correction()):
            scene.select(overlay.slots(colouring.iteration) == colouring.slot)
            scene.label_selection(part)
            scene.select(None)

    def _next_slot(self) -> None:
        assert self.inspecting.overlay is not None
        picked, count = self.inspecting.picked, len(self.inspecting.overlay.points.activation)
        pick_slot(self.shell, self.inspecting, (picked.number + 1) % count if picked and picked.kind == "slot" else 0)

    def _pick_row(self) -> None:
        if rows := self.table.selectionModel().selectedRows():
            pick_slot(self.shell, self.inspecting, rows[0].row())

    def _mark_picked(self) -> None:
        picked = self.inspecting.picked
        with QSignalBlocker(self.table):
            if picked and picked.kind == "slot":
                self.table.selectRow(picked.number)
            else:
                self.table.clearSelection()


def pick_slot(shell: Shell, inspecting: Inspecting, slot: int) -> None:
    if not shell.colouring.mode.needs_model:
        shell.colouring.set_mode(ColourMode.SLOT)
    inspecting.pick(Focus("slot", slot))
    shell.colouring.choose(slot)
