"""Dialogs. None runs an event loop of its own, so jobs and other writers are followed while one is open."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QLineEdit, QPlainTextEdit, QWidget

from partlens_explorer.panels.widgets import STRETCH, Child, button, column, heading, label, row

Mode = QFileDialog.FileMode


class Dialog(QDialog):
    """A title, contents, and a main button that Enter presses."""

    def __init__(self, parent: QWidget, title: str, verb: str, cancel: bool = True) -> None:
        super().__init__(parent, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = label(title, "display")
        self.go, self.cancel = button(verb, "primary"), button("Cancel")
        self.go.setDefault(True)
        self.go.clicked.connect(self.accept)
        self.cancel.clicked.connect(self.reject)
        self._buttons = row(STRETCH, self.cancel, self.go) if cancel else row(STRETCH, self.go)

    def fill(self, *contents: Child, width: int = 520) -> None:
        self.setLayout(column(self.title, *contents, self._buttons, spacing=12, margin=20))
        self.setMinimumWidth(width)


def ask(parent: QWidget, title: str, text: str, verb: str, agreed: Callable[[], object]) -> None:
    """Ask before something that cannot be undone. Enter declines."""
    dialog = Dialog(parent, title, verb)
    dialog.fill(label(text, wrap=True), width=440)
    dialog.cancel.setDefault(True)
    dialog.cancel.setFocus()
    dialog.accepted.connect(agreed)
    dialog.open()


class Report(Dialog):
    def __init__(self, parent: QWidget, title: str, text: str, sections: Mapping[str, Sequence[tuple[str, str]]]):
        super().__init__(parent, title, "Close", cancel=False)
        contents: list[Child] = [label(text, wrap=True)]
        for name, entries in sections.items():
            if entries:
                lines = "\n".join(f"{subject}\n    {detail}" if detail else subject for subject, detail in entries)
                contents += [heading(name), QPlainTextEdit(lines, readOnly=True, tabChangesFocus=True)]
        self.fill(*contents, width=620)
        self.go.setFocus()


def show_report(parent: QWidget, title: str, text: str, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """Show how a job went, with lists of (subject, detail) under headings. Empty lists are left out."""
    Report(parent, title, text, sections).open()


def choose_paths(
    parent: QWidget, title: str, mode: Mode, chosen: Callable[[list[Path]], object], kinds: str = ""
) -> None:
    dialog = QFileDialog(parent, title, filter=kinds, fileMode=mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if mode is Mode.AnyFile:  # whoever writes the file asks before replacing it
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


class PathField(QLineEdit):
    def __init__(self, name: str, mode: Mode, placeholder: str = "", kinds: str = "") -> None:
        super().__init__(accessibleName=name, placeholderText=placeholder)
        self.mode, self._kinds = mode, kinds

    @property
    def path(self) -> Path | None:
        text = self.text().strip().strip('"')  # Windows copies a path with quotes round it
        return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111 (never raises)

    def with_button(self) -> QLayout:
        browse = button("Choose…")
        browse.clicked.connect(lambda: choose_paths(self, self.accessibleName(), self.mode, self._take, self._kinds))
        return row(self, browse, spacing=6)

    def _take(self, paths: list[Path]) -> None:
        self.setText(str(paths[0]))
