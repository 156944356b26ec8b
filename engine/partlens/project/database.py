"""The project's SQLite file: its version, its transactions and its settings."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from partlens.errors import ProjectError, explaining_sqlite
from partlens.files import written_whole

FILE_NAME = "project.sqlite"
FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"PLNS")


def _schema_after(version: int) -> str:
    """The SQL that takes a project from this format to today's."""
    files = (Path(__file__).with_name("schema") / f"{each + 1}.sql" for each in range(version, FORMAT_VERSION))
    return "".join(path.read_text(encoding="utf-8") for path in files)


def create_database(root: Path, kind: str) -> None:
    with (
        explaining_sqlite(f"{root} cannot be created"),
        written_whole(root / FILE_NAME) as partial,
        closing(sqlite3.connect(partial)) as connection,
    ):
        connection.executescript(
            "PRAGMA journal_mode = OFF;"  # the rename makes it whole
            f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};\n"
            + _schema_after(0)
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
            with ExitStack() as on_failure:
                self._connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
                on_failure.callback(self._connection.close)
                self._check_version()
                on_failure.pop_all()
        except sqlite3.DatabaseError as error:
            raise ProjectError(f"{self._path} cannot be read: {error}. If it is damaged, use a backup.") from error
        self.execute = self._connection.execute
        self.executemany = self._connection.executemany
        self.executescript = self._connection.executescript
        self.backup = self._connection.backup
        self.close = self._connection.close
        self.columns = cache(self._columns)
        self._on_rollback: dict[Callable[[], object], None] | None = None  # None outside a transaction
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA synchronous = EXTRA")  # or a power cut could bring the journal back, and undo an edit
        self.execute("PRAGMA cache_size = -32000")  # a write that outgrows the cache locks readers out

    def _columns(self, table: str) -> tuple[str, ...]:
        return tuple(name for (name,) in self.execute("SELECT name FROM pragma_table_info(?)", (table,)))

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
        if version < FORMAT_VERSION:
            self._migrate(version)

    def _migrate(self, version: int) -> None:
        """In one transaction. A project that cannot be written is migrated in a private copy, to be looked at."""
        script = f"BEGIN IMMEDIATE; {_schema_after(version)} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
        try:
            self._connection.executescript(script)
        except sqlite3.OperationalError:
            self._connection.rollback()
            if self._connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,):
                return  # another process was quicker
            with closing(self._connection) as stored:
                self._connection = sqlite3.connect("", isolation_level=None)
                stored.backup(self._connection)
            self._connection.executescript(f"{script} PRAGMA query_only = ON;")

    @contextmanager
    def transaction(self) -> Iterator[int]:
        """Write all or nothing, and yield the revision that the project has afterwards.

        Inside another transaction, it joins that one. If nothing is written, the revision stays as it was.
        """
        if self._on_rollback is not None:
            yield self.setting("revision")
            return
        clean_ups = self._on_rollback = {}
        try:
            with explaining_sqlite(f"{self._path} cannot be written"):
                self.execute("BEGIN IMMEDIATE")
                revision = self.setting("revision") + 1
                self._store_setting("revision", revision)
                written = self._connection.total_changes
                yield revision
                if self._connection.total_changes > written:
                    self._connection.commit()
            clean_ups.clear()
        finally:
            self._on_rollback = None
            self._connection.rollback()
            for clean_up in clean_ups:
                clean_up()

    def on_rollback(self, clean_up: Callable[[], object]) -> None:
        """Call `clean_up` once if the open transaction, if there is one, ends in an exception."""
        if self._on_rollback is not None:
            self._on_rollback[clean_up] = None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several reads see one revision. Writers wait meanwhile, so keep it short."""
        self.execute("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self.execute("RELEASE snapshot")

    def touch(self, items: Iterable[object], revision: int) -> None:
        """Note that the items with these ids have changed."""
        self.executemany("UPDATE items SET revision = ? WHERE id = ?", [(revision, item) for item in items])

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_setting(self, name: str, value: Any) -> None:
        with self.transaction():
            self._store_setting(name, value)

    def _store_setting(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
