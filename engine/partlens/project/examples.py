"""Segments that show what a part means: those that people pinned, and then some that simply have its label."""

from collections import defaultdict
from typing import NamedTuple

from partlens.errors import InputError
from partlens.project.edits import Edit
from partlens.project.records import Item
from partlens.project.store import Project

_LABELLED = "FROM segments JOIN items ON items.id = segments.item WHERE segments.part = :part AND NOT removed"


class Example(NamedTuple):
    item: int
    segments: frozenset[int]


def examples_of(project: Project, part: str, count: int) -> list[Example]:
    """At most `count`, each in another item. Confirmed labels go before imported ones."""
    found: dict[int, set[int]] = defaultdict(set)
    pinned = f"SELECT item, segments.id {_LABELLED} AND status IS NOT NULL AND (item, segments.id, part) IN examples"
    for item, segment in project.database.execute(pinned, {"part": part}).fetchall():
        found[item].add(segment)
    for status in ("confirmed", "imported"):
        if len(found) < count:
            query = f"SELECT DISTINCT item {_LABELLED} AND status = :status LIMIT :count"
            for (item,) in project.database.execute(query, {"part": part, "status": status, "count": count}).fetchall():
                found.setdefault(item, {each.id for each in project.segments(project.item(item)) if each.label == part})
    return [Example(item, frozenset(segments)) for item, segments in found.items()][:count]


def are_pinned(project: Project, item: Item, segments: list[int]) -> bool:
    query = """SELECT segment FROM examples JOIN segments USING (item, part) WHERE item = ? AND segment = id"""
    return bool(segments) and set(segments) <= {each for (each,) in project.database.execute(query, (item.id,))}


def pin_examples(edit: Edit, item: Item, segments: list[int], pinned: bool = True) -> None:
    for segment in segments:
        row = edit.rows.read("segments", {"item": item.id, "id": segment})
        if not (row and row["part"] and row["status"]):
            raise InputError("Only a segment with a label can be an example of its part.")
        values = {"part": row["part"]} if pinned else None
        edit.rows.put("examples", {"item": item.id, "segment": segment}, values, item.id)
