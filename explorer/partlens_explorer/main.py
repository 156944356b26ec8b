"""The `partlens-explorer` command. Each engine process imports this module again, so its imports are light."""

import argparse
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
        help="a project to open, or shapes to import into a new one (default: the last project, or the demo)",
    )
    target = parser.parse_args().target
    if target is not None and not target.exists():
        parser.error(f"{target} does not exist")

    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from partlens.errors import PartlensError
    from partlens.files import user_folder
    from partlens_explorer.launcher import Launcher
    from partlens_explorer.theme import ICONS
    from partlens_explorer.viewport import prepare_gl

    prepare_gl()
    application = QApplication(sys.argv[:1], applicationName="Partlens")
    application.setWindowIcon(QIcon(str(ICONS / "partlens.svg")))
    locale.setlocale(locale.LC_NUMERIC, "C")  # Qt has adopted the user's, and C libraries would read "1.5" as 1
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    launcher = Launcher(user_folder())
    try:
        launcher.start(target)
    except (PartlensError, OSError) as error:
        sys.exit(f"Error: {error}")
    sys.exit(application.exec())
