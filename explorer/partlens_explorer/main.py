"""The `partlens-explorer` command. Each engine process imports this module again, so its imports are light."""

import argparse
import gc
import locale
import multiprocessing
import signal
import sys
from pathlib import Path


def main() -> None:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(prog="partlens-explorer", description="Open the Partlens window.")
    parser.add_argument(
        "target",
        nargs="?",
        type=Path,
        metavar="PROJECT | FILE | FOLDER",
        help="a project to open, or files to import into a new one (default: the last project, or the demo)",
    )
    parser.add_argument("--graphics", action="store_true", help="print the OpenGL version and renderer, and stop")
    arguments = parser.parse_args()
    target = arguments.target
    if target is not None and not target.exists():
        parser.error(f"{target} does not exist")

    gc.disable()  # while starting: collections would take a sixth of the time, and find almost nothing
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication, QMessageBox

    from partlens.errors import PartlensError, explaining_sqlite
    from partlens.files import user_folder
    from partlens_explorer.graphics import describe_gl, prepare_gl
    from partlens_explorer.launcher import Launcher
    from partlens_explorer.theme import ICONS

    prepare_gl()
    application = QApplication(sys.argv[:1], applicationName="Partlens")
    application.setDesktopFileName("partlens")
    application.setWindowIcon(QIcon(str(ICONS / "partlens.svg")))
    locale.setlocale(locale.LC_NUMERIC, "C")  # Qt has adopted the user's, and C libraries would read "1.5" as 1
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    launcher = Launcher(user_folder())
    try:
        if arguments.graphics:
            print(describe_gl())
            return
        with explaining_sqlite():
            launcher.start(target)
    except (PartlensError, OSError) as error:
        if sys.stderr is None:  # as on Windows, where a program with a window has no console
            QMessageBox(text=str(error), textFormat=Qt.TextFormat.PlainText).exec()
        sys.exit(f"Error: {error}")
    gc.enable()
    sys.excepthook = launcher.report
    sys.exit(application.exec())
