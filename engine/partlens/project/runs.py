"""Training runs: a folder each, with a JSON record, weights and an index."""

from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import pydantic

from partlens.errors import ModelError
from partlens.files import written_whole
from partlens.project.store import Project


class Run(pydantic.BaseModel):
    name: str
    recipe: str
    started: str
    revision: int  # of the project when its labels were read
    settings: dict[str, Any]
    parts: list[str]  # the prototypes' part ids
    finished: bool = False
    best_step: int = 0
    validation: dict[str, float] = {}  # of the best step


def run_folder(project: Project, name: str) -> Path:
    return project.root / "runs" / Path(name).name


def start_run(project: Project, recipe: str, settings: dict[str, Any], parts: list[str]) -> Run:
    """Claim the next free run number."""
    for number in count(1):
        name = f"{number:03d}"
        try:
            run_folder(project, name).mkdir(parents=True)
            break
        except FileExistsError:
            continue
    started = datetime.now(UTC).isoformat(timespec="seconds")
    run = Run(name=name, recipe=recipe, started=started, revision=project.revision, settings=settings, parts=parts)
    save_run(project, run)
    return run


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
    return read_run(run_folder(project, name)) if name else None


def activate_run(project: Project, run: Run) -> None:
    project.database.set_setting("active_run", run.name)
