"""The Health and Prototypes tabs, which show one check of the active run over the project."""

from collections.abc import Sequence

import qtawesome
from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from partlens.project import Item
from partlens.project.runs import active_run
from partlens.search.health_report import HealthReport, Row
from partlens.worker.requests import CheckHealth
from partlens_explorer.actions import Action
from partlens_explorer.panels.grid import Card, Grid, draw_text
from partlens_explorer.panels.inspect.slots import pick_slot
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    choices,
    column,
    dot,
    frame,
    heading,
    label,
    row,
)
from partlens_explorer.state.colouring import DUSTBIN, ColourMode, Swatch, part_swatch
from partlens_explorer.state.inspecting import Inspecting
from partlens_explorer.state.jobs import Lane

_MARKS = {
    "good": ("check-circle", "#009e73"),
    "remark": ("information-outline", "#9aa1ab"),
    "fault": ("alert-circle", "#d55e00"),
}


class Checkup(QObject):
    changed = Signal()

    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell)
        self._shell, self._inspecting = shell, inspecting
        self.report: HealthReport | None = None
        self._slot: int | None = None  # to pick once the example has been read
        shell.commands.add(
            Action(
                "check-health",
                "Check the model",
                "Model/inspect",
                "F4",
                "Look for collapsed, dead and duplicate slots, and for the worst shapes and queries",
                self._check,
                enabled=lambda: shell.colouring.has_model and not shell.jobs.busy_with(CheckHealth),
            )
        )
        shell.document.changed.connect(self._drop_if_stale)
        inspecting.changed.connect(self._pick_slot)

    def open(self, finding: Row, mode: ColourMode) -> None:
        self._shell.colouring.set_mode(mode if finding.slot is None else ColourMode.ATTENTION)
        self._inspecting.show_example(finding.item, finding.text)
        self._slot = finding.slot
        self._pick_slot()

    def _pick_slot(self) -> None:
        if self._slot is not None and self._inspecting.overlay:
            slot, self._slot = self._slot, None
            pick_slot(self._shell, self._inspecting, slot)

    def _check(self) -> None:
        self._shell.show_workspace("Inspect")
        self._shell.jobs.start(CheckHealth(self._shell.project.root), "Checking the model", self._take, lane=Lane.WORK)

    def _take(self, report: HealthReport | None) -> None:
        self.report = report
        self.changed.emit()
        if report:
            self._shell.notices.tell(report.summary)
            self._drop_if_stale()

    def _drop_if_stale(self) -> None:
        with self._shell.notices.reporting():
            if self.report and (not (run := active_run(self._shell.project)) or run.name != self.report.run):
                self._take(None)


class _ReportTab(QStackedWidget):
    def __init__(self, shell: Shell, checkup: Checkup, title: str, text: str) -> None:
        super().__init__()
        self.shell, self.checkup = shell, checkup
        start = row(STRETCH, action_button(shell.commands["check-health"], "primary"), STRETCH)
        self.addWidget(EmptyState("stethoscope", title, text, start))
        checkup.changed.connect(self._follow)

    def draw(self, report: HealthReport) -> None:
        raise NotImplementedError

    def _follow(self) -> None:
        self.setCurrentIndex(self.checkup.report is not None)
        if self.checkup.report:
            self.draw(self.checkup.report)


class HealthTab(_ReportTab):
    def __init__(self, shell: Shell, checkup: Checkup) -> None:
        super().__init__(shell, checkup, "Is the model healthy?", "A check finds collapsed slots, and where it fails.")
        self.summary = label(role="title", wrap=True)
        self.rows = QListWidget(wordWrap=True, accessibleName="Findings", textElideMode=Qt.TextElideMode.ElideNone)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setIconSize(QSize(16, 16))
        self.rows.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.rows.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._findings: dict[int, tuple[Row, ColourMode]] = {}
        again = action_button(shell.commands["check-health"], text="Check again")
        self.addWidget(
            frame(
                column(self.summary, label("Choose a row to open its example.", "small"), self.rows, again, margin=12)
            )
        )
        self.rows.currentRowChanged.connect(self._open)

    def _open(self, place: int) -> None:
        if place in self._findings:
            self.checkup.open(*self._findings[place])

    def draw(self, report: HealthReport) -> None:
        self.summary.setText(report.summary)
        self._findings.clear()
        self.rows.clear()
        for title, rows in report.sections.items():
            header = QListWidgetItem(title.upper(), self.rows)
            header.setFlags(Qt.ItemFlag.NoItemFlags)
            header.setSizeHint(QSize(0, 32))
            against_labels = rows in (report.confusions, report.worst_shapes)
            for finding in rows:
                entry = QListWidgetItem(f"{finding.title}\n{finding.detail}", self.rows)
                if rows is report.checks:
                    icon, colour = _MARKS[finding.verdict]
                    entry.setIcon(qtawesome.icon(f"mdi6.{icon}", color=colour))
                self._findings[self.rows.row(entry)] = (
                    finding,
                    ColourMode.DISAGREEMENT if against_labels else ColourMode.PROTOTYPE,
                )


class _ExampleCard(Card):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.values: list[float] = []

    def in_real_colours(self) -> bool:
        return False

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        draw_text(
            painter, footer, f"{self.values[row]:.0f}", self.shell.theme.colours.muted, Qt.AlignmentFlag.AlignCenter
        )


class _Examples(Grid):
    def __init__(self, shell: Shell) -> None:
        self._values = _ExampleCard(shell)
        super().__init__(shell, self._values, least_width=68)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_examples(self, examples: Sequence[tuple[str, float]]) -> None:
        self._values.values = [value for _, value in examples]
        self.show_names([name for name, _ in examples])


class PrototypesTab(_ReportTab):
    def __init__(self, shell: Shell, checkup: Checkup) -> None:
        super().__init__(
            shell, checkup, "What has each prototype learned?", "A check finds its best and worst parts, and its words."
        )
        self.prototype, self.words = choices("Prototype", {}), label(wrap=True)
        self._best_title, self._worst_title = heading(""), heading("")
        self.best, self.worst = _Examples(shell), _Examples(shell)
        examples: Sequence[QWidget] = (self._best_title, self.best, self._worst_title, self.worst)
        self.addWidget(
            frame(column(self.prototype, heading("Its nearest words"), self.words, *examples, margin=12, spacing=4))
        )
        self.prototype.currentIndexChanged.connect(self._show_prototype)
        for grid in (self.best, self.worst):
            grid.clicked.connect(lambda: shell.colouring.set_mode(ColourMode.PROTOTYPE))

    def draw(self, report: HealthReport) -> None:
        self.prototype.clear()
        for each in report.prototypes:
            swatch = part_swatch(each.part, self.shell.document.parts, "") if each.part else Swatch("dustbin", DUSTBIN)
            self.prototype.addItem(dot(swatch.colour), f"{swatch.text}: {each.share:.0f}% of the points")

    def _show_prototype(self, place: int) -> None:
        if place >= 0 and self.checkup.report:
            report = self.checkup.report.prototypes[place]
            self.words.setText(", ".join(report.words) or "No word of the captions goes to it.")
            self._best_title.setText(f"BEST, by {report.measure}")
            self._worst_title.setText(f"WORST, by {report.measure}")
            self.best.show_examples(report.best)
            self.worst.show_examples(report.worst)
