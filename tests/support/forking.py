"""Processes that can be killed, capped or given their own disks, and that start with everything imported."""

import multiprocessing
import os
import signal
import traceback
from contextlib import suppress

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("pytest", "filelock", "laspy", "pypcd4", "trimesh", "scipy.sparse.csgraph", "sklearn.cluster"),
        *("partlens.cli.main", "partlens.worker.handlers", "partlens.upkeep.check", "partlens.exchange.importing"),
        *("partlens.landmarks.importing", "partlens.training.shapes", "partlens.search.searcher"),
        *("partlens.landmarks.training", "partlens.landmarks.exporting", "partlens.photos.exporting"),
    ]
)


def _answer(pipe, work, arguments):
    try:
        pipe.send((work(*arguments), None))
    except BaseException:
        pipe.send((None, traceback.format_exc()))


def apart(work, *arguments):
    """The result of `work`, which runs in a process of its own and has to end without a crash."""
    ours, theirs = FORKS.Pipe()
    process = FORKS.Process(target=_answer, args=(theirs, work, arguments))
    process.start()
    theirs.close()
    try:
        result, failure = ours.recv()
    except EOFError:
        result, failure = None, "It gave no answer."
    except BaseException:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)
        raise
    process.join()
    assert (failure, process.exitcode) == (None, 0), f"{failure} Its exit code was {process.exitcode}."
    return result
