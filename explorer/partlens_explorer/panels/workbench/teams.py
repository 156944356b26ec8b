"""The File menu's actions for working with others: batches, edits files, merging and backup."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSpinBox

from partlens.project.copies import backup_name, share_of
from partlens.worker import requests
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog, Mode, PathField, choose_paths, show_report
from partlens_explorer.panels.saving import save_as
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, count, form, label, row
from partlens_explorer.state.catalogue import items_named

if TYPE_CHECKING:
    from partlens.exchange.team_tally import MergeReport

_KINDS = "Partlens edits (*.edits);;All files (*)"


class BatchDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Cut a batch", "Cut")
        self._shell, self._listed = shell, shell.catalogue.settled_names()
        self.folder = PathField("Folder for the batch", Mode.Directory)
        self.folder.setText(f"{shell.project.root}-batch")
        self.number, self.shares = QSpinBox(minimum=1, maximum=1), QSpinBox(minimum=1, maximum=len(self._listed))
        self._size = label(role="muted")
        text = (
            "A batch is a project of its own, made of the items that the browser lists. Whoever works on it exports "
            "their edits, and you merge them here."
        )
        share = row(self.number, label("of"), self.shares, self._size, STRETCH)
        self.fill(label(text, wrap=True), form({"Folder": self.folder.with_button(), "Share": share}))
        self.shares.valueChanged.connect(self.number.setMaximum)
        for box in (self.number, self.shares):
            box.valueChanged.connect(self._count)
        self.folder.textChanged.connect(lambda: self.go.setEnabled(self.folder.path is not None))
        self.accepted.connect(self._cut)
        self.rejected.connect(lambda: shell.background.withdraw(self))
        self._count()

    def _count(self) -> None:
        names, share = self._listed, (self.number.value(), self.shares.value())
        self._size.setText("Counting…")
        self._shell.background.ask(
            self,
            lambda project: tuple(item.id for item in share_of(project, items_named(project, names), *share)),
            self._take,
        )

    def _take(self, chosen: tuple[int, ...]) -> None:
        self._chosen = chosen
        self._size.setText(count(len(chosen), "item"))

    def _cut(self) -> None:
        shell, folder = self._shell, self.folder.path
        shell.background.finish(self)
        if folder:
            request = requests.CutBatch(shell.project.root, self._chosen, folder)
            shell.jobs.start(
                request,
                "Cutting a batch",
                lambda items: shell.notices.tell(f"Cut {count(items, 'item')} into {folder}."),
            )


def merge_files(shell: Shell, paths: Sequence[Path]) -> None:
    def show(reports: list["MergeReport"]) -> None:
        text = "\n\n".join(report.summary for report in reports)
        if any(report.conflicts for report in reports):
            text += "\n\nThe conflicts are first in the review queue: press R."
        skipped = [entry for report in reports for entry in report.unmatched.items()]
        show_report(shell, "Merged", text, {"Items that were skipped": skipped})

    request = requests.MergeEdits(shell.project.root, tuple(paths), shell.project.history.author)
    shell.jobs.start(request, "Merging edits", show)


def _export_edits(shell: Shell, path: Path) -> None:
    request = requests.ExportEdits(shell.project.root, path)
    shell.jobs.start(request, "Exporting edits", lambda exported: shell.notices.tell(str(exported)))


def _back_up(shell: Shell) -> None:
    folder = backup_name(shell.project)
    text = f"The backup is in {folder}. To restore it, open it like any project."
    request = requests.BackUp(shell.project.root, folder)
    shell.jobs.start(request, "Backing up", lambda _: show_report(shell, "Backed up", text, {}))


def install(shell: Shell) -> None:
    shell.commands.add(
        Action(
            "batch",
            "Cut a batch…",
            "File/team",
            "Ctrl+Alt+B",
            "Make a smaller project of the listed items, for someone else",
            lambda: BatchDialog(shell).open(),
            "content-cut",
            enabled=lambda: shell.catalogue.names,
        ),
        Action(
            "export-edits",
            "Export edits…",
            "File/team",
            "Ctrl+Shift+E",
            "Write the edits made in this copy to a small file",
            partial(save_as, shell, "Export edits", [".edits"], partial(_export_edits, shell)),
            "account-arrow-right-outline",
        ),
        Action(
            "merge-edits",
            "Merge edits…",
            "File/team",
            "Ctrl+Shift+J",
            "Apply other people's edits files; conflicts go to the review queue",
            partial(choose_paths, shell, "Merge edits", Mode.ExistingFiles, partial(merge_files, shell), _KINDS),
            "call-merge",
        ),
        Action(
            "backup",
            "Back up",
            "File/team",
            "Ctrl+Shift+S",
            "Copy the project to a dated folder beside it",
            partial(_back_up, shell),
            "backup-restore",
        ),
    )
