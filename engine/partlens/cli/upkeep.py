"""Commands that look after a project or the installation."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from partlens.cli.common import JsonOption, ProjectArgument, progress_bars, report

app = typer.Typer()


@app.command()
def check(
    project: ProjectArgument,
    rebuild: Annotated[bool, typer.Option(help="Afterwards, make the views and index that are missing.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Verify a project's database, items and runs, and rebuild its derived data. Exits with 1 if any is damaged."""
    from partlens.project import Project
    from partlens.upkeep.check import check_project

    with Project(project) as opened, progress_bars() as progress:
        result = check_project(opened, progress, rebuild)
    report(as_json, {"ok": not result.problems, **asdict(result)}, result.summary())
    if result.problems:
        raise typer.Exit(1)


@app.command()
def doctor(as_json: JsonOption = False) -> None:
    """Report OpenGL, the device and the pretrained models, and what to do about anything missing."""
    from partlens.progress import Update
    from partlens.upkeep.doctor import examine

    with progress_bars() as progress:
        progress(Update("Looking"))
        findings = list(examine())
    lines = [
        f"{'ok' if each.ok else 'NO':<4}{each.name:<14}{each.found}" + f"\n{'':<18}{each.advice}" * bool(each.advice)
        for each in findings
    ]
    report(as_json, [each._asdict() for each in findings], "\n".join(lines))


@app.command()
def fetch(
    kind: Annotated[
        Literal["shapes", "landmarks", "photos"] | None,
        typer.Option(case_sensitive=False, help="Only the models that this kind of collection needs."),
    ] = None,
    clip: Annotated[str | None, typer.Option(help="Another open_clip ViT, as ARCHITECTURE/WEIGHTS.")] = None,
    captioner: Annotated[str | None, typer.Option(help="Also this vision-language model, for 'build'.")] = None,
) -> None:
    """Download the pretrained models that are missing or damaged, so that everything works offline."""
    from partlens.upkeep.pretrained import models_for

    with progress_bars() as progress:
        for model in models_for(kind, clip):
            model.fetch(progress)
    if captioner:
        from partlens.models.captioner import load_captioner

        load_captioner(captioner)
    print("The models are stored. Search and training now work offline.")
