"""Parsing a data set's many small tables on other cores.

Threads gain nothing on one file at a time, because they spend it waiting for Python's lock. On several they do.
"""

import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from partlens.formats.six_decimals import parse_six_decimals

_THREADS = max(1, min((os.cpu_count() or 1) - 1, 3))
_FILES_A_TASK = 16
_TASKS_AHEAD = 40  # enough to keep busy while a batch of shapes is stored
_LARGEST_FILE = 1 << 19


def tables_ahead(paths: Sequence[Path]) -> Generator[np.ndarray | None]:
    """Each file's (rows, columns) numbers, or None where it takes the general reader. Close it when done."""
    waiting: deque[Future[Sequence[np.ndarray | None]]] = deque()
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for start in range(0, len(paths), _FILES_A_TASK):
            waiting.append(pool.submit(_parsed, paths[start : start + _FILES_A_TASK]))
            if len(waiting) > _TASKS_AHEAD:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _parsed(paths: Sequence[Path]) -> Sequence[np.ndarray | None]:
    tables = None
    with suppress(OSError):  # the general reader will say why
        texts = list(_texts(paths))
        if max(map(len, texts)) < _LARGEST_FILE and (width := len(texts[0][:1000].partition(b"\n")[0].split())):
            tables = parse_six_decimals(texts, width)
    return [None] * len(paths) if tables is None else tables


def _texts(paths: Sequence[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            yield file.read(_LARGEST_FILE)
