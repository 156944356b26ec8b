"""What a merge could not apply because the project says otherwise. Each waits until a person decides."""

import json
from typing import NamedTuple

from partlens.project.database import Database
from partlens.project.rows import Recorder, Row


class Conflict(NamedTuple):
    item: int | None  # None for the taxonomy
    table: str
    key: Row
    theirs: Row | None  # the columns as `author` wants them; None to delete the row
    author: str
    ours: Row | None = None  # the same columns as they are now

    @property
    def id(self) -> str:
        """Stays the same when the author sends a newer opinion on the same thing."""
        columns = list(self.theirs or ()) if self.table in ("items", "parts") else []
        return json.dumps([self.table, *self.key.values(), *columns[:1], self.author])

    @property
    def segment(self) -> int | None:
        return self.key["id"] if self.table == "segments" else None


def record_conflict(rows: Recorder, conflict: Conflict) -> None:
    values = {"item": conflict.item, "target": conflict.table, "author": conflict.author}
    values |= {"key": json.dumps(conflict.key), "theirs": json.dumps(conflict.theirs)}
    rows.put("conflicts", {"id": conflict.id}, values, conflict.item)


def close_conflict(rows: Recorder, conflict: Conflict) -> None:
    rows.put("conflicts", {"id": conflict.id}, None, conflict.item)


def open_conflicts(database: Database, item: int | None = None) -> list[Conflict]:
    """Those of one item or of the whole project, without any that later edits have settled.

    The taxonomy's come first and labels last, since a label may depend on a part or a category.
    """
    query = f"""SELECT item, target, key, theirs, author FROM conflicts {"" if item is None else "WHERE item = :item"}
                ORDER BY target = 'segments', item, id"""
    rows, conflicts = Recorder(database), []
    for owner, table, key, theirs, author in database.execute(query, {"item": item}).fetchall():
        conflict = Conflict(owner, table, json.loads(key), json.loads(theirs), author)
        ours = rows.read(table, conflict.key)
        if ours is not None and table == "segments" and ours["status"] is None:
            ours["part"] = None
        if ours is not None and conflict.theirs is not None:
            ours = {column: ours[column] for column in conflict.theirs}
        if ours != conflict.theirs and (ours is not None or table == "captions"):
            conflicts.append(conflict._replace(ours=ours))
    return conflicts
