"""Copies of a project that open like any other: a backup of all of it, and a batch of some of its items."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from partlens.errors import InputError, ProjectError, explaining_sqlite
from partlens.files import scratch_for, written_whole
from partlens.progress import Progress, Update, silent, track
from partlens.project.database import FILE_NAME
from partlens.project.photos import NewPhoto, add_photos, photo_bytes, photo_of
from partlens.project.records import Item, NewItem
from partlens.project.runs import run_folders
from partlens.project.shards import is_intact
from partlens.project.store import Project

_POINTS_PER_SHARD, _PHOTOS_PER_SHARD = 2_000_000, 200
_LANDMARKS = "WITH members AS (SELECT item, landmark FROM photos UNION ALL SELECT * FROM reconstructions)"
# Everything about a batch's items but their arrays and their history. `chosen` pairs old ids with new ones.
_BATCH_ROWS = """
    BEGIN;
    INSERT INTO parts SELECT * FROM source.parts;
    UPDATE items SET (category, split, up, turns, note, unsure, removed) = (
        SELECT category, split, up, turns, note, unsure, removed FROM source.items AS origin
        JOIN chosen ON old = origin.id WHERE new = items.id);
    DELETE FROM segments;
    INSERT INTO segments SELECT new, id, size, name, part, status FROM source.segments JOIN chosen ON old = item;
    INSERT INTO suggestions SELECT new, segment, part, confidence, source
        FROM source.suggestions JOIN chosen ON old = item;
    INSERT INTO point_sets SELECT id, rows FROM source.point_sets
        WHERE id IN (SELECT point_set FROM source.moves JOIN chosen ON old = item);
    INSERT INTO moves SELECT new, position, segment, point_set FROM source.moves JOIN chosen ON old = item;
    INSERT INTO captions SELECT new, id, position, text, model FROM source.captions JOIN chosen ON old = item;
    INSERT INTO descriptions SELECT new, inputs, model, record FROM source.descriptions JOIN chosen ON old = item;
    INSERT INTO decisions SELECT new, card, verdict FROM source.decisions JOIN chosen ON old = item;
    INSERT INTO examples SELECT new, segment, part FROM source.examples JOIN chosen ON old = item;
    INSERT INTO candidates SELECT word, landmarks, photos, coherence, kept, json_set(details, '$.examples', json((
        SELECT json_group_array(new) FROM json_each(details, '$.examples') JOIN chosen ON old = value)))
        FROM source.candidates;
    INSERT INTO masks SELECT new, png FROM source.masks JOIN chosen ON old = item;
    INSERT INTO reconstructions SELECT new, landmark FROM source.reconstructions JOIN chosen ON old = item;
    INSERT INTO views SELECT whole.new, position, seen.new, turn FROM source.views
        JOIN chosen AS whole ON whole.old = reconstruction JOIN chosen AS seen ON seen.old = photo;
    INSERT INTO chosen VALUES (0, 0);
    INSERT INTO merged
        SELECT new, uid FROM source.changes JOIN source.edits USING (revision) JOIN chosen ON old = coalesce(item, 0)
        UNION SELECT new, uid FROM source.merged JOIN chosen ON old = item;
    COMMIT;"""


def backup_name(project: Project) -> Path:
    """A folder beside the project, named for it and the time."""
    return project.root.with_name(f"{project.root.name}-backup-{datetime.now():%Y-%m-%d-%H%M%S}")


def back_up(project: Project, folder: Path, progress: Progress = silent) -> None:
    """Copy one revision of the project, even while others edit it. The cache is left out."""
    damaged = []
    with _new_folder(project, folder) as partial:
        with written_whole(partial / FILE_NAME) as file, closing(sqlite3.connect(file)) as copy:
            project.database.backup(copy)
            shards = [Path(shard).name for (shard,) in copy.execute("SELECT DISTINCT shard FROM items")]
        files = [project.root / "shards" / shard for shard in shards]
        files += [path for run in run_folders(project) for path in run.rglob("[!.]*") if path.is_file()]
        for path in track(files, "Copying", progress):
            copied = partial / path.relative_to(project.root)
            with suppress(FileNotFoundError), written_whole(copied) as file:  # a run may drop a checkpoint meanwhile
                shutil.copyfile(path, file)
            if path.parent.name == "shards" and not copied.exists():
                raise ProjectError(f"{path} is missing, so a backup would not be whole.")
            if path.parent.name == "shards" and not is_intact(copied):
                damaged.append(path)
    if damaged:  # the labels are still worth a copy
        raise ProjectError(f"The backup is in {folder}, but {damaged[0]} is damaged. Keep your older backups too.")


def cut_batch(project: Project, items: Sequence[Item], folder: Path, progress: Progress = silent) -> int:
    """Make a project of these items as they are now, with the taxonomy and an empty history, and count them.

    A landmark goes in whole, since its photos and reconstructions need each other.
    """
    items = list({item.id: item for item in [*items, *_rest_of_landmarks(project, items)]}.values())
    items.sort(key=lambda item: not item.points)
    if not items:
        raise InputError("A batch needs at least one item, and none was chosen.")
    with _new_folder(project, folder) as partial, Project.create(partial, project.kind) as batch:
        copies: list[Item] = []
        for group in _shard_sized(items):
            progress(Update("Copying", len(copies), len(items)))
            if group[0].points:
                copies += batch.add_items([_as_imported(project, item) for item in group])
            else:
                copies += add_photos(batch, [_photo_as_imported(project, item) for item in group])
        database = batch.database
        database.execute("CREATE TEMP TABLE chosen (old INTEGER PRIMARY KEY, new INTEGER UNIQUE)")
        pairs = [(item.id, copy.id) for item, copy in zip(items, copies, strict=True)]
        database.executemany("INSERT INTO chosen VALUES (?, ?)", pairs)
        database.execute("ATTACH ? AS source", (str(project.root / FILE_NAME),))
        database.executescript(_BATCH_ROWS)
    return len(items)


def share_of(project: Project, items: Sequence[Item], number: int, shares: int) -> Sequence[Item]:
    """One of several shares, counted from 1, that together hold each item once. A landmark is never parted."""
    if not 1 <= number <= shares:
        raise InputError(f"There is no share {number} of {shares}.")
    landmarks = dict(project.database.execute(f"{_LANDMARKS} SELECT * FROM members WHERE landmark != ''").fetchall())
    own = set(list(dict.fromkeys(landmarks.get(item.id, item.id) for item in items))[number - 1 :: shares])
    return [item for item in items if landmarks.get(item.id, item.id) in own]


def _as_imported(project: Project, item: Item) -> NewItem:
    cloud, segments = project.cloud(item, with_fields=True), project.imported_segments(item)
    mesh, arrays = project.mesh(item), project.shards.arrays(item)
    return NewItem(item.name, item.category, cloud, segments, mesh=mesh, source=item.source, arrays=arrays)


def _photo_as_imported(project: Project, item: Item) -> NewPhoto:
    photo = photo_of(project, item)
    data = b"" if photo.missing else photo_bytes(project, photo)
    facts = {
        name: getattr(photo, name) for name in ("width", "height", "identity", "landmark", "categories", "details")
    }
    return NewPhoto(item.name, data, item.geometry, source=item.source, **facts)


def _rest_of_landmarks(project: Project, items: Sequence[Item]) -> list[Item]:
    query = f"""{_LANDMARKS},
               wanted AS (SELECT item FROM members WHERE landmark != '' AND landmark IN (
                   SELECT landmark FROM members WHERE item IN (SELECT value FROM json_each(?))))
               SELECT * FROM items
               WHERE id IN wanted OR id IN (SELECT photo FROM views WHERE reconstruction IN wanted)"""
    return list(map(Item._make, project.database.execute(query, (json.dumps([item.id for item in items]),))))


def _shard_sized(items: Sequence[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    points = 0
    for item in items:
        size = item.points or _POINTS_PER_SHARD // _PHOTOS_PER_SHARD
        if group and (points + size > _POINTS_PER_SHARD or bool(item.points) != bool(group[0].points)):
            yield group
            group, points = [], 0
        group.append(item)
        points += size
    yield group


@contextmanager
def _new_folder(project: Project, folder: Path) -> Iterator[Path]:
    """Yield a hidden folder that takes the name `folder` once it is whole."""
    folder = folder.resolve()
    if folder.is_relative_to(project.root):
        raise InputError(f"{folder} is inside the project. Choose a folder outside it.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something. Choose a new or empty folder.")
    with explaining_sqlite(f"{folder} cannot be written"), scratch_for(folder) as partial:
        yield partial
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
