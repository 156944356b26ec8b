"""Which items the browser lists, and in what order. SQLite does the work, so no list of segments is ever loaded."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from partlens.project import Item, Project
from partlens_explorer.state.background import Background
from partlens_explorer.state.document import Document
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene

Current = Scene | OpenPhoto
Condition = tuple[str, Sequence[object]]  # SQL about a row of `items`, and the values of its question marks
CAPTIONS = "FROM captions WHERE captions.item = items.id"
IMPORT_ORDER, REMOVED, NO_SPLIT = "Import order", "Removed", "none"
_KEPT = 5000
_FIRST_PAGE, _REST_MS = 2000, 300


class Facet(NamedTuple):
    """A filter of one kind of collection."""

    title: str
    choices: Callable[[Project], Mapping[str, object]]  # values by their texts
    where: Callable[[Project, Any], Condition]  # called on another thread, with that thread's project


@dataclass(frozen=True)
class Listing:
    """What a kind of collection lists, and how that can be filtered and sorted. The SQL is about `items`."""

    among: str
    statuses: Mapping[str, str]
    orders: Mapping[str, str]
    facets: Sequence[Facet] = ()
    texts: Sequence[str] = ("name", "note")  # searched by the filter, beside the captions


@dataclass(frozen=True)
class Query:
    """A filter that is None or empty lets everything through."""

    text: str = ""  # each word must occur in the name, the note or a caption
    status: str | None = None
    split: str | None = None  # or NO_SPLIT
    facets: tuple[tuple[str, object], ...] = ()  # titles, with the chosen values
    order: str = IMPORT_ORDER
    only: frozenset[str] | None = None  # names that were picked elsewhere
    origin: str = "from the map"  # of those

    @property
    def filters(self) -> bool:
        return self != Query(order=self.order, origin=self.origin)


class Tally(NamedTuple):
    """How far an item's labelling has come, in segments."""

    unnamed: int
    suggested: int
    confirmed: int


def items_named(project: Project, names: Sequence[str]) -> list[Item]:
    query = "SELECT * FROM items WHERE name IN (SELECT value FROM json_each(?)) ORDER BY id"
    return list(map(Item._make, project.database.execute(query, (json.dumps(names),))))


def with_ids(ids: Iterable[int]) -> Condition:
    return "id IN (SELECT value FROM json_each(?))", [json.dumps(list(map(int, ids)))]


def find_names(project: Project, listing: Listing, query: Query) -> list[str]:
    conditions: list[Condition] = [(listing.among, []), ("true" if query.status == REMOVED else "NOT removed", [])]
    if query.only is not None:
        conditions.append(("name IN (SELECT value FROM json_each(?))", [json.dumps(list(query.only))]))
    if query.status:
        conditions.append((listing.statuses[query.status], []))
    if query.split:
        conditions.append(("coalesce(split, ?) = ?", [NO_SPLIT, query.split]))
    chosen = dict(query.facets)
    conditions += [facet.where(project, chosen[facet.title]) for facet in listing.facets if facet.title in chosen]
    holders = [*(f"{text} GLOB ?" for text in listing.texts), f"EXISTS (SELECT 1 {CAPTIONS} AND text GLOB ?)"]
    conditions += [(" OR ".join(holders), [f"*{in_any_case(word)}*"] * len(holders)) for word in query.text.split()]
    where = " AND ".join(f"({condition})" for condition, _ in conditions)
    names = f"SELECT name FROM items WHERE {where} ORDER BY {listing.orders[query.order]}, id"
    values = [value for _, its_values in conditions for value in its_values]
    # As one row, since each row would have to wait for Python's lock while the window is busy.
    return json.loads(project.database.execute(f"SELECT json_group_array(name) FROM ({names})", values).fetchone()[0])


def in_any_case(word: str) -> str:
    """A GLOB pattern for the word. LIKE would fold the case of ASCII letters only."""

    def either(letter: str) -> str:
        cases = "".join(case for case in {letter, letter.lower(), letter.upper()} if len(case) == 1)
        return f"[{cases}]" if len(cases) > 1 or letter in "*?[" else letter

    return "".join(map(either, word))


class Catalogue(QObject):
    listed = Signal()  # `names` is a new list
    query_changed = Signal()  # and `names` answers it

    def __init__(self, document: Document, current: Current, listing: Listing, background: Background) -> None:
        super().__init__()
        self._project, self._current, self._background = document.project, current, background
        self.listing = listing
        self.query = self._answered = Query()
        self.names: list[str] = []
        self._read: dict[str, tuple[Item, Tally]] = {}
        document.items_changed.connect(self._notice)
        document.parts_changed.connect(self._notice_parts)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._list)
        self._take(self._first(_FIRST_PAGE))
        if len(self.names) == _FIRST_PAGE:  # the window need not wait for a long list
            self._rest.start()

    @property
    def any_items(self) -> bool:
        """Whether the project has items, whatever the filters let through."""
        return bool(self._first(1))

    @property
    def is_listing(self) -> bool:
        """Whether `names` is about to be replaced."""
        return self._rest.isActive() or self._background.is_reading(self)

    def set_query(self, query: Query) -> None:
        self.query = query
        self._list()

    def settled_names(self) -> list[str]:
        """For acting on all that are listed, which must not go by the filter before."""
        if self._rest.isActive():
            self._list()
        self._background.finish(self)
        return self.names

    def row_of(self, item: Item | None) -> int | None:
        """A search through the list takes a millisecond, while a table of rows would hold up each listing."""
        return self.names.index(item.name) if item and item.name in self.names else None

    def read(self, name: str) -> tuple[Item, Tally]:
        """Any item, listed or not. This is quick enough to call while painting."""
        if name not in self._read:
            if len(self._read) > _KEPT:
                self._read.clear()
            item = self._project.item(name)
            statuses = [segment.status for segment in self._project.segments(item)]
            self._read[name] = item, Tally(*map(statuses.count, (None, "suggested", "confirmed")))
        return self._read[name]

    def step(self, step: int) -> None:
        """Open the item after or before the open one."""
        if self.names:
            row = self.row_of(self._current.item)
            self._current.open(self.names[0 if row is None else min(max(row + step, 0), len(self.names) - 1)])

    def close(self) -> None:
        self._rest.stop()

    def _first(self, count: int) -> list[str]:
        query = f"SELECT name FROM items WHERE NOT removed AND {self.listing.among} ORDER BY id LIMIT ?"
        return [name for (name,) in self._project.database.execute(query, (count,))]

    def _list(self) -> None:
        self._rest.stop()
        self._background.ask(self, partial(find_names, listing=self.listing, query=self.query), self._take)

    def _take(self, names: list[str]) -> None:
        item = self._current.item
        row = self.row_of(item)
        if names != self.names:
            self.names = names
            self.listed.emit()
        is_new, self._answered = self.query != self._answered, self.query
        if is_new and names and self.row_of(item) is None:
            self._current.open(names[0])
        elif item is None or (item.removed and item.name not in names):
            self._current.open(names[min(row or 0, len(names) - 1)] if names else None)
        if is_new:
            self.query_changed.emit()

    def _notice(self, items: list[Item]) -> None:
        for item in items:
            self._read.pop(item.name, None)
        # The item being worked on keeps its place, so that "next" still means the same after an edit.
        listed_as_before = (items[0].name in self.names) and items[0].removed == (self.query.status == REMOVED)
        if items != [self._current.item] or not listed_as_before:
            self._list()

    def _notice_parts(self) -> None:
        self._read.clear()
        if self.query.filters:
            self._list()
