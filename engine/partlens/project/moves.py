"""Each point's current segment: the imported one, with the item's moves applied in order."""

import numpy as np

from partlens.project.database import Database
from partlens.project.point_sets import unpack_rows
from partlens.project.records import Item
from partlens.project.shards import Shards


class PointSegments:
    """Remembers the last edited item, so that one more move costs only the points that it moves."""

    def __init__(self, database: Database, shards: Shards) -> None:
        self._database = database
        self._shards = shards
        self.forget()

    def forget(self) -> None:
        self._applied: list[tuple[int, int]] = []
        self._segments = np.empty(0, np.int32)

    def copy(self, item: Item) -> np.ndarray:
        segments = self.shared(item)
        return segments.copy() if segments is self._segments else segments

    def shared(self, item: Item) -> np.ndarray:
        """(N,) int32, valid until the next call and not to be written."""
        query = "SELECT segment, point_set FROM moves WHERE item = ? ORDER BY position"
        moves = self._database.execute(query, (item.id,)).fetchall()
        if not moves:
            return self._shards.segments(item)
        # A point set belongs to one move of one item, so equal moves mean the same item.
        if not self._applied or moves[: len(self._applied)] != self._applied:
            self.forget()
            self._segments = self._shards.segments(item)
        for segment, point_set in moves[len(self._applied) :]:
            (rows,) = self._database.execute("SELECT rows FROM point_sets WHERE id = ?", (point_set,)).fetchone()
            self._segments[unpack_rows(rows, item.points)] = segment
            self._applied.append((segment, point_set))
        self._database.on_rollback(self.forget)  # the ids of point sets that were rolled back are given out again
        return self._segments


def count_segments(segments: np.ndarray) -> dict[int, int]:
    """How often each id occurs, by ascending id."""
    if len(segments) > 4096:  # selections mostly hold long runs, and sorting those is far less work
        starts = np.append(0, np.flatnonzero(segments[1:] != segments[:-1]) + 1)
        if len(starts) * 16 < len(segments):
            ids, runs = np.unique(segments[starts], return_inverse=True)
            counts = np.bincount(runs, np.diff(starts, append=len(segments))).astype(np.int64)
            return dict(zip(ids.tolist(), counts.tolist(), strict=True))
    ids, counts = np.unique(segments, return_counts=True)
    return dict(zip(ids.tolist(), counts.tolist(), strict=True))
