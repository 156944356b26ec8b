"""What the window tells the person about things that have just happened."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Signal

from partlens.errors import PartlensError, explaining_sqlite


class Notices(QObject):
    told = Signal(str)  # passes by in the status bar
    warned = Signal(str)  # stays in a banner until it is dismissed
    working = Signal(object)  # an Update, shown at once while the window's own thread is busy; None when it is free

    def tell(self, text: str) -> None:
        self.told.emit(text)

    def warn(self, text: str) -> None:
        self.warned.emit(text)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error that the person can put right, instead of raising it."""
        try:
            with explaining_sqlite():
                yield
        except (PartlensError, OSError) as error:
            self.warn(str(error))
