"""The number that each part has in an exported `label` column: the one it came in with, where possible."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from partlens.project import Part, Project

_SETTING = "label_numbers"


def remember_numbers(project: Project, numbers: Mapping[str, int]) -> None:
    """Keep the label numbers of part ids. The first import that gives a part one decides."""
    known = project.database.setting(_SETTING, {})
    if numbers.keys() - known.keys():
        project.database.set_setting(_SETTING, {**numbers, **known})


def label_numbers(project: Project, parts: Sequence[Part], reserved: Collection[int]) -> dict[str, int]:
    """A number for each of one category's parts, none of them `reserved`."""
    known = project.database.setting(_SETTING, {})
    numbers: dict[str, int] = {}
    taken = set(reserved)
    wishes = [(part.id, known[part.id]) for part in parts if part.id in known]
    for part_id, wish in wishes + [(part.id, part.position) for part in parts]:
        if part_id not in numbers and wish not in taken:
            numbers[part_id] = wish
            taken.add(wish)
    free = (number for number in count() if number not in taken)
    return {part.id: numbers[part.id] if part.id in numbers else next(free) for part in parts}
