"""The mapping table: which part each of the source files' own labels and group names has become."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from partlens.errors import InputError
from partlens.progress import Progress, silent, track
from partlens.project.edits import Edit
from partlens.project.records import Item, Status
from partlens.project.store import SEGMENTS, Project
from partlens.project.taxonomy import canonical, named_part

_GROUPS = f"""
    WITH named (item, id, size, name, part, status, confidence) AS ({SEGMENTS} WHERE NOT removed)
    SELECT category, named.name, part, status, group_concat(item || ':' || named.id), count(DISTINCT item), count(*),
           sum(size), avg(confidence)
    FROM named JOIN items ON items.id = item GROUP BY 1, 2, 3, 4"""


class SourceGroup(NamedTuple):
    """Segments that came under one name and have the same part with the same status now."""

    category: str
    source: str
    part: str | None
    status: Status | None
    pairs: str  # "ITEM:SEGMENT,...", which is read only as far as it is needed
    items: int
    segments: int
    points: int
    confidence: float | None  # the mean, of suggestions

    def members(self) -> Iterator[tuple[int, list[int]]]:
        """Items' ids, with their segments."""
        for item, pairs in groupby(re.finditer(r"(\d+):(-?\d+)", self.pairs), key=itemgetter(1)):
            yield int(item), [int(pair[2]) for pair in pairs]


def source_groups(project: Project, item: Item | None = None) -> list[SourceGroup]:
    """The whole project's groups, by category and name, or one group for each segment of `item`."""
    if item:
        return [
            SourceGroup(
                item.category, name or f"#{number}", part, status, f"{item.id}:{number}", 1, 1, size, confidence
            )
            for number, size, name, part, status, confidence in project.segments(item)
        ]
    groups = map(SourceGroup._make, project.database.execute(_GROUPS))
    return sorted(groups, key=lambda group: (group.category, not group.source, group.source, -group.segments))


def label_source(project: Project, edit: Edit, source: str, part_name: str) -> None:
    """Confirm a part for the segments of its category that came under this name, unless they are confirmed."""
    part = named_part(project.parts(), part_name)
    wanted = part.category, canonical(source)
    groups = [group for group in source_groups(project) if (group.category, canonical(group.source)) == wanted]
    if not groups:
        raise InputError(f"No segment of a {part.category} came under the name '{source}'.")
    label_groups(edit, [group for group in groups if group.status != "confirmed"], part.id)


def label_groups(edit: Edit, groups: Iterable[SourceGroup], part: str | None, progress: Progress = silent) -> None:
    for item, segments in track([each for group in groups for each in group.members()], "Labelling", progress):
        edit.label(edit.item(item), segments, part)
