"""Commands that fetch a landmark's photos and reconstruct it."""

from dataclasses import asdict
from typing import Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, opened_as, progress_bars, report
from partlens.errors import InputError

app = typer.Typer()


@app.command()
def commons(
    project: ProjectArgument,
    category: Annotated[str, typer.Argument(metavar="CATEGORY", help="Its name, or the address of its page.")],
    contact: Annotated[
        str, typer.Option(envvar="PARTLENS_CONTACT", help="Your e-mail address or user page, which Wikimedia asks for.")
    ] = "",
    depth: Annotated[int, typer.Option(help="How many levels of subcategories to follow.")] = 3,
    limit: Annotated[int, typer.Option(help="The most photos to take from the tree.")] = 500,
    landmark: Annotated[str | None, typer.Option(help="The landmark's name. Else it is the category's.")] = None,
    api: Annotated[str | None, typer.Option(help="The api.php of another wiki.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Import a category tree of Wikimedia Commons as a landmark. Run it again to carry on."""
    from partlens.exchange.options import COMMONS_API, CommonsOptions
    from partlens.landmarks.commons import import_commons
    from partlens.project import Project

    options = CommonsOptions(contact, depth, limit, landmark, api or COMMONS_API)
    with Project(project) if Project.exists(project) else Project.create(project) as opened, progress_bars() as bars:
        result = import_commons(opened, category, options, bars)
    if result.failed:
        raise InputError("\n".join(["Nothing was imported.", *result.summary().splitlines()[1:]]))
    report(as_json, asdict(result), f"{result.summary()}\n'partlens reconstruct' builds the landmark in 3D.")


@app.command()
def reconstruct(
    project: ProjectArgument,
    landmark: Annotated[
        str | None, typer.Argument(metavar="[LANDMARK]", help="Default: each one that has no reconstruction.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Build a landmark in 3D from the photos that the project has of it."""
    from partlens.landmarks.reconstructing import reconstruct_all

    with opened_as("landmarks", project) as opened, progress_bars() as bars:
        outcomes = reconstruct_all(opened, None if landmark is None else [landmark], bars)
    text = "\n".join(outcome.summary() for outcome in outcomes)
    if not any(outcome.placed for outcome in outcomes):
        raise InputError(text or "No landmark has photos and lacks a reconstruction. Name one to reconstruct it again.")
    report(as_json, [each._asdict() | {"items": [item.name for item in each.items]} for each in outcomes], text)
