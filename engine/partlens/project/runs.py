"""Training runs: a folder each, with weights and JSON records."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pydantic

from partlens.errors import ModelError
from partlens.files import written_whole
from partlens.project.records import Item
from partlens.project.store import Project

MODEL_FILE = "model.safetensors"  # the best on validation
LAST_MODEL_FILE = "last.safetensors"
CURVES_FILE = "curves.json"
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
    """Claim the next free run number."""
    for number in count(1):
        name = f"{number:03d}"
        with suppress(FileExistsError):
            if name != project.database.setting("active_run"):  # whose folder someone may have deleted
                run_folder(project, name).mkdir(parents=True)
                break
    run = Run(
        name=name,
        recipe=recipe["name"],
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        revision=labels.revision,
        settings=recipe,
        parts=parts,
        parent=parent.name if parent else None,
    )
    _write(project, run, _LABELS_FILE, labels.digests)
    save_run(project, run)
    return run


@contextmanager
def in_training(project: Project, run: Run) -> Iterator[None]:
    """Keeps a second process from resuming the run. The system lets go if this one dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(run_folder(project, run.name) / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise ModelError(f"Run {run.name} is being trained by another window or command.") from error
    try:
        yield
    finally:
        lock.release()


def save_run(project: Project, run: Run) -> None:
    with written_whole(run_folder(project, run.name) / "run.json") as partial:
        partial.write_text(run.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_run(folder: Path) -> Run:
    try:
        return Run.model_validate_json((folder / "run.json").read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"The training run in {folder} is missing or damaged. Train again.") from error


def list_runs(project: Project) -> list[Run]:
    """Oldest first."""
    runs = [read_run(path.parent) for path in project.root.glob("runs/*/run.json")]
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
    _write(project, run, _TRAINED_ON_FILE, sorted({*trained_on(project, run), *geometries}))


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


def _write(project: Project, run: Run, name: str, value: object) -> None:
    with written_whole(run_folder(project, run.name) / name) as partial:
        partial.write_text(json.dumps(value), encoding="utf-8")


def _read(project: Project, run: Run, name: str) -> Any:
    path = run_folder(project, run.name) / name
    try:
        return json.loads(path.read_bytes()) if path.exists() else None
    except ValueError as error:
        raise ModelError(f"{path} is damaged. Train again.") from error


def chosen_run(project: Project, name: str | None) -> Run | None:
    """The run with this name or, without a name, the active one."""
    return named_run(project, name) if name else active_run(project)


def named_run(project: Project, name: str) -> Run:
    runs = {run.name: run for run in list_runs(project)}
    if run := runs.get(name) or runs.get(name.zfill(3)):
        return run
    raise ModelError(f"There is no run '{name}'. {project.root} has: {', '.join(runs) or 'none'}.")
