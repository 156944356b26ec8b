"""Splits that keep an identity, and the copies of a file, on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.exchange.splits import put_splits, read_splits, split_by_hash
from partlens.formats.photo_sets import PHOTO_HEADINGS
from partlens.project import SPLITS, Item, Project
from partlens.project.photos import Photo, photos_in


def groups_of(photos: Sequence[Photo]) -> np.ndarray:
    """A number for each photo, which it shares with those of the same identity or file, copied or saved anew."""
    first: dict[tuple[str, str], int] = {}
    links = [
        (row, first.setdefault(key, row))
        for row, photo in enumerate(photos)
        for key in (
            ("bytes", photo.item.geometry),
            ("path", "" if photo.item.source == "demo" else photo.item.source),  # a generated photo has none
            ("identity", (photo.identity or "").casefold()),
        )
        if key[1]
    ]
    if not links:
        return np.zeros(0, int)
    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), shape=(len(photos),) * 2)
    return connected_components(graph, directed=False)[1]


def stable_digest(group: Sequence[Photo]) -> str:
    """Stands for the group in any project, also after more photos of its identity come in."""
    identities = [photo.identity.casefold() for photo in group if photo.identity]
    return hashlib.sha256(min(identities).encode()).hexdigest() if identities else group[0].item.geometry


def grouped(photos: Sequence[Photo]) -> list[list[Photo]]:
    groups = defaultdict(list)
    for photo, group in zip(photos, groups_of(photos).tolist(), strict=True):
        groups[group].append(photo)
    return list(groups.values())


def sound_splits(photos: Sequence[Photo], only_join: bool = False) -> dict[Item, str]:
    """A photo without a split gets its group's, or else a stable one, about 80/10/10.

    A group that lies in two splits goes to the more held-out one. With `only_join`, groups without any stay so.
    """
    wanted: dict[Item, str] = {}
    for group in grouped(photos):
        if known := {photo.item.split for photo in group if photo.item.split}:
            wanted |= {photo.item: max(known, key=SPLITS.index) for photo in group}
        elif not only_join:
            wanted |= dict.fromkeys((photo.item for photo in group), split_by_hash(stable_digest(group)))
    return wanted


def make_splits(project: Project, only_join: bool = False) -> tuple[int, list[str]]:
    """Set the `sound_splits` as one undo step. Returns how many photos that changed, and notes."""
    wanted = sound_splits(photos_in(project), only_join)
    count, notes = _put(project, wanted), []
    if moved := [item for item, split in wanted.items() if item.split not in (None, split)]:
        notes.append(
            f"Moved {counted(len(moved), 'photo')}, such as '{moved[0].name}' from {moved[0].split} to "
            f"{wanted[moved[0]]}, so that no identity and no file is in two splits."
        )
    return count, notes


def set_splits(project: Project, table: Path) -> tuple[int, list[str]]:
    """Apply a table of `item` and `split`; a photo takes its group along. Returns a count and the unknown names."""
    named, unknown = read_splits(project, table, PHOTO_HEADINGS)
    wanted: dict[Item, str] = {}
    for group in grouped(photos_in(project)):
        given = {named[photo.item]: photo.item.name for photo in group if photo.item in named}
        if len(given) > 1:
            places = " and ".join(f"'{name}' in {split}" for split, name in given.items())
            raise InputError(f"{table} puts {places}, but they are one identity or one file. Give them one split.")
        wanted |= {photo.item: split for photo in group for split in given}
    _put(project, wanted)
    return len(wanted), unknown


def _put(project: Project, wanted: dict[Item, str]) -> int:
    changed = {item: split for item, split in wanted.items() if item.split != split}
    put_splits(project, changed, f"Split {counted(len(changed), 'photo')}")
    return len(changed)
