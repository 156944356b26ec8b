"""What a person can change. Everything done through one `Edit` is one undo step."""

import uuid
from collections.abc import Callable, Iterable

import numpy as np

from partlens.cloud import Orientation
from partlens.errors import InputError
from partlens.project.history import Recorder
from partlens.project.point_sets import pack_rows
from partlens.project.records import SPLITS, Caption, Item, Part
from partlens.project.taxonomy import part_row


class Edit:
    def __init__(self, rows: Recorder, point_segments: Callable[[Item], np.ndarray]) -> None:
        self.rows = rows
        self._point_segments = point_segments

    def label(self, item: Item, segments: Iterable[int], part: str | None) -> None:
        """Confirm that the segments are the part with this id, or, with None, that they are no part."""
        self._check_part(item, part)
        for segment in segments:
            key = {"item": item.id, "id": int(segment)}
            if self.rows.read("segments", key) is None:
                raise InputError(f"'{item.name}' has no segment {segment}.")
            self.rows.put("segments", key, {"part": part, "status": "confirmed"}, item.id)

    def label_points(self, item: Item, points: np.ndarray, part: str | None) -> None:
        """Confirm the part of these row numbers. Whole segments keep their ids; the other rows form a new one."""
        points, owners = self._with_owners(item, points)
        counts = _counts(owners)
        whole = [segment for segment, count in counts.items() if count == self._segment(item, segment)["size"]]
        if len(whole) < len(counts):
            whole.append(self.move_points(item, points[~np.isin(owners, whole)]))
        self.label(item, whole, part)

    def move_points(self, item: Item, points: np.ndarray, segment: int | None = None) -> int:
        """Move row numbers into a segment and return its id. This splits and merges.

        Without `segment` they form a new one, labelled like the segment that most of them came from.
        """
        points, owners = self._with_owners(item, points)
        counts = _counts(owners)
        execute = self.rows.database.execute
        if segment is None:
            parent = max(counts, key=counts.__getitem__)
            segment = execute("SELECT max(id) + 1 FROM segments WHERE item = ?", (item.id,)).fetchone()[0]
            inherited = self._segment(item, parent) | {"size": 0}
            self.rows.put("segments", {"item": item.id, "id": segment}, inherited, item.id)
            execute("DELETE FROM suggestions WHERE item = ? AND segment = ?", (item.id, segment))
            execute(
                """INSERT INTO suggestions SELECT item, ?, part, confidence, source FROM suggestions
                   WHERE item = ? AND segment = ?""",
                (segment, item.id, parent),
            )
        counts[segment] = counts.get(segment, 0) - len(points)
        for owner, lost in counts.items():
            size = self._segment(item, owner)["size"] - lost
            self.rows.put("segments", {"item": item.id, "id": owner}, {"size": size} if size else None, item.id)
        point_set = execute("INSERT INTO point_sets (rows) VALUES (?)", (pack_rows(points),)).lastrowid
        key = {"item": item.id, "position": self._next_position("moves", item)}
        self.rows.put("moves", key, {"segment": segment, "point_set": point_set}, item.id)
        return segment

    def set_split(self, item: Item, split: str | None) -> None:
        if split is not None and split not in SPLITS:
            raise InputError(f"'{split}' is not a split. Use one of: {', '.join(SPLITS)}.")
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
        values = {"position": self._next_position("captions", item), "text": text, "model": None}
        self.rows.put("captions", {"item": item.id, "id": uuid.uuid4().hex[:16]}, values, item.id)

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
        if points.dtype.kind not in "iu" or not len(points) or points.min() < 0 or points.max() >= item.points:
            raise InputError(f"Choose row numbers between 0 and {item.points - 1} of '{item.name}'.")
        if (points[1:] <= points[:-1]).any():
            points = np.unique(points)
        return points, self._point_segments(item)[points]

    def _check_part(self, item: Item, part: str | None) -> None:
        if part is not None:
            row = self.rows.read("parts", {"id": part})
            if row is None or row["category"] != item.category or row["retired"]:
                raise InputError(f"'{part}' is not a part of '{item.name}', whose category is {item.category}.")


def _counts(segments: np.ndarray) -> dict[int, int]:
    ids, counts = np.unique(segments, return_counts=True)
    return dict(zip(ids.tolist(), counts.tolist(), strict=True))
