"""A project: a folder with one SQLite file, write-once shards, training runs and a cache."""

import getpass
import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from partlens.cloud import Cloud, Mesh, per_point
from partlens.errors import InputError, ProjectError
from partlens.files import sweep
from partlens.project import database
from partlens.project.cache import Cache
from partlens.project.edits import Edit
from partlens.project.history import History
from partlens.project.moves import PointSegments, count_segments
from partlens.project.records import Caption, Item, NewItem, Part, Segment, StoredDescription, Suggestion
from partlens.project.shards import Shards, content_hash
from partlens.project.taxonomy import insert_parts, select_parts, successor
from partlens.traits import TRAITS

SEGMENTS = """
    SELECT segments.item, segments.id, size, segments.name,
           iif(status IS NULL, parts.id, segments.part),
           coalesce(status, iif(parts.id IS NULL, NULL, 'suggested')),
           iif(status IS NULL AND parts.id IS NOT NULL, confidence, NULL)
    FROM segments JOIN items ON items.id = segments.item
    LEFT JOIN suggestions ON suggestions.item = segments.item AND suggestions.segment = segments.id
    LEFT JOIN parts ON parts.id = suggestions.part AND NOT parts.retired AND parts.category = items.category"""


Places = list[tuple[str, int]]  # a shard and a start in it, for each item


class _Summary(NamedTuple):
    geometry: str
    content: str
    sizes: dict[int, int]


def _summary(new: NewItem) -> _Summary:
    if not len(new.cloud) or new.segments.shape != (len(new.cloud),):
        raise InputError(f"'{new.name}' needs at least one point, and one segment number for each point.")
    geometry = new.cloud.geometry_hash()
    return _Summary(geometry, content_hash(new.cloud, geometry), count_segments(new.segments))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's user may have none
        return "unknown"


class Project:
    """Every process opens its own, and each write is one short transaction. Use one from one thread only."""

    def __init__(self, root: str | Path, author: str | None = None) -> None:
        self.root = Path(root).resolve()
        self.database = database.Database(self.root)
        self.history = History(self.database, author or os.environ.get("PARTLENS_AUTHOR") or _login_name())
        self.shards = Shards(self.root / "shards")
        self._point_segments = PointSegments(self.database, self.shards)
        self._swept = False
        runs = (Path(folder) for folder, _, _ in os.walk(self.root / "runs"))
        for folder in (self.root, self.root / "shards", *runs):
            sweep(folder)

    @classmethod
    def create(cls, root: str | Path, kind: str = "shapes", author: str | None = None) -> Self:
        """Make a project in a new or empty folder."""
        root = Path(root)
        if kind not in TRAITS:
            raise InputError(f"'{kind}' is not a kind of collection. Use one of: {', '.join(TRAITS)}.")
        if root.exists() and (not root.is_dir() or any(not path.name.startswith(".") for path in root.iterdir())):
            raise ProjectError(f"{root} already holds something else. Choose a new or empty folder for the project.")
        database.create_database(root, kind)
        return cls(root, author)

    @staticmethod
    def exists(root: str | Path) -> bool:
        return (Path(root) / database.FILE_NAME).is_file()

    def close(self) -> None:
        self.shards.close()
        self.database.close()
        if "cache" in vars(self):
            self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.root / "cache.sqlite")

    @property
    def kind(self) -> str:
        return self.database.setting("kind")

    @property
    def is_empty(self) -> bool:
        """Whether nothing was ever imported."""
        return not self.database.execute("SELECT 1 FROM items LIMIT 1").fetchone()

    def become(self, kind: str) -> None:
        """The first import decides what a project holds."""
        if kind != self.kind:
            with self.database.transaction():
                if not self.is_empty:
                    raise InputError(f"{self.root} holds {self.kind}. Import the {kind} into a new project.")
                self.database.set_setting("kind", kind)

    @property
    def revision(self) -> int:
        """Grows with every write by any process. Poll it to notice other people's changes."""
        return self.database.setting("revision")

    def items(self, split: str | None = None) -> list[Item]:
        """The items that have not been removed, in the order of import."""
        query = "SELECT * FROM items WHERE NOT removed AND (:split IS NULL OR split = :split) ORDER BY id"
        return list(map(Item._make, self.database.execute(query, {"split": split})))

    def items_changed_since(self, revision: int) -> list[Item]:
        """Removed items are included; a revision of 0 gives every item."""
        rows = self.database.execute("SELECT * FROM items WHERE revision > ?", (revision,))
        return sorted(map(Item._make, rows))

    def item(self, name_or_id: str | int) -> Item:
        column, key = ("name", name_or_id) if isinstance(name_or_id, str) else ("id", int(name_or_id))
        row = self.database.execute(f"SELECT * FROM items WHERE {column} = ?", (key,)).fetchone()
        if row is None:
            raise InputError(f"The project has no item '{name_or_id}'.")
        return Item._make(row)

    def cloud(self, item: Item, with_fields: bool = False) -> Cloud:
        return self.shards.cloud(item, with_fields)

    def mesh(self, item: Item) -> Mesh | None:
        return self.shards.mesh(item) if item.has_mesh else None

    def imported_segments(self, item: Item) -> np.ndarray:
        """(N,) int32: each point's segment before any edit."""
        return self.shards.segments(item) if item.points else np.zeros(0, np.int32)

    def point_segments(self, item: Item) -> np.ndarray:
        """(N,) int32: each point's segment now."""
        return self._point_segments.copy(item)

    def segments(self, item: Item) -> list[Segment]:
        rows = self.database.execute(f"{SEGMENTS} WHERE segments.item = ? ORDER BY segments.id", (item.id,))
        return [Segment._make(row[1:]) for row in rows]

    def all_segments(self) -> dict[int, list[Segment]]:
        """Every item's segments by its id, in one query."""
        segments = defaultdict(list)
        for row in self.database.execute(f"{SEGMENTS} ORDER BY segments.item, segments.id"):
            segments[row[0]].append(Segment._make(row[1:]))
        return dict(segments)

    def point_parts(self, item: Item, parts: Sequence[Part], suggested: bool = False) -> np.ndarray:
        """(N,) int16: each point's place in `parts`, or -1. Suggestions count only if asked for."""
        numbers: dict[str | None, int] = {part.id: number for number, part in enumerate(parts)}
        named = {each.id: numbers.get(each.part if suggested else each.label, -1) for each in self.segments(item)}
        return per_point(self._point_segments.shared(item), named, -1, np.int16)

    def captions(self, item: Item | None = None) -> list[Caption]:
        """One item's captions, or those of all items that have not been removed."""
        condition, values = ("item = ?", [item.id]) if item else ("NOT removed", [])
        query = f"""SELECT item, captions.id, text, model FROM captions JOIN items ON items.id = item
                    WHERE {condition} ORDER BY item, position"""
        return list(map(Caption._make, self.database.execute(query, values)))

    def parts(self, category: str | None = None, retired: bool = False) -> list[Part]:
        return select_parts(self.database, category, retired)

    def label_counts(self) -> Counter[str]:
        """How many segments each part labels, by its id. Suggestions and removed items do not count."""
        query = """SELECT part, count(*) FROM segments JOIN items ON items.id = item
                   WHERE status IS NOT NULL AND part IS NOT NULL AND NOT removed GROUP BY part"""
        return Counter(dict(self.database.execute(query).fetchall()))

    @contextmanager
    def edit(self, summary: str, seen: int | None = None) -> Iterator[Edit]:
        """Make one undo step, saved when the block ends.

        Pass the revision that the person was looking at as `seen`, to get a `ConflictError` instead of
        overwriting what another window has done to the same item since.
        """
        with self.history.recording(summary, seen) as rows:
            yield Edit(rows, self._point_segments.shared)

    def add_parts(self, parts: Iterable[Part]) -> None:
        """Add the parts that the project lacks, outside the history."""
        insert_parts(self.database, parts)

    def add_items(self, items: Sequence[NewItem], then: Callable[[list[Item]], object] | None = None) -> list[Item]:
        """Add all of the items or none, outside the history. What `then` writes about them is in the same step."""
        summaries = list(map(_summary, items))  # before the transaction, which keeps other writers waiting
        with self.adding(lambda shards: shards.write(items)) as (places, revision):
            parts = {part.id: part for part in self.parts(retired=True)}
            rows = zip(items, summaries, places, strict=True)
            added = [self._insert(new, summary, place, parts, revision) for new, summary, place in rows]
            if then:
                then(added)
            return added

    @contextmanager
    def adding(self, write: Callable[[Shards], Places]) -> Iterator[tuple[Places, int]]:
        """Write shards, and then open the transaction in which rows may name them. Yields its revision too."""
        if not self._swept:
            self.shards.sweep(self.shards_in_use())
            self._swept = True
        places = write(self.shards)

        def discard_unused() -> None:  # it looks first, because Ctrl+C can come just after the commit
            self.shards.discard({shard for shard, _ in places} - self.shards_in_use())

        with ExitStack() as if_never_begun:
            if_never_begun.callback(discard_unused)
            with self.database.transaction() as revision:
                self.database.on_rollback(if_never_begun.pop_all().close)
                yield places, revision

    def insert_item(self, columns: tuple, revision: int) -> Item:
        """Inside `adding`: a row with an `Item`'s columns from `name` to `turns`."""
        row = (*columns, "", False, False, revision)
        cursor = self.database.execute(f"INSERT OR IGNORE INTO items VALUES (NULL, {', '.join('?' * len(row))})", row)
        if not cursor.rowcount:
            raise InputError(f"The project already has an item called '{columns[0]}'.")
        return Item._make((cursor.lastrowid, *row))

    def add_captions(self, captions: Iterable[tuple[Item, str, str | None]]) -> int:
        """Add (item, text, model) rows outside the history, and count them. An item never gets a text twice."""
        rows = [(item.id, text, model) for item, text, model in captions]
        with self.database.transaction() as revision:
            added = self._insert_captions(rows)
            if added:
                self.database.touch({item for item, _, _ in rows}, revision)
            return added

    def suggest(self, suggestions: Sequence[Suggestion]) -> None:
        """Store suggestions. They show only on segments that have no label."""
        with self.database.transaction() as revision:
            rows = [(int(item), int(segment), part, float(score), by) for item, segment, part, score, by in suggestions]
            self.database.executemany("REPLACE INTO suggestions VALUES (?, ?, ?, ?, ?)", rows)  # NumPy's would be blobs
            self.database.touch({row[0] for row in rows}, revision)

    def stored_description(self, item: Item) -> StoredDescription | None:
        row = self.database.execute("SELECT * FROM descriptions WHERE item = ?", (item.id,)).fetchone()
        return row and StoredDescription._make(row)

    def store_descriptions(self, rows: Sequence[tuple[StoredDescription, Sequence[str]]]) -> None:
        """Store descriptions outside the history. Their sentences replace the last describer's captions."""
        outdated = """DELETE FROM captions WHERE item = :item
                      AND model = (SELECT model FROM descriptions WHERE item = :item)
                      AND (model != :model OR text NOT IN (SELECT value FROM json_each(:sentences)))"""
        with self.database.transaction() as revision:
            for description, sentences in rows:
                self.database.execute(outdated, description._asdict() | {"sentences": json.dumps(list(sentences))})
                self._insert_captions((description.item, text, description.model) for text in sentences)
                self.database.execute("REPLACE INTO descriptions VALUES (?, ?, ?, ?)", description)
            self.database.touch({description.item for description, _ in rows}, revision)

    def shards_in_use(self) -> set[str]:
        return {shard for (shard,) in self.database.execute("SELECT DISTINCT shard FROM items")}

    def _insert_captions(self, captions: Iterable[tuple[int, str, str | None]]) -> int:
        query = """INSERT OR IGNORE INTO captions
                   SELECT :item, :id, coalesce(max(position), -1) + 1, :text, :model FROM captions WHERE item = :item"""
        rows = [
            {"item": item, "id": hashlib.sha256(text.encode()).hexdigest()[:16], "text": text, "model": model}
            for item, text, model in captions
        ]
        return self.database.executemany(query, rows).rowcount

    def _insert(
        self, new: NewItem, summary: _Summary, place: tuple[str, int], parts: Mapping[str, Part], revision: int
    ) -> Item:
        row = (
            *(new.name, summary.geometry, summary.content, new.source, *place, len(new.cloud)),
            *(new.mesh is not None, new.category, new.split, new.orientation.up, new.orientation.turns),
        )
        item = self.insert_item(row, revision)
        segments = []
        for segment, size in summary.sizes.items():
            part, status = new.labels.get(segment), None
            if part is not None:
                if part not in parts:
                    raise InputError(f"'{new.name}' has the label '{part}', which is no part of the project.")
                part = successor(parts, part)
                status = None if parts[part].retired else "imported"
            segments.append((item.id, segment, size, new.segment_names.get(segment, ""), part, status))
        self.database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", segments)
        self._insert_captions((item.id, text, model) for text, model in new.captions)
        return item
