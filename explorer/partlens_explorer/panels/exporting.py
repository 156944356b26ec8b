"""Exporting, which asks before it replaces anything."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from partlens.worker.requests import Export
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog, Mode, PathField, ask, show_report
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import choices, form

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport


class ExportDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Export", "Export")
        self._shell = shell
        self.format = choices("Format", {each.text: name for name, each in shell.traits.formats.items()})
        self.out = PathField("Export to", Mode.Directory)
        self.suggestions = QCheckBox("Include suggested parts that nobody has confirmed", checked=True)
        fields = form({"Format": self.format, "To": self.out.with_button(), "": self.suggestions})
        self.fill(fields, width=600)
        fields.setRowVisible(self.suggestions, shell.current is shell.scene)
        self._proposed = ""
        self.format.currentIndexChanged.connect(self._propose_place)
        self.out.textChanged.connect(lambda: self.go.setEnabled(self.out.path is not None))
        self.accepted.connect(self._export)
        self._propose_place()

    def _propose_place(self) -> None:
        name = self.format.currentData()
        suffix = self._shell.traits.formats[name].suffix
        self.out.mode = Mode.AnyFile if suffix else Mode.Directory
        if self.out.text() == self._proposed:
            self._proposed = str(Path.home() / f"{self._shell.project.root.name}-{name}{suffix}")
            self.out.setText(self._proposed)

    def _export(self) -> None:
        assert self.out.path is not None
        root = self._shell.project.root
        _start(self._shell, Export(root, self.out.path, self.format.currentData(), self.suggestions.isChecked()))


def _start(shell: Shell, request: Export) -> None:
    def finish(report: "ExportReport | None") -> None:
        if report is None:
            what = "already exists" if shell.traits.formats[request.format].suffix else "holds files of the same names"
            text = f"{request.out} {what}. Nothing has been written yet."
            ask(
                shell,
                "Replace what is there?",
                text,
                "Replace",
                lambda: _start(shell, replace(request, overwrite=True)),
            )
            return
        headline = report.summary().splitlines()[0]
        shell.notices.tell(headline)
        if report.notes:
            show_report(shell, "Export finished", headline, {"Notes": [(note, "") for note in report.notes]})

    shell.jobs.start(request, "Exporting", finish)


def install(shell: Shell) -> None:
    shell.commands.add(
        Action(
            "export",
            "Export…",
            "File/exchange",
            "Ctrl+E",
            "Write the project's labels and captions for other programs",
            lambda: ExportDialog(shell).open(),
            "export",
            lambda: shell.catalogue.any_items,
        )
    )
