"""Commands that train and score models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from partlens.cli.common import (
    JsonOption,
    OverwriteOption,
    ProjectArgument,
    RunOption,
    note,
    progress_bars,
    refuse_to_replace,
    report,
)
from partlens.errors import InputError

if TYPE_CHECKING:
    from partlens.project.runs import Run

app = typer.Typer()


@app.command()
def demo(
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]", help="Default: the window's demo.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the demo's edits and runs. Saved queries stay.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Create the demo: generated chairs and tables, with a trained model."""
    from partlens.demo.create import create_demo, reset_demo
    from partlens.files import user_folder

    project = project or user_folder() / "Demo"
    with progress_bars() as progress:
        count = (reset_demo if reset else create_demo)(project, progress)
    report(as_json, {"items": count}, f"The demo in {project} has {count:,} shapes and is ready to search.")


@app.command()
def fetch(
    clip: Annotated[str | None, typer.Option(help="Another open_clip ViT, as ARCHITECTURE/WEIGHTS.")] = None,
    captioner: Annotated[str | None, typer.Option(help="Also this vision-language model, for 'build'.")] = None,
) -> None:
    """Download the pretrained models, so that everything works offline."""
    from partlens.models.clip import load_clip
    from partlens.models.settings import ModelSettings

    with progress_bars() as progress:
        load_clip(clip or ModelSettings().clip, progress)
    if captioner:
        from partlens.models.captioner import load_captioner

        load_captioner(captioner)
    print("The models are stored. Search and training now work offline.")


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
    chosen = load_recipe(recipe, {name.strip(): value.strip() for name, _, value in pairs})
    with Project(project) as opened:
        from partlens.progress import silent
        from partlens.training import ranks
        from partlens.training.shapes import train

        with ranks.joined(), progress_bars() as progress:
            is_first = not ranks.own()
            run = train(opened, chosen, resume, progress if is_first else silent)
    if is_first:
        _report_run(run, as_json)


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
        from partlens.training.shapes import apply_run

        _report_run(apply_run(opened, trained, chosen_run(trained, run), progress), as_json)


@app.command()
def recipes(as_json: JsonOption = False) -> None:
    """List the training recipes. With --json, every setting of each."""
    from partlens.training.recipes import load_recipe, recipe_names

    shipped = [load_recipe(name) for name in recipe_names()]
    report(as_json, [each.model_dump() for each in shipped], "\n".join(f"{r.name:<14}{r.summary}" for r in shipped))


@app.command()
def runs(
    project: ProjectArgument,
    use: Annotated[str | None, typer.Option(metavar="RUN", help="Make this run the active one.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the training runs, with their validation scores."""
    from partlens.project import Project
    from partlens.project.runs import activate_run, active_run, list_runs, named_run

    with Project(project) as opened:
        if use:
            activate_run(opened, named_run(opened, use))
        every, active = list_runs(opened), active_run(opened)
    states = ["active" if run == active else "finished" if run.finished else "stopped" for run in every]
    lines = [
        f"{run.name:<6}{run.recipe:<14}{state:<10}{_validation(run)}" for run, state in zip(every, states, strict=True)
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
        from partlens.search.evaluation import evaluate

        result = evaluate(opened, split.lower(), progress, chosen_run(opened, run), per_query)
    for each in result["notes"]:
        note(each)
    report(as_json, result, _scores_in_words(result))


def _report_run(run: "Run", as_json: bool) -> None:
    lines = [f"Run {run.name} is active, with the weights of step {run.best_step:,}.", _validation(run), *run.notes]
    report(as_json, run.model_dump(), "\n".join(filter(None, lines)))


def _validation(run: "Run") -> str:
    names = {
        "text_to_shape_rr@5": "text to shape RR@5",
        "shape_to_text_rr@5": "shape to text RR@5",
        "part_miou": "mIoU",
    }
    scores = ", ".join(f"{name} {run.validation[key]:.1f}" for key, name in names.items() if key in run.validation)
    return scores and f"Validation: {scores}"


def _scores_in_words(result: dict[str, Any]) -> str:
    def interval(name: str, of: str = "") -> str:
        low, high = result["intervals"][name]
        return f"   (95% interval{of}: {low:.1f} to {high:.1f})"

    lines = [f"{result['split']} split: {result['items']:,} shapes, {result['queries']:,} captions"]
    for way in ("text_to_shape", "shape_to_text"):
        scores = "   ".join(f"{name.upper()} {value:5.1f}" for name, value in (result[way] or {}).items())
        lines.append(f"{way.replace('_', ' '):<16}{scores + interval(way, ' of RR@5') if scores else 'needs captions'}")
    miou = result["part_miou"]
    parts = "needs labels, and a model with slots" if miou is None else f"{miou:.1f}{interval('part_miou')}"
    return "\n".join([*lines, f"{'part mIoU':<16}{parts}"])
