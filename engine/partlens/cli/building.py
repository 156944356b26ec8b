"""Commands that make views and descriptions."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from partlens.cli.common import JsonOption, ProjectArgument, opened_as, progress_bars, report
from partlens.errors import InputError

if TYPE_CHECKING:
    from partlens.geometry.render import Camera

app = typer.Typer()


@app.command()
def build(
    project: ProjectArgument,
    palette: Annotated[str | None, typer.Option(help="The views' colours: fixed (at first), seeded or real.")] = None,
    views: Annotated[int | None, typer.Option(min=1, max=64, help="This many views, evenly round the shape.")] = None,
    camera: Annotated[
        list[str] | None, typer.Option(metavar="AZIMUTH,ELEVATION", help="A view, in degrees. Repeat it for more.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="The views' width in pixels (224 at first).")] = None,
    describer: Annotated[
        str | None,
        typer.Option(
            help="measure (at first), vision for the default vision-language model, or a model's name or folder."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Colour, render and describe the shapes that are new or changed. The project remembers the options."""
    from partlens.models.captioner import load_captioner
    from partlens.shapes.build import build
    from partlens.shapes.built import saved_options
    from partlens.shapes.describe_vision import DEFAULT_CAPTIONER
    from partlens.shapes.views import camera_ring

    cameras = (*camera_ring(views or 0), *map(_camera, camera or ()))
    given = {"palette": palette and palette.lower(), "cameras": cameras or None, "size": size}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if describer:
        changes["captioner"] = {"measure": None, "vision": DEFAULT_CAPTIONER}.get(describer.lower(), describer)
    with opened_as("shapes", project) as opened, progress_bars() as progress:
        done = build(opened, replace(saved_options(opened), **changes), progress, load_captioner=load_captioner)
    lines = [
        f"Rendered {done.rendered:,} and described {done.described:,} of {done.items:,} shapes. All are up to date."
    ]
    if done.dropped:
        lines.append(f"Sentences of the model's that the measurements contradict, and were dropped: {done.dropped:,}.")
    if done.unlabelled:
        lines.append(
            f"Shapes with no named parts to describe: {done.unlabelled:,}. Run 'partlens map', then build again."
        )
    report(as_json, asdict(done), "\n".join(lines))


@app.command()
def describe(
    project: ProjectArgument, item: Annotated[str, typer.Argument(help="The item's name.")], as_json: JsonOption = False
) -> None:
    """Show a built item's description, part by part."""
    from partlens.shapes.built import stored_description

    with opened_as("shapes", project) as opened:
        description = stored_description(opened, opened.item(item))
    if description is None:
        raise InputError(f"'{item}' has no current description. Run 'partlens build' first.")
    parts = (f"  {record.name:<10} {record.text}" for record in description.parts)
    report(as_json, description.model_dump(), "\n".join([*description.sentences, *parts]) or "No part is named yet.")


def _camera(text: str) -> "Camera":
    from partlens.geometry.render import Camera

    try:
        azimuth, elevation = map(float, text.replace(",", " ").split())
    except ValueError as error:
        raise InputError(
            f"'{text}' is not a camera. Give its azimuth and elevation in degrees, as in 30,20."
        ) from error
    return Camera(azimuth, elevation)
