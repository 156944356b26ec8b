"""Commands that suggest parts and find wrong labels."""

from dataclasses import asdict
from typing import Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, opened_as, progress_bars, report
from partlens.traits import TRAITS

app = typer.Typer()


@app.command("map")
def map_(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Suggest a part for each segment that has no label."""
    from partlens.shapes.mapping import map_parts

    with opened_as("shapes", project) as opened, progress_bars() as bars:
        result = map_parts(opened, progress=bars)
    report(as_json, asdict(result), result.summary)


@app.command()
def review(
    project: ProjectArgument,
    top: Annotated[int | None, typer.Option(min=1, help="List this many, however slight the doubt.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the labels or captions that are likely wrong, worst first."""
    from partlens.kinds import kind_of
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as bars:
        doubts, all_clear = kind_of(opened).review(opened, top, bars), TRAITS[opened.kind].no_doubts
    report(as_json, [record for record, _ in doubts], "\n".join(line for _, line in doubts) or all_clear)
