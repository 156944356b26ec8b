"""Derived data, keyed by what it came from. The file can be deleted whenever the project is closed."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NoReturn

from partlens.errors import DAMAGED, READ_ONLY, ProjectError, explaining_sqlite, sqlite_code
from partlens.progress import Progress, silent, track_batches

_PRIVATE = ""  # SQLite's name for a temporary file
_TABLE = """PRAGMA page_size = 16384;
    CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value BLOB, checksum INTEGER, PRIMARY KEY (kind, key))"""


class Cache:
    """`kind` names the product and whatever made it, such as a model; `key` names its input.

    A damaged file is emptied. One that cannot be written is still read, and new values last until `close`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: list[sqlite3.Connection] = []  # new values go into the first
        self._connect(path)

    def get(self, kind: str, key: str) -> bytes | None:
        row = self._find("*", kind, key)
        if row and not _is_whole(row):
            self._give_up()
        return row[2] if row else None

    def missing(self, kind: str, keys: Iterable[str]) -> list[str]:
        """The distinct keys that have no value yet, in order."""
        return [key for key in dict.fromkeys(keys) if not self._find("1", kind, key)]

    def put(self, kind: str, values: Mapping[str, bytes]) -> None:
        rows = [(kind, key, value, zlib.crc32(value)) for key, value in values.items()]
        with explaining_sqlite(f"{self._path} cannot be written"):
            try:
                with self._files[0] as file:
                    file.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            except sqlite3.DatabaseError as error:
                if sqlite_code(error) in DAMAGED:
                    self._give_up()
                if sqlite_code(error) not in READ_ONLY or len(self._files) > 1:
                    raise
                self._connect(_PRIVATE)
                self.put(kind, values)

    def forget(self, maker: str) -> None:
        """Delete the kinds whose name holds `maker`. New values take their room."""
        with explaining_sqlite(f"{self._path} cannot be written"), self._files[0] as file:
            file.execute("DELETE FROM entries WHERE instr(kind, ?)", (maker,))

    def repair(self, progress: Progress = silent) -> bool:
        """Read all of it, and empty it if anything is damaged. Says whether it was."""
        file = self._files[-1]
        try:
            is_whole = file.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            numbers = [number for (number,) in file.execute("SELECT rowid FROM entries ORDER BY rowid")]
            for batch in track_batches(numbers, 256, "Checking the cache", progress):  # writers get turns in between
                rows = file.execute("SELECT * FROM entries WHERE rowid BETWEEN ? AND ?", (batch[0], batch[-1]))
                is_whole &= all(list(map(_is_whole, rows)))
        except sqlite3.DatabaseError as error:
            if sqlite_code(error) not in (*DAMAGED, 0):  # 0 is for a key that is no longer text
                raise
            is_whole = False
        if not is_whole:
            self._start_again()
        return not is_whole

    def close(self) -> None:
        while self._files:
            self._files.pop().close()

    def _connect(self, path: Path | str) -> None:
        with explaining_sqlite(f"{self._path} cannot be opened"):
            try:
                self._files.insert(0, file := sqlite3.connect(path, timeout=60))
                file.executescript(_TABLE)
                if len(file.execute("PRAGMA table_info(entries)").fetchall()) == 3:  # from a project of format 1
                    file.execute("ALTER TABLE entries ADD COLUMN checksum INTEGER")
            except sqlite3.DatabaseError as error:
                if sqlite_code(error) in DAMAGED:
                    self._start_again()
                elif sqlite_code(error) in READ_ONLY and path != _PRIVATE:
                    self._connect(_PRIVATE)
                elif "duplicate column" not in str(error):  # another process was quicker
                    raise

    def _find(self, columns: str, kind: str, key: str) -> tuple | None:
        try:
            for file in self._files:
                query = f"SELECT {columns} FROM entries WHERE kind = ? AND key = ?"
                if row := file.execute(query, (kind, key)).fetchone():
                    return row
        except sqlite3.DatabaseError as error:
            if sqlite_code(error) in DAMAGED:
                self._give_up()
            raise
        return None

    def _start_again(self) -> None:
        self.close()
        try:
            os.truncate(self._path, 0)  # in place, so that other processes follow
        except OSError:
            self._connect(_PRIVATE)
        else:
            self._connect(self._path)

    def _give_up(self) -> NoReturn:
        """The job cannot go on, as it may be counting on values that it has stored."""
        self._start_again()
        raise ProjectError(f"{self._path} was damaged, and has been emptied. It holds nothing of yours. Try again.")


def _is_whole(row: tuple) -> bool:
    _, _, value, *checksum = row
    return isinstance(value, bytes) and checksum in ([], [None], [zlib.crc32(value)])
