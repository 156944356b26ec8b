"""Where the user's files go, and writing so that a crash leaves either the old file or the whole new one."""

import errno
import hashlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from partlens.errors import WriteError

LEADS_OUT = "It is a link that leads out of the folder. Import it by its own name."
_SCRATCH = re.compile(r"(\.[0-9a-f]{32})\.(partial|lock)")
_TRIES_ON_WINDOWS = 20
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_ALLOWED = (errno.EROFS, errno.EACCES, errno.EPERM)


def user_folder() -> Path:
    """Where the window keeps its settings and the demo."""
    return platformdirs.user_data_path("Partlens", appauthor=False)


def digest_of(data: bytes) -> str:
    """Names a file's or a cache entry's contents. Stored projects hold these, so it never changes."""
    return hashlib.sha256(data).hexdigest()[:32]


def files_under(sources: Iterable[Path]) -> Iterator[Path]:
    """The files that are named, and those in the folders. Hidden ones, projects and linked folders are passed over."""
    for source in sources:
        if not source.is_dir():
            yield source
        for place, folders, files in os.walk(source):
            if "project.sqlite" in files:
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
            yield from (Path(place, name) for name in sorted(files) if not name.startswith("."))


def leads_out(path: Path, folder: Path) -> bool:
    """Whether it is a link to something outside the folder. An archive can hold those, so they are not followed."""
    return path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder.resolve())


def links_out_of(folder: Path, under: Path) -> Iterator[Path]:
    """The links at any depth `under` a folder of a data set that lead out of its `folder`."""
    with os.scandir(under) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from links_out_of(folder, Path(entry))
            elif entry.is_symlink() and leads_out(Path(entry), folder):
                yield Path(entry)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and move it into place once it is written and synced."""
    with scratch_for(path) as partial:
        yield partial
        publish(partial, path)


def publish(partial: Path, path: Path) -> None:
    """Give a finished file its name, so that it outlasts a power cut."""
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    for _ in range(_TRIES_ON_WINDOWS if os.name == "nt" else 0):
        with suppress(PermissionError):  # while another process reads the old file
            partial.replace(path)
            return
        time.sleep(0.1)
    partial.replace(path)
    if os.name == "posix":  # the rename is durable only once the folder is synced
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def scratch_for(target: Path, inside: bool = False) -> Iterator[Path]:
    """Yield a free hidden name for a file or folder, beside `target` or `inside` it, and delete what is left there.

    If this process is killed first, the next one to write into the folder deletes it.
    """
    folder = target if inside else target.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _sweep_once(folder)
        while True:
            name = f".{uuid.uuid4().hex}"
            with _claim(folder, name) as is_ours:
                if is_ours:  # unless a sweep came between the lock file's creation and its locking
                    yield folder / f"{name}.partial"
                    return
    except OSError as error:
        is_our_file = error.filename is None or _SCRATCH.search(str(error.filename)) or not folder.exists()
        is_outermost = not _SCRATCH.search(str(target))
        if is_our_file and is_outermost and error.errno in (*_NO_ROOM, *_NOT_ALLOWED):
            advice = "Free some space, and try again" if error.errno in _NO_ROOM else "Use a place that can be written"
            raise WriteError(f"{target} cannot be written: {os.strerror(error.errno)}. {advice}.") from error
        raise


def sweep(folder: Path) -> None:
    """Delete the half-written files and folders of writers that have died."""
    with suppress(OSError):  # a folder that is missing or read-only
        for name in {match[1] for match in map(_SCRATCH.fullmatch, os.listdir(folder)) if match}:  # noqa: PTH208
            with suppress(OSError), _claim(folder, name):
                pass


_sweep_once = lru_cache(maxsize=16)(sweep)  # or writing many files into one folder would take quadratic time


@contextmanager
def _claim(folder: Path, name: str) -> Iterator[bool]:
    """Whether no other writer has this scratch name. If none has, its files are deleted afterwards."""
    lock, partial = folder / f"{name}.lock", folder / f"{name}.partial"
    with locked(lock) as is_free:
        try:
            yield is_free and lock.exists()
        finally:
            if is_free:
                shutil.rmtree(partial, ignore_errors=True)
                for path in (partial, lock):
                    with suppress(OSError):  # on Windows, the lock goes when it is released
                        path.unlink()


@contextmanager
def locked(path: Path) -> Iterator[bool]:
    """Hold a lock file, and say True, unless someone else holds it. The system lets go if this process dies."""
    from filelock import FileLock, Timeout  # slow to import

    lock = FileLock(path, blocking=False)
    try:
        with suppress(Timeout):
            lock.acquire()
        yield lock.is_locked
    finally:
        lock.release()
