"""Commands that train and score models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from partlens.cli.common import (
    JsonOption,
    KindOption,
    OverwriteOption,
    ProjectArgument,
    RunOption,
    note,
    progress_bars,
    refuse_to_replace,
    report,
)
from partlens.errors import InputError
from partlens.traits import TRAITS

if TYPE_CHECKING:
    from partlens.project import Project
    from partlens.project.runs import Run

app = typer.Typer()


@app.command()
def demo(
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]", help="Default: the window's demo.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the demo's edits and runs. Saved queries stay.")] = False,
    kind: Annotated[str | None, typer.Option(help="shapes (the default) or landmarks.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Create a demo: generated chairs and tables, or generated cathedrals."""
    from partlens.demo.create import create_demo, reset_demo
    from partlens.files import user_folder
    from partlens.project import Project
    from partlens.traits import TRAITS

    kind = kind and kind.strip().lower().removesuffix("s") + "s"
    project = project or user_folder() / ("Demo" if kind in (None, "shapes") else f"Demo of {kind}")
    with progress_bars() as progress:
        count = (reset_demo if reset else create_demo)(project, progress, kind)
    with Project(project) as opened:
        things = f"{count:,} {TRAITS[opened.kind].noun}s"
    report(as_json, {"items": count}, f"The demo in {project} has {things} and is ready to search.")


@app.command()
def train(
    project: ProjectArgument,
    recipe: Annotated[str, typer.Option(help="A name from 'partlens recipes', or a TOML file.")] = "default",
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, such as seed=1 or model.slots=6."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run that was stopped.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Train a model, then index the project with it and refresh the suggestions."""
    from partlens.project import Project
    from partlens.training.recipes import load_recipe

    pairs = [change.partition("=") for change in changes or []]
    if malformed := [name for name, equals, _ in pairs if not equals]:
        raise InputError(f"Write --set as NAME=VALUE, not '{malformed[0]}'.")
    with Project(project) as opened:
        chosen = load_recipe(recipe, {name.strip(): value.strip() for name, _, value in pairs}, opened.kind)
        from partlens.kinds import kind_of
        from partlens.progress import silent
        from partlens.training import ranks

        with ranks.joined(), progress_bars() as progress:
            is_first = not ranks.own()
            run = kind_of(opened).train(opened, chosen, resume, progress if is_first else silent)
        if is_first:
            _report_run(opened, run, as_json)


@app.command()
def apply(
    project: ProjectArgument,
    source: Annotated[Path, typer.Argument(metavar="TRAINED_PROJECT", show_default=False)],
    run: RunOption = None,
    as_json: JsonOption = False,
) -> None:
    """Use another project's model here: for search, for overlays, and to name unlabelled parts."""
    from partlens.project import Project
    from partlens.project.runs import chosen_run

    with Project(project) as opened, Project(source) as trained, progress_bars() as progress:
        from partlens.kinds import kind_of

        _report_run(opened, kind_of(opened).apply_run(opened, trained, chosen_run(trained, run), progress), as_json)


@app.command()
def recipes(kind: KindOption = "shapes", as_json: JsonOption = False) -> None:
    """List the training recipes. With --json, every setting of each."""
    from partlens.training.recipes import load_recipe, recipe_names

    shipped = [load_recipe(name, kind=kind) for name in recipe_names(kind)]
    report(as_json, [each.model_dump() for each in shipped], "\n".join(f"{r.name:<14}{r.summary}" for r in shipped))


@app.command()
def runs(
    project: ProjectArgument,
    use: Annotated[str | None, typer.Option(metavar="RUN", help="Make this run the active one.")] = None,
    delete: Annotated[str | None, typer.Option(metavar="RUN", help="Delete this run and its weights for good.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the training runs, with their validation scores."""
    from partlens.project import Project
    from partlens.project.runs import activate_run, active_run, delete_run, list_runs, named_run

    with Project(project) as opened:
        if use:
            activate_run(opened, named_run(opened, use))
        if delete:
            delete_run(opened, delete)
        every, active, kind = list_runs(opened), active_run(opened), opened.kind
    states = ["active" if run == active else "finished" if run.finished else "stopped" for run in every]
    lines = [
        f"{run.name:<6}{run.recipe:<14}{state:<10}{_validation(kind, run)}"
        for run, state in zip(every, states, strict=True)
    ]
    report(as_json, [run.model_dump() | {"active": run == active} for run in every], "\n".join(lines) or "No runs yet.")


@app.command("eval")
def evaluate(
    project: ProjectArgument,
    split: Annotated[str, typer.Option(help="train, val or test.")] = "test",
    run: RunOption = None,
    per_query: Annotated[Path | None, typer.Option(help="Write each caption's rank to this CSV file.")] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score a model on a split, in per cent."""
    from partlens.project import Project
    from partlens.project.runs import chosen_run

    refuse_to_replace(per_query, overwrite)
    with Project(project) as opened, progress_bars() as progress:
        from partlens.kinds import kind_of

        kind = kind_of(opened)
        result = kind.evaluate(opened, split.lower(), progress, chosen_run(opened, run), per_query)
    for each in result["notes"]:
        note(each)
    report(as_json, result, kind.scores_in_words(result))


def _report_run(project: "Project", run: "Run", as_json: bool) -> None:
    from partlens.project.runs import active_run

    is_active = run == active_run(project)
    state = f"Run {run.name} is {'active' if is_active else 'finished'}, with the weights of step {run.best_step:,}."
    lines = [state, _validation(project.kind, run), *run.notes]
    report(as_json, run.model_dump() | {"active": is_active}, "\n".join(filter(None, lines)))


def _validation(kind: str, run: "Run") -> str:
    names = TRAITS[kind].headline
    scores = ", ".join(f"{name} {run.validation[key]:.1f}" for key, name in names.items() if key in run.validation)
    return scores and f"Validation: {scores}"
