"""Merging edits files. Each value is compared three ways: as both copies last knew it, theirs, and ours."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.team_file import FIELD_COLUMNS, ItemEdits, read_edits_file, segments_hash
from partlens.exchange.team_segments import merge_segments
from partlens.exchange.team_tally import MergeReport, Merging
from partlens.exchange.team_taxonomy import merge_part_details, merge_retirements
from partlens.progress import Progress, silent, track
from partlens.project import Item, Project
from partlens.project.conflicts import Conflict
from partlens.project.photos import missing_geometry, photo_of
from partlens.project.settling import take_theirs


def merge_edits(project: Project, paths: Sequence[Path], progress: Progress = silent) -> list[MergeReport]:
    """Merge the files in order, all or none, as one undo step. What was merged before is skipped."""
    files = [read_edits_file(path) for path in track(paths, "Reading edits", progress)]
    reports = [MergeReport(path.name) for path in paths]
    with project.edit(f"Merge {', '.join(path.name for path in paths)}") as edit:
        own = {uid for (uid,) in project.database.execute("SELECT uid FROM edits")}
        for file, report in zip(files, reports, strict=True):
            _merge_file(Merging(project, edit, file, report), own, progress)
    return reports


def _merge_file(merging: Merging, own: Container[str], progress: Progress) -> None:
    pairs = _matched(merging)
    if merging.file.items and not pairs:
        name, reason = next(iter(merging.report.unmatched.items()))
        raise InputError(f"No item of {merging.report.file} is in this project. For '{name}', {reason}.")
    fresh_taxonomy = _take_in(merging, None, merging.file.taxonomy_edits(), own)
    merge_part_details(merging, fresh_taxonomy)
    for item, edits in track(pairs, f"Merging {merging.report.file}", progress):
        if fresh := _take_in(merging, item.id, edits.edits(), own):
            _merge_fields(merging, item, edits, fresh)
            _merge_identity(merging, item, edits, fresh)
            _merge_captions(merging, item, edits, fresh)
            _merge_decisions(merging, item, edits, fresh)
            merge_segments(merging, merging.project.item(item.id), edits, fresh)
    merge_retirements(merging, fresh_taxonomy)


def _matched(merging: Merging) -> list[tuple[Item, ItemEdits]]:
    """Items match by their points or their file. The name chooses between copies, and stands for a missing photo."""
    alike, named = defaultdict(list), {}
    for item in merging.project.items_changed_since(0):
        alike[item.geometry].append(item)
        named[item.name] = item
    pairs = []
    for edits in merging.file.items:
        found = [item for item in alike[edits.geometry] if item.name == edits.name] or alike[edits.geometry]
        if (namesake := named.get(edits.name)) and missing_geometry(edits.name) in (edits.geometry, namesake.geometry):
            found = [namesake]
        if len(found) != 1:
            merging.report.unmatched[edits.name] = f"{'several items have' if found else 'no item has'} its contents"
        elif segments_hash(merging.project.imported_segments(found[0])) != edits.imported_segments:
            merging.report.unmatched[edits.name] = "it was imported with other segments"
        else:
            pairs.append((found[0], edits))
    return pairs


def _take_in(merging: Merging, item: int | None, edits: Iterable[int], own: Container[str]) -> set[int]:
    """Those of an item's edits that this project has not seen. From now on it has."""
    query = "SELECT uid FROM merged WHERE item = ?"
    merged = {uid for (uid,) in merging.project.database.execute(query, (item or 0,))}
    uids = {edit: merging.file.edits[edit].uid for edit in sorted(edits)}
    fresh = [edit for edit, uid in uids.items() if uid not in own and uid not in merged]
    for edit in fresh:
        if (author := merging.credit(edit)) not in merging.report.authors:
            merging.report.authors.append(author)
        merging.edit.rows.put("merged", {"item": item or 0, "uid": uids[edit]}, {}, item)
    return set(fresh)


def _merge_fields(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> None:
    for name, trail in edits.fields:
        if difference := trail and trail.difference(fresh):
            columns, current = FIELD_COLUMNS[name], merging.project.item(item.id)
            base, theirs = (value if len(columns) > 1 else (value,) for value in difference[:2])
            ours = tuple(getattr(current, column) for column in columns)
            wanted = dict(zip(columns, theirs, strict=True))
            change = Conflict(item.id, "items", {"id": item.id}, wanted, merging.credit(difference.edit))
            at_stake = name == "category" and _confirmed_here(merging, item, edits, fresh)
            if merging.should_apply(change, ours == theirs, ours == base and not at_stake):
                take_theirs(merging.project, merging.edit, change)


def _merge_identity(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> None:
    if edits.identity and (difference := edits.identity.difference(fresh)):
        ours, author = photo_of(merging.project, item).identity, merging.credit(difference.edit)
        change = Conflict(item.id, "photos", {"item": item.id}, {"identity": difference.theirs}, author)
        if merging.should_apply(change, ours == difference.theirs, ours == difference.base):
            take_theirs(merging.project, merging.edit, change)


def _merge_decisions(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> None:
    """So that a caption that they kept is not doubted again. What they only skipped is still open here."""
    for card, trail in edits.decisions.items():
        if (difference := trail.difference(fresh)) and difference.theirs not in (None, "skipped"):
            merging.credit(difference.edit)
            merging.edit.rows.put("decisions", {"item": item.id, "card": card}, {"verdict": difference.theirs}, item.id)


def _confirmed_here(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> bool:
    """Whether the item has a confirmed label that they never saw, which a new category could set aside."""
    seen = {segment: trail.base(fresh) for segment, trail in edits.labels.items()}
    return any(
        each.status == "confirmed" and each.part and seen.get(each.id) != (each.part, "confirmed")
        for each in merging.project.segments(item)
    )


def _merge_captions(merging: Merging, item: Item, edits: ItemEdits, fresh: Container[int]) -> None:
    for caption_id, trail in edits.captions.items():
        if difference := trail.difference(fresh):
            base, theirs, edit = difference
            captions = {each.id: (each.text, each.model) for each in merging.project.captions(item)}
            ours = captions.get(caption_id)
            wanted = theirs and {"text": theirs[0], "model": theirs[1]}
            change = Conflict(item.id, "captions", {"item": item.id, "id": caption_id}, wanted, merging.credit(edit))
            typed_by_both = ours is None and theirs in captions.values()
            by_no_person = all(each is None or each[1] for each in (ours, base))  # describers run apart in each copy
            if merging.should_apply(change, ours == theirs or typed_by_both, ours == base or by_no_person):
                take_theirs(merging.project, merging.edit, change)
