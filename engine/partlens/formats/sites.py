"""Finding landmarks in files and folders: which models there are, and which photos belong to each."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from unicodedata import normalize

from partlens.errors import InputError
from partlens.files import files_under
from partlens.formats import wikiscenes
from partlens.formats.captions import tidy
from partlens.formats.colmap_files import checked_names, model_files
from partlens.formats.photo_sets import FoundPhotos, PhotoRecord, find_photos
from partlens.progress import Progress, silent, track

# Folders whose names say what they hold, and not of what.
_WORD = "sparse|colmap|sfm|models?|reconstructions?|dense|(un)?distorted|te?xt|bin|binary|images?|imgs|photos|pictures"
_GENERIC = rf"({_WORD})([-_ ]?\d{{1,2}}|[-_ ]({_WORD}))?"
_WIKI_MODELS = "wikiscenes3d"
MISSING = "missing"  # the layout of a photo that only a model tells of
_STAGE = "Looking for landmarks"


class FoundModel(NamedTuple):
    files: dict[str, Path]
    landmark: str
    photos: dict[str, Path]  # the path of a record, by the name that the model has for it

    @property
    def folder(self) -> Path:
        return self.files["images"].parent


@dataclass
class FoundSites(FoundPhotos):
    """A record whose file is missing has a path under the file that names it, so that nothing can be there."""

    models: list[FoundModel] = field(default_factory=list)
    loose: set[str] = field(default_factory=set)  # the landmarks that are just folders of photos
    masks: dict[Path, Path] = field(default_factory=dict)  # by the photo's path


def holds_sites(sources: Sequence[Path]) -> bool:
    for folder, files in groupby(files_under(_with_models_as_folders(sources)), lambda path: path.parent):
        paths = list(files)
        names = [path.name for path in paths]
        if model_files(folder, names) or (wikiscenes.CATEGORY_FILE in names and folder.name.isdigit()):
            return True
        if any(map(wikiscenes.is_list, [path for path in paths if path.suffix.lower() == ".txt"][:10])):
            return True
    return False


def find_sites(sources: Sequence[Path], landmark: str | None = None, progress: Progress = silent) -> FoundSites:
    """With `landmark`, all that is found is of that one."""
    search = _Search(_with_models_as_folders(sources), progress)
    search.take_wikiscenes()
    for files in track(search.models, _STAGE, progress):
        try:
            search.take_model(files)
        except InputError as error:
            search.found.refused.append((next(iter(files.values())).parent, str(error)))
    search.take_other_photos()
    found = search.found
    found.records = list(search.records.values())
    if name := landmark_name(landmark or ""):
        found.records = [record._replace(landmark=name) for record in found.records]
        found.models = [model._replace(landmark=name) for model in found.models]
        found.loose = {name} if found.loose else set()
    return found


def _with_models_as_folders(sources: Iterable[Path]) -> list[Path]:
    paths = (Path(os.path.abspath(source)) for source in sources)  # noqa: PTH100 (keeps links)
    is_part = re.compile(r"(cameras|images|points3d|rigs|frames)\.(txt|bin)|category\.json", re.IGNORECASE).fullmatch
    return list(dict.fromkeys(path.parent if is_part(path.name) and path.is_file() else path for path in paths))


def _named(folder: Path) -> Path:
    """The folder, or the nearest above it, whose name could be a landmark's."""
    above = (each for each in (folder, *folder.parents) if not re.fullmatch(_GENERIC, each.name, re.IGNORECASE))
    return next((each for each in above if each.name), folder)


def _home(model: Path) -> Path:
    """The folder of the model's landmark."""
    for folder in (model, *model.parents[:2]):
        if folder.parent.name.lower() == _WIKI_MODELS:
            return folder
    is_one_of_several = model.name.isdigit() or model.parent.name.lower() == "sparse"
    return _named(model.parent if is_one_of_several and not (model / "images").is_dir() else model)


def landmark_name(typed: str, known: Iterable[str] = ()) -> str:
    """Tidy, and spelt as the known one from which it differs only by letter case."""
    name = normalize("NFC", tidy(typed))
    alike = [each for each in known if each.casefold() == name.casefold()]
    return alike[0] if alike and name not in alike else name


def _folded(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(normalize("NFC", part).casefold() for part in parts)


def _parts(name: str) -> tuple[str, ...]:
    path = PureWindowsPath(name)  # takes both kinds of slash
    return tuple(part for part in path.parts if part not in ("..", path.anchor)) or ("unnamed",)


class _Search:
    def __init__(self, sources: list[Path], progress: Progress) -> None:
        folders: dict[Path, list[str]] = defaultdict(list)
        for path in dict.fromkeys(files_under(sources)):
            folders[path.parent].append(path.name)
        self.models = [files for folder, names in folders.items() if (files := model_files(folder, names))]
        self.records: dict[Path, PhotoRecord] = {}
        self._sources = sources
        self._homes = {(folder := next(iter(files.values())).parent): _home(folder) for files in self.models}
        self._categories = [folder for folder, names in folders.items() if wikiscenes.CATEGORY_FILE in names]
        texts = (folder / name for folder, names in folders.items() if folder not in self._homes for name in names)
        self._lists = list(filter(wikiscenes.is_list, texts))
        self._find_photos(progress)
        self._wiki: dict[wikiscenes.Place | None, Path] = {}
        self._missing: dict[tuple[str, ...], Path] = {}
        self._albums: dict[Path, str] = {}  # the folders in which models found photos, with their landmarks
        self._served: set[Path] = set()  # the homes of those models

    def _find_photos(self, progress: Progress) -> None:
        beside = [
            folder / "images"
            for model, home in self._homes.items()
            for folder in model.parents
            if folder.is_relative_to(home) and not any(map(folder.is_relative_to, self._sources))
        ]
        places = [*self._sources, *(each for each in beside if each.is_dir() and not each.is_symlink())]
        photos, useful = find_photos(places, progress), [*self._homes, *self._lists, *self._categories, *beside]
        refused = [(path, why) for path, why in photos.refused if not any(each.is_relative_to(path) for each in useful)]
        self.found = FoundSites([], [path for path in photos.caption_files if path not in self._lists], refused)
        self._photos: dict[Path | None, dict[str, list[PhotoRecord]]] = defaultdict(lambda: defaultdict(list))
        homes, inside = set(self._homes.values()), [place.resolve() for place in places]
        for record in {record.path: record for record in photos.records}.values():
            if record.path.is_symlink() and not any(map(record.path.resolve().is_relative_to, inside)):
                refused.append((record.path, "It is a link that leads out of the folder. Import it by its own name."))
            else:
                home = next((folder for folder in record.path.parents if folder in homes), None)
                self._photos[home][_folded([record.path.name])[0]].append(record)

    def _all_photos(self) -> list[tuple[PhotoRecord, Path | None]]:
        found = [(each, home) for home, own in self._photos.items() for alike in own.values() for each in alike]
        return sorted(found, key=lambda pair: str(pair[0].path))

    def take_wikiscenes(self) -> None:
        photos = [record for record, _ in self._all_photos()]
        for record in wikiscenes.read_tree(self._categories, photos, self.found):
            self.records[record.path] = record
            self._wiki[wikiscenes.place_of(str(record.path).replace(wikiscenes.CATEGORY_FILE, "pictures"))] = (
                record.path
            )
        for place, row in wikiscenes.read_lists(self._lists, self.found).items():
            if known := self.records.get(self._wiki.setdefault(place, row.path)):
                details, captions = {**known.details, **row.details}, known.captions or row.captions
                row = known._replace(split=row.split, details=details, captions=captions)
            self.records[row.path] = row
        self._wiki.pop(None, None)
        self.found.masks = wikiscenes.masks_among(photos)
        for path in self.found.masks:
            landmark = path.parents[1].name
            self.records[path] = PhotoRecord(
                path, path.stem, split="test", landmark=landmark, layout="WikiScenes masks"
            )

    def take_model(self, files: dict[str, Path]) -> None:
        names = list(dict.fromkeys(checked_names(files).values()))
        folder = files["images"].parent
        home = self._homes[folder]
        photos = {name: path for name in names if self._wiki and (path := self._wiki.get(wikiscenes.place_of(name)))}
        landmark = self.records[next(iter(photos.values()))].landmark if photos else landmark_name(home.name)
        if not photos and (root := self._root(names, folder)):
            shared = _named(root)  # such as a church whose `images` serve both `inside/sparse` and `outside/sparse`
            if home.is_relative_to(shared) and any(map(shared.is_relative_to, self._sources)):
                landmark = landmark_name(shared.name)
            self._served.add(home)
            for name, record in self._under(root, names, home).items():
                photos[name] = self.records.setdefault(record.path, record._replace(landmark=landmark)).path
                self._albums[record.path.parent] = landmark
        for name in names:
            if name not in photos:
                path = self._missing.setdefault((landmark, *_parts(name)), files["images"].joinpath(*_parts(name)))
                photos[name] = path
                self.records[path] = PhotoRecord(path, path.stem, landmark=landmark, layout=MISSING)
        if home not in self._served and (home / "images").is_symlink():
            self.found.notes.append(f"{home / 'images'} is a link. Name it as a source too, to import its photos.")
        self.found.models.append(FoundModel(files, landmark, photos))

    def _candidates(self, name: str, home: Path) -> Iterable[tuple[Path, bool, PhotoRecord]]:
        """Each photo with this file name, the folder that the name would start from, and whether all of it fits."""
        parts = _folded(_parts(name))
        for record in (*self._photos[home].get(parts[-1], ()), *self._photos[None].get(parts[-1], ())):
            is_whole = _folded(record.path.parts[-len(parts) :]) == parts
            yield record.path.parents[len(parts) - 1 if is_whole else 0], is_whole, record

    def _root(self, names: list[str], model: Path) -> Path | None:
        """The folder with the model's photos: a near one, with many of them, and rather `images` than `images_4`."""
        home = self._homes[model]
        votes = Counter(root for name in names for root in {each[0] for each in self._candidates(name, home)})

        def merit(root: Path) -> tuple[bool, int, int, bool, int]:
            shared = len(Path(os.path.commonpath([root, model])).parts) if root.anchor == model.anchor else 0
            return root.is_relative_to(home), votes[root], shared, root.name.lower() == "images", -len(str(root))

        # A folder that is named for something else is another landmark, whose files may well have the same names.
        fitting = [
            root
            for root in votes
            if root.is_relative_to(home)
            or home.is_relative_to(_named(root))
            or _named(root).name == home.name
            or any(root.is_relative_to(source) and not model.is_relative_to(source) for source in self._sources)
        ]
        return max(fitting, key=merit, default=None)

    def _under(self, root: Path, names: list[str], home: Path) -> dict[str, PhotoRecord]:
        """A name whose folders are gone is known by its file name, if that is the model's only one."""
        times = Counter(_folded(_parts(name))[-1] for name in names)
        found = {}
        for name in names:
            is_alone = times[_folded(_parts(name))[-1]] == 1
            fitting = [
                each for at, is_whole, each in self._candidates(name, home) if at == root and (is_whole or is_alone)
            ]
            if fitting:
                found[name] = max(fitting, key=lambda each: each.path.name == _parts(name)[-1])
        return found

    def take_other_photos(self) -> None:
        left_out, masks = [], set(self.found.masks.values())
        for record, home in self._all_photos():
            if record.path in self.records or record.path in masks:
                continue
            landmark = self._albums.get(record.path.parent)
            if landmark is None and home and home not in self._served:
                landmark = landmark_name(home.name)
            elif landmark is None and not home and (landmark := self._loose_landmark(record.path)):
                self.found.loose.add(landmark)
            if landmark:
                self.records[record.path] = record._replace(landmark=landmark)
            else:
                left_out.append(record.path)
        if left_out:
            what = f"{len(left_out):,}, like {left_out[0]}"
            self.found.notes.append(f"Pictures in folders that no model takes photos from were left out: {what}.")

    def _loose_landmark(self, photo: Path) -> str | None:
        """A source of photos alone is one landmark. Beside other landmarks' folders, each folder is one."""
        source = next((each for each in self._sources if photo.is_relative_to(each)), photo)
        if not any(folder.is_relative_to(source) for folder in (*self._homes, *self._categories[:1])):
            return landmark_name(_named(photo.parent if source == photo else source).name) or "landmark"
        folders = photo.relative_to(source).parts[:-1]
        return landmark_name(folders[0]) if folders and not re.fullmatch(_GENERIC, folders[0], re.IGNORECASE) else None
