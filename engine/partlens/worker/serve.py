"""The engine process's main loop."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from partlens.errors import Cancelled, PartlensError, explaining_sqlite
from partlens.progress import Update
from partlens.worker.messages import Failed, Finished, Message, Progressed
from partlens.worker.requests import Request

_UPDATE_INTERVAL = 0.1
_TIME_TO_TIDY = 0.4  # seconds in which a job may delete its half-written files


def serve(pipe: Connection) -> None:
    """Answer (number, request) pairs in order. A pair with None for its request cancels that number."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is for the parent to handle
    if sys.stderr is None:  # on Windows the window has no console, and libraries' progress bars would fail
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
    waiting: SimpleQueue[tuple[int, Request]] = SimpleQueue()
    cancelled: set[int] = set()
    working, current = threading.Lock(), 0

    def listen() -> None:
        try:
            while True:
                number, request = pipe.recv()
                if request is None:
                    cancelled.add(number)
                else:
                    waiting.put((number, request))
        except (EOFError, OSError):
            cancelled.add(current)  # the window has gone
            working.acquire(timeout=_TIME_TO_TIDY)
            os._exit(0)  # every write is atomic

    threading.Thread(target=listen, daemon=True).start()
    multiprocessing.current_process().daemon = False  # jobs may start processes of their own
    while True:
        current, request = waiting.get()
        with working:
            answer = _answer(pipe, current, request, cancelled)
        with suppress(ConnectionError):  # the listener is about to end the process
            pipe.send(answer)
        cancelled.discard(current)


def _answer(pipe: Connection, number: int, request: Request, cancelled: set[int]) -> Message:
    from partlens.worker.handlers import handle  # here, so that the window's process never imports it

    last_stage, last_time = "", 0.0

    def stop_if_cancelled() -> None:
        if number in cancelled:
            raise Cancelled("Cancelled.")

    def progress(update: Update) -> None:
        nonlocal last_stage, last_time
        stop_if_cancelled()
        if update.metrics or update.stage != last_stage or time.monotonic() - last_time > _UPDATE_INTERVAL:
            last_stage, last_time = update.stage, time.monotonic()
            pipe.send(Progressed(number, update))

    try:
        stop_if_cancelled()
        with explaining_sqlite():
            return Finished(number, handle(request, progress))
    except (PartlensError, OSError) as error:
        return Failed(number, str(error), cancelled=isinstance(error, Cancelled))
    except Exception as error:
        traceback.print_exc()
        return Failed(number, f"The engine met an unexpected error. {type(error).__name__}: {error}")
