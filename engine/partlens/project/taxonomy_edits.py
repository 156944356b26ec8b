"""Changing the taxonomy inside an edit, so that labels follow their parts and one undo takes it all back."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from partlens.errors import InputError
from partlens.project.edits import Edit
from partlens.project.records import Part
from partlens.project.taxonomy import COLOUR, canonical, new_part, read_taxonomy, select_parts


def add_part(edit: Edit, category: str, name: str, **details: Any) -> Part:
    """Add a part. A retired one of that name comes back instead."""
    if not canonical(category):
        raise InputError("A category needs a name.")
    siblings = select_parts(edit.rows.database, canonical(category), retired=True)
    part = next((each for each in siblings if each.retired and each.name == canonical(name)), None)
    if part:
        restore_part(edit, part.id)
    else:
        part = new_part(category, name, siblings)
        edit.put_part(part)
    return change_part(edit, part.id, **details)


def change_part(edit: Edit, part_id: str, **details: Any) -> Part:
    """Set a part's name, colour, description, guideline or aliases. Its old name stays as an alias."""
    old = _part(edit, part_id)
    part = replace(old, **details)
    part = replace(part, name=canonical(part.name), colour=part.colour.strip().lower())
    if not re.fullmatch(COLOUR, part.colour):
        raise InputError(f"'{part.colour}' is not a colour. Write it like #0072b2.")
    if part.name != old.name:
        part = replace(part, aliases=_aliases(part, old.name))
    _check_name(edit, part)
    edit.put_part(part)
    return part


def move_part(edit: Edit, part_id: str, places: int) -> None:
    """Move a part up (negative) or down among its siblings, which changes the digit that assigns it."""
    part = _part(edit, part_id, in_use=True)
    order = select_parts(edit.rows.database, part.category)
    order.insert(max(order.index(part) + places, 0), order.pop(order.index(part)))
    _put_in_order(edit, order)


def merge_parts(edit: Edit, source_id: str, target_id: str) -> int:
    """Give the source's labels and names to the target, retire the source, and count the labels."""
    source, target = _part(edit, source_id, in_use=True), _part(edit, target_id, in_use=True)
    if source == target or source.category != target.category:
        raise InputError(f"'{source.name}' can be merged only into another part of {source.category}.")
    edit.put_part(replace(target, aliases=_aliases(target, source.name, *source.aliases)))
    _retire(edit, source, target.id)
    return _change_labels(edit, source, "1", {"part": target.id})


def retire_part(edit: Edit, part_id: str) -> int:
    """Take a part out of use, set its labels aside until it is restored, and count them."""
    part = _part(edit, part_id, in_use=True)
    _retire(edit, part, None)
    return _change_labels(edit, part, "status IS NOT NULL", {"status": None})


def restore_part(edit: Edit, part_id: str) -> int:
    """Bring back a retired part and count its labels. They return unconfirmed, as they may have gone stale."""
    part = replace(_part(edit, part_id), retired=False)
    _check_name(edit, part)
    edit.put_part(part)
    return _change_labels(edit, part, "status IS NULL AND category = :category", {"status": "imported"})


def import_taxonomy(edit: Edit, path: Path) -> list[Part]:
    """Add or update one category's parts from a file. The parts that it lacks are kept, and returned."""
    parts = read_taxonomy(path, select_parts(edit.rows.database))
    category = parts[0].category
    known = select_parts(edit.rows.database, category, retired=True)
    by_name = {part.name: part.id for part in sorted(known, key=lambda part: not part.retired)}
    renamed = {part.id for part in parts if part.id != f"{category}/{part.name}"} & {part.id for part in known}
    ids = {part_id: part_id for part_id in renamed}
    for part in sorted(parts, key=lambda part: part.name not in by_name):
        if part.id not in ids:
            choices = (by_name.get(part.name), *(part.id + "+" * count for count in range(len(parts) + 1)))
            ids[part.id] = next(each for each in choices if each and each not in ids.values())
    listed = [replace(part, id=ids[part.id], fallback=ids.get(part.fallback or "")) for part in parts]
    kept = [part for part in known if part.id not in ids.values() and not part.retired]
    _put_in_order(edit, listed + kept)
    for part in listed:
        restore_part(edit, part.id)
    return kept


def _part(edit: Edit, part_id: str, in_use: bool = False) -> Part:
    for part in select_parts(edit.rows.database, retired=not in_use):
        if part.id == part_id:
            return part
    raise InputError(f"The project has no part '{part_id}'{' in use' if in_use else ''}.")


def _check_name(edit: Edit, part: Part) -> None:
    siblings = select_parts(edit.rows.database, part.category)
    if not part.name or any(each.name == part.name and each.id != part.id for each in siblings):
        raise InputError(f"A part of {part.category} needs a name of its own, and '{part.name}' is empty or taken.")


def _aliases(part: Part, *more: str) -> tuple[str, ...]:
    return tuple(alias for alias in dict.fromkeys((*part.aliases, *more)) if alias != part.name)


def _put_in_order(edit: Edit, parts: Sequence[Part]) -> None:
    for position, part in enumerate(parts):
        edit.put_part(replace(part, position=position))


def _retire(edit: Edit, part: Part, successor: str | None) -> None:
    edit.put_part(replace(part, retired=True, fallback=successor))
    for other in select_parts(edit.rows.database, part.category):
        if other.fallback == part.id:
            edit.put_part(replace(other, fallback=None if other.id == successor else successor))


def _change_labels(edit: Edit, part: Part, condition: str, values: dict[str, Any]) -> int:
    query = f"""SELECT item, segments.id, size, status FROM segments JOIN items ON items.id = item
                WHERE part = :part AND {condition}"""
    rows = edit.rows.database.execute(query, {"part": part.id, "category": part.category}).fetchall()
    for item, segment, size, status in rows:
        before = {"size": size, "part": part.id, "status": status}
        edit.rows.replace("segments", {"item": item, "id": segment}, before, values, item)
    return len(rows)
