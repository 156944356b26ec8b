"""Landmarks are split 9:1 into seen and unseen, and the seen ones' photos 9:1 into train and val.

An unseen landmark is one whose photos are all in the test split.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.lookup import ItemLookup
from partlens.exchange.options import counted
from partlens.exchange.splits import put_splits
from partlens.formats.photo_sets import PHOTO_HEADINGS
from partlens.formats.sites import landmark_name
from partlens.formats.tables import SPLIT_HEADINGS, SPLIT_SPELLINGS, read_table
from partlens.formats.text import plain
from partlens.photos.splits import grouped
from partlens.project import SPLITS, Item, Project
from partlens.project.photos import Photo, photos_in

_ENOUGH_TO_HOLD_OUT = 3  # landmarks, and also photos of one
SPELLINGS = {**SPLIT_SPELLINGS, "seen": "train", "unseen": "test"}


def by_landmark(photos: Sequence[Photo]) -> dict[str, list[Photo]]:
    landmarks = defaultdict(list)
    for photo in photos:
        landmarks[photo.landmark].append(photo)
    return dict(landmarks)


def unseen_landmarks(photos: Sequence[Photo]) -> set[str]:
    return {photo.landmark for photo in photos} - {photo.landmark for photo in photos if photo.item.split != "test"}


def corrected_landmarks(project: Project) -> set[str]:
    """Those with paint, or with a photo whose concept a person confirmed."""
    query = """SELECT landmark
               FROM (SELECT item, landmark FROM photos UNION ALL SELECT item, landmark FROM reconstructions)
               JOIN segments USING (item) JOIN items ON items.id = item WHERE status IS NOT NULL AND NOT removed"""
    return {landmark for (landmark,) in project.database.execute(query)}


def make_splits(project: Project) -> int:
    """Give each photo without a split one, and count them. It depends on names and files, and not on their order."""
    photos = photos_in(project)
    landmarks = by_landmark(photos)
    # One whose files are all missing could be neither learned nor scored, and a person's corrections are to teach.
    usable = {photo.landmark for photo in photos if not photo.missing} or set(landmarks)
    new = {name for name in usable if not any(photo.item.split for photo in landmarks[name])}
    by_hash = sorted(new - corrected_landmarks(project), key=lambda name: hashlib.sha256(name.encode()).digest())
    unseen = by_hash[: max(_tenth(len(usable)) - len(unseen_landmarks(photos)), 0)]
    wanted: dict[Item, str] = {}
    for name, own in landmarks.items():
        free = [photo for photo in own if not photo.item.split]
        wanted |= {photo.item: "test" for photo in free} if name in unseen else _nine_to_one(own, free)
    return _put(project, photos, wanted, "Split the landmarks and their photos")


def set_splits(project: Project, table: Path) -> tuple[int, list[str]]:
    """Apply a table of `split` and `item` or `landmark`. Returns how many photos it set, and the unknown names."""
    photos = photos_in(project)
    landmarks, find = by_landmark(photos), ItemLookup(photo.item for photo in photos)
    photo_headings = [heading for heading in PHOTO_HEADINGS if heading != "id"]
    required = {"item": (*photo_headings, "landmark", "landmarks", "id"), "split": SPLIT_HEADINGS}
    given: dict[Item | str, str] = {}
    unknown = []
    for line, cells in read_table(table, required, {"landmark": ("landmark",)}):
        name, split = cells["item"] or cells.get("landmark", ""), SPELLINGS.get(plain(cells["split"]))
        landmark = spelt if (spelt := landmark_name(name, landmarks)) in landmarks else None
        target = (find(name) or landmark) if cells["item"] and "landmark" in cells else (landmark or find(name))
        if target is None:
            unknown.append(name)
        elif split is None and cells["split"]:
            raise InputError(f"{table}, line {line}: '{cells['split']}' is not a split. Use train, val or test.")
        elif split and given.setdefault(target, split) != split:
            raise InputError(f"{table}, line {line}: '{name}' is put in both {given[target]} and {split}.")
    if not given:
        raise InputError(f"{table} gives a split to none of the project's photos or landmarks.")
    wanted: dict[Item, str] = {}
    for name, own in landmarks.items():
        if name in given:
            wanted |= _as_a_whole(own, given[name])
    wanted |= {item: split for item, split in given.items() if isinstance(item, Item)}
    _put(project, photos, wanted, f"Set splits from {table.name}")
    return len(wanted), list(dict.fromkeys(unknown))


def set_unseen(project: Project, landmark: str, unseen: bool) -> None:
    """Hold a whole landmark out of training, or let it in, as one undo step."""
    photos = photos_in(project)
    wanted = _as_a_whole(by_landmark(photos).get(landmark, []), "test" if unseen else "train")
    _put(project, photos, wanted, f"Make {landmark} {'unseen' if unseen else 'seen'}")


def split_notes(project: Project) -> tuple[list[str], list[str]]:
    """The unseen landmarks, and what to say of them."""
    photos = photos_in(project)
    unseen, count = sorted(unseen_landmarks(photos)), len(by_landmark(photos))
    if unseen:
        return unseen, [f"Unseen, of {counted(count, 'landmark')}: {', '.join(unseen)}."]
    return [], ["No landmark is unseen. To hold one out, give it the split test in a table of landmark and split."]


def _tenth(count: int) -> int:
    return max(round(count / 10), 1) if count >= _ENOUGH_TO_HOLD_OUT else 0


def _as_a_whole(own: Sequence[Photo], split: str) -> dict[Item, str]:
    if split == "train":
        return _nine_to_one(own, [photo for photo in own if photo.item.split in (None, "test")])
    return {photo.item: split for photo in own}


def _nine_to_one(own: Sequence[Photo], free: Sequence[Photo]) -> dict[Item, str]:
    room = _tenth(len(own)) - sum(photo.item.split == "val" for photo in own)
    ordered = sorted(free, key=lambda photo: photo.item.geometry)
    return {photo.item: "val" if place < room else "train" for place, photo in enumerate(ordered)}


def _put(project: Project, photos: Sequence[Photo], wanted: Mapping[Item, str], summary: str) -> int:
    """The copies of a file all go to the most held-out of their splits. A new copy follows an old one."""
    changed: dict[Item, str] = {}
    for group in grouped(photos):
        splits = {wanted[photo.item] for photo in group if photo.item in wanted}
        if standing := {photo.item.split for photo in group if photo.item.split and photo.item not in wanted}:
            is_overruled = any(photo.item.split for photo in group if photo.item in wanted) or "test" in splits
            splits = splits if is_overruled else standing
        if splits:
            split = max(splits, key=SPLITS.index)
            changed |= {photo.item: split for photo in group if photo.item.split != split}
    put_splits(project, changed, summary)
    return len(changed)
