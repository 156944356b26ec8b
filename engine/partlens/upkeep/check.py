"""Verifying everything that a project stores, and rebuilding what can be derived from it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from partlens.errors import PartlensError, ProjectError, damaged_run_file
from partlens.exchange.options import counted
from partlens.kinds import kind_of
from partlens.progress import Progress, Update, silent, track
from partlens.project import Item, Project
from partlens.project.database import FILE_NAME
from partlens.project.moves import count_segments
from partlens.project.photos import photo_bytes, photo_of
from partlens.project.runs import MODEL_FILE, read_run, run_folders
from partlens.project.shards import is_intact

_NAMED = 5  # items in a message


@dataclass
class CheckReport:
    items: int = 0
    runs: int = 0
    problems: list[str] = field(default_factory=list)  # what the user has to put right, and how
    damaged_items: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        whole = f"The project is whole: its database, {counted(self.items, 'item')} and {counted(self.runs, 'run')}."
        return "\n".join([*(self.problems or [whole]), *self.notes])


def check_project(project: Project, progress: Progress = silent, rebuild: bool = True) -> CheckReport:
    """Nothing but derived data is ever changed. It is rebuilt only if all that it comes from is whole."""
    progress(Update("Checking the database"))
    report = CheckReport(problems=list(_database_problems(project)))
    if report.problems:
        return report
    _check_shards(project, report, progress)
    for folder in track(run_folders(project), "Checking the runs", progress):
        report.runs += 1
        try:
            _check_run(folder)
        except PartlensError as error:
            report.problems.append(str(error))
    if project.cache.repair(progress):
        report.notes.append("The cache was damaged, and has been emptied. It holds only derived data.")
    if rebuild and not report.problems:
        try:
            kind_of(project).rebuild(project, progress)
        except ProjectError as error:  # a project that is read-only can still be whole
            report.notes.append(f"The derived data could not be rebuilt. {error}")
    return report


def _database_problems(project: Project) -> Iterator[str]:
    try:
        (verdict,) = project.database.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict == "ok" and (stray := project.database.execute("PRAGMA foreign_key_check").fetchone()):
            verdict = f"a row of {stray[0]} refers to nothing in {stray[2]}"
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        yield f"{project.root / FILE_NAME} is damaged ({verdict.splitlines()[-1]}). Use a backup of the project."


def _check_shards(project: Project, report: CheckReport, progress: Progress) -> None:
    by_shard: dict[str, list[Item]] = defaultdict(list)
    items = project.items()
    for item in items:
        by_shard[Path(item.shard).name].append(item)
    for shard, its_items in by_shard.items():
        damaged = []
        for item in its_items:
            progress(Update("Checking the items", report.items, len(items)))
            report.items += 1
            if not _is_whole(project, item):
                damaged.append(item.name)
        path = project.root / "shards" / shard
        if damaged:
            report.damaged_items += damaged
            named = ", ".join(damaged[:_NAMED]) + ", …" * (len(damaged) > _NAMED)
            report.problems.append(
                f"{path} is {'damaged' if path.exists() else 'missing'}, so {counted(len(damaged), 'item')} cannot be "
                f"read ({named}). Copy the file from a backup, or remove those items. Their labels are safe."
            )
        elif not is_intact(path):
            report.problems.append(
                f"{path} has changed since it was written. Its items' points and photos are whole, but their other "
                "columns, meshes or cameras may not be. Copy the file from a backup."
            )


def _is_whole(project: Project, item: Item) -> bool:
    try:
        if not item.points:
            photo = photo_of(project, item)
            return photo.missing or bool(photo_bytes(project, photo))
        project.cloud(item, with_fields=True)
        project.mesh(item)
        project.shards.arrays(item)
        return count_segments(project.point_segments(item)) == {each.id: each.size for each in project.segments(item)}
    except ProjectError:
        return False


def _check_run(folder: Path) -> None:
    from partlens.models.checkpoints import load_tensors  # torch takes seconds to import

    needed = [folder / MODEL_FILE] if read_run(folder).finished else []
    for path in {*needed, *folder.rglob("*.safetensors")}:
        load_tensors(path)
    for path in folder.rglob("*.json"):
        try:
            json.loads(path.read_bytes())
        except ValueError as error:
            raise damaged_run_file(path) from error
