"""What a person can change. Everything done through one `Edit` is one undo step."""

import uuid
from collections.abc import Callable, Iterable

import numpy as np

from partlens.cloud import Orientation
from partlens.errors import InputError
from partlens.project.conflicts import open_conflicts, record_conflict
from partlens.project.moves import count_segments
from partlens.project.point_sets import pack_rows
from partlens.project.records import Caption, Item, Part, check_split
from partlens.project.rows import Recorder, Row
from partlens.project.taxonomy import built_in_parts, canonical, find_part, insert_parts, part_row, select_parts


class Edit:
    def __init__(self, rows: Recorder, point_segments: Callable[[Item], np.ndarray]) -> None:
        self.rows = rows
        self._point_segments = point_segments

    def item(self, item_id: int) -> Item:
        return Item._make(self.rows.database.execute("SELECT * FROM items WHERE id = ?", (item_id,)).fetchone())

    def label(self, item: Item, segments: Iterable[int], part: str | None) -> None:
        """Confirm that the segments are the part with this id, or, with None, that they are no part."""
        query = """SELECT size, part, status, :part IS NULL OR EXISTS (
                       SELECT 1 FROM parts JOIN items USING (category)
                       WHERE parts.id = :part AND items.id = :item AND NOT retired)
                   FROM segments WHERE item = :item AND id = :id"""
        for segment in segments:
            key = {"item": item.id, "id": int(segment)}
            row = self.rows.database.execute(query, {**key, "part": part}).fetchone()
            if row is None:
                raise InputError(f"'{item.name}' has no segment {segment}.")
            if not row[3]:
                raise InputError(f"'{part}' is not a part of '{item.name}', whose category is {self._category(item)}.")
            before = {"size": row[0], "part": row[1], "status": row[2]}
            self.rows.replace("segments", key, before, {"part": part, "status": "confirmed"}, item.id)

    def unlabel(self, item: Item, segments: Iterable[int]) -> None:
        """Take labels back, as if nobody had given one."""
        for segment in map(int, segments):
            self._segment(item, segment)
            self.rows.put("segments", {"item": item.id, "id": segment}, {"part": None, "status": None}, item.id)

    def label_points(self, item: Item, points: np.ndarray, part: str | None) -> None:
        """Confirm the part of these row numbers. Whole segments keep their ids; the other rows form a new one."""
        points, owners = self._with_owners(item, points)
        counts = count_segments(owners)
        whole = [segment for segment, count in counts.items() if count == self._segment(item, segment)["size"]]
        if len(whole) < len(counts):
            rest = points[~np.isin(owners, whole)] if whole else points
            for segment in whole:
                del counts[segment]
            whole.append(self._move(item, rest, counts, None))
        self.label(item, whole, part)

    def move_points(self, item: Item, points: np.ndarray, segment: int | None = None) -> int:
        """Move row numbers into a segment and return its id. This splits and merges.

        Without `segment` they form a new one, labelled like the segment that most of them came from.
        """
        points, owners = self._with_owners(item, points)
        return self._move(item, points, count_segments(owners), None if segment is None else int(segment))

    def set_category(self, item: Item, category: str) -> int:
        """Change the category, and return how many labels were set aside because it has no such part.

        A label follows its part's name or an alias. One that was set aside returns with its category.
        """
        category = canonical(category)
        if not category:
            raise InputError("A category needs a name.")
        if category == self._category(item):
            return 0
        database = self.rows.database
        if not select_parts(database, category, retired=True):
            insert_parts(database, built_in_parts(category))
        parts = select_parts(database, category)
        self._set(item, category=category)
        query = """SELECT segments.id, status, parts.name, category FROM segments JOIN parts ON parts.id = part
                   WHERE item = ? AND NOT retired"""
        set_aside = 0
        for segment, status, name, its_category in database.execute(query, (item.id,)).fetchall():
            if status or its_category == category:
                part = find_part(parts, name)
                values = {"part": part.id, "status": status or "imported"} if part else {"status": None}
                self.rows.put("segments", {"item": item.id, "id": segment}, values, item.id)
                set_aside += part is None
        return set_aside

    def set_split(self, item: Item, split: str | None) -> None:
        if split is not None:
            check_split(split)
        self._set(item, split=split)

    def set_orientation(self, item: Item, orientation: Orientation) -> None:
        self._set(item, up=orientation.up, turns=orientation.turns % 4)

    def set_note(self, item: Item, note: str) -> None:
        self._set(item, note=note)

    def set_unsure(self, item: Item, unsure: bool) -> None:
        self._set(item, unsure=int(unsure))

    def set_removed(self, item: Item, removed: bool) -> None:
        self._set(item, removed=int(removed))

    def add_caption(self, item: Item, text: str) -> None:
        self.put_caption(item, uuid.uuid4().hex[:16], {"text": text, "model": None})

    def put_caption(self, item: Item, caption_id: str, values: Row | None) -> None:
        """Set the `text` and `model` of the caption with this id, which need not exist, or delete it with None."""
        key = {"item": item.id, "id": caption_id}
        if values and self.rows.read("captions", key) is None:
            values = {"position": self._next_position("captions", item), **values}
        self.rows.put("captions", key, values, item.id)

    def change_caption(self, caption: Caption, text: str | None) -> None:
        """Rewrite a caption, which makes it a person's, or delete it with None."""
        key = {"item": caption.item, "id": caption.id}
        if self.rows.read("captions", key) is None:
            raise InputError("That caption no longer exists.")
        if text != caption.text:
            self.rows.put("captions", key, None if text is None else {"text": text, "model": None}, caption.item)

    def put_part(self, part: Part) -> None:
        """Add a part, or change the one with its id."""
        self.rows.put("parts", {"id": part.id}, part_row(part))

    def _set(self, item: Item, **columns: object) -> None:
        self.rows.put("items", {"id": item.id}, columns, item.id)

    def _segment(self, item: Item, segment: int) -> dict:
        row = self.rows.read("segments", {"item": item.id, "id": segment})
        if row is None:
            raise InputError(f"'{item.name}' has no segment {segment}.")
        return row

    def _next_position(self, table: str, item: Item) -> int:
        query = f"SELECT coalesce(max(position), -1) + 1 FROM {table} WHERE item = ?"
        return self.rows.database.execute(query, (item.id,)).fetchone()[0]

    def _with_owners(self, item: Item, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = np.asarray(points)
        usable = points.dtype.kind in "iu" and points.ndim == 1 and len(points)
        if usable and (points[1:] <= points[:-1]).any():
            points = np.sort(points)
            points = points[np.append(True, points[1:] != points[:-1])]  # far quicker than np.unique's hashing
        if not usable or points[0] < 0 or points[-1] >= item.points:
            raise InputError(f"Choose row numbers between 0 and {item.points - 1} of '{item.name}'.")
        points = points.astype(np.int64, copy=False)
        return points, self._point_segments(item).take(points)

    def _category(self, item: Item) -> str:
        return self.rows.database.execute("SELECT category FROM items WHERE id = ?", (item.id,)).fetchone()[0]

    def _move(self, item: Item, points: np.ndarray, counts: dict[int, int], segment: int | None) -> int:
        """`counts` says how many of the ascending `points` each segment gives."""
        if list(counts) == [segment]:
            return next(iter(counts))
        if segment is None:
            segment = self._new_segment(item, max(counts, key=counts.__getitem__))
        for owner, lost in (counts | {segment: counts.get(segment, 0) - len(points)}).items():
            size = self._segment(item, owner)["size"] - lost
            self.rows.put("segments", {"item": item.id, "id": owner}, {"size": size} if size else None, item.id)
        point_set = self.rows.database.execute("INSERT INTO point_sets (rows) VALUES (?)", (pack_rows(points),))
        key = {"item": item.id, "position": self._next_position("moves", item)}
        self.rows.put("moves", key, {"segment": segment, "point_set": point_set.lastrowid}, item.id)
        return segment

    def _new_segment(self, item: Item, parent: int) -> int:
        """An empty segment like its parent. Its id was never in use, so nothing that names an old one applies to it."""
        execute = self.rows.database.execute
        query = """SELECT max(id) FROM segments WHERE item = :item UNION ALL
                   SELECT max(json_extract(key, '$.id')) FROM changes
                   WHERE item = :item AND target = 'segments' AND after = 'null'"""
        ids = [highest for (highest,) in execute(query, {"item": item.id}) if highest is not None]
        segment = max(ids) + 1
        if segment > np.iinfo(np.int32).max:
            raise InputError(f"'{item.name}' has no segment numbers left. Import it with smaller ones.")
        self.rows.put("segments", {"item": item.id, "id": segment}, self._segment(item, parent) | {"size": 0}, item.id)
        execute(
            """REPLACE INTO suggestions SELECT item, ?, part, confidence, source FROM suggestions
               WHERE item = ? AND segment = ?""",
            (segment, item.id, parent),
        )
        for conflict in open_conflicts(self.rows.database, item.id):
            if conflict.segment == parent:
                record_conflict(self.rows, conflict._replace(key={"item": item.id, "id": segment}))
        return segment
