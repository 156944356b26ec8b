"""Segments that show what a part means: those that people pinned, and then some that simply have its label."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from partlens.errors import InputError
from partlens.project.edits import Edit
from partlens.project.records import Item
from partlens.project.store import Project

_CANDIDATES = 60


class Example(NamedTuple):
    item: int
    segments: frozenset[int]


def examples_of(project: Project, part: str, count: int) -> list[Example]:
    """At most `count`, each in another item. Confirmed labels go before imported ones.

    An imported label may be wrong, so of those the items are taken in which the part has its usual share.
    """
    found: dict[int, set[int]] = defaultdict(set)
    pinned = """SELECT item, segment FROM examples CROSS JOIN segments USING (item, part) JOIN items ON items.id = item
                WHERE segments.id = segment AND part = :part AND status IS NOT NULL AND NOT removed"""
    for item, segment in project.database.execute(pinned, {"part": part}).fetchall():
        found[item].add(segment)
    for status in ("confirmed", "imported"):
        if len(found) < count:
            for item in _most_usual(project, part, status, count):
                found.setdefault(item, {each.id for each in project.segments(project.item(item)) if each.label == part})
    return [Example(item, frozenset(segments)) for item, segments in found.items()][:count]


def _most_usual(project: Project, part: str, status: str, count: int) -> list[int]:
    query = """SELECT item, 1.0 * sum(size) / points, count(*) FROM segments JOIN items ON items.id = item
               WHERE part = ? AND status = ? AND NOT removed GROUP BY item LIMIT ?"""
    rows = np.array(project.database.execute(query, (part, status, _CANDIDATES)).fetchall()).reshape(-1, 3)
    oddness = np.abs(np.log(rows[:, 1:] / np.median(rows[:, 1:], axis=0))).sum(axis=1) if len(rows) else []
    return rows[np.argsort(oddness, kind="stable")[:count], 0].astype(int).tolist()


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
