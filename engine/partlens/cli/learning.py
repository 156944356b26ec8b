"""Commands that train, score and search."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from partlens.cli.common import JsonOption, ProjectArgument, note, progress_bars, report

app = typer.Typer()


@app.command()
def demo(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Create the demo: generated chairs and tables, with a trained model."""
    from partlens.demo.create import create_demo

    with progress_bars() as progress:
        count = create_demo(project, progress)
    report(as_json, {"items": count}, f"The demo in {project} has {count:,} shapes and is ready to search.")


@app.command()
def train(
    project: ProjectArgument,
    recipe: Annotated[str, typer.Option(help="A name from 'partlens recipes', or a TOML file.")] = "default",
    steps: Annotated[int | None, typer.Option(help="Instead of the recipe's number of steps.")] = None,
    seed: Annotated[int | None, typer.Option(help="Instead of the recipe's seed.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run that was stopped.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Train a model, then index the project with it."""
    from partlens.project import Project
    from partlens.training.recipes import load_recipe

    chosen = load_recipe(recipe, steps, seed)
    with Project(project) as opened, progress_bars() as progress:
        from partlens.training.shapes import train

        run = train(opened, chosen, resume, progress)
    scores = "".join(f"\n  validation {name}: {value:.1f}" for name, value in run.validation.items())
    report(as_json, run.model_dump(), f"Run {run.name} is active, with the weights of step {run.best_step:,}.{scores}")


@app.command()
def recipes(as_json: JsonOption = False) -> None:
    """List the training recipes. With --json, every setting of each."""
    from partlens.training.recipes import load_recipe, recipe_names

    shipped = [load_recipe(name) for name in recipe_names()]
    report(as_json, [each.model_dump() for each in shipped], "\n".join(f"{r.name:<14}{r.summary}" for r in shipped))


@app.command("eval")
def evaluate(
    project: ProjectArgument,
    split: Annotated[str, typer.Option(help="train, val or test.")] = "test",
    as_json: JsonOption = False,
) -> None:
    """Score the active model on a split, in per cent."""
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as progress:
        from partlens.search.evaluation import evaluate

        result = evaluate(opened, split.lower(), progress)
    for each in result["notes"]:
        note(each)
    report(as_json, result, _scores_in_words(result))


@app.command()
def search(
    project: ProjectArgument,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to look for.", show_default=False)],
    count: Annotated[int, typer.Option("-k", help="How many results.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Rank the shapes by how well they fit a description."""
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as progress:
        from partlens.search.searcher import Searcher

        results = Searcher(opened).search(text, count, progress)
    for each in results.notes:
        note(each)
    lines = [f"{hit.score:7.3f}  {hit.item}" for hit in results.hits]
    report(as_json, [asdict(hit) for hit in results.hits], "\n".join(lines) or "The project has no shapes yet.")


def _scores_in_words(result: dict[str, Any]) -> str:
    lines = [f"{result['split']} split: {result['items']:,} shapes, {result['queries']:,} captions"]
    for way in ("text_to_shape", "shape_to_text"):
        scores = "   ".join(f"{name.upper()} {value:5.1f}" for name, value in (result[way] or {}).items())
        lines.append(f"{way.replace('_', ' '):<16}{scores or 'needs captions'}")
    miou = result["part_miou"]
    return "\n".join([*lines, f"{'part mIoU':<16}{'needs labels and a model' if miou is None else f'{miou:.1f}'}"])
