"""A project: a folder with one SQLite file, write-once shards, training runs and a cache."""

import getpass
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from partlens.cloud import Cloud, Mesh, per_point
from partlens.errors import InputError, ProjectError
from partlens.project import database
from partlens.project.cache import Cache
from partlens.project.edits import Edit
from partlens.project.history import History
from partlens.project.point_sets import unpack_rows
from partlens.project.records import Caption, Item, NewItem, Part, Segment, Suggestion
from partlens.project.shards import Shards
from partlens.project.taxonomy import part_from_row, part_row

_SEGMENTS = """
    SELECT segments.item, segments.id, size, segments.name,
           iif(status IS NULL, parts.id, segments.part),
           coalesce(status, iif(parts.id IS NULL, NULL, 'suggested')),
           iif(status IS NULL AND parts.id IS NOT NULL, confidence, NULL)
    FROM segments
    LEFT JOIN suggestions ON suggestions.item = segments.item AND suggestions.segment = segments.id
    LEFT JOIN parts ON parts.id = suggestions.part AND NOT parts.retired"""


class Project:
    """Every process opens its own, and each write is one short transaction. Use one from one thread only."""

    def __init__(self, root: str | Path, author: str | None = None) -> None:
        self.root = Path(root).resolve()
        self.database = database.Database(self.root)
        self.history = History(self.database, author or os.environ.get("PARTLENS_AUTHOR") or getpass.getuser())
        self.kind: str = self.database.setting("kind")
        self._shards = Shards(self.root / "shards")

    @classmethod
    def create(cls, root: str | Path, kind: str = "shapes", author: str | None = None) -> Self:
        """Make a project in a new or empty folder."""
        root = Path(root)
        if root.exists() and (not root.is_dir() or any(not path.name.startswith(".") for path in root.iterdir())):
            raise ProjectError(f"{root} already holds something else. Choose a new or empty folder for the project.")
        database.create_database(root, kind)
        return cls(root, author)

    @staticmethod
    def exists(root: str | Path) -> bool:
        return (Path(root) / database.FILE_NAME).is_file()

    def close(self) -> None:
        self._shards.close()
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
        column = "name" if isinstance(name_or_id, str) else "id"
        row = self.database.execute(f"SELECT * FROM items WHERE {column} = ?", (name_or_id,)).fetchone()
        if row is None:
            raise InputError(f"The project has no item '{name_or_id}'.")
        return Item._make(row)

    def cloud(self, item: Item, with_fields: bool = False) -> Cloud:
        return self._shards.cloud(item, with_fields)

    def mesh(self, item: Item) -> Mesh | None:
        return self._shards.mesh(item) if item.has_mesh else None

    def imported_segments(self, item: Item) -> np.ndarray:
        """(N,) int32: each point's segment before any edit."""
        return self._shards.segments(item)

    def point_segments(self, item: Item) -> np.ndarray:
        """(N,) int32: each point's segment now."""
        segments = self.imported_segments(item)
        query = "SELECT segment, rows FROM moves JOIN point_sets ON id = point_set WHERE item = ? ORDER BY position"
        for segment, rows in self.database.execute(query, (item.id,)).fetchall():
            segments[unpack_rows(rows)] = segment
        return segments

    def segments(self, item: Item) -> list[Segment]:
        rows = self.database.execute(f"{_SEGMENTS} WHERE segments.item = ? ORDER BY segments.id", (item.id,))
        return [Segment._make(row[1:]) for row in rows]

    def all_segments(self) -> dict[int, list[Segment]]:
        """Every item's segments by its id, in one query."""
        segments = defaultdict(list)
        for row in self.database.execute(f"{_SEGMENTS} ORDER BY segments.item, segments.id"):
            segments[row[0]].append(Segment._make(row[1:]))
        return dict(segments)

    def point_parts(self, item: Item, parts: Sequence[Part], suggested: bool = False) -> np.ndarray:
        """(N,) int16: each point's place in `parts`, or -1. Suggestions count only if asked for."""
        numbers: dict[str | None, int] = {part.id: number for number, part in enumerate(parts)}
        named = {each.id: numbers.get(each.part if suggested else each.label, -1) for each in self.segments(item)}
        return per_point(self.point_segments(item), named, -1, np.int16)

    def captions(self, item: Item | None = None) -> list[Caption]:
        """One item's captions, or those of all items that have not been removed."""
        condition, values = ("item = ?", [item.id]) if item else ("NOT removed", [])
        query = f"""SELECT item, captions.id, text, model FROM captions JOIN items ON items.id = item
                    WHERE {condition} ORDER BY item, position"""
        return list(map(Caption._make, self.database.execute(query, values)))

    def parts(self, category: str | None = None, retired: bool = False) -> list[Part]:
        query = """SELECT * FROM parts WHERE (:category IS NULL OR category = :category) AND (:retired OR NOT retired)
                   ORDER BY category, position"""
        return list(map(part_from_row, self.database.execute(query, {"category": category, "retired": retired})))

    @contextmanager
    def edit(self, summary: str, seen: int | None = None) -> Iterator[Edit]:
        """Make one undo step, saved when the block ends.

        Pass the revision that the person was looking at as `seen`, to get a `ConflictError` instead of
        overwriting what another window has done to the same item since.
        """
        with self.history.recording(summary, seen) as rows:
            yield Edit(rows, self.point_segments)

    def add_parts(self, parts: Iterable[Part]) -> None:
        """Add the parts that the project lacks, outside the history."""
        with self.database.transaction():
            rows = [(part.id, *part_row(part).values()) for part in parts]
            self.database.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def add_items(self, items: Sequence[NewItem]) -> list[Item]:
        """Add all of the items or none, outside the history. The arrays are on disk before any row names them."""
        places = self._shards.write(items)
        with self.database.transaction() as revision:
            return [self._insert(new, *place, revision) for new, place in zip(items, places, strict=True)]

    def add_captions(self, captions: Iterable[tuple[Item, str, str | None]]) -> int:
        """Add (item, text, model) rows outside the history, and count them. An item never gets a text twice."""
        query = """INSERT OR IGNORE INTO captions
                   SELECT :item, :id, coalesce(max(position), -1) + 1, :text, :model FROM captions WHERE item = :item"""
        rows = [
            {"item": item.id, "id": hashlib.sha256(text.encode()).hexdigest()[:16], "text": text, "model": model}
            for item, text, model in captions
        ]
        if not rows:
            return 0
        with self.database.transaction() as revision:
            self._touch({row["item"] for row in rows}, revision)
            return self.database.executemany(query, rows).rowcount

    def suggest(self, suggestions: Sequence[Suggestion]) -> None:
        """Store suggestions. They show only on segments that have no label."""
        with self.database.transaction() as revision:
            self.database.executemany("REPLACE INTO suggestions VALUES (?, ?, ?, ?, ?)", suggestions)
            self._touch({suggestion.item for suggestion in suggestions}, revision)

    def _touch(self, items: Iterable[object], revision: int) -> None:
        self.database.executemany("UPDATE items SET revision = ? WHERE id = ?", [(revision, item) for item in items])

    def _insert(self, new: NewItem, shard: str, start: int, revision: int) -> Item:
        geometry = new.cloud.geometry_hash()
        content = hashlib.sha256(geometry.encode())
        if new.cloud.colours is not None:
            content.update(np.ascontiguousarray(new.cloud.colours))
        row = (
            *(new.name, geometry, content.hexdigest()[:32], new.source, shard, start, len(new.cloud)),
            *(new.mesh is not None, new.category, new.split, new.orientation.up, new.orientation.turns),
            *("", False, False, revision),
        )
        marks = ", ".join("?" * len(row))
        item = Item._make((self.database.execute(f"INSERT INTO items VALUES (NULL, {marks})", row).lastrowid, *row))
        segments = []
        for segment, size in zip(*(each.tolist() for each in np.unique(new.segments, return_counts=True)), strict=True):
            part = new.labels.get(segment)
            segments.append((item.id, segment, size, new.segment_names.get(segment, ""), part, part and "imported"))
        self.database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", segments)
        self.add_captions((item, text, model) for text, model in new.captions)
        return item
