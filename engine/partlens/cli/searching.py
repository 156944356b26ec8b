"""Commands that search with a model, and look inside it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from partlens.cli.common import (
    JsonOption,
    OverwriteOption,
    ProjectArgument,
    RunOption,
    note,
    opened_as,
    progress_bars,
    refuse_to_replace,
    report,
)

app = typer.Typer()
ItemArgument = Annotated[str, typer.Argument(metavar="ITEM", help="The item's name.", show_default=False)]
CountOption = Annotated[int, typer.Option("-k", min=1, help="How many results.")]


@app.command()
def search(
    project: ProjectArgument,
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="What to look for.", show_default=False)] = "",
    like: Annotated[
        list[str] | None, typer.Option(metavar="ITEM[:PART]", help="A shape, or a part of one, to resemble. Repeat it.")
    ] = None,
    image: Annotated[Path | None, typer.Option(help="A picture to resemble.")] = None,
    count: CountOption = 10,
    as_json: JsonOption = False,
) -> None:
    """Rank the items by how well they fit a description, other items or their parts, or a picture."""
    from partlens.project import Project
    from partlens.project.taxonomy import named_part
    from partlens.search.results import Likeness, Query

    with Project(project) as opened, progress_bars() as progress:
        names = {item.name for item in opened.items()} if like else set()

        def likeness(spelt: str) -> Likeness:
            if spelt in names or ":" not in spelt:
                return Likeness(opened.item(spelt).name)
            name, part = spelt.rsplit(":", 1)
            return Likeness(name, named_part(opened.parts(opened.item(name).category), part).id)

        query = Query(text, tuple(map(likeness, like or [])), image)
        from partlens.kinds import kind_of

        results = kind_of(opened).finder(opened).search(query, count, progress)
    for each in results.notes:
        note(each)
    lines = [f"{hit.score:7.3f}  {hit.item}" for hit in results.hits]
    report(as_json, [asdict(hit) for hit in results.hits], "\n".join(lines) or "The project has nothing to rank.")


@app.command("captions-for")
def captions_for(
    project: ProjectArgument, item: ItemArgument, count: CountOption = 10, as_json: JsonOption = False
) -> None:
    """Rank the project's captions by how well they fit an item."""
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as progress:
        chosen = opened.item(item)
        from partlens.kinds import kind_of

        hits = kind_of(opened).finder(opened).captions_for(chosen, count, progress)
    lines = [f"{hit.score:7.3f}  {hit.text}  ({hit.item})" for hit in hits]
    report(as_json, [hit._asdict() for hit in hits], "\n".join(lines) or "The project has no captions.")


@app.command()
def health(project: ProjectArgument, run: RunOption = None, as_json: JsonOption = False) -> None:
    """Check a model for collapsed, dead and duplicate slots, and list where it fails."""
    from partlens.project.runs import chosen_run

    with opened_as("shapes", project) as opened, progress_bars() as progress:
        from partlens.search.health import check_health
        from partlens.search.inspector import Inspector

        result = check_health(Inspector(opened, chosen_run(opened, run)), progress)
    lines = [result.summary]
    for title, rows in result.sections.items():
        lines += [
            "",
            title,
            *(f"  {'!' if row.verdict == 'fault' else ' '} {row.title}: {row.detail} [{row.item}]" for row in rows),
        ]
    report(as_json, asdict(result) | {"healthy": result.healthy}, "\n".join(lines))


@app.command()
def inspect(
    project: ProjectArgument,
    item: ItemArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT.npz", show_default=False)],
    text: Annotated[str | None, typer.Option(help="Instead of the item's first caption.")] = None,
    run: RunOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Save a model's attention, activations and assignments for one shape, its views and a text."""
    from partlens.project.runs import chosen_run
    from partlens.search.readings import save_arrays

    refuse_to_replace(out, overwrite)
    with opened_as("shapes", project) as opened, progress_bars() as progress:
        chosen = opened.item(item)
        from partlens.search.inspector import Inspector

        inspector = Inspector(opened, chosen_run(opened, run))
        text = text or next((caption.text for caption in opened.captions(chosen)), "")
        save_arrays(out, inspector.overlay(chosen, progress), inspector.counterparts(chosen, text, progress))
    print(f"Saved {out}.")


@app.command()
def turntable(
    project: ProjectArgument,
    item: ItemArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT.gif", help="Or OUT.webp.", show_default=False)],
    overwrite: OverwriteOption = False,
) -> None:
    """Save an animation of a shape turning."""
    from partlens.shapes.turntable import save_turntable

    refuse_to_replace(out, overwrite)
    with opened_as("shapes", project) as opened, progress_bars() as progress:
        save_turntable(opened, opened.item(item), out, progress)
    print(f"Saved {out}.")
