"""Reads of the project that may be slow, made on a thread with a connection of its own."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from partlens.project import Project
from partlens_explorer.state.document import Document

Answer = TypeVar("Answer")
PATIENCE_SECONDS = 0.02


class Background(QObject):
    changed = Signal()  # a slow read has begun or ended
    _answered = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._notices, self._opened = document.notices, ExitStack()
        self._project = cache(lambda: self._opened.enter_context(Project(document.project.root)))
        self._thread = ThreadPoolExecutor(1, "reader")
        self._asked: dict[Hashable, tuple[Future, Callable[[Any], object]]] = {}
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(self, key: Hashable, read: Callable[[Project], Answer], done: Callable[[Answer], object]) -> None:
        """A quick answer is given before this returns. A newer question with the same key replaces the older."""
        self.withdraw(key)
        future = self._thread.submit(lambda: read(self._project()))
        self._asked[key] = future, done
        if wait([future], PATIENCE_SECONDS).done:
            self._deliver(key)
        else:
            future.add_done_callback(lambda _: self._answered.emit(key))
            self.changed.emit()

    @property
    def is_busy(self) -> bool:
        return bool(self._asked)

    def is_reading(self, key: Hashable) -> bool:
        return key in self._asked

    def withdraw(self, key: Hashable) -> None:
        if key in self._asked:
            self._asked.pop(key)[0].cancel()

    def finish(self, key: Hashable) -> None:
        """Wait for the answer, before acting on what it will replace."""
        if key in self._asked:
            wait([self._asked[key][0]])
            self._deliver(key)

    def close(self) -> None:
        while self._asked:
            self._asked.popitem()[1][0].cancel()
        self._thread.submit(self._opened.close)
        self._thread.shutdown()

    def _deliver(self, key: Hashable) -> None:
        if key in self._asked and self._asked[key][0].done():
            future, done = self._asked.pop(key)
            with self._notices.reporting():
                done(future.result())
            self.changed.emit()
