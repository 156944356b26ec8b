"""The actions that concern the window as a whole, and its projects."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QMenu, QPlainTextEdit

from partlens.project import Project
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Mode, choose_paths
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import tooltip

_FIELDS = (QLineEdit, QPlainTextEdit, QComboBox, QAbstractSpinBox)


def recent_projects(shell: Shell) -> list[Action]:
    return [
        Action(str(root), f"Open {root.name}", "File", "", str(root), partial(shell.open_project, root))
        for root in shell.home.recent
        if root != shell.project.root
    ]


def add_recent_menu(shell: Shell) -> None:
    menu = QMenu("Open recent", shell, toolTipsVisible=True)
    for record in recent_projects(shell):
        entry = menu.addAction(record.title.removeprefix("Open ").replace("&", "&&"), record.run)
        entry.setToolTip(tooltip(record.tip))
    menu.setEnabled(not menu.isEmpty())
    shell.menus["File"].insertMenu(shell.commands["demo"], menu)


def _escape(shell: Shell) -> None:
    """Undo one layer of whatever is in the way."""
    if isinstance(field := QApplication.focusWidget(), _FIELDS):
        field.clearFocus()
        shell.stage.setFocus()
    elif any(handler() for handler in shell.escape_handlers):
        pass
    elif shell.banner.isVisible():
        shell.banner.hide()
    else:
        shell.scene.select(None)


def _open(shell: Shell, paths: list[Path]) -> None:
    if Project.exists(paths[0]):
        shell.open_project(paths[0])
    else:
        shell.notices.warn(f"{paths[0]} is not a Partlens project. To bring in its files, use Import a folder.")


def _toggle_theme(shell: Shell) -> None:
    with shell.document.working("Changing the theme"):  # Qt styles every widget again
        shell.theme.set_dark(not shell.theme.dark)
    shell.home.settings.setValue("theme", "dark" if shell.theme.dark else "light")


def project_actions(shell: Shell) -> list[Action]:
    root = shell.project.root
    return [
        Action(
            "new",
            "New project…",
            "File/projects",
            "Ctrl+N",
            "Start a project in a new or empty folder",
            lambda: choose_paths(
                shell, "Name the new project's folder", Mode.AnyFile, lambda paths: shell.open_project(paths[0])
            ),
        ),
        Action(
            "open",
            "Open a project…",
            "File/projects",
            "Ctrl+O",
            "Open a project's folder",
            lambda: choose_paths(shell, "Open a project", Mode.Directory, partial(_open, shell)),
            "folder-open-outline",
        ),
        Action(
            "demo",
            "Open the demo",
            "File/projects",
            "Ctrl+Shift+O",
            "Generated chairs and tables, with a trained model",
            lambda: shell.open_project(shell.home.demo),
            enabled=lambda: root != shell.home.demo,
        ),
        Action(
            "reveal",
            "Show the project's folder",
            "File/projects",
            "Ctrl+Shift+N",
            "Open it in the file manager",
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(root)),
        ),
    ]


def window_actions(shell: Shell) -> list[Action]:
    return [
        Action(
            "escape",
            "Cancel or deselect",
            "Edit/escape",
            "Esc",
            "Leave a text field, dismiss a message, or let go of the selection",
            lambda: _escape(shell),
        ),
        Action(
            "next-tab",
            "Next inspector tab",
            "View/workspaces",
            "Ctrl+Tab",
            "Go through the tabs on the right",
            shell.step_tab,
        ),
        Action(
            "theme",
            "Light or dark theme",
            "View/theme",
            "Ctrl+Shift+T",
            "Switch between light and dark",
            lambda: _toggle_theme(shell),
            "circle-half-full",
        ),
        Action(
            "cancel",
            "Cancel the running job",
            "Model/jobs",
            "F9",
            "Stop the job in the status bar",
            lambda: shell.jobs.shown[0].cancel(),
            enabled=lambda: shell.jobs.shown,
        ),
        Action(
            "quit",
            "Quit",
            "File/quit",
            "Ctrl+Q",
            "Close the window. Every edit is saved already",
            lambda: shell.leave(shell.close),
        ),
    ]
