"""Photos in the store: a row each, and a working copy in a shard."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from partlens.errors import InputError, ProjectError
from partlens.files import digest_of
from partlens.project.edits import Edit
from partlens.project.records import Item
from partlens.project.store import Project

WHOLE = 0
"""A photo's one segment. `Edit.label(item, [WHOLE], concept)` confirms its concept."""

CONCEPTS = "landmark"
"""The category of a landmark project's items, whose parts are its concepts."""

_ITEM_COLUMNS = len(Item._fields)
_PHOTOS = "SELECT * FROM items JOIN photos ON item = id"


class Photo(NamedTuple):
    """`item.geometry` is a hash of the source file, and `item.content` one of the working copy."""

    item: Item
    width: int
    height: int
    length: int
    identity: str | None
    landmark: str
    categories: tuple[str, ...]  # from the root to the leaf
    details: dict[str, Any]

    @property
    def missing(self) -> bool:
        return not self.length


@dataclass(frozen=True, eq=False)
class NewPhoto:
    """A photo to add. Without `data` its file is missing, and `supply_photos` can fill it in later."""

    name: str
    data: bytes = b""
    digest: str = ""
    width: int = 0
    height: int = 0
    captions: Sequence[str] = ()
    identity: str | None = None
    landmark: str = ""
    categories: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    split: str | None = None
    source: str = ""


def photos_in(project: Project, split: str | None = None, removed: bool = False) -> list[Photo]:
    """In the order of import. Missing ones are included, and removed ones if asked for."""
    query = f"{_PHOTOS} WHERE (:removed OR NOT removed) AND (:split IS NULL OR split = :split) ORDER BY id"
    return list(map(_photo, project.database.execute(query, {"split": split, "removed": removed})))


def photo_of(project: Project, item: Item) -> Photo:
    row = project.database.execute(f"{_PHOTOS} WHERE id = ?", (item.id,)).fetchone()
    if row is None:
        raise InputError(f"'{item.name}' is not a photo.")
    return _photo(row)


def photo_bytes(project: Project, photo: Photo) -> bytes:
    """The working copy, for `formats.images.decode`."""
    if photo.missing:
        raise InputError(f"The file of '{photo.item.name}' was missing at import. Import it again with the file.")
    data = project.shards.file(photo.item, photo.length)
    if digest_of(data) != photo.item.content:
        raise ProjectError(f"'{photo.item.name}' is damaged in shards/{photo.item.shard}. Restore it from a backup.")
    return data


def add_photos(project: Project, photos: Sequence[NewPhoto]) -> list[Item]:
    """Add all of the photos or none, outside the history. Their names must be free."""
    category = CONCEPTS if project.kind == "landmarks" else "photo"
    hashes, items = list(map(_hashes, photos)), []
    with project.adding(lambda shards: shards.write_files([new.data for new in photos])) as (places, revision):
        for new, its_hashes, place in zip(photos, hashes, places, strict=True):
            row = (new.name, *its_hashes, new.source, *place, 0, False, category, new.split, "y", 0)
            items.append(item := project.insert_item(row, revision))
            project.database.execute(
                "INSERT INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(item.id, new.width, new.height, len(new.data), new.identity, new.landmark),
                    *(json.dumps(list(new.categories)), json.dumps(dict(new.details))),
                ),
            )
        project.database.executemany(
            "INSERT INTO segments VALUES (?, ?, 1, '', NULL, NULL)", [(item.id, WHOLE) for item in items]
        )
        pairs = zip(items, photos, strict=True)
        project.add_captions((item, text, None) for item, new in pairs for text in new.captions)
    return items


def supply_photos(project: Project, found: Sequence[tuple[Photo, NewPhoto]]) -> None:
    """Give missing photos their files. Their labels, captions and splits stay."""
    with project.adding(lambda shards: shards.write_files([new.data for _, new in found])) as (places, revision):
        for (photo, new), place in zip(found, places, strict=True):
            project.database.execute(
                """UPDATE items SET (geometry, content, source, shard, start, revision) = (?, ?, ?, ?, ?, ?)
                   WHERE id = ?""",
                (*_hashes(new), new.source, *place, revision, photo.item.id),
            )
            project.database.execute(
                "UPDATE photos SET (width, height, length, details) = (?, ?, ?, ?) WHERE item = ?",
                (new.width, new.height, len(new.data), json.dumps(photo.details | dict(new.details)), photo.item.id),
            )


def set_identity(edit: Edit, item: Item, identity: str | None) -> None:
    """An empty identity makes the photo one of its own."""
    edit.rows.put("photos", {"item": item.id}, {"identity": " ".join((identity or "").split()) or None}, item.id)


def missing_geometry(name: str) -> str:
    """What stands for a photo's hashes until its file is found."""
    return digest_of(name.encode())


def _hashes(new: NewPhoto) -> tuple[str, str]:
    content = digest_of(new.data) if new.data else missing_geometry(new.name)
    return new.digest or content, content


def _photo(row: tuple) -> Photo:
    _, width, height, length, identity, landmark, categories, details = row[_ITEM_COLUMNS:]
    item, path = Item._make(row[:_ITEM_COLUMNS]), tuple(json.loads(categories))
    return Photo(item, width, height, length, identity, landmark, path, json.loads(details))
