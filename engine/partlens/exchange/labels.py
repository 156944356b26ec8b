"""Confirming the labels in a table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

from partlens.errors import InputError
from partlens.exchange.categories import UNKNOWN
from partlens.exchange.lookup import ItemLookup
from partlens.formats.numbers import is_number
from partlens.formats.photo_sets import PHOTO_HEADINGS
from partlens.formats.tables import ITEM_HEADINGS, read_table
from partlens.project import Item, Part, Project
from partlens.project.photos import set_identity
from partlens.project.taxonomy import find_part, new_part

T = TypeVar("T")
_COLUMNS = {"item": ITEM_HEADINGS, "segment": ("segment", "segmentid", "seg"), "part": ("part", "partname", "label")}


def confirm_labels(project: Project, path: Path) -> tuple[int, list[str]]:
    """Apply a table of `item`, `segment` and `part` as one undo step, or none of it if a row is wrong.

    Rows without a part are passed over, and a category that has no parts yet gets the table's. Returns how many
    segments it set, and the names of unknown items.
    """
    find = ItemLookup(project.items())
    segments = {item: {each.id for each in its} for item, its in project.all_segments().items()}

    added: dict[str, list[Part]] = defaultdict(list)

    @cache
    def part_id(category: str, name: str) -> str:
        parts = project.parts(category)
        if part := find_part(parts or added[category], name):
            return part.id
        if not project.parts(category, retired=True) and category != UNKNOWN:
            added[category].append(new_part(category, name, added[category]))
            return added[category][-1].id
        known = ", ".join(part.name for part in parts) or "none. Import the shapes again with --category"
        raise InputError(f"'{name}' is not a part of the category {category}, which has: {known}.")

    labels: dict[tuple[Item, int], str] = {}
    unknown = []
    for line, cells in read_table(path, _COLUMNS):
        item = find(cells["item"])
        if item is None:
            unknown.append(cells["item"])
        elif cells["part"]:
            try:
                written = cells["segment"]
                number = float(written.replace(",", ".")) if is_number(written) else None
                if number is None or number not in segments[item.id]:
                    raise InputError(f"'{item.name}' has no segment '{written}'.")
                segment, part = int(number), part_id(item.category, cells["part"])
                if labels.setdefault((item, segment), part) != part:
                    raise InputError(f"segment {segment} of '{item.name}' has another part on an earlier line.")
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error} Nothing was changed.") from error
    if not labels:
        raise InputError(f"{path} gives a part to no segment of the project's items.")
    with project.edit(f"Confirm {len(labels):,} labels from {path.name}") as edit:
        for new in chain.from_iterable(added.values()):
            edit.put_part(new)
        for (item, segment), part in labels.items():
            edit.label(item, [segment], part)
    return len(labels), list(dict.fromkeys(unknown))


def set_identities(project: Project, path: Path) -> tuple[int, list[str]]:
    """Like `confirm_labels`, for a table of photos' `item` and `identity`."""
    identities, unknown = read_photo_labels(project, path, ("identity", "person", "personid", "label", "id"), str)
    with project.edit(f"Set {len(identities):,} identities from {path.name}") as edit:
        for item, identity in identities.items():
            set_identity(edit, item, identity)
    return len(identities), unknown


def read_photo_labels(
    project: Project, path: Path, headings: Sequence[str], meaning: Callable[[str], T]
) -> tuple[dict[Item, T], list[str]]:
    """What each photo's cell under one of the headings means, and the names that fit no photo."""
    find, what = ItemLookup(item for item in project.items() if not item.points), headings[0]
    labels: dict[Item, T] = {}
    unknown = []
    for line, cells in read_table(path, {"item": PHOTO_HEADINGS, what: headings}):
        try:
            if (item := find(cells["item"])) is None:
                unknown.append(cells["item"])
            elif cells[what] and labels.setdefault(item, label := meaning(cells[what])) != label:
                raise InputError(f"'{item.name}' has another {what} on an earlier line.")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error} Nothing was changed.") from error
    if not labels:
        raise InputError(f"{path} names the {what} of none of the project's photos.")
    return labels, list(dict.fromkeys(unknown))
