"""Writing an edit backwards or forwards again, but only where that overwrites nobody's later work."""

import json
from collections import defaultdict
from collections.abc import Sequence

from partlens.project.database import Database
from partlens.project.rows import Change, write_changes

_BROKEN_LABEL = """
    SELECT 1 FROM segments JOIN items ON items.id = segments.item LEFT JOIN parts ON parts.id = segments.part
    WHERE segments.{column} IN (SELECT value FROM json_each(?)) AND segments.part IS NOT NULL
      AND (parts.id IS NULL OR status IS NOT NULL AND (retired OR parts.category != items.category))"""
_NAME_CLASH = "SELECT 1 FROM parts WHERE NOT retired GROUP BY category, name HAVING count(*) > 1"


def write_again(database: Database, revision: int, changes: Sequence[Change]) -> bool:
    """Write `changes`, which undo or redo the edit `revision`. After False, the caller must roll back."""
    moves = [change for change in changes if change.table == "moves"]
    return (
        not _built_upon(database, revision, changes)
        and write_changes(database, [_over_generated_caption(database, change) for change in changes])
        and all(_move_fits(database, revision, move) for move in moves)
        and _labels_hold(database, changes)
    )


def _built_upon(database: Database, revision: int, changes: Sequence[Change]) -> bool:
    """Whether a later edit that still stands wrote the same values, even if it left them as they were."""
    query = """SELECT target, key, iif(before = 'null', after, before) FROM edits JOIN changes USING (revision)
               WHERE revision > ? AND state IN ('done', 'overtaken')"""
    later = defaultdict(list)
    for table, key, columns in database.execute(query, (revision,)):
        later[table, key].append(columns)
    return bool(later) and any(
        json.loads(columns).keys() & (change.before or change.after or {}).keys()
        for change in changes
        for columns in later.get((change.table, json.dumps(change.key)), ())
    )


def _over_generated_caption(database: Database, change: Change) -> Change:
    """A describer replaces its captions outside the history, so one of them counts the same as no caption."""
    if change.table != "captions":
        return change
    if change.after and change.after["model"]:
        database.execute("UPDATE descriptions SET inputs = '' WHERE item = ?", (change.item,))
    if change.before and not change.before["model"]:
        return change
    key = change.item, change.key["id"]
    generated = database.execute(
        "SELECT position, text, model FROM captions WHERE item = ? AND id = ? AND model IS NOT NULL", key
    ).fetchone()
    if generated is None and change.after is None:  # already gone, so put it there for the deletion to find
        database.execute("INSERT OR IGNORE INTO captions VALUES (?, ?, 0, '', '')", key)
        generated = 0, "", ""
    return change._replace(before=generated and dict(zip(("position", "text", "model"), generated, strict=True)))


def _move_fits(database: Database, revision: int, move: Change) -> bool:
    """A move means something only on top of the moves that it was made on, so they come and go like a stack."""
    item, position = move.item, move.key["position"]
    if move.after is None:
        return not database.execute("SELECT 1 FROM moves WHERE item = ? AND position > ?", (item, position)).fetchone()
    then = database.execute(
        """SELECT json_extract(after, '$.point_set') FROM changes
           WHERE item = ? AND revision <= ? AND target = 'moves' AND key = ? ORDER BY revision DESC LIMIT 1""",
        (item, revision, json.dumps({"item": item, "position": position - 1})),
    ).fetchone()
    query = "SELECT point_set FROM moves WHERE item = ? AND position = ?"
    return then is None or then == database.execute(query, (item, position - 1)).fetchone()


def _labels_hold(database: Database, changes: Sequence[Change]) -> bool:
    """Whether every label still names a part in use of its item's category."""
    items = list({change.item for change in changes if change.table in ("segments", "items")})
    parts = [change.key["id"] for change in changes if change.table == "parts"]
    return not any(
        database.execute(_BROKEN_LABEL.format(column=column), (json.dumps(keys),)).fetchone()
        for column, keys in (("item", items), ("part", parts))
        if keys
    ) and not (parts and database.execute(_NAME_CLASH).fetchone())
