"""Recognising what is in the files and folders that the user gave, without reading any shape."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import h5py

from partlens.errors import InputError
from partlens.files import LEADS_OUT, files_under, leads_out, links_out_of
from partlens.formats import captions, shapenetpart
from partlens.formats.columns import AXES
from partlens.formats.hdf5 import find_hdf5
from partlens.formats.las import read_las
from partlens.formats.npy import read_npy, read_npz
from partlens.formats.obj import read_obj
from partlens.formats.off import read_off
from partlens.formats.partnet import find_partnet
from partlens.formats.pcd import read_pcd
from partlens.formats.ply import read_ply
from partlens.formats.scenes import read_scene
from partlens.formats.shape import Entry, ReadOptions, Shape, refusing
from partlens.formats.tables import SAVE_AS_CSV, SPREADSHEETS, find_header
from partlens.formats.text import read_head
from partlens.formats.voxels import read_nrrd
from partlens.formats.xyz import holds_points, read_xyz
from partlens.progress import Progress, Update, silent

_ANY_TEXT = (".txt", ".csv", ".tsv")  # only their contents tell what they are
_READERS: dict[str, Callable[[Path, ReadOptions], Shape]] = {
    ".ply": read_ply,
    ".pcd": read_pcd,
    ".npy": read_npy,
    ".npz": read_npz,
    ".obj": read_obj,
    ".off": read_off,
    ".nrrd": read_nrrd,
    **dict.fromkeys((".las", ".laz"), read_las),
    **dict.fromkeys((".stl", ".glb", ".gltf"), read_scene),
    **dict.fromkeys((".xyz", ".xyzn", ".xyzrgb", ".pts", ".asc", *_ANY_TEXT), read_xyz),
}
_HDF5 = (".h5", ".hdf5")
_UNREAD_3D = (".fbx", ".dae", ".3ds", ".blend", ".e57", ".usd", ".usdz", ".step", ".stp", ".skp", ".3mf", ".ptx")
SUFFIXES = (*_READERS, *_HDF5)


@dataclass
class Found:
    entries: list[Entry] = field(default_factory=list)
    captions: list[Path] = field(default_factory=list)
    refused: list[tuple[Path, str]] = field(default_factory=list)
    others: dict[str, Path] = field(default_factory=dict)  # files that are neither, by name


def discover(sources: Sequence[Path], options: ReadOptions, progress: Progress = silent) -> Found:
    found = Found()
    for source in dict.fromkeys(Path(os.path.abspath(source)) for source in sources):  # noqa: PTH100 (keeps links)
        before = len(found.entries), len(found.captions), len(found.refused), len(found.others)
        folder = source if source.is_dir() else source.parent
        # ShapeNet keeps a model's textures beside its `models` folder.
        local = replace(options, root=folder.parent if folder.name == "models" else folder, companions=found.others)
        if source.is_dir():
            _search_folder(source, local, found, progress)
            if before == (len(found.entries), len(found.captions), len(found.refused), len(found.others)):
                found.refused.append((source, "The folder holds no files that Partlens reads."))
        else:
            _take_file(source, local, found, chosen=True)
    if not found.entries and not found.captions and not found.refused:
        found.refused += [(source, "The folder holds no files that Partlens reads.") for source in sources]
    found.entries = list({(entry.path, entry.name): entry for entry in found.entries}.values())
    return found


def holds_shapes(sources: Sequence[Path]) -> bool:
    """Whether any file is a shape's. Texts count only where they hold points, since photos come with lists too."""
    for path in files_under(sources):
        suffix = path.suffix.lower()
        with suppress(InputError, OSError):
            if suffix in (*SUFFIXES, *_UNREAD_3D) and (suffix not in _ANY_TEXT or holds_points(read_head(path)[0])):
                return True
    return False


def _search_folder(top: Path, options: ReadOptions, found: Found, progress: Progress) -> None:
    def refuse(error: OSError) -> None:
        found.refused.append((Path(error.filename), f"It cannot be read: {error.strerror}."))

    for place, folders, files in os.walk(top, onerror=refuse):
        progress(Update("Looking for shapes", len(found.entries)))
        folder = Path(place)
        try:
            with refusing("a data set"):
                entries = find_partnet(folder, options) or shapenetpart.find_shapenetpart(folder)
                if entries and (link := next(links_out_of(top, folder), None)):
                    raise InputError(f"{link} is a link that leads out of the folder. Copy its file there instead.")
        except InputError as error:
            found.refused.append((folder, str(error)))
            folders.clear()
            continue
        found.entries += entries
        if entries or "project.sqlite" in files or {"cameras.txt", "images.txt"} <= set(files):  # or a COLMAP model
            folders.clear()
            continue
        hidden = ("__MACOSX", shapenetpart.EXTRAS_FOLDER)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in hidden)
        found.refused += [(folder / name, LEADS_OUT) for name in folders if leads_out(folder / name, top)]
        for path in (folder / name for name in sorted(files) if not name.startswith(".")):
            if not leads_out(path, top):
                _take_file(path, options, found, chosen=False)
            elif path.suffix.lower() in (*SUFFIXES, *captions.JSON_SUFFIXES):
                found.refused.append((path, LEADS_OUT))


def _take_file(path: Path, options: ReadOptions, found: Found, chosen: bool) -> None:
    """A file that the user has `chosen` by name is refused aloud, where one that lies in a folder is passed over."""
    try:
        with refusing(path.suffix[1:].upper()):
            _sort_file(path, options, found, chosen)
    except InputError as error:
        found.refused.append((path, str(error)))


def _sort_file(path: Path, options: ReadOptions, found: Found, chosen: bool) -> None:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError("There is no such file or folder.")
    if suffix in _HDF5 or (chosen and suffix not in _READERS and h5py.is_hdf5(path)):
        found.entries += find_hdf5(path, options)
    elif _holds_captions(path, chosen):
        found.captions.append(path)
    elif chosen and (entries := _in_data_set(path)):
        found.entries += entries
    elif suffix in _READERS and (chosen or suffix not in _ANY_TEXT or holds_points(read_head(path)[0])):
        read = partial(_READERS[suffix], path, options)
        found.entries.append(Entry(_name(path), path, suffix[1:].upper(), read))
    elif chosen and suffix in SPREADSHEETS:
        raise InputError(SAVE_AS_CSV)
    elif chosen or suffix in _UNREAD_3D:
        raise InputError(f"Partlens does not read {suffix or 'such'} files. It reads {' '.join(SUFFIXES)}.")
    else:
        found.others[path.name] = path


def _holds_captions(path: Path, chosen: bool) -> bool:
    if path.suffix.lower() in captions.JSON_SUFFIXES:
        return chosen or bool(re.search("caption|description", path.stem.lower()))
    lines = read_head(path)[0] if path.suffix.lower() in _ANY_TEXT else []
    return bool(find_header(lines, captions.COLUMNS)) and not find_header(lines, {axis: (axis,) for axis in AXES})


def _in_data_set(path: Path) -> list[Entry]:
    """One file of ShapeNetPart still has its category, labels and split."""
    if path.suffix not in (".txt", ".pts"):
        return []
    folder = path.parents[1] if path.parent.name == "points" else path.parent
    return shapenetpart.find_shapenetpart(folder, only=path)


def _name(path: Path) -> str:
    """ShapeNet gives every model's file the same name, in a folder named by its id."""
    is_shapenet = path.stem == "model_normalized" and path.parent.name == "models"
    return path.parents[1].name if is_shapenet else path.stem
