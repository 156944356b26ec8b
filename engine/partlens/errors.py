"""Errors whose message is written for the user. Anything else is a bug."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_ADVICE = {
    **dict.fromkeys(DAMAGED, "Restore it from a backup. 'partlens check' says what is damaged."),
    **dict.fromkeys(READ_ONLY, "The project is read-only, or has been moved. Open it where it can be written."),
    sqlite3.SQLITE_FULL: "Free some space, and try again.",
    sqlite3.SQLITE_IOERR: "See whether the disk is full or has been disconnected.",
    sqlite3.SQLITE_BUSY: "Another program is holding it. Try again when that has finished.",
}


class PartlensError(Exception):
    """Something the user can put right; the message says what."""


class InputError(PartlensError):
    """A file or an argument cannot be used."""


class ProjectError(PartlensError):
    """A project cannot be opened, read or written."""


class WriteError(PartlensError):
    """A disk is full, or a folder cannot be written."""


class ConflictError(PartlensError):
    """Someone else changed the same thing first, so nothing was written."""


class ModelError(PartlensError):
    """A model is missing, damaged or cannot be trained."""


class Cancelled(PartlensError):
    """The user stopped a job."""


def damaged_run_file(path: object) -> ModelError:
    return ModelError(
        f"{path} is missing or damaged. Restore it from a backup, or delete its run with 'partlens runs --delete' "
        "and train again."
    )


def sqlite_code(error: sqlite3.Error) -> int:
    """The primary result code, or 0 where Python itself raised the error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explaining_sqlite(failure: str = "The project's database failed") -> Iterator[None]:
    """Any query can meet a fault of the disk or the file. Those become a `ProjectError`, and bugs stay as they are."""
    try:
        yield
    except sqlite3.Error as error:
        if sqlite_code(error) not in _ADVICE:
            raise
        raise ProjectError(
            f"{failure}: {error}. What was saved before is safe. {_ADVICE[sqlite_code(error)]}"
        ) from error
