"""The window's handle on an engine process."""

import multiprocessing
from contextlib import suppress
from itertools import count

from partlens.worker.messages import Failed, Message, Progressed
from partlens.worker.requests import Request
from partlens.worker.serve import serve

UNASKED = 0
"""The number in the report of a death while no request was open."""


class Engine:
    """A spawned child behind a private pipe. It answers one request at a time, in order."""

    def __init__(self) -> None:
        self._numbers = count(UNASKED + 1)
        self._open: list[int] = []
        self._start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def submit(self, request: Request) -> int:
        """Queue a request and return its number. Exactly one `Finished` or `Failed` will carry it."""
        number = next(self._numbers)
        self._open.append(number)
        self._send(number, request)
        return number

    def cancel(self, number: int) -> None:
        if number in self._open:
            self._send(number, None)

    def poll(self, timeout: float = 0) -> list[Message]:
        """The messages that have come. If the process has died, the open requests fail and a new one starts."""
        messages: list[Message] = []
        try:
            while self._pipe.poll(0 if messages else timeout):
                messages.append(self._pipe.recv())
                if not isinstance(messages[-1], Progressed):
                    self._open.remove(messages[-1].number)
        except (EOFError, OSError):
            self.close()
            reason = f"The engine stopped unexpectedly (exit code {self._process.exitcode}) and has been restarted."
            messages += [Failed(number, reason, engine_died=True) for number in self._open or [UNASKED]]
            self._open.clear()
            self._start()
        return messages

    def close(self) -> None:
        self._pipe.close()
        self._process.join(0.5)
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_end = context.Pipe()
        self._process = context.Process(target=serve, args=(child_end,), name="partlens-engine", daemon=True)
        self._process.start()
        child_end.close()

    def _send(self, number: int, request: Request | None) -> None:
        with suppress(OSError):  # the next poll reports the death
            self._pipe.send((number, request))
