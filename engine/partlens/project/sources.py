"""The mapping table: which part each of the source files' own labels and group names has become."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from partlens.errors import InputError
from partlens.project.edits import Edit
from partlens.project.records import Item, Status
from partlens.project.store import Project
from partlens.project.taxonomy import canonical, named_part


@dataclass
class SourceGroup:
    """Segments that came under one name and have the same part with the same status now."""

    category: str
    source: str
    part: str | None
    status: Status | None
    members: dict[Item, list[int]] = field(default_factory=lambda: defaultdict(list))
    segments: int = 0
    points: int = 0
    confidence: float | None = None  # the mean, of suggestions


def source_groups(project: Project, item: Item | None = None) -> list[SourceGroup]:
    """The whole project's groups, by category and name, or one group for each segment of `item`."""
    if item:
        return [
            SourceGroup(
                item.category,
                each.name or f"#{each.id}",
                each.part,
                each.status,
                {item: [each.id]},
                1,
                each.size,
                each.confidence,
            )
            for each in project.segments(item)
        ]
    with project.database.snapshot():
        items, segments = project.items(), project.all_segments()
    groups: dict[tuple, SourceGroup] = {}
    for owner in items:
        for each in segments[owner.id]:
            key = owner.category, each.name, each.part, each.status
            group = groups.get(key) or groups.setdefault(key, SourceGroup(*key))
            group.members[owner].append(each.id)
            group.segments += 1
            group.points += each.size
            if each.confidence is not None:
                mean = group.confidence or 0.0
                group.confidence = mean + (each.confidence - mean) / group.segments
    return sorted(groups.values(), key=lambda group: (group.category, not group.source, group.source, -group.segments))


def label_source(project: Project, edit: Edit, source: str, part_name: str) -> None:
    """Confirm a part for the segments of its category that came under this name, unless they are confirmed."""
    part = named_part(project.parts(), part_name)
    wanted = part.category, canonical(source)
    groups = [group for group in source_groups(project) if (group.category, canonical(group.source)) == wanted]
    if not groups:
        raise InputError(f"No segment of a {part.category} came under the name '{source}'.")
    label_groups(edit, [group for group in groups if group.status != "confirmed"], part.id)


def label_groups(edit: Edit, groups: Iterable[SourceGroup], part: str | None) -> None:
    for group in groups:
        for item, segments in group.members.items():
            edit.label(item, segments, part)
