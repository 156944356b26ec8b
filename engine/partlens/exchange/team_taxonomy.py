"""Merging another copy's changes to the taxonomy."""

from collections.abc import Container
from dataclasses import replace

from partlens.exchange.team_file import PartState
from partlens.exchange.team_tally import Merging
from partlens.project import Part
from partlens.project.conflicts import Conflict
from partlens.project.photos import CONCEPTS
from partlens.project.settling import take_theirs
from partlens.project.taxonomy import canonical

_TEXTS = ("name", "colour", "description", "guideline")
_QUIET = ("position", "fallback", "template")  # not worth a person's time: ours stays if both changed it


def merge_part_details(merging: Merging, fresh: Container[int]) -> None:
    """Add, restore and change parts. This comes before the labels, which may need them."""
    for part_id, trail in merging.file.parts.items():
        if trail.now is None:
            continue
        author = merging.credit(trail.steps[-1][0]) if trail.steps else "merged"
        theirs = _as_part(part_id, trail.now)
        ours = _our_parts(merging).get(part_id)
        if ours is None:
            while not theirs.retired and _name_is_taken(merging, theirs):
                theirs = replace(theirs, name=canonical(f"{theirs.name} ({author})"))
            merging.edit.put_part(theirs)
            merging.report.applied += 1
        elif difference := trail.difference(fresh):
            # If both added the part, our colour stays, and their texts fill our empty ones.
            unset = Part(part_id, theirs.category, theirs.name, theirs.position, theirs.colour)
            base = _as_part(part_id, difference.base) if difference.base else unset
            _merge_part(merging, base, theirs, ours, author)
    merging.parts = _our_parts(merging)


def merge_retirements(merging: Merging, fresh: Container[int]) -> None:
    """Retire what they retired or merged away, unless it still labels something here."""
    in_use = "SELECT 1 FROM segments WHERE part = ? AND status IS NOT NULL"
    for part_id, trail in merging.file.parts.items():
        difference = trail.difference(fresh)
        if difference and difference.theirs and difference.theirs.retired:
            if difference.base and difference.base.retired:
                continue
            wanted = {"retired": 1, "fallback": difference.theirs.fallback}
            change = Conflict(None, "parts", {"id": part_id}, wanted, merging.credit(difference.edit))
            unused = not merging.project.database.execute(in_use, (part_id,)).fetchone()
            if merging.should_apply(change, _our_parts(merging)[part_id].retired, unused):
                take_theirs(merging.project, merging.edit, change)


def _merge_part(merging: Merging, base: Part, theirs: Part, ours: Part, author: str) -> None:
    merged = ours
    for column in _TEXTS:
        old, new, own = (getattr(part, column) for part in (base, theirs, ours))
        free = column != "name" or not _name_is_taken(merging, theirs)
        change = Conflict(None, "parts", {"id": ours.id}, {column: new}, author)
        if old != new and merging.should_apply(change, own == new, own == old and free):
            merged = replace(merged, **{column: new})
    for column in _QUIET:
        if getattr(ours, column) == getattr(base, column) and not (column == "fallback" and theirs.retired):
            merged = replace(merged, **{column: getattr(theirs, column)})
    if ours.category == CONCEPTS and (base.template or {}).get("side") == (ours.template or {}).get("side"):
        merged = replace(merged, template=theirs.template)  # any edit of ours has changed the rest of it
    dropped = set(base.aliases) - set(theirs.aliases)
    added = [alias for alias in theirs.aliases if alias not in (*base.aliases, *ours.aliases)]
    merged = replace(merged, aliases=(*(alias for alias in ours.aliases if alias not in dropped), *added))
    merging.edit.put_part(merged)
    if base.retired and not theirs.retired:
        change = Conflict(None, "parts", {"id": ours.id}, {"retired": 0}, author)
        if merging.should_apply(change, not ours.retired, not _name_is_taken(merging, merged)):
            take_theirs(merging.project, merging.edit, change)


def _as_part(part_id: str, state: PartState) -> Part:
    return Part(part_id, **state.model_dump())


def _our_parts(merging: Merging) -> dict[str, Part]:
    return {part.id: part for part in merging.project.parts(retired=True)}


def _name_is_taken(merging: Merging, part: Part) -> bool:
    return any(each.name == part.name and each.id != part.id for each in merging.project.parts(part.category))
