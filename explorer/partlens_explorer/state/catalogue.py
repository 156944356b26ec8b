"""Which items the browser lists, and in what order. SQLite does the work, so no list of segments is ever loaded."""

from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from partlens.project import Item, Project
from partlens_explorer.state.document import Document
from partlens_explorer.state.scene import Scene

_OWN = "FROM segments WHERE segments.item = items.id"
_LABELLED = f"{_OWN} AND status IS NOT NULL"
_SUGGESTED = """FROM segments JOIN suggestions ON suggestions.item = segments.item AND segment = segments.id
                JOIN parts ON parts.id = suggestions.part AND NOT retired
                WHERE segments.item = items.id AND status IS NULL AND parts.category = items.category"""
_CONFIDENCE = f"(SELECT min(confidence) {_SUGGESTED})"
_UNLABELLED = f"(SELECT count(*) {_OWN} AND status IS NULL)"
_CAPTIONS = "FROM captions WHERE captions.item = items.id"

STATUSES = {
    "Has unnamed segments": f"{_UNLABELLED} > (SELECT count(*) {_SUGGESTED})",
    "Has suggestions": f"EXISTS (SELECT 1 {_SUGGESTED})",
    "Fully labelled": f"{_UNLABELLED} = 0",
    "Has confirmed labels": f"EXISTS (SELECT 1 {_OWN} AND status = 'confirmed')",
    "Unsure": "unsure",
    "Has a note": "note != ''",
    "No caption": f"NOT EXISTS (SELECT 1 {_CAPTIONS})",
    "Removed": "removed",
}
ORDERS = {
    "Import order": "id",
    "Name": "name COLLATE NOCASE",
    "Status": f"{_UNLABELLED} = 0, EXISTS (SELECT 1 {_OWN} AND status = 'confirmed')",
    "Least confident": f"{_CONFIDENCE} NULLS LAST",
    "Most parts": f"(SELECT count(DISTINCT part) {_LABELLED}) DESC",
    "Split": "CASE split WHEN 'train' THEN 0 WHEN 'val' THEN 1 WHEN 'test' THEN 2 ELSE 3 END",
    "Caption": f"(SELECT text {_CAPTIONS} ORDER BY position LIMIT 1) COLLATE NOCASE NULLS LAST",
    "Last changed": "revision DESC",
}
NO_SPLIT = "none"


@dataclass(frozen=True)
class Query:
    """A filter that is None or empty lets everything through."""

    text: str = ""  # each word must occur in the name, the note or a caption
    status: str | None = None  # a key of STATUSES
    part: str | None = None  # a part id, labelled or suggested
    split: str | None = None  # or NO_SPLIT
    confidence_below: float | None = None
    order: str = "Import order"
    only: frozenset[str] | None = None  # names that were picked elsewhere

    @property
    def filters(self) -> bool:
        return self != Query(order=self.order)


class Tally(NamedTuple):
    """How far an item's labelling has come, in segments."""

    unnamed: int
    suggested: int
    confirmed: int


def find_names(project: Project, query: Query) -> list[str]:
    conditions = ["true" if query.status == "Removed" else "NOT removed"]
    values: list[object] = []
    if query.status:
        conditions.append(STATUSES[query.status])
    if query.part:
        conditions.append(
            f"(EXISTS (SELECT 1 {_LABELLED} AND part = ?) OR EXISTS (SELECT 1 {_SUGGESTED} AND suggestions.part = ?))"
        )
        values += [query.part] * 2
    if query.split:
        conditions.append("coalesce(split, ?) = ?")
        values += [NO_SPLIT, query.split]
    if query.confidence_below is not None:
        conditions.append(f"{_CONFIDENCE} < ?")
        values.append(query.confidence_below)
    for word in query.text.split():
        conditions.append(f"(name GLOB ? OR note GLOB ? OR EXISTS (SELECT 1 {_CAPTIONS} AND text GLOB ?))")
        values += [_in_any_case(word)] * 3
    statement = f"SELECT name FROM items WHERE {' AND '.join(conditions)} ORDER BY {ORDERS[query.order]}, id"
    return [name for (name,) in project.database.execute(statement, values) if query.only is None or name in query.only]


def _in_any_case(word: str) -> str:
    """A GLOB pattern for texts that hold the word. LIKE would fold the case of ASCII letters only."""

    def either(letter: str) -> str:
        cases = "".join(case for case in {letter, letter.lower(), letter.upper()} if len(case) == 1)
        return f"[{cases}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either, word))}*"


class Catalogue(QObject):
    listed = Signal()  # `names` is a new list
    query_changed = Signal()

    def __init__(self, document: Document, scene: Scene) -> None:
        super().__init__()
        self._project, self._scene = document.project, scene
        self.query = Query()
        self.names: list[str] = []
        self._rows: dict[str, int] = {}
        self._read: dict[str, tuple[Item, Tally]] = {}
        document.items_changed.connect(self._notice)
        document.parts_changed.connect(self._read.clear)
        self._list()

    @property
    def any_items(self) -> bool:
        """Whether the project has items, whatever the filters let through."""
        return bool(self._project.database.execute("SELECT 1 FROM items WHERE NOT removed LIMIT 1").fetchone())

    def set_query(self, query: Query) -> None:
        self.query = query
        self._list()
        if self.names and self.row_of(self._scene.item) is None:
            self._scene.open(self.names[0])
        self.query_changed.emit()

    def items(self) -> list[Item]:
        """All that are listed."""
        return [item for item in self._project.items_changed_since(0) if item.name in self._rows]

    def row_of(self, item: Item | None) -> int | None:
        return self._rows.get(item.name) if item else None

    def read(self, name: str) -> tuple[Item, Tally]:
        """Any item, listed or not. This is quick enough to call while painting."""
        if name not in self._read:
            item = self._project.item(name)
            statuses = [segment.status for segment in self._project.segments(item)]
            self._read[name] = item, Tally(*map(statuses.count, (None, "suggested", "confirmed")))
        return self._read[name]

    def step(self, step: int) -> None:
        """Open the item after or before the open one."""
        if self.names:
            row = self.row_of(self._scene.item)
            self._scene.open(self.names[0 if row is None else min(max(row + step, 0), len(self.names) - 1)])

    def _list(self) -> None:
        row = self.row_of(self._scene.item)
        names = find_names(self._project, self.query)
        if names != self.names:
            self.names, self._rows = names, {name: row for row, name in enumerate(names)}
            self.listed.emit()
        item = self._scene.item
        if item is None or (item.removed and item.name not in self._rows):
            self._scene.open(names[min(row or 0, len(names) - 1)] if names else None)

    def _notice(self, items: list[Item]) -> None:
        for item in items:
            self._read.pop(item.name, None)
        # The item being worked on keeps its place, so that "next" still means the same after an edit.
        listed_as_before = (items[0].name in self._rows) and items[0].removed == (self.query.status == "Removed")
        if items != [self._scene.item] or not listed_as_before:
            self._list()
