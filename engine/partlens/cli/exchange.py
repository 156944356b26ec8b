"""Commands that move data into and out of a project."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, note, progress_bars, report
from partlens.errors import InputError
from partlens.traits import TRAITS

if TYPE_CHECKING:
    from partlens.exchange.options import ImportOptions

app = typer.Typer()
_FORMATS = " ".join(f"For {kind}: {', '.join(traits.formats)}." for kind, traits in TRAITS.items())


@app.command("import")
def import_(
    project: ProjectArgument,
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE...", help="Files, folders, data sets.")
    ] = None,
    category: Annotated[str | None, typer.Option(help="What the shapes are, such as chair.")] = None,
    parts: Annotated[str, typer.Option(help="The names of label numbers 0, 1, ..., with commas between.")] = "",
    captions: Annotated[list[Path] | None, typer.Option(help="Captions as CSV, JSON or JSON Lines.")] = None,
    taxonomy: Annotated[Path | None, typer.Option(help="A TOML file with a category and its parts.")] = None,
    up: Annotated[
        str | None, typer.Option(help="The files' up axis: x, y, z, -x, -y or -z. Else it is guessed.")
    ] = None,
    level: Annotated[int, typer.Option(help="The level of PartNet's hierarchy: 1, 2 or 3.")] = 1,
    points: Annotated[int, typer.Option(help="How many points to sample from each mesh.")] = 10_000,
    kind: Annotated[str | None, typer.Option(help="shapes, landmarks or photos. Else the sources decide.")] = None,
    landmark: Annotated[str | None, typer.Option(help="The landmark's name. Else it is the folder's.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only say what would be imported.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Create or extend a project from files, folders or data sets."""
    from partlens.exchange.options import ImportOptions, part_names
    from partlens.kinds import KINDS, kind_for
    from partlens.project import Project

    if not (sources or captions or taxonomy):
        raise InputError("Name the files or folders to import after the project's folder.")
    axis = up and up.strip().lower().removeprefix("+")
    kind = kind and kind.strip().lower().removesuffix("s") + "s"
    options = ImportOptions(category, part_names(parts), captions or (), taxonomy, axis, level, points, kind, landmark)
    if preview:
        _preview(project, sources or [], options, as_json)
        return
    with Project(project) if Project.exists(project) else Project.create(project) as opened, progress_bars() as bars:
        opened.become(kind_for(opened, sources or (), options))
        result = KINDS[opened.kind].import_sources(opened, sources or (), options, bars)
    if as_json or not result.failed:
        report(as_json, asdict(result), result.summary())
    if result.failed:
        raise InputError("\n".join(["Nothing was imported.", *result.summary().splitlines()[1:]]))


def _preview(project: Path, sources: list[Path], options: "ImportOptions", as_json: bool) -> None:
    from partlens.kinds import KINDS, kind_for
    from partlens.progress import silent
    from partlens.project import Project

    with Project(project) if Project.exists(project) else nullcontext() as opened:
        found = KINDS[kind_for(opened, sources, options)].preview(opened, sources, options, silent)
    data = {name: getattr(found, name) for name in ("kind", "items", "layouts", "categories", "unnamed_labels")}
    data["up"] = {sample.name: sample.orientation.up for sample in found.samples}
    data |= {"captions": list(map(str, found.captions)), "refused": list(map(asdict, found.refused))}
    report(as_json, data, found.summary())


@app.command()
def export(
    project: ProjectArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new file or folder, as the format needs.")],
    format: Annotated[str, typer.Option(help=_FORMATS)],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that are already there.")] = False,
    suggestions: Annotated[bool, typer.Option(help="Write suggested parts too, marked as such.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Write the project's items and labels in a form that other programs read."""
    from partlens.kinds import kind_of
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as bars:
        result = kind_of(opened).export(opened, out, format.lower(), overwrite, bars, suggestions)
    report(as_json, asdict(result), result.summary())


@app.command()
def label(
    project: ProjectArgument,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A CSV of item,segment,part; item,concept; or item,identity.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Confirm shapes' parts, landmark photos' concepts or photos' identities from a table, as one undo step."""
    from partlens.kinds import kind_of
    from partlens.project import Project

    with Project(project) as opened:
        confirmed, unknown = kind_of(opened).label(opened, file)
    _note_unknown(unknown)
    report(as_json, {"confirmed": confirmed, "unknown_items": unknown}, f"Confirmed {confirmed:,} labels.")


@app.command()
def split(
    project: ProjectArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A CSV with the columns item and split.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Set the splits from a table, or give stable ones to the items that have none."""
    from partlens.kinds import kind_of
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as bars:
        facts, notes = kind_of(opened).split(opened, file, bars)
        sizes = facts.get("splits") or Counter(item.split or "none" for item in opened.items())
    _note_unknown(facts.get("unknown_items", []))
    text = f"Set {facts['set']:,} splits. Now: " + ", ".join(f"{size:,} {name}" for name, size in sizes.most_common())
    report(as_json, facts | {"splits": sizes}, "\n".join([text, *notes]))


def _note_unknown(names: list[str]) -> None:
    if names:
        note(f"{len(names):,} names in the table fit no item, such as '{names[0]}'. Their rows were passed over.")
