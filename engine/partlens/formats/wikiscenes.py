"""WikiScenes (Wu et al., ICCV 2021): its tree of categories, its lists of labelled photos and its masks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from unicodedata import normalize

from partlens.errors import InputError
from partlens.formats import images
from partlens.formats.captions import tidy
from partlens.formats.photo_sets import FoundPhotos, PhotoRecord
from partlens.formats.text import read_head, read_json, read_text

CATEGORY_FILE = "category.json"
_ROW = re.compile(r"(?P<path>[^\[]{1,999}?pictures[/\\].{1,999}?):\[(?P<labels>[^\]:]*)\]:(?P<rest>.*)", re.IGNORECASE)
_JOIN = ", "
_LINKING_WORDS = re.compile(r" (of|in|at|on|from|with|-) | \(")

Place = tuple[str, ...]
"""A photo's landmark, its category's folders and its file name, however a list or a model spells its path."""


class _Row(NamedTuple):
    path: PureWindowsPath
    place: Place
    labels: list[str]
    caption: str
    categories: str


def place_of(path: str | Path) -> Place | None:
    """
    >>> place_of("WikiScenes/cathedrals/17/1/pictures/La_Seu.JPG"), place_of("images/1.jpg")
    (('17', '1', 'La Seu.JPG'), None)
    """
    parts: list[str] = ["", "", "", *PureWindowsPath(path).parts]
    *folders, pictures, name = parts
    start = max(number for number, folder in enumerate(folders) if not folder.isdigit()) + 1
    if pictures.lower() != "pictures" or start == len(folders):
        return None
    return (*folders[start:], _file_key(name))


def _file_key(name: str) -> str:
    """Commons tells files apart by letter case, but not a space from an underscore."""
    return normalize("NFC", name).replace("_", " ")


def is_list(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".txt" and any(map(_ROW.fullmatch, read_head(path)[0][:50]))
    except OSError:
        return False


def read_lists(paths: Sequence[Path], found: FoundPhotos) -> dict[Place, PhotoRecord]:
    """The records' paths lie under the list itself, where there is no file: only the tree holds photos."""
    rows = [(path, row) for path in paths for row in _rows(path, found)]
    categories = split_categories({row.place[:-1]: row.categories for _, row in rows})
    return {
        row.place: PhotoRecord(
            path.joinpath(*row.place[:-1], "pictures", row.path.name),
            row.path.stem,
            [row.caption] if row.caption else [],
            split=_split_of(path),
            landmark=row.place[0],
            categories=categories[row.place[:-1]],
            details={"published": row.labels},
            layout="WikiScenes list",
        )
        for path, row in rows
    }


def _split_of(path: Path) -> str | None:
    """The authors' "easy" validation list is of the seen landmarks, and their other one of the unseen."""
    words = set(re.findall("[a-z]+", path.stem.lower()))
    if "train" in words:
        return "train"
    if words & {"test", "unseen", "hard"} or ({"val", "landmark"} <= words and "easy" not in words):
        return "test"
    return "val" if "val" in words else None


def _rows(path: Path, found: FoundPhotos) -> Iterator[_Row]:
    try:
        lines = re.split(r"\r\n|\r|\n", read_text(path))
    except (InputError, OSError) as error:
        found.refused.append((path, str(error)))
        return
    odd = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if (row := _ROW.fullmatch(line)) and (place := place_of(row["path"])) and ":" in row["rest"]:
            caption, _, categories = row["rest"].rpartition(":")
            labels = [label for each in row["labels"].split(",") if (label := each.strip().strip("'\""))]
            yield _Row(PureWindowsPath(row["path"]), place, labels, tidy(caption), tidy(categories))
        elif line:
            odd.append(number)
    if odd:
        form = "path:['label']:caption:categories"
        found.notes.append(f"{path.name}: lines that are not {form} were left out: {len(odd):,}, like line {odd[0]}.")


def split_categories(joined: Mapping[Place, str]) -> dict[Place, list[str]]:
    """Part each folder's path into names, though a name may hold commas too.

    The depth says how many names there are, and the path of a folder above says where one ends. Failing that, the
    cut goes before the piece that looks most like a category and least like the name of a town.

    >>> split_categories({("3", "1", "0"): "Interior of St. Anne, Vale, Altars of St. Anne, Vale"})[("3", "1", "0")]
    ['Interior of St. Anne, Vale', 'Altars of St. Anne, Vale']
    """

    @cache
    def names(folder: Place, text: str) -> list[str]:
        for depth in range(len(folder) - 1, 1, -1):
            if (above := joined.get(folder[:depth])) and text.startswith(above + _JOIN):
                return names(folder[:depth], above) + _cut(text[len(above + _JOIN) :], len(folder) - depth)
        return _cut(text, len(folder) - 1)

    return {folder: names(folder, text) for folder, text in joined.items()}


def _cut(text: str, count: int) -> list[str]:
    pieces = text.split(_JOIN) if text else []

    def likeness(place: int) -> tuple[bool, bool, bool, int]:
        piece, before = pieces[place], _JOIN.join(pieces[:place])
        can_begin = before.count("(") <= before.count(")") and not piece[:1].islower()  # as titles on a wiki do
        is_town = piece in before and piece not in pieces[:place]
        return can_begin, not is_town, bool(_LINKING_WORDS.search(piece)), len(piece)

    cuts = sorted(sorted(range(1, len(pieces)), key=likeness, reverse=True)[: max(count - 1, 0)])
    return [_JOIN.join(pieces[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True) if pieces]


def read_tree(folders: Sequence[Path], photos: Sequence[PhotoRecord], found: FoundPhotos) -> list[PhotoRecord]:
    """The photos of the `folders` that have a category file, with those that it lists in vain."""
    present: dict[Path, dict[str, Path]] = {folder: {} for folder in folders}
    for photo in photos:
        if photo.path.parent.name.lower() == "pictures" and photo.path.parents[1] in present:
            present[photo.path.parents[1]][_file_key(photo.path.name)] = photo.path

    @cache
    def contents(folder: Path) -> dict[str, dict[str, Any]]:
        try:
            document = read_json(folder / CATEGORY_FILE)
        except (InputError, OSError) as error:
            found.refused.append((folder / CATEGORY_FILE, f"{error} Its photos come without captions."))
            document = None
        return {key: _table(_table(document).get(key)) for key in ("pairs", "pictures")}

    @cache
    def filed_under(folder: Path) -> tuple[str, ...]:
        """The landmark and then the categories."""
        if not (folder.parent.name.isdigit() and (folder.parent / CATEGORY_FILE).is_file()):
            return (folder.name,)
        names = (tidy(name) for name, each in contents(folder.parent)["pairs"].items() if str(each) == folder.name)
        return (*filed_under(folder.parent), *list(names)[:1])

    records, others = [], []
    for folder, files in present.items():
        landmark, *categories = filed_under(folder)
        listed = {PureWindowsPath(name).name: facts for name, facts in contents(folder)["pictures"].items()}
        keys = set(map(_file_key, listed))
        listed |= {path.name: {} for key, path in files.items() if key not in keys}
        for name, facts in listed.items():
            path = files.get(_file_key(name), folder / CATEGORY_FILE / name)
            if path.suffix.lower() not in images.SUFFIXES:
                others.append(name)
                continue
            caption, url = (tidy(str(_table(facts).get(key) or "")) for key in ("caption", "url"))
            details, captions = {"url": url} if url else {}, [caption] if caption else []
            records.append(
                PhotoRecord(path, path.stem, captions, None, None, landmark, categories, details, "WikiScenes")
            )
    if others:
        found.notes.append(f"Entries that are not photos were left out: {len(others):,}, like {others[0]}.")
    return records


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def masks_among(photos: Sequence[PhotoRecord]) -> dict[Path, Path]:
    """Each photo's mask, in the authors' `val_seg/images` and `val_seg/masks`."""
    own = [photo.path for photo in photos if photo.path.parent.parent.name.lower() == "val_seg"]
    masks = {(path.parents[1], path.stem): path for path in own if path.parent.name.lower() == "masks"}
    shown = (path for path in own if path.parent.name.lower() == "images")
    return {path: mask for path in shown if (mask := masks.get((path.parents[1], path.stem)))}
