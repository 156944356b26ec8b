"""Importing folders of photos and the pedestrian benchmarks."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.naming import source_of
from partlens.exchange.options import ImportOptions, ImportReport, Refusal, counted
from partlens.exchange.preview import Preview
from partlens.formats.captions import tidy
from partlens.formats.images import read_picture
from partlens.formats.photo_sets import FoundPhotos, PhotoRecord, find_photos
from partlens.formats.tables import SPLIT_SPELLINGS
from partlens.formats.text import plain
from partlens.photos.splits import make_splits
from partlens.photos.storing import add_caption_files, store_photos
from partlens.progress import Progress, silent
from partlens.project import Item, Project
from partlens.project.photos import photos_in, set_identity

_SAMPLES = 6


def import_photos(
    project: Project,
    sources: Sequence[str | Path],
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Add every photo and caption that the sources hold. A bad file is refused by name, and the others go in."""
    project.become("photos")
    found = _find(sources, options or ImportOptions(), progress)
    report = ImportReport(refused=refusals_of(found), notes=found.notes, noun="photo")
    records = _told_apart(project, found.records)
    items = store_photos(project, records, report, progress)
    stored = [(item, record) for item, record in zip(items, records, strict=True) if item]
    as_found = [item._replace(source=source_of(record)) for item, record in stored]  # a folder may have moved
    rows = add_caption_files(project, found.caption_files, report, project.items_changed_since(0) + as_found)
    facts = [(item, record.identity, record.split) for item, record in stored]
    _take_facts(project, facts + [(item, row.identity, row.split) for item, row in rows], report)
    report.notes += make_splits(project, only_join=True)[1]
    return report


def preview_photos(
    sources: Sequence[str | Path], options: ImportOptions | None = None, progress: Progress = silent
) -> Preview:
    """Lists every file, but reads only a few photos."""
    found = _find(sources, options or ImportOptions(), progress)
    records, refused, notes = (
        list({each.path: each for each in found.records}.values()),
        refusals_of(found),
        found.notes,
    )
    if captions := sum(len(record.captions) for record in found.records):
        notes.insert(0, f"They come with {counted(captions, 'caption')}.")
    layouts, pictures = dict(Counter(each.layout for each in records).most_common()), sample_pictures(records, refused)
    return Preview(len(records), layouts, {}, found.caption_files, refused, [], [], "photos", pictures, notes)


def sample_pictures(records: Sequence[PhotoRecord], refused: list[Refusal]) -> list[tuple[str, bytes]]:
    """A few names with working copies. Those that cannot be read are added to `refused`."""
    pictures = []
    for record in records[:: max(len(records) // _SAMPLES, 1)][:_SAMPLES]:
        try:
            pictures.append((record.name, read_picture(record.path).data))
        except InputError as error:
            refused.append(Refusal(str(record.path), str(error)))
    return pictures


def _find(sources: Sequence[str | Path], options: ImportOptions, progress: Progress) -> FoundPhotos:
    found = find_photos(list(map(Path, sources)), progress)
    choose_captions(found, sources, options)
    return found


def choose_captions(found: FoundPhotos, sources: Sequence[str | Path], options: ImportOptions) -> None:
    """Tables that the options name take the place of those that merely lie in a folder."""
    if options.captions:
        named = {Path(source).resolve() for source in sources}
        found.caption_files = [*map(Path, options.captions), *(p for p in found.caption_files if p.resolve() in named)]


def refusals_of(found: FoundPhotos) -> list[Refusal]:
    return [Refusal(str(path), reason) for path, reason in found.refused]


def _told_apart(project: Project, records: Sequence[PhotoRecord]) -> list[PhotoRecord]:
    """Every benchmark counts its people from 0 or 1, so each gets as much of its path in front as sets it apart."""
    taken = {each.identity.rpartition("/")[0]: Path(each.item.source) for each in photos_in(project) if each.identity}
    prefixes = {}
    for folder in dict.fromkeys(record.benchmark for record in records if record.benchmark):
        for length in range(1, len(folder.parts) + 1):
            prefixes[folder] = tidy("/".join(folder.parts[-length:]))
            holder = taken.setdefault(prefixes[folder], folder)
            if holder.is_relative_to(folder) or not holder.exists():  # or it is this one, before it was moved
                break
    return [
        each._replace(identity=f"{prefixes[each.benchmark]}/{each.identity}")
        if each.benchmark and each.identity
        else each
        for each in records
    ]


def _take_facts(project: Project, facts: Sequence[tuple[Item, str | None, str | None]], report: ImportReport) -> None:
    """Identities and splits fill gaps only. What a photo has, and an identity that a person cleared, stay."""
    photos = {photo.item.id: photo for photo in photos_in(project, removed=True)}
    edited = {item for (item,) in project.database.execute("SELECT item FROM changes WHERE target = 'photos'")}
    identities: dict[Item, str] = {}
    splits: dict[Item, str] = {}
    kept, odd = set(), set()
    for item, identity, spelt in facts:
        photo, split = photos[item.id], SPLIT_SPELLINGS.get(plain(spelt or ""))
        if spelt and not split:
            odd.add(spelt)
        if identity and not photo.identity and item.id not in edited:
            identities.setdefault(photo.item, identity)
        elif identity not in (None, photo.identity):
            kept.add(item.name)
        if split and not photo.item.split:
            splits.setdefault(photo.item, split)
        elif split not in (None, photo.item.split):
            kept.add(item.name)
    if identities or splits:
        with project.edit("Import identities and splits") as edit:
            for item, identity in identities.items():
                set_identity(edit, item, identity)
            for item, split in splits.items():
                edit.set_split(item, split)
        report.updated = min(report.already_there, len(identities.keys() | splits.keys()))
    if kept:
        what = f"{counted(len(kept), 'photo')}, such as '{min(kept)}'"
        report.notes.append(f"The file gives another identity or split to {what}. The project's own were kept.")
    if odd:
        report.notes.append(f"'{min(odd)}' is not a split, and was passed over. Use train, val or test.")
