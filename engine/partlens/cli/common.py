"""What the commands share: argument types, progress bars and output."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from partlens.errors import InputError
from partlens.progress import Progress, Update

if TYPE_CHECKING:
    from partlens.project import Project

ProjectArgument = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.", show_default=False)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
KindOption = Annotated[
    Literal["shapes", "landmarks", "photos"], typer.Option(case_sensitive=False, help="Of collection.")
]
RunOption = Annotated[str | None, typer.Option("--run", help="A run's name, instead of the active run.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace a file that is in the way.")]


@contextmanager
def opened_as(kind: str, root: Path) -> Iterator["Project"]:
    """The project, for a command that serves only one kind of collection."""
    from partlens.project import Project

    with Project(root) as project:
        if project.kind != kind:
            raise InputError(f"This command is for {kind}, and {root} holds {project.kind}.")
        yield project


def refuse_to_replace(path: Path | None, overwrite: bool) -> None:
    if path and path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite.")


def report(as_json: bool, data: Any, text: str) -> None:
    """Print a command's result for a script or for a person."""
    print(json.dumps(data) if as_json else text)


def note(text: str) -> None:
    """Tell the person something without touching standard output."""
    print(text, file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage, on standard error."""
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        bars.TextColumn("{task.fields[metrics]}", markup=False),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal) as display:
        tasks: dict[str, bars.TaskID] = {}
        metrics: dict[str, float] = {}

        def show(update: Update) -> None:
            if update.stage not in tasks:
                for task in display.tasks:
                    if task.total is None:
                        display.update(task.id, total=1, completed=1)
                metrics.clear()
                tasks[update.stage] = display.add_task(update.stage, total=None, metrics="")
            metrics.update({name: value for name, value in update.metrics.items() if not name.startswith("loss/")})
            text = "  ".join(f"{name} {value:.2f}" for name, value in metrics.items())
            display.update(tasks[update.stage], completed=update.done, total=update.total or None, metrics=text)

        yield show
