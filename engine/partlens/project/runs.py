"""Training runs: a folder each, with weights and JSON records."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pydantic

from partlens.errors import ModelError, damaged_run_file
from partlens.files import locked, scratch_for, written_whole
from partlens.project.records import Item
from partlens.project.store import Project

MODEL_FILE = "model.safetensors"  # the best on validation
LAST_MODEL_FILE = "last.safetensors"
CURVES_FILE = "curves.json"
_RUN_FILE = "run.json"
_LABELS_FILE = "labels.json"
_TRAINED_ON_FILE = "trained_on.json"


class Run(pydantic.BaseModel):
    name: str
    recipe: str
    started: str
    revision: int  # of the project when its labels were read
    settings: dict[str, Any]
    parts: list[str]  # the prototypes' part ids
    parent: str | None = None  # the run that a fine-tune began from
    finished: bool = False
    best_step: int = 0
    validation: dict[str, float] = {}  # of the best step
    notes: list[str] = []  # what the user should know about it


def run_folder(project: Project, name: str) -> Path:
    return project.root / "runs" / Path(name).name


class Labels(NamedTuple):
    """A project's labels at one moment."""

    revision: int
    digests: dict[str, str]  # by the items' contents


def labels_now(project: Project) -> Labels:
    return Labels(project.revision, _label_digests(project, project.items()))


def start_run(
    project: Project, recipe: dict[str, Any], parts: list[str], labels: Labels, parent: Run | None = None
) -> Run:
    """Claim the next run number. The folder appears with its records in it."""
    started, folder = datetime.now(UTC).isoformat(timespec="seconds"), project.root / "runs"
    run = Run(
        name="",
        recipe=recipe["name"],
        started=started,
        revision=labels.revision,
        settings=recipe,
        parts=parts,
        parent=parent.name if parent else None,
    )
    with scratch_for(folder, inside=True) as partial:
        _write(partial / _LABELS_FILE, json.dumps(labels.digests))
        with project.database.transaction():  # a number is never given twice, even if its run is deleted
            names = [project.database.setting(each, "") or "" for each in ("last_run", "active_run")]
            numbers = [int(name) for name in (*names, *(path.name for path in folder.iterdir())) if name.isdecimal()]
            run.name = f"{max(numbers, default=0) + 1:03d}"
            project.database.set_setting("last_run", run.name)
        _write(partial / _RUN_FILE, _record(run))
        partial.rename(folder / run.name)
    return run


def delete_run(project: Project, name: str) -> None:
    """Delete a run for good, even a damaged one. If it was the active one, none is active afterwards."""
    folders = {path.name: path for path in run_folders(project)}
    folder = folders.get(name) or folders.get(name.zfill(3))
    if folder is None:
        raise _no_such_run(project, name, folders)
    if heirs := [run.name for run in list_runs(project) if run.parent == folder.name and not run.finished]:
        raise ModelError(f"Run {heirs[0]} needs run {folder.name} to resume. Finish or delete it first.")
    with scratch_for(folder) as partial:
        with _held(folder), project.database.transaction():
            if project.database.setting("active_run") == folder.name:
                project.database.set_setting("active_run", None)
            project.database.set_setting("last_run", project.database.setting("last_run", max(folders)))
        folder.rename(partial)  # so that a kill cannot leave half of it
        identities = list(map(weights_identity, partial.rglob("*.safetensors")))
    for identity in identities:
        project.cache.forget(identity)


def weights_identity(path: Path) -> str:
    """Whatever is derived from these weights has this in its kind in the cache."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def in_training(project: Project, run: Run) -> AbstractContextManager[None]:
    """Keeps a second process from resuming or deleting the run. The system lets go if this one dies."""
    return _held(run_folder(project, run.name))


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    with locked(folder / ".lock") as is_ours:
        if not is_ours:
            raise ModelError(f"Run {folder.name} is being trained by another window or command.")
        yield


def save_run(project: Project, run: Run) -> None:
    _write(run_folder(project, run.name) / _RUN_FILE, _record(run))


def _record(run: Run) -> str:
    return run.model_dump_json(indent=2) + "\n"


def read_run(folder: Path) -> Run:
    try:
        return Run.model_validate_json((folder / _RUN_FILE).read_bytes())
    except (OSError, ValueError) as error:
        raise damaged_run_file(folder / _RUN_FILE) from error


def run_folders(project: Project) -> list[Path]:
    return sorted(path for path in project.root.glob("runs/[!.]*") if path.is_dir())


def list_runs(project: Project) -> list[Run]:
    """Oldest first. Damaged ones are left out, and `partlens check` names them."""
    runs = []
    for folder in run_folders(project):
        with suppress(ModelError):
            runs.append(read_run(folder))
    return sorted(runs, key=lambda run: (run.started, run.name))


def active_run(project: Project) -> Run | None:
    """The run that search and overlays use."""
    name = project.database.setting("active_run")
    return read_run(run_folder(project, name)) if name and run_folder(project, name).exists() else None


def activate_run(project: Project, run: Run) -> None:
    if not run.finished:
        raise ModelError(f"Run {run.name} has not finished. Resume it first.")
    project.database.set_setting("active_run", run.name)


def relabelled_since(project: Project, run: Run, items: Iterable[Item], or_new: bool = False) -> list[Item]:
    """Those of the items whose labels differ from what they were when the run began.

    With `or_new`, also those that have labels and were imported since.
    """
    items, then = list(items), _read(project, run, _LABELS_FILE) or {}
    now = _label_digests(project, items)
    return [item for item in items if then.get(item.content, "" if or_new else now[item.content]) != now[item.content]]


def trained_on(project: Project, run: Run) -> set[str]:
    """The geometry hashes of the shapes that the run has learned from, in any project."""
    return set(_read(project, run, _TRAINED_ON_FILE) or [])


def add_trained_on(project: Project, run: Run, geometries: Iterable[str]) -> None:
    every = sorted({*trained_on(project, run), *geometries})
    _write(run_folder(project, run.name) / _TRAINED_ON_FILE, json.dumps(every))


def read_curves(project: Project, run: Run) -> list[dict[str, float]]:
    """Each entry has a "step", and the metrics that were reported there."""
    return _read(project, run, CURVES_FILE) or []


def _label_digests(project: Project, items: Iterable[Item]) -> dict[str, str]:
    segments = project.all_segments()
    labels = {
        item.content: [(each.id, each.size, each.label) for each in segments[item.id] if each.label] for item in items
    }
    return {
        content: hashlib.sha256(repr(each).encode()).hexdigest()[:12] if each else ""
        for content, each in labels.items()
    }


def _write(path: Path, text: str) -> None:
    with written_whole(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _read(project: Project, run: Run, name: str) -> Any:
    path = run_folder(project, run.name) / name
    try:
        return json.loads(path.read_bytes()) if path.exists() else None
    except ValueError as error:
        raise damaged_run_file(path) from error


def chosen_run(project: Project, name: str | None) -> Run | None:
    """The run with this name or, without a name, the active one."""
    return named_run(project, name) if name else active_run(project)


def named_run(project: Project, name: str) -> Run:
    runs = {run.name: run for run in list_runs(project)}
    if run := runs.get(name) or runs.get(name.zfill(3)):
        return run
    raise _no_such_run(project, name, runs)


def _no_such_run(project: Project, name: str, names: Iterable[str]) -> ModelError:
    return ModelError(f"There is no run '{name}'. {project.root} has: {', '.join(names) or 'none'}.")
