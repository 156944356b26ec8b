"""The edit history: every edit is a list of row differences, and undo writes them backwards."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from partlens.errors import ConflictError
from partlens.project.database import Database
from partlens.project.records import HistoryEntry
from partlens.project.reversal import write_again
from partlens.project.rows import Change, Recorder

_ENTRY = """
    SELECT revision, author, time, summary, state,
           (SELECT json_group_array(DISTINCT author) FROM credits WHERE credits.revision = edits.revision)
    FROM edits"""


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
            self._store(revision, recorder.changes)

    def next_undo(self) -> HistoryEntry | None:
        return self._first("state = 'done' ORDER BY revision DESC")

    def next_redo(self) -> HistoryEntry | None:
        return self._first("state = 'undone' ORDER BY revision")

    def undo(self) -> HistoryEntry | None:
        """Take back the author's last edit and return it, or None if there is none.

        If someone has built on it since, it stays, a `ConflictError` says so, and the next call goes past it.
        """
        return self._reverse(backwards=True)

    def redo(self) -> HistoryEntry | None:
        return self._reverse(backwards=False)

    def entries(self, limit: int = -1, offset: int = 0, item: int | None = None) -> list[HistoryEntry]:
        """Everyone's edits, or those that changed the item with this id, newest first."""
        touching = "" if item is None else "AND revision IN (SELECT revision FROM changes WHERE item = :item)"
        query = f"{_ENTRY} WHERE state != 'reversal' {touching} ORDER BY revision DESC LIMIT :limit OFFSET :offset"
        return list(map(_entry, self._database.execute(query, {"limit": limit, "offset": offset, "item": item})))

    def changes(self, revision: int) -> list[Change]:
        rows = self._database.execute(
            """SELECT item, target, key, before, after, author FROM changes LEFT JOIN credits USING (revision, position)
               WHERE revision = ? ORDER BY position""",
            (revision,),
        ).fetchall()
        values = iter(json.loads(f"[{','.join(text for row in rows for text in row[2:5])}]"))  # one call is quicker
        return [Change(row[0], row[1], next(values), next(values), next(values), row[5]) for row in rows]

    def items_of(self, revision: int) -> list[int]:
        """The ids of the items that an edit changed."""
        query = "SELECT DISTINCT item FROM changes WHERE revision = ? AND item IS NOT NULL"
        return [item for (item,) in self._database.execute(query, (revision,))]

    def _first(self, condition: str) -> HistoryEntry | None:
        row = self._database.execute(f"{_ENTRY} WHERE author = ? AND {condition} LIMIT 1", (self.author,)).fetchone()
        return row and _entry(row)

    def _reverse(self, backwards: bool) -> HistoryEntry | None:
        with self._database.transaction() as revision:
            entry = self.next_undo() if backwards else self.next_redo()
            if entry is None:
                return None
            changes = self.changes(entry.revision)
            if backwards:
                changes = [change.turned_round() for change in reversed(changes)]
            self._database.execute("SAVEPOINT reversal")
            if write_again(self._database, entry.revision, changes):
                self._set_state(entry, "undone" if backwards else "done")
                self._log(revision, f"{'Undo' if backwards else 'Redo'}: {entry.summary}", "reversal", changes)
                self._store_again(revision, entry.revision, backwards, len(changes))
                return entry
            self._database.execute("ROLLBACK TO reversal")
            self._set_state(entry, "overtaken" if backwards else "dropped")  # or it would block every edit behind it
        raise ConflictError(
            f"'{entry.summary}' cannot be {'undone' if backwards else 'redone'}, because someone has changed the same "
            "thing since. It was skipped."
        )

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
        touched = {change.item for change in changes}
        for change in changes:
            if change.table == "parts" and "retired" in (change.after or change.before or ()):
                query = "SELECT DISTINCT item FROM suggestions WHERE part = ?"  # they show or hide with their part
                touched.update(item for (item,) in self._database.execute(query, (change.key["id"],)))
        self._database.touch(touched, revision)

    def _store(self, revision: int, changes: list[Change]) -> None:
        rows = _as_json([row for change in changes for row in (change.key, change.before, change.after)])
        self._database.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (revision, position, change.item, change.table, *rows[3 * position : 3 * position + 3])
                for position, change in enumerate(changes)
            ],
        )
        credits = [(revision, position, change.credit) for position, change in enumerate(changes) if change.credit]
        self._database.executemany("INSERT INTO credits VALUES (?, ?, ?)", credits)

    def _store_again(self, revision: int, original: int, backwards: bool, count: int) -> None:
        position, rows = (f"{count - 1} - position", "after, before") if backwards else ("position", "before, after")
        self._database.execute(
            f"INSERT INTO changes SELECT ?, {position}, item, target, key, {rows} FROM changes WHERE revision = ?",
            (revision, original),
        )
        if not backwards:
            query = "INSERT INTO credits SELECT ?, position, author FROM credits WHERE revision = ?"
            self._database.execute(query, (revision, original))


def _as_json(rows: list) -> list[str]:
    """`json.dumps` of each flat row, from one call, which is several times quicker. JSON escapes line breaks."""
    text = json.dumps(rows, separators=("\n", ": "))[1:-1]
    return text.replace('\n"', ', "').split("\n")


def _entry(row: tuple) -> HistoryEntry:
    revision, author, time, summary, state, credited = row
    if names := sorted(json.loads(credited)):
        return HistoryEntry(revision, ", ".join(names), time, summary, state, merged_by=author)
    return HistoryEntry(revision, author, time, summary, state)
