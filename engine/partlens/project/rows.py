"""Writing rows as differences, which can be stored, turned round and written again."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from partlens.project.database import Database

Row = Mapping[str, Any]
Columns = tuple[str, ...]

# These columns are recorded even when they stay the same. A label was given to a segment of a certain size,
# and a caption must be restorable after a describer has deleted its row.
_ALWAYS_RECORDED = {"segments": ("size", "part", "status"), "captions": ("position", "text", "model")}


class Change(NamedTuple):
    item: int | None
    table: str
    key: Row
    before: Row | None
    after: Row | None
    credit: str | None = None  # who made it, if a merge brought it in

    def turned_round(self) -> "Change":
        return Change(self.item, self.table, self.key, self.after, self.before)


class Recorder:
    """Writes rows inside one transaction and remembers the differences."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.changes: list[Change] = []
        self.credit: str | None = None

    def read(self, table: str, key: Row) -> dict[str, Any] | None:
        """The row's other columns, or None if there is no such row."""
        query, columns = _selection(table, tuple(key), self.database.columns(table))
        row = self.database.execute(query, [*key.values()]).fetchone()
        return row and dict(zip(columns, row, strict=False))

    def put(self, table: str, key: Row, values: Row | None, item: int | None = None) -> None:
        """Insert or update the row, or delete it if `values` is None. `item` is the item that it belongs to."""
        self.replace(table, key, self.read(table, key), values, item)

    def replace(self, table: str, key: Row, before: Row | None, values: Row | None, item: int | None) -> None:
        """Like `put`, for a caller that has just read the row. A new row needs all of its columns."""
        if before is not None and values is not None:
            changed = [column for column, value in values.items() if before[column] != value]
            if not changed:
                return
            before = {column: before[column] for column in (*_ALWAYS_RECORDED.get(table, ()), *changed)}
            values = before | {column: values[column] for column in changed}
        elif before is values:
            return
        change = Change(item, table, key, before, values, self.credit)
        self.database.execute(_statement(*_form(change)), _parameters(change))
        self.changes.append(change)


def write_changes(database: Database, changes: Iterable[Change]) -> bool:
    """Write the changes in order, and stop with False where a row is not what its `before` says."""
    for form, alike in groupby(changes, _form):
        parameters = list(map(_parameters, alike))
        if database.executemany(_statement(*form), parameters).rowcount != len(parameters):
            return False
    return True


def _form(change: Change) -> tuple[str, Columns, Columns | None, Columns | None]:
    _, table, key, before, after, _ = change
    return table, tuple(key), None if before is None else tuple(before), None if after is None else tuple(after)


def _parameters(change: Change) -> list[Any]:
    _, _, key, before, after, _ = change
    return [*(after.values() if after else ()), *key.values(), *(before.values() if before else ())]


@cache
def _statement(table: str, key: Columns, before: Columns | None, after: Columns | None) -> str:
    name, where = _quoted(table), _matching((*key, *(before or ())))
    if after is None:
        return f"DELETE FROM {name} WHERE {where}"
    if before is None:
        columns = (*after, *key)
        return f"INSERT OR IGNORE INTO {name} ({_listed(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return f"UPDATE {name} SET {', '.join(f'{_quoted(column)} = ?' for column in after)} WHERE {where}"


@cache
def _selection(table: str, key: Columns, columns: Columns) -> tuple[str, Columns]:
    others = tuple(column for column in columns if column not in key)
    return f"SELECT {_listed((*others, key[0]))} FROM {_quoted(table)} WHERE {_matching(key)}", others


def _listed(columns: Columns) -> str:
    return ", ".join(map(_quoted, columns))


def _matching(columns: Columns) -> str:
    return " AND ".join(f"{_quoted(column)} IS ?" for column in columns)


def _quoted(name: str) -> str:
    # Table and column names come back out of the history, which is part of a user's file.
    return '"' + name.replace('"', '""') + '"'
