"""The project's SQLite file: its version, its transactions and its settings."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from partlens.errors import ProjectError
from partlens.files import written_whole

FILE_NAME = "project.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"PLNS")


def create_database(root: Path, kind: str) -> None:
    with written_whole(root / FILE_NAME) as partial, closing(sqlite3.connect(partial)) as connection:
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};\n"
            + Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        )
        connection.executemany("INSERT INTO settings VALUES (?, ?)", [("kind", json.dumps(kind)), ("revision", "0")])
        connection.commit()


class Database:
    """One connection, for one thread. It keeps SQLite's rollback journal, since WAL is unsafe on network shares."""

    def __init__(self, root: Path) -> None:
        self._path = root / FILE_NAME
        if not self._path.is_file():
            raise ProjectError(f"{root} is not a Partlens project. 'partlens import' creates one.")
        try:
            self._connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            self._check_version()
        except sqlite3.DatabaseError as error:
            raise ProjectError(f"{self._path} cannot be read: {error}.") from error
        self.execute = self._connection.execute
        self.executemany = self._connection.executemany
        self.backup = self._connection.backup
        self.close = self._connection.close
        self.execute("PRAGMA foreign_keys = ON")

    def _check_version(self) -> None:
        application, version = self._connection.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION_ID:
            raise ProjectError(f"{self._path} was not made by Partlens.")
        if version > FORMAT_VERSION:
            raise ProjectError(
                f"{self._path.parent} was saved by a newer Partlens (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Update Partlens to open it. Nothing was changed."
            )

    @contextmanager
    def transaction(self) -> Iterator[int]:
        """Write all or nothing, and yield the revision that the project has afterwards.

        Inside another transaction, it joins that one.
        """
        if self._connection.in_transaction:
            yield self.setting("revision")
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            revision = self.setting("revision") + 1
            self._store_setting("revision", revision)
            yield revision
            self._connection.commit()
        except sqlite3.OperationalError as error:
            raise ProjectError(f"{self._path} cannot be written: {error}. Nothing was changed.") from error
        finally:
            self._connection.rollback()

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_setting(self, name: str, value: Any) -> None:
        with self.transaction():
            self._store_setting(name, value)

    def _store_setting(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
