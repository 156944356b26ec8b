"""The edit history: every edit is a list of row differences, and undo writes them backwards."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from partlens.errors import ConflictError
from partlens.project.database import Database
from partlens.project.records import HistoryEntry

Row = Mapping[str, Any]
_ENTRY = "SELECT revision, author, time, summary, state FROM edits"


class Change(NamedTuple):
    item: int | None
    table: str
    key: Row
    before: Row | None
    after: Row | None


def _quoted(name: str) -> str:
    # Table and column names come back out of the history, which is part of a user's file.
    return '"' + name.replace('"', '""') + '"'


def _equalities(row: Row, joiner: str) -> str:
    return joiner.join(f"{_quoted(column)} = ?" for column in row)


class Recorder:
    """Writes rows inside one transaction and remembers the differences."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.changes: list[Change] = []

    def read(self, table: str, key: Row) -> dict[str, Any] | None:
        """The row's other columns, or None if there is no such row."""
        query = f"SELECT * FROM {_quoted(table)} WHERE {_equalities(key, ' AND ')}"
        cursor = self.database.execute(query, [*key.values()])
        row = cursor.fetchone()
        if row is None:
            return None
        return {name: value for (name, *_), value in zip(cursor.description, row, strict=True) if name not in key}

    def put(self, table: str, key: Row, values: Row | None, item: int | None = None) -> None:
        """Insert or update the row, or delete it if `values` is None. `item` is the item that it belongs to."""
        before = self.read(table, key)
        if before is not None and values is not None:
            values = {column: value for column, value in values.items() if before[column] != value}
            before = {column: before[column] for column in values}
        if before == values:
            return
        name, where = _quoted(table), _equalities(key, " AND ")
        if values is None:
            self.database.execute(f"DELETE FROM {name} WHERE {where}", [*key.values()])
        elif before is None:
            row = {**key, **values}
            columns, marks = ", ".join(map(_quoted, row)), ", ".join("?" * len(row))
            self.database.execute(f"INSERT INTO {name} ({columns}) VALUES ({marks})", [*row.values()])
            values = self.read(table, key)
        else:
            query = f"UPDATE {name} SET {_equalities(values, ', ')} WHERE {where}"
            self.database.execute(query, [*values.values(), *key.values()])
        self.changes.append(Change(item, table, key, before, values))


class History:
    """Each author undoes their own edits, newest first, across restarts."""

    def __init__(self, database: Database, author: str) -> None:
        self._database = database
        self.author = author
        self._writer = uuid.uuid4().hex

    @contextmanager
    def recording(self, summary: str, seen: int | None = None) -> Iterator[Recorder]:
        """One undo step. It is refused if another writer has edited one of its items since revision `seen`."""
        with self._database.transaction() as revision:
            recorder = Recorder(self._database)
            yield recorder
            if not recorder.changes:
                return
            if seen is not None:
                self._refuse_if_edited_since(seen, {change.item for change in recorder.changes})
            self._database.execute(
                "UPDATE edits SET state = 'dropped' WHERE author = ? AND state = 'undone'", (self.author,)
            )
            self._log(revision, summary, "done", recorder.changes)

    def next_undo(self) -> HistoryEntry | None:
        return self._first("state = 'done' ORDER BY revision DESC")

    def next_redo(self) -> HistoryEntry | None:
        return self._first("state = 'undone' ORDER BY revision")

    def undo(self) -> HistoryEntry | None:
        """Take back the author's last edit and return it, or None if there is none."""
        return self._reverse(backwards=True)

    def redo(self) -> HistoryEntry | None:
        return self._reverse(backwards=False)

    def entries(self, limit: int = -1, offset: int = 0) -> list[HistoryEntry]:
        """Everyone's edits, newest first."""
        query = f"{_ENTRY} WHERE state != 'reversal' ORDER BY revision DESC LIMIT ? OFFSET ?"
        return [HistoryEntry(*row) for row in self._database.execute(query, (limit, offset))]

    def changes(self, revision: int) -> list[Change]:
        query = "SELECT item, target, key, before, after FROM changes WHERE revision = ? ORDER BY position"
        rows = self._database.execute(query, (revision,))
        return [Change(item, table, *map(json.loads, rest)) for item, table, *rest in rows]

    def _first(self, condition: str) -> HistoryEntry | None:
        row = self._database.execute(f"{_ENTRY} WHERE author = ? AND {condition} LIMIT 1", (self.author,)).fetchone()
        return HistoryEntry(*row) if row else None

    def _reverse(self, backwards: bool) -> HistoryEntry | None:
        entry = None
        try:
            with self._database.transaction() as revision:
                entry = self.next_undo() if backwards else self.next_redo()
                if entry:
                    changes = self._replay(entry, backwards)
                    self._set_state(entry, "undone" if backwards else "done")
                    self._log(revision, f"{'Undo' if backwards else 'Redo'}: {entry.summary}", "reversal", changes)
        except ConflictError:
            if entry:  # step over it, or it would block every edit behind it
                with self._database.transaction():
                    self._set_state(entry, "overtaken" if backwards else "dropped")
            raise
        return entry

    def _replay(self, entry: HistoryEntry, backwards: bool) -> list[Change]:
        recorder = Recorder(self._database)
        changes = self.changes(entry.revision)
        for item, table, key, before, after in reversed(changes) if backwards else changes:
            expected, wanted = (after, before) if backwards else (before, after)
            current = recorder.read(table, key)
            if current is not None and expected is not None:
                current = {column: current[column] for column in expected}
            if current != expected:
                raise ConflictError(f"'{entry.summary}' was skipped, because someone has changed the same thing since.")
            recorder.put(table, key, wanted, item)
        return recorder.changes

    def _set_state(self, entry: HistoryEntry, state: str) -> None:
        self._database.execute("UPDATE edits SET state = ? WHERE revision = ?", (state, entry.revision))

    def _refuse_if_edited_since(self, seen: int, items: set[int | None]) -> None:
        query = """SELECT DISTINCT item, author, summary FROM edits JOIN changes USING (revision)
                   WHERE revision > ? AND writer != ?"""
        for item, author, summary in self._database.execute(query, (seen, self._writer)).fetchall():
            if item in items:
                raise ConflictError(f"{author} has just changed this elsewhere ('{summary}'). Look, then try again.")

    def _log(self, revision: int, summary: str, state: str, changes: list[Change]) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        self._database.execute(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)",
            (revision, uuid.uuid4().hex, self.author, self._writer, time, summary, state),
        )
        self._database.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (revision, position, item, table, *map(json.dumps, rest))
                for position, (item, table, *rest) in enumerate(changes)
            ],
        )
        touched = {(revision, change.item) for change in changes}
        self._database.executemany("UPDATE items SET revision = ? WHERE id = ?", touched)
