"""Importing landmarks: COLMAP models with their photos, WikiScenes, and folders of photos to reconstruct."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from partlens.errors import Cancelled, InputError
from partlens.exchange.options import ImportOptions, ImportReport, Refusal, counted
from partlens.exchange.preview import Preview
from partlens.exchange.splits import put_splits
from partlens.formats.captions import tidy
from partlens.formats.colmap import read_model
from partlens.formats.photo_sets import PhotoRecord
from partlens.formats.sites import MISSING, FoundModel, FoundSites, find_sites, landmark_name
from partlens.formats.text import plain
from partlens.landmarks.reconstructing import reconstruct_all, unbuilt_landmarks
from partlens.landmarks.reconstruction import photos_of, reconstructions_in
from partlens.landmarks.splits import SPELLINGS, by_landmark, unseen_landmarks
from partlens.landmarks.storing import store_model, work_folder
from partlens.landmarks.truth import read_mask, store_masks
from partlens.landmarks.turning import settle_turns
from partlens.photos.importing import choose_captions, refusals_of, sample_pictures
from partlens.photos.splits import make_splits
from partlens.photos.storing import add_caption_files, store_photos
from partlens.progress import Progress, silent
from partlens.project import Item, Project
from partlens.project.photos import Photo, photos_in

_BETWEEN_CATEGORIES = re.compile(r"[>|;›→]|\s/\s")


def import_landmarks(
    project: Project,
    sources: Sequence[str | Path],
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """A bad file or model is refused by name, and the rest goes in. After a cancel, the same import carries on."""
    project.become("landmarks")
    options, before = options or ImportOptions(), photos_in(project, removed=True)
    found = _find(sources, options, before, progress)
    report = ImportReport(refused=refusals_of(found), notes=found.notes, noun="photo")
    start = project.revision
    try:
        items = store_records(project, [each for each in found.records if each.layout != MISSING], report, progress)
        added = []
        for _, models in groupby(found.models, lambda model: model.landmark):
            added += _add_models(project, list(models), items, report, progress)
        _add_tables(project, found.caption_files, options.landmark, items, report)
        _add_masks(project, found.masks, items, report)
        present = {item.id for item in items.values()}
        _settle(project, present, report, progress)
    except (Cancelled, KeyboardInterrupt):  # what has come in must not be shown with its points on the wrong pixels
        _settle(project, {item.id for item in project.items_changed_since(start)}, report, silent)
        raise
    unbuilt = sorted(found.loose.intersection(unbuilt_landmarks(project)))
    report.notes[:0] = [outcome.summary() for outcome in reconstruct_all(project, unbuilt, progress)]
    _sum_up(project, added, present, report)
    return report


def store_records(
    project: Project, records: Sequence[PhotoRecord], report: ImportReport, progress: Progress
) -> dict[Path, Item]:
    """The item of each photo that was not refused, by its record's path. An absent file makes a missing photo."""
    listed = {record.landmark for record in records if record.split == "test"}
    listed -= {record.landmark for record in records if record.split in ("train", "val")}
    unseen = unseen_landmarks(photos_in(project)) | listed  # a new photo must not bring such a landmark into training
    records = [each._replace(split=each.split or "test") if each.landmark in unseen else each for each in records]
    stored = store_photos(project, records, report, progress, keep_missing=True)
    items = {record.path: item for record, item in zip(records, stored, strict=True) if item}
    pairs = [(items[record.path], record) for record in records if record.path in items]
    unlisted = [photo.item for photo in photos_in(project) if photo.landmark in listed] if listed else []
    _fill_gaps(project, pairs + [(item, PhotoRecord(Path(), item.name, split="test")) for item in unlisted])
    report.notes += make_splits(project, only_join=True)[1]
    return items


def preview_landmarks(
    project: Project | None, sources: Sequence[str | Path], options: ImportOptions, progress: Progress = silent
) -> Preview:
    """Lists every file and the photos that each model names, but reads no points and only a few photos."""
    found = _find(sources, options, photos_in(project) if project else [], progress)
    there = [record for record in found.records if os.path.isfile(record.path)]  # noqa: PTH113
    refused, notes = refusals_of(found), []
    if landmarks := list(dict.fromkeys(record.landmark for record in found.records)):
        names = ", ".join(landmarks[:6]) + ", ..." * (len(landmarks) > 6)
        notes.append(
            f"{counted(len(landmarks), 'landmark')} ({names}), {counted(len(found.models), 'reconstruction')}."
        )
    if missing := len(found.records) - len(there):
        notes.append(f"The files of {counted(missing, 'photo')} are missing. A later import can fill them in.")
    if loose := sorted(found.loose - {each.landmark for each in (reconstructions_in(project) if project else ())}):
        notes.append(f"{', '.join(loose)} will be reconstructed from the photos, which can take many minutes.")
    layouts = dict(Counter(record.layout for record in found.records).most_common())
    pictures, notes = sample_pictures(there, refused), notes + found.notes
    return Preview(len(found.records), layouts, {}, found.caption_files, refused, [], [], "landmarks", pictures, notes)


def _find(
    sources: Sequence[str | Path], options: ImportOptions, before: Sequence[Photo], progress: Progress
) -> FoundSites:
    known = by_landmark(before)
    found = find_sites(list(map(Path, sources)), landmark_name(options.landmark or "", known), progress)
    choose_captions(found, sources, options)
    for landmark in () if options.landmark else sorted(found.loose - known.keys()):
        names = {record.name for record in found.records if record.landmark == landmark}
        for other, photos in known.items():
            if 2 * len(names & {Path(photo.item.source).stem for photo in photos if photo.missing}) > len(names):
                raise InputError(
                    f"The photos of '{landmark}' have the names of those that '{other}' is missing. Give the landmark "
                    f"(--landmark): '{other}' to fill them in, or '{landmark}' if they show another."
                )
    return found


def _fill_gaps(project: Project, pairs: Sequence[tuple[Item, PhotoRecord]]) -> None:
    """A photo that was already there takes the categories, details and split that it lacks."""
    photos = {photo.item.id: photo for photo in photos_in(project, removed=True)}
    with project.database.transaction() as revision:
        for item, record in pairs:
            photo = photos[item.id]
            categories, details = photo.categories or tuple(record.categories), {**record.details, **photo.details}
            if (categories, details) != (photo.categories, photo.details):
                values = json.dumps(categories), json.dumps(details), item.id
                project.database.execute("UPDATE photos SET categories = ?, details = ? WHERE item = ?", values)
                project.database.touch([item.id], revision)
    splits = {photos[item.id].item: each.split for item, each in pairs if each.split and not photos[item.id].item.split}
    put_splits(project, splits, "Import splits")


def _add_tables(
    project: Project, tables: Sequence[Path], landmark: str | None, items: Mapping[Path, Item], report: ImportReport
) -> None:
    """Landmarks often have the same file names, so a table means the photos beside it, if there are any."""
    photos = photos_in(project, removed=True) if tables else []
    name = landmark_name(landmark or "", by_landmark(photos))
    known = [photo.item for photo in photos if name in ("", photo.landmark)]
    for table in {path.resolve(): path.absolute() for path in tables}.values():
        beside = [item for path, item in items.items() if path.is_relative_to(table.parent)]
        _add_table(project, table, beside or list(items.values()) or known, report)


def _add_table(project: Project, path: Path, photos: Sequence[Item], report: ImportReport) -> None:
    facts, odd = [], set()
    for item, row in add_caption_files(project, [path], report, photos):
        names = (tidy(name).removeprefix("Category:") for name in _BETWEEN_CATEGORIES.split(row.category or ""))
        split = SPELLINGS.get(plain(row.split or ""))
        facts.append((item, PhotoRecord(path, item.name, split=split, categories=list(filter(None, names)))))
        if row.split and not split:
            odd.add(row.split)
    _fill_gaps(project, facts)
    if any(record.split for _, record in facts):
        report.notes += make_splits(project, only_join=True)[1]
    if odd:
        report.notes.append(f"'{min(odd)}' is not a split, and was passed over. Use train, val or test.")


def _add_masks(project: Project, masks: Mapping[Path, Path], items: Mapping[Path, Item], report: ImportReport) -> None:
    for photo, path in masks.items():
        try:
            store_masks(project, {items[photo]: read_mask(path)} if photo in items else {})
        except InputError as error:
            report.refused.append(Refusal(str(path), str(error)))


def _add_models(
    project: Project, models: Sequence[FoundModel], items: dict[Path, Item], report: ImportReport, progress: Progress
) -> list[Item]:
    """One landmark's. A photo whose file is absent or was refused is kept as a missing one, so that its tracks stay."""
    read = []
    for found in models:
        try:
            with work_folder(project) as folder:
                model = read_model(found.files, progress, folder)
        except InputError as error:
            report.refused.append(Refusal(str(found.folder), str(error)))
            continue
        if model.left_out:
            what = f"{counted(len(model.left_out), 'camera')}, such as that of '{model.left_out[0]}'"
            report.notes.append(f"{found.folder}: left out {what}, whose pose or focal length is not a usable number.")
        if len(model.cloud) and model.names:
            read.append((found, model))
        else:
            report.notes.append(f"{found.folder} has no {'points' if model.names else 'cameras'}, so it was left out.")
    lacking = dict.fromkeys(path for found, _ in read for path in found.photos.values() if path not in items)
    places = {path / path.name if os.path.isfile(path) else path: path for path in lacking}  # noqa: PTH113 (never raises)
    if records := [PhotoRecord(place, place.stem, landmark=models[0].landmark) for place in places]:
        items |= {places[place]: item for place, item in store_records(project, records, report, progress).items()}
    added = (
        store_model(project, model, found.landmark, [items[found.photos[name]] for name in model.names], found.folder)
        for found, model in read
    )
    return [item for item in added if item]


def _settle(project: Project, touched: set[int], report: ImportReport, progress: Progress) -> None:
    """Settle the turns of the reconstructions that are among the items, or have photos among them."""
    for item, _ in reconstructions_in(project, removed=True):
        is_touched = not touched.isdisjoint([item.id, *photos_of(project, item).tolist()])
        if is_touched and (odd := settle_turns(project, item, progress)):
            what = f"the proportions of {counted(len(odd), 'photo')}, such as '{odd[0]}', are not their cameras'"
            report.notes.append(f"{item.name}: {what}. If they were cropped, points will fall on the wrong pixels.")


def _sum_up(project: Project, added: Sequence[Item], present: set[int], report: ImportReport) -> None:
    if missing := [photo for photo in photos_in(project) if photo.missing and photo.item.id in present]:
        what = f"{counted(len(missing), 'photo')}, such as '{missing[0].item.name}'"
        report.notes.insert(0, f"The files of {what}, are missing. Import them later to fill them in.")
    if added:
        points = counted(sum(item.points for item in added), "point")
        report.notes.insert(0, f"Added {counted(len(added), 'reconstruction')} with {points}.")
