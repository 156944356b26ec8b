"""The real window for benchmarks, and the tests' ways of sending it events."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from partlens.project import Project
from partlens_explorer.graphics import prepare_gl
from partlens_explorer.state.home import Home
from partlens_explorer.window import make_window

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.strokes import drag
from support.window import click, press

__all__ = ["click", "drag", "finish_drawing", "pause", "press", "real_window"]


@contextmanager
def real_window(root):
    prepare_gl()
    application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as home:
        window = make_window(Project(root), Home(Path(home)))
        window.show()
        QTest.qWaitForWindowExposed(window)
        window.activateWindow()
        while application.activeWindow() is not window:
            application.processEvents()
        try:
            yield window
        finally:
            window.close()


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def finish_drawing(window):
    QApplication.processEvents()
    window.view.canvas.makeCurrent()
    window.view.canvas.context().functions().glFinish()
