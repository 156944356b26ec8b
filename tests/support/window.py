"""Drives the window through real events."""

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel


def activate(qtbot, widget):
    """Give a window the keyboard, as a window manager would."""
    assert QTest.qWaitForWindowExposed(widget)
    widget.activateWindow()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is widget)


def press(*keys):
    """Press keys such as "N" or "Ctrl+Z" wherever the focus is."""
    for key in keys:
        QTest.keySequence(QApplication.focusWidget() or QApplication.activeWindow(), QKeySequence(key))
        QApplication.processEvents()


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def click(widget, position=None):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())
    QApplication.processEvents()


def click_point(window, row):
    """Click where the 3D view draws a point."""
    click(window.view, window.view.position_of(int(row)))


def wait_for_jobs(qtbot, window, seconds=120):
    qtbot.waitUntil(lambda: not window.jobs.running, timeout=seconds * 1000)


def parts_by_segment(project, name):
    return {segment.id: segment.label for segment in project.segments(project.item(name))}


def texts(widget):
    """What the visible labels in a widget say."""
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def dialog_of(qtbot, window, kind):
    """Wait for a dialog of this class, and give it the keyboard."""

    def shown():
        return [dialog for dialog in window.findChildren(kind) if dialog.isVisible()]

    qtbot.waitUntil(lambda: bool(shown()), timeout=120_000)
    activate(qtbot, shown()[0])
    return shown()[0]


def drop(window, *paths):
    """Drag files from outside and let go of them over the middle of the window."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    gesture = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window.windowHandle(), kind(window.rect().center(), *gesture))
