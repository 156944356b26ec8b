"""Decides which project to open, and replaces the window when the person opens another."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QByteArray, Qt, QTimer
from shiboken6 import isValid

from partlens.errors import PartlensError
from partlens.project import Project
from partlens.project.database import FILE_NAME
from partlens_explorer.panels.importing import offer_import
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.home import Home
from partlens_explorer.window import make_window


def _collect_and_freeze() -> None:
    """Going through the modules and the window at each full collection would hold it for a tenth of a second."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


class Launcher:
    def __init__(self, home: Path) -> None:
        self.home = Home(home)
        self.window: Shell | None = None

    def start(self, target: Path | None) -> Shell:
        """Open a project, or files in a project of their own, or else the last project or the demo."""
        if target is None:
            return self._resume()
        root = target.parent if target.name == FILE_NAME else target
        if Project.exists(root) or (root.is_dir() and not any(root.iterdir())):
            return self._open(root)
        window = self._open(self.home.project_for(target))
        offer_import(window, [target.absolute()])
        return window

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """An error that nothing else has caught, such as a disk that went away, would else be seen by nobody."""
        if self.window is None or not isValid(self.window):
            return sys.__excepthook__(kind, error, trace)
        try:
            with self.window.notices.reporting():
                raise error
        except BaseException:
            sys.__excepthook__(kind, error, trace)
            self.window.notices.warn(f"Partlens met an unexpected error. Your edits are safe. {kind.__name__}: {error}")
        return None

    def _resume(self) -> Shell:
        last = next(iter(self.home.recent), self.home.demo)
        if last == self.home.demo:
            return self._open(last)
        try:
            return self._show(Project(last))
        except PartlensError as error:
            window = self._open(self.home.demo)
            window.notices.warn(f"Your last project could not be opened, so this is the demo. {error}")
            return window

    def _open(self, root: Path) -> Shell:
        return self._show(Project(root) if Project.exists(root) else Project.create(root))

    def _show(self, project: Project) -> Shell:
        previous, window = self.window, make_window(project, self.home)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.project_wanted.connect(self._replace, Qt.ConnectionType.QueuedConnection)
        geometry = previous.saveGeometry() if previous else self.home.settings.value("geometry")
        if isinstance(geometry, QByteArray):
            window.restoreGeometry(geometry)
        window.show()
        self.window = window
        self.home.remember(project.root)
        if previous:
            previous.destroyed.connect(lambda: QTimer.singleShot(0, _collect_and_freeze))
            previous.close()
        else:
            gc.freeze()
        return window

    def _replace(self, root: Path, then: Callable[[Shell], object] | None) -> None:
        assert self.window is not None
        with self.window.notices.reporting():
            project = self.window.project
            is_shown = root.resolve() == project.root and self.window.kind == project.kind
            window = self.window if is_shown else self._open(root)
            if then:
                then(window)
