"""Finding the workbench's panels and dialogs in a window."""

from PySide6.QtWidgets import QApplication, QLineEdit

from support.window import activate, press


def dialog(qtbot):
    """The dialog that has just opened, with the keyboard."""
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    opened = QApplication.activeModalWidget()
    activate(qtbot, opened)
    return opened


def finish_dialog(qtbot, window, *keys):
    press(*keys, "Return")
    activate(qtbot, window)


def choose_file(qtbot, window, path):
    dialog(qtbot).findChild(QLineEdit, "fileNameEdit").setText(str(path))
    press("Return")
    window.activateWindow()  # unless a report has opened by then
    qtbot.waitUntil(lambda: QApplication.activeWindow() in (window, QApplication.activeModalWidget() or window))
