"""Deciding a merge conflict, and saying in words what it is about."""

from typing import NamedTuple

from partlens.project.conflicts import Conflict, close_conflict
from partlens.project.edits import Edit
from partlens.project.rows import Row
from partlens.project.store import Project
from partlens.project.taxonomy import successor
from partlens.project.taxonomy_edits import change_part, merge_parts, restore_part, retire_part


class Wording(NamedTuple):
    subject: str
    ours: str
    theirs: str


def settle_conflict(project: Project, edit: Edit, conflict: Conflict, theirs: bool) -> None:
    """Close a conflict by taking the other person's value or keeping ours."""
    if theirs:
        take_theirs(project, edit, conflict)
    close_conflict(edit.rows, conflict)


def take_theirs(project: Project, edit: Edit, change: Conflict) -> None:
    wanted = change.theirs or {}
    if change.item is None:
        _change_part(project, edit, change.key["id"], wanted)
        return
    item = project.item(change.item)
    if change.table == "captions":
        edit.put_caption(item, change.key["id"], change.theirs)
    elif change.table == "segments":
        parts = {part.id: part for part in project.parts(item.category, retired=True)}
        part = successor(parts, wanted["part"]) if wanted["part"] in parts else wanted["part"]
        if part in parts and parts[part].retired:
            restore_part(edit, part)
        edit.label(item, [change.key["id"]], part)
    elif "category" in wanted:
        edit.set_category(item, wanted["category"])
    else:
        edit.rows.put(change.table, change.key, wanted, item.id)


def conflict_in_words(project: Project, conflict: Conflict) -> Wording:
    names = {part.id: part.name for part in project.parts(retired=True)}
    column = "text" if conflict.table == "captions" else next(iter(conflict.theirs or ()))

    def value(row: Row | None) -> str:
        if row is None:
            return "deleted"
        if column == "retired":
            retired = f"merged into {names[row['fallback']]}" if row.get("fallback") in names else "retired"
            return retired if row["retired"] else "in use"
        if column == "up":
            return f"{row['up']} up, turned {90 * row['turns']}°"
        if column in ("unsure", "removed"):
            return "yes" if row[column] else "no"
        return (names.get(row[column], row[column]) if column == "part" else row[column]) or "none"

    subject = {"text": "caption", "up": "orientation", "retired": "use"}.get(column, column)
    if conflict.segment is not None:
        subject += f" of segment {conflict.segment}"
    elif conflict.item is None:
        subject += f" of the part '{names[conflict.key['id']]}'"
    return Wording(subject, value(conflict.ours), value(conflict.theirs))


def _change_part(project: Project, edit: Edit, part_id: str, wanted: Row) -> None:
    parts = {part.id: part for part in project.parts(retired=True)}
    if "retired" not in wanted:
        change_part(edit, part_id, **wanted)
    elif not wanted["retired"]:
        restore_part(edit, part_id)
    elif not parts[part_id].retired:
        target = successor(parts, wanted["fallback"]) if wanted["fallback"] in parts else part_id
        if target == part_id or parts[target].retired:
            retire_part(edit, part_id)
        else:
            merge_parts(edit, part_id, target)
