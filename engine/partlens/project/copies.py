"""Copies of a project that open like any other: a backup of all of it, and a batch of some of its items."""

import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from partlens.errors import InputError, ProjectError
from partlens.files import written_whole
from partlens.progress import Progress, Update, silent, track
from partlens.project.database import FILE_NAME
from partlens.project.records import Item, NewItem
from partlens.project.store import Project

_POINTS_PER_SHARD = 2_000_000
# Everything about a batch's items but their arrays and their history. `chosen` pairs old ids with new ones.
_BATCH_ROWS = """
    BEGIN;
    INSERT INTO parts SELECT * FROM source.parts;
    UPDATE items SET (category, split, up, turns, note, unsure) = (
        SELECT category, split, up, turns, note, unsure FROM source.items AS origin JOIN chosen ON old = origin.id
        WHERE new = items.id);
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
    with _new_folder(project, folder) as partial:
        with written_whole(partial / FILE_NAME) as file, closing(sqlite3.connect(file)) as copy:
            project.database.backup(copy)
            shards = [Path(shard).name for (shard,) in copy.execute("SELECT DISTINCT shard FROM items")]
        files = [project.root / "shards" / shard for shard in shards]
        files += [path for path in project.root.glob("runs/**/[!.]*") if path.is_file()]
        for path in track(files, "Copying", progress):
            try:
                with written_whole(partial / path.relative_to(project.root)) as file:
                    shutil.copyfile(path, file)
            except FileNotFoundError as error:
                if path.parent.name == "shards":  # a run, unlike a shard, may drop a checkpoint meanwhile
                    raise ProjectError(f"{path} is missing, so a backup would not be whole.") from error


def cut_batch(project: Project, items: Sequence[Item], folder: Path, progress: Progress = silent) -> int:
    """Make a project of these items as they are now, with the taxonomy and an empty history, and count them."""
    items = list({item.id: item for item in items}.values())
    if not items:
        raise InputError("A batch needs at least one item, and none was chosen.")
    with _new_folder(project, folder) as partial, Project.create(partial, project.kind) as batch:
        copies: list[Item] = []
        for group in _shard_sized(items):
            progress(Update("Copying", len(copies), len(items)))
            copies += batch.add_items([_as_imported(project, item) for item in group])
        database = batch.database
        database.execute("CREATE TEMP TABLE chosen (old INTEGER PRIMARY KEY, new INTEGER UNIQUE)")
        pairs = [(item.id, copy.id) for item, copy in zip(items, copies, strict=True)]
        database.executemany("INSERT INTO chosen VALUES (?, ?)", pairs)
        database.execute("ATTACH ? AS source", (str(project.root / FILE_NAME),))
        database.executescript(_BATCH_ROWS)
    return len(items)


def share_of(items: Sequence[Item], number: int, shares: int) -> Sequence[Item]:
    """One of several shares, counted from 1, that together hold each item once."""
    if not 1 <= number <= shares:
        raise InputError(f"There is no share {number} of {shares}.")
    return items[number - 1 :: shares]


def _as_imported(project: Project, item: Item) -> NewItem:
    cloud, segments = project.cloud(item, with_fields=True), project.imported_segments(item)
    return NewItem(item.name, item.category, cloud, segments, mesh=project.mesh(item), source=item.source)


def _shard_sized(items: Sequence[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    points = 0
    for item in items:
        if group and points + item.points > _POINTS_PER_SHARD:
            yield group
            group, points = [], 0
        group.append(item)
        points += item.points
    yield group


@contextmanager
def _new_folder(project: Project, folder: Path) -> Iterator[Path]:
    """Yield a hidden folder that takes the name `folder` once it is whole."""
    folder = folder.resolve()
    if folder.is_relative_to(project.root):
        raise InputError(f"{folder} is inside the project. Choose a folder outside it.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something. Choose a new or empty folder.")
    partial = folder.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
