"""Putting photo files and their captions into a project, for photos and for landmarks alike."""

import os
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

from partlens.errors import InputError
from partlens.exchange.lookup import ItemLookup
from partlens.exchange.naming import Names, source_of
from partlens.exchange.options import Duplicate, ImportReport, Refusal, counted
from partlens.files import digest_of
from partlens.formats.captions import CaptionRow, read_captions
from partlens.formats.images import Picture, picture_of, read_source
from partlens.formats.photo_sets import CAPTION_COLUMNS, PhotoRecord
from partlens.progress import Progress, track_batches
from partlens.project import Item, Project
from partlens.project.photos import NewPhoto, Photo, add_photos, photos_in, supply_photos

_BATCH_BYTES = 32 << 20
_BATCH_PHOTOS = 2000
_READ_AT_ONCE = 16
_THREADS = min(os.cpu_count() or 1, 4)
_ABSENT = Picture(b"", "", 0, 0, 1)


def store_photos(
    project: Project,
    records: Sequence[PhotoRecord],
    report: ImportReport,
    progress: Progress,
    keep_missing: bool = False,
) -> list[Item | None]:
    """Each record's item, or None where `report` has a refusal. With `keep_missing`, an absent file is no fault.

    Photos are stored in batches, so after a cancel or a crash the same import carries on where it stopped.
    """
    distinct: dict[Path, PhotoRecord] = {}
    for record in records:
        first = distinct.setdefault(record.path, record)
        if first is not record:
            distinct[record.path] = first._replace(captions=[*first.captions, *record.captions])
    store = _Store(project, list(distinct.values()), report, keep_missing)
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in track_batches(list(distinct.values()), _READ_AT_ONCE, "Importing", progress):
            with warnings.catch_warnings():  # the threads set the filters, and would restore them in any order
                readings = list(pool.map(store.read, batch))
            for record, reading in zip(batch, readings, strict=True):
                store.take(record, reading)
            if store.is_full:
                store.flush()
    store.flush()
    if store.changed:
        what = f"{counted(len(store.changed), 'photo')}, such as '{store.changed[0]}'"
        report.notes.append(f"The file has changed since {what}, came in. Both versions are kept, in one split.")
    return [store.items.get(record.path) for record in records]


def add_caption_files(
    project: Project, paths: Iterable[Path], report: ImportReport, photos: Sequence[Item]
) -> list[tuple[Item, CaptionRow]]:
    """A row names its photo by a path from the file's folder, or by name. Returns the rows that found one."""
    matched, refused = [], [each.source for each in report.refused]
    for path in {path.resolve(): path for path in paths}.values():
        try:
            rows = read_captions(path, CAPTION_COLUMNS, keep_empty=True)
        except (InputError, OSError) as error:
            why = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
            report.refused.append(Refusal(str(path), why.removeprefix(f"{path}: ")))
            continue
        items = _meant({row.item for row in rows}, path.parent, photos, refused)
        own = [(item, row) for row in rows if (item := items[row.item])]
        report.captions += _add_captions(project, [(item, row.text, row.model) for item, row in own if row.text])
        matched += own
        if lost := [row.item for row in rows if not items[row.item]]:
            what = f"{counted(len(lost), 'caption')} whose name fits no photo, or several"
            report.notes.insert(0, f"{path.name} has {what}, such as '{lost[0]}'.")
        elif not rows:
            report.refused.append(Refusal(str(path), "It holds no captions."))
    return matched


def _meant(names: set[str], folder: Path, photos: Sequence[Item], refused: Sequence[str]) -> dict[str, Item | None]:
    """A table means the photos in and below its folder, even refused ones. Only if it names none does it mean any."""

    def place(name: str | Path) -> str:
        return os.path.normcase(os.path.abspath(folder / name))  # noqa: PTH100 (keeps links)

    inside = place("").rstrip(os.sep) + os.sep
    near = [item for item in photos if os.path.normcase(item.source).startswith(inside)]
    by_place: dict[str, Item | None] = {
        place(each): None for path in refused for each in (path, path.rpartition(".")[0])
    }
    by_place |= {os.path.normcase(item.source): item for item in near}
    places, find = {name: place(PureWindowsPath(name).as_posix()) for name in names}, ItemLookup(near)
    items = {name: by_place[at] if at in by_place else find(name) for name, at in places.items()}
    if any(items.values()) or by_place.keys() & places.values():
        return items
    find = ItemLookup(photos)
    return {name: find(name) for name in names}


def _add_captions(project: Project, rows: Sequence[tuple[Item, str, str | None]]) -> int:
    """A caption that a person has typed, deleted, rewritten or moved does not come in again."""
    query = """SELECT item, json_extract(before, '$.text') FROM changes WHERE target = 'captions'
               UNION SELECT item, json_extract(after, '$.text') FROM changes WHERE target = 'captions'"""
    edited = set(project.database.execute(query)) if rows else set()
    new = [(item, text, model) for item, text, model in rows if (item.id, text) not in edited]
    return project.add_captions(new) if new else 0


class _Store:
    def __init__(
        self, project: Project, records: Sequence[PhotoRecord], report: ImportReport, keep_missing: bool
    ) -> None:
        self.items: dict[Path, Item] = {}
        self.changed: list[str] = []  # photos whose source file now holds something else
        self._project, self._report, self._keep_missing = project, report, keep_missing
        self._names = Names(project, records)
        self._photos = {photo.item.id: photo for photo in photos_in(project, removed=True)}
        self._first_with = {photo.item.geometry: photo.item.name for photo in reversed(self._photos.values())}
        self._known = {record.path: self._namesakes(record) for record in records}
        self._new: list[tuple[PhotoRecord, NewPhoto]] = []
        self._supplied: dict[int, tuple[PhotoRecord, NewPhoto]] = {}
        self._repeated: list[PhotoRecord] = []
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size >= _BATCH_BYTES or len(self._new) + len(self._repeated) >= _BATCH_PHOTOS

    def read(self, record: PhotoRecord) -> Photo | Picture | InputError:
        """Runs in a thread. A photo that is already there is recognised without decoding it."""
        try:
            if self._keep_missing and not os.path.isfile(record.path):  # noqa: PTH113 (never raises)
                return next(iter(self._known[record.path]), _ABSENT)
            source = read_source(record.path)
            digest = digest_of(source) if (known := self._known[record.path]) else None
            return next((photo for photo in known if photo.item.geometry == digest), None) or picture_of(source)
        except InputError as error:
            return error

    def take(self, record: PhotoRecord, reading: Photo | Picture | InputError) -> None:
        if isinstance(reading, InputError):
            self._report.refused.append(Refusal(source_of(record), str(reading)))
        elif isinstance(reading, Photo):
            self.items[record.path] = reading.item
            self._repeated.append(record)
        else:
            waiting = (each.item for each in self._known[record.path] if each.missing)
            item = next((item for item in waiting if item.id in self._photos and item.id not in self._supplied), None)
            new = _new_photo(record, reading, item.name if item else self._names.claim(record))
            if item:
                self._supplied[item.id] = record, new
            else:
                self._new.append((record, new))
                self.changed += [p.item.name for p in self._known[record.path] if p.item.source == new.source][:1]
            self._size += len(new.data)

    def flush(self) -> None:
        project, report = self._project, self._report
        if self._new:
            items = add_photos(project, [new for _, new in self._new])
            for (record, new), item in zip(self._new, items, strict=True):
                self.items[record.path] = item
                report.captions += len(new.captions)
                if self._first_with.setdefault(item.geometry, item.name) != item.name:
                    report.duplicates.append(Duplicate(item.name, self._first_with[item.geometry]))
            report.imported += len(items)
        if self._supplied:
            supply_photos(project, [(self._photos.pop(item), new) for item, (_, new) in self._supplied.items()])
            self.items |= {record.path: project.item(item) for item, (record, _) in self._supplied.items()}
            self._repeated += [record for record, _ in self._supplied.values()]
            report.updated += len(self._supplied)
        report.already_there += len(self._repeated)
        texts = [(self.items[record.path], text, None) for record in self._repeated for text in record.captions]
        report.captions += _add_captions(project, texts)
        self._new, self._supplied, self._repeated, self._size = [], {}, [], 0

    def _namesakes(self, record: PhotoRecord) -> list[Photo]:
        """The photos that the record may be. Where one of the two has no bytes to compare, this must do."""
        photos = (self._photos[item.id] for item in self._names.candidates(record) if item.id in self._photos)
        return [each for each in photos if each.landmark == record.landmark or each.item.source == source_of(record)]


def _new_photo(record: PhotoRecord, picture: Picture, name: str) -> NewPhoto:
    turned = {"orientation": picture.orientation} if picture.orientation != 1 else {}
    return NewPhoto(
        *(name, picture.data, picture.digest, picture.width, picture.height),
        *(list(dict.fromkeys(record.captions)), record.identity, record.landmark, record.categories),
        *({**record.details, **turned}, record.split, source_of(record)),
    )
