"""Merging one item's labels and point moves.

Two copies give the same id to different new segments, so ids are never compared across copies. The points are
cut into pieces that lie in one segment in all three versions (base, theirs, ours), and each piece is merged alone.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from partlens.errors import InputError
from partlens.exchange.team_file import ItemEdits, Label
from partlens.exchange.team_tally import Merging
from partlens.project import Item
from partlens.project.conflicts import Conflict, close_conflict, open_conflicts, record_conflict
from partlens.project.point_sets import unpack_rows
from partlens.project.taxonomy import successor

_NO_ROWS = np.empty(0, np.int64)


@dataclass(eq=False)
class _Piece:
    base: int
    theirs: int
    ours: int
    rows: np.ndarray
    label: Label = (None, None)  # after the merge
    author: str | None = None  # set if they changed its label
    disputed: Label | None = None  # their label, if it could not be applied


class _Group(NamedTuple):
    segment: int
    pieces: list[_Piece]


def merge_segments(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> None:
    database = merging.edit.rows.database
    query = "SELECT id, part, status FROM segments WHERE item = ?"
    ours = {segment: (part, status) for segment, part, status in database.execute(query, (item.id,))}
    if edits.moves or database.execute("SELECT 1 FROM moves WHERE item = ?", (item.id,)).fetchone():
        pieces = _cut(merging, item, edits, fresh)
    else:
        pieces = [_Piece(segment, segment, segment, _NO_ROWS) for segment in ours]
    _merge_labels(merging, item, edits, fresh, pieces, ours)
    disputes = open_conflicts(database, item.id)
    movers = [edit for trail in edits.moves for edit, _ in trail.steps if edit in fresh]
    if movers:
        merging.credit(max(movers))
    for segment, members in _reshape(merging, item, _grouped(pieces, {each.segment for each in disputes})):
        key = {"item": item.id, "id": segment}
        piece = next((piece for piece in members if piece.author), members[0])
        merging.edit.rows.credit = piece.author or merging.edit.rows.credit
        if piece.author or piece.label != ours.get(segment):
            merging.edit.rows.put("segments", key, dict(zip(("part", "status"), piece.label, strict=True)), item.id)
        if piece.author and piece.disputed:
            record_conflict(
                merging.edit.rows, Conflict(item.id, "segments", key, {"part": piece.disputed[0]}, piece.author)
            )
        elif piece.author and disputes:
            close_conflict(merging.edit.rows, Conflict(item.id, "segments", key, None, piece.author))


def _cut(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> list[_Piece]:
    base = _after_moves(merging, item, edits, (trail.base(fresh) for trail in edits.moves))
    theirs = _after_moves(merging, item, edits, (trail.now for trail in edits.moves))
    versions = base, theirs, merging.project.point_segments(item)
    order = np.lexsort(versions)
    boundary = np.zeros(len(order) - 1, bool)
    for version in versions:
        boundary |= np.diff(version[order]) != 0
    return [
        _Piece(int(base[rows[0]]), int(theirs[rows[0]]), int(versions[2][rows[0]]), rows)
        for rows in np.split(order, np.flatnonzero(boundary) + 1)
    ]


def _after_moves(merging: Merging, item: Item, edits: ItemEdits, moves: Iterable[tuple[int, int] | None]) -> np.ndarray:
    segments = merging.project.imported_segments(item)
    try:
        for segment, point_set in filter(None, moves):
            segments[unpack_rows(edits.point_sets[point_set], item.points)] = segment
    except (IndexError, ValueError, zlib.error) as error:
        raise InputError(f"{merging.report.file} is damaged: its points do not fit '{item.name}'.") from error
    return segments


def _merge_labels(
    merging: Merging,
    item: Item,
    edits: ItemEdits,
    fresh: Container[int],
    pieces: list[_Piece],
    labels: dict[int, Label],
) -> None:
    parts, report = merging.parts, merging.report
    same_category = edits.fields.category is None or edits.fields.category.now == item.category

    def in_our_words(label: Label) -> Label:
        return (successor(parts, label[0]), label[1]) if label[0] in parts else label

    for piece in pieces:
        ours = piece.label = labels[piece.ours]
        old, new = edits.labels.get(piece.base), edits.labels.get(piece.theirs)
        if not (old and new and new.steps and (base := old.base(fresh)) and (theirs := new.now)):
            continue
        base, theirs = in_our_words(base), in_our_words(theirs)
        if base == theirs:
            continue
        piece.author = merging.file.edits[new.steps[-1][0]].author
        # Otherwise it follows from an undo or a change of taxonomy, and says nothing about these points.
        deliberate = theirs[1] == "confirmed" or (piece.base != piece.theirs and base[0] != theirs[0])
        judged_here = ours[1] == "confirmed" and ours != base
        part = parts.get(theirs[0] or "")
        usable = theirs[0] is None or (part and not (theirs[1] and (part.retired or part.category != item.category)))
        if judged_here and deliberate:
            if ours[0] == theirs[0]:
                report.agreed += 1
                continue
            report.disagreed += 1
        elif usable and (deliberate or (ours == base and same_category)):
            piece.label = theirs
            report.applied += ours != theirs
            continue
        if deliberate:
            piece.disputed = theirs
            report.conflicts += 1


def _grouped(pieces: list[_Piece], disputed: Container[int | None]) -> list[list[_Piece]]:
    """The pieces that form one segment after the merge.

    Where we left a segment's shape alone, theirs counts. Where both reshaped it, it is cut wherever either cut it.
    """
    pairs = Counter((piece.base, piece.ours) for piece in pieces)
    ours_in_base, base_in_ours = Counter(base for base, _ in pairs), Counter(ours for _, ours in pairs)
    groups: dict[Hashable, list[_Piece]] = defaultdict(list)
    for piece in pieces:
        if ours_in_base[piece.base] == base_in_ours[piece.ours] == 1 and piece.ours not in disputed:
            shape: Hashable = None, piece.theirs
        else:
            shape = piece.ours, piece.theirs if pairs[piece.base, piece.ours] > 1 else None
        groups[shape, piece.label, piece.disputed].append(piece)
    return list(groups.values())


def _reshape(merging: Merging, item: Item, groups: list[list[_Piece]]) -> list[_Group]:
    """Make each group one segment. Each of our ids stays with the group that holds most of its points."""
    overlaps: Counter[tuple[int, int]] = Counter()
    for number, group in enumerate(groups):
        for piece in group:
            overlaps[number, piece.ours] += len(piece.rows)
    ids: dict[int, int] = {}
    taken = set()
    for (number, segment), _ in overlaps.most_common():
        if number not in ids and segment not in taken:
            ids[number] = segment
            taken.add(segment)
    for number, group in enumerate(groups):
        if strangers := [piece.rows for piece in group if piece.ours != ids.get(number)]:
            ids[number] = merging.edit.move_points(item, np.concatenate(strangers), ids.get(number))
            merging.report.applied += 1
    return [_Group(ids[number], group) for number, group in enumerate(groups)]
