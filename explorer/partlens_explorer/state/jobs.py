"""Requests to the engine processes, with their progress, answers and failures as signals."""

import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from partlens.progress import Update
from partlens.worker.engine import Engine
from partlens.worker.messages import Failed, Finished, Message, Progressed
from partlens.worker.requests import Request
from partlens_explorer.state.document import Document

Answer = TypeVar("Answer")
_POLL_MS = 25
_SETTLING_SECONDS = 1.0


class Lane(Enum):
    """Each lane has an engine process of its own, started on first use, and takes its jobs in order."""

    SEARCH = auto()  # keeps CLIP and the index loaded
    WORK = auto()
    TRAINING = auto()  # apart, so that an import does not wait half an hour


class Job(QObject):
    """Sends `finished`, `failed` or, once cancelled, neither; and then always `ended`."""

    progressed = Signal(object)  # an Update
    finished = Signal(object)
    failed = Signal(str)
    ended = Signal()

    def __init__(self, engine: Engine, request: Request, title: str, quiet: bool) -> None:
        super().__init__()
        self.request = request
        self.title = title
        self.quiet = quiet
        self.update: Update | None = None
        self.cancelled = False
        self._engine = engine
        self._stage_starts: dict[str, tuple[float, int]] = {}
        self.number = engine.submit(request)

    def cancel(self) -> None:
        self.cancelled = True
        self._engine.cancel(self.number)

    def advance(self, update: Update) -> None:
        self.update = update
        start = self._stage_starts.get(update.stage)
        if start is None or update.done < start[1]:
            self._stage_starts[update.stage] = time.monotonic(), update.done
        self.progressed.emit(update)

    def seconds_left(self) -> float | None:
        """Of the current stage, once its pace is known."""
        if self.update is None or not self.update.total:
            return None
        started, first = self._stage_starts[self.update.stage]
        elapsed, done = time.monotonic() - started, self.update.done - first
        if elapsed < _SETTLING_SECONDS or done <= 0:
            return None
        return elapsed / done * (self.update.total - self.update.done)


class Jobs(QObject):
    changed = Signal()  # a job started, progressed or ended
    engine_died = Signal(object)  # the Lane, which has a new engine by now

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.engines: dict[Lane, Engine] = {}
        self._open: dict[tuple[Lane, int], Job] = {}
        self._latest: dict[type, Job] = {}
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> list[Job]:
        """Oldest first, including those that wait for their turn."""
        return list(self._open.values())

    @property
    def shown(self) -> list[Job]:
        """Those that deserve a progress bar."""
        return [job for job in self._open.values() if job.update or not job.quiet]

    def busy_with(self, *kinds: type[Request]) -> bool:
        return any(isinstance(job.request, kinds) for job in self._open.values())

    def start(
        self,
        request: Request[Answer],
        title: str,
        done: Callable[[Answer], object] | None = None,
        failed: Callable[[str], object] | None = None,
        lane: Lane = Lane.WORK,
    ) -> Job:
        """Run a job behind a progress bar with Cancel. Without `failed`, a failure is shown in the banner."""
        return self._submit(request, title, done, failed, lane, quiet=False)

    def ask(
        self,
        request: Request[Answer],
        title: str,
        done: Callable[[Answer], object],
        failed: Callable[[str], object] | None = None,
        lane: Lane = Lane.SEARCH,
    ) -> Job:
        """Like `start`, for a question whose answer a newer one of the same type makes worthless.

        The older one is cancelled and never answers. A bar is shown only if the engine reports progress.
        """
        self.withdraw(type(request))
        self._latest[type(request)] = self._submit(request, title, done, failed, lane, quiet=True)
        return self._latest[type(request)]

    def withdraw(self, kind: type[Request]) -> None:
        """Cancel the open question of this type, if there is one."""
        if kind in self._latest:
            self._latest.pop(kind).cancel()

    def close(self) -> None:
        self._timer.stop()
        self._open.clear()
        while self.engines:
            self.engines.popitem()[1].close()

    def _submit(
        self,
        request: Request,
        title: str,
        done: Callable[[Any], object] | None,
        failed: Callable[[str], object] | None,
        lane: Lane,
        quiet: bool,
    ) -> Job:
        if lane not in self.engines:
            with self._document.working(title):  # starting a process can take a tenth of a second
                self.engines[lane] = Engine()
            self._timer.start()
        job = Job(self.engines[lane], request, title, quiet)
        self._open[lane, job.number] = job
        if done:
            job.finished.connect(done)
        job.failed.connect(failed or self._document.notices.warn)
        self.changed.emit()
        return job

    def _poll(self) -> None:
        for lane, engine in list(self.engines.items()):
            messages = engine.poll()
            for message in messages:
                self._deliver(lane, message)
            deaths = [message for message in messages if isinstance(message, Failed) and message.engine_died]
            if deaths:
                self._document.notices.warn(f"{deaths[0].reason} Your edits are safe.")
                self.engine_died.emit(lane)
            if messages:
                self.changed.emit()

    def _deliver(self, lane: Lane, message: Message) -> None:
        job = self._open.get((lane, message.number))
        if job is None:
            return
        if isinstance(message, Progressed):
            job.advance(message.update)
            return
        del self._open[lane, message.number]
        self._document.refresh()  # whoever takes the answer already sees what the job wrote
        withdrawn = job.quiet and self._latest.get(type(job.request)) is not job
        if isinstance(message, Finished) and not withdrawn:  # also if it finished before it could be stopped
            job.finished.emit(message.answer)
        elif isinstance(message, Failed) and not withdrawn and (job.quiet or not (job.cancelled or message.cancelled)):
            job.failed.emit(message.reason)  # a question's asker must hear that the person cancelled it
        job.ended.emit()
