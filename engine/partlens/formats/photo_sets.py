"""Finding photos and their captions: in plain folders, and in the layouts of the pedestrian benchmarks."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from unicodedata import normalize

from partlens.errors import InputError
from partlens.files import LEADS_OUT, files_under, leads_out
from partlens.formats import captions, images
from partlens.formats.tables import ITEM_HEADINGS, SAVE_AS_CSV, SPLIT_SPELLINGS, SPREADSHEETS, find_header
from partlens.formats.text import plain, read_head, read_json, read_text
from partlens.progress import Progress, Update, silent

PHOTO_HEADINGS = (
    *("item", "filepath", "imgpath", "imagepath", "filename", "file", "image", "imagename", "imagefile", "img"),
    *("photo", "picture", "path", "imageid", *ITEM_HEADINGS),
)
CAPTION_COLUMNS = {**captions.COLUMNS, "item": PHOTO_HEADINGS}
PEDES_LIST, PEDES_PHOTOS = "reid_raw.json", "imgs"
_BENCHMARKS = {"reidrawjson": "CUHK-PEDES", "icfgpedesjson": "ICFG-PEDES", "datacaptionsjson": "RSTPReid"}
_TABLES = (".txt", ".csv", ".tsv")
_SIDECARS = (".txt", ".caption")
_LARGEST_SIDECAR = 1 << 16
_UNREAD = (".heic", ".heif", ".jxl", ".cr2", ".cr3", ".nef", ".arw", ".dng", ".raf", ".orf", ".rw2", ".psd")


class PhotoRecord(NamedTuple):
    """A photo that has been found but not read yet."""

    path: Path
    name: str
    captions: Sequence[str] = ()
    identity: str | None = None
    split: str | None = None
    landmark: str = ""
    categories: Sequence[str] = ()
    details: Mapping[str, Any] = {}
    layout: str = "photos"  # the format or data set, in words
    benchmark: Path | None = None  # the folder of the one in which `identity` is a number


@dataclass
class FoundPhotos:
    records: list[PhotoRecord] = field(default_factory=list)
    caption_files: list[Path] = field(default_factory=list)
    refused: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def holds_photos(sources: Sequence[Path]) -> bool:
    suffixes = (*images.SUFFIXES, *_UNREAD)
    return any(path.suffix.lower() in suffixes or _layout(path) for path in files_under(sources))


def find_photos(sources: Sequence[Path], progress: Progress = silent) -> FoundPhotos:
    found = FoundPhotos()
    for source in dict.fromkeys(Path(os.path.abspath(source)) for source in sources):  # noqa: PTH100 (keeps links)
        before = len(found.records), len(found.caption_files), len(found.refused)
        if source.exists():
            _search(source, found, progress)
        if before == (len(found.records), len(found.caption_files), len(found.refused)):
            why = "The folder holds no photos." if source.is_dir() else "There is no such file or folder."
            found.refused.append((source, why))
    return found


def write_pedes(path: Path, records: Iterable[tuple[str, int, str, Sequence[str]]]) -> None:
    """CUHK-PEDES's list, from each photo's file name, identity, split and captions."""
    rows = [
        {"split": split, "captions": list(texts), "file_path": name, "id": identity}
        | {"processed_tokens": [re.findall(r"\w+", text.lower()) for text in texts]}
        for name, identity, split, texts in records
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")


def _layout(path: Path) -> str | None:
    return _BENCHMARKS.get(plain(path.name))


def _search(source: Path, found: FoundPhotos, progress: Progress) -> None:
    """A file that the user has named is refused aloud, where one that lies in a folder is passed over."""
    chosen, files = not source.is_dir(), []
    for path in files_under([source]):
        if chosen or not leads_out(path, source):
            files.append(path)
        elif path.suffix.lower() in (*images.SUFFIXES, *_SIDECARS, *_TABLES, *captions.JSON_SUFFIXES):
            found.refused.append((path, LEADS_OUT))
        if len(files) % 1000 == 0:
            progress(Update("Looking for photos", len(files)))
    benchmarks = [path for path in files if _layout(path)]
    for path in benchmarks:
        try:
            _read_benchmark(path, found)
        except (InputError, OSError) as error:
            found.refused.append((path, str(error)))
    if benchmarks:  # their folders also hold photos that no split has, and the same captions in other forms
        folders = tuple(f"{path.parent}{os.sep}" for path in benchmarks)
        files = [path for path in files if not str(path).startswith(folders)]
    beside = [source.parent / (stem + suffix) for stem in (source.stem, source.name) for suffix in _SIDECARS]
    near = [path for path in beside if path.is_file() and not leads_out(path, source.parent)] if chosen else files
    texts = {_folded(str(path.with_suffix(""))): path for path in near if path.suffix.lower() in _SIDECARS}
    for path in files:
        suffix = path.suffix.lower()
        try:
            if suffix in images.SUFFIXES:
                sidecar = texts.get(_folded(str(path))) or texts.get(_folded(str(path.with_suffix(""))))
                own = _read_sidecar(sidecar, found) if sidecar else []
                found.records.append(PhotoRecord(path, path.stem, own, layout=suffix[1:].upper()))
            elif _holds_captions(path, chosen):
                found.caption_files.append(path)
            elif suffix in SPREADSHEETS:
                raise InputError(SAVE_AS_CSV)
            elif suffix in _UNREAD or (chosen and suffix not in _SIDECARS):
                raise InputError(f"Partlens does not read {suffix or 'such'} files as photos. Save it as JPEG or PNG.")
            elif chosen:
                raise InputError("It is not a table of captions. Name the photo, and this text beside it comes along.")
        except InputError as error:
            found.refused.append((path, str(error)))
        except OSError as error:
            found.refused.append((path, f"It cannot be read: {error.strerror}."))


def _holds_captions(path: Path, chosen: bool) -> bool:
    suffix, is_named_so = path.suffix.lower(), bool(re.search("caption|description|metadata", path.stem.lower()))
    if suffix in captions.JSON_SUFFIXES:
        return chosen or is_named_so
    if suffix in (".csv", ".tsv") and (chosen or is_named_so):  # its reader will say what it lacks
        return True
    return suffix in _TABLES and bool(find_header(read_head(path)[0], CAPTION_COLUMNS))


def _read_sidecar(path: Path, found: FoundPhotos) -> list[str]:
    """A caption on each line. Lines of numbers are a detector's boxes."""
    try:
        if path.stat().st_size <= _LARGEST_SIDECAR:
            return [captions.tidy(line) for line in read_text(path).splitlines() if re.search(r"[^\W\d_eE]", line)]
        found.refused.append(
            (path, f"It is larger than the limit of {_LARGEST_SIDECAR >> 10} kB for one photo's text.")
        )
    except OSError as error:
        found.refused.append((path, f"It cannot be read: {error.strerror}."))
    return []


def _read_benchmark(path: Path, found: FoundPhotos) -> None:
    rows = read_json(path)
    if not isinstance(rows, list) or not rows:
        raise InputError(f"It is not {_layout(path)}'s list of photos, each with id, captions, split and a path.")
    root = next((each for each in path.parent.iterdir() if each.name.lower() == PEDES_PHOTOS), path.parent)
    if leads_out(root, path.parent):
        raise InputError(f"Its folder '{root.name}' is a link that leads elsewhere. Put the list beside the real one.")
    # The list's paths are only ever looked up here, so none can lead out of the folder.
    files = {each.relative_to(root).as_posix(): each for each in files_under([root])}
    files = {_folded(name): each for name, each in files.items()} | files
    if not any(each.suffix.lower() in images.SUFFIXES for each in files.values()):
        raise InputError(f"Its photos are missing. Put them in the folder '{PEDES_PHOTOS}' beside it.")
    listed = set()
    for number, row in enumerate(rows, 1):
        try:
            record = _benchmark_record(row, path, root, files)
        except InputError as error:
            found.refused.append((path, f"Entry {number:,}: {error}"))
        else:
            listed.add(record.path)
            found.records.append(record)
    if others := sorted({each for each in files.values() if each.suffix.lower() in images.SUFFIXES} - listed):
        found.notes.append(
            f"Photos that {path.name} does not list were left out: {len(others):,}, like {others[0].name}."
        )


def _benchmark_record(row: Any, path: Path, root: Path, files: Mapping[str, Path]) -> PhotoRecord:
    cells = {plain(key): value for key, value in row.items()} if isinstance(row, dict) else {}
    name, texts = cells.get("filepath") or cells.get("imgpath"), cells.get("captions") or []
    texts = [texts] if isinstance(texts, str) else texts
    if not isinstance(name, str) or not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError("It needs a file_path or an img_path, and a list of texts as its captions.")
    split = SPLIT_SPELLINGS.get(plain(str(cells.get("split"))))
    if split is None and cells.get("split"):
        raise InputError(f"'{cells['split']}' is not a split. Use train, val or test.")
    written = PureWindowsPath(name.strip())  # takes both kinds of slash
    if written.anchor or ".." in written.parts:
        raise InputError(f"'{name}' leads out of the folder '{root.name}'.")
    relative = written.as_posix()
    file = files.get(relative) or files.get(_folded(relative)) or files.get(relative.removeprefix(f"{PEDES_PHOTOS}/"))
    if file is None:
        raise InputError(f"'{name}' is missing from the folder '{root.name}'.")
    if leads_out(file, root):
        raise InputError(f"'{name}' is a link that leads out of the folder '{root.name}'.")
    identity = None if cells.get("id") is None else captions.tidy(str(cells["id"]))
    own = [text for text in map(captions.tidy, texts) if text]
    return PhotoRecord(file, file.stem, own, identity, split, layout=_layout(path) or "", benchmark=path.parent)


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
