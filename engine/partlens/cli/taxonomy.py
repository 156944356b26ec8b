"""Commands that show and edit the taxonomy. Each change is one undo step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, refuse_to_replace, report
from partlens.errors import InputError

if TYPE_CHECKING:
    from partlens.project import Edit, Part

app = typer.Typer(help="Show and edit the parts of each category.", no_args_is_help=True)

PartArgument = Annotated[str, typer.Argument(metavar="PART", help="A name, such as 'leg' or 'chair/leg'.")]
Colour = Annotated[str | None, typer.Option(help="Such as '#0072b2'.")]
Guideline = Annotated[str | None, typer.Option(help="Shown to people while they label.")]
Description = Annotated[str | None, typer.Option(help="A phrase that tells the model what the part is.")]


@app.command()
def show(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """List the parts, with how many segments each labels."""
    from partlens.project import Project

    with Project(project) as opened:
        parts, counts = opened.parts(retired=True), opened.label_counts()
    lines = [
        f"{f'{part.category}/{part.name}':<24}{part.colour}  {'retired' if part.retired else f'{counts[part.id]:,}':>9}"
        f"  {part.guideline}"
        for part in parts
    ]
    report(as_json, [asdict(part) | {"labels": counts[part.id]} for part in parts], "\n".join(lines) or "No parts yet.")


@app.command()
def add(
    project: ProjectArgument,
    category: str,
    name: str,
    colour: Colour = None,
    guideline: Guideline = None,
    description: Description = None,
    as_json: JsonOption = False,
) -> None:
    """Add a part to a category."""
    from partlens.project import Project
    from partlens.project.taxonomy_edits import add_part

    with Project(project) as opened, opened.edit(f"Add the part '{name}'") as edit:
        part = add_part(edit, category, name, **_given(colour=colour, guideline=guideline, description=description))
    report(as_json, asdict(part), f"Added {part.category}/{part.name}.")


@app.command()
def change(
    project: ProjectArgument,
    part: PartArgument,
    name: Annotated[str | None, typer.Option(help="A new name. Labels follow.")] = None,
    colour: Colour = None,
    guideline: Guideline = None,
    description: Description = None,
    as_json: JsonOption = False,
) -> None:
    """Rename or recolour a part, or change its texts."""
    from partlens.project.taxonomy_edits import change_part

    details = _given(name=name, colour=colour, guideline=guideline, description=description)
    if not details:
        raise InputError("Say what to change, with --name, --colour, --guideline or --description.")
    with _editing(project, f"Change the {', '.join(details)} of '{part}'", part) as (edit, found, _):
        changed = change_part(edit, found.id, **details)
    report(as_json, asdict(changed), f"Changed {changed.category}/{changed.name}.")


@app.command()
def merge(project: ProjectArgument, part: PartArgument, into: str, as_json: JsonOption = False) -> None:
    """Give a part's labels to another, and retire it."""
    from partlens.project.taxonomy import named_part
    from partlens.project.taxonomy_edits import merge_parts

    with _editing(project, f"Merge the part '{part}' into '{into}'", part) as (edit, found, parts):
        siblings = [each for each in parts if each.category == found.category]
        count = merge_parts(edit, found.id, named_part(siblings, into).id)
    report(as_json, {"labels": count}, f"Moved {count:,} labels.")


@app.command()
def retire(project: ProjectArgument, part: PartArgument, as_json: JsonOption = False) -> None:
    """Take a part out of use. Its labels are set aside until it is restored."""
    from partlens.project.taxonomy_edits import retire_part

    with _editing(project, f"Retire the part '{part}'", part) as (edit, found, _):
        count = retire_part(edit, found.id)
    report(as_json, {"labels": count}, f"Set {count:,} labels aside. 'partlens taxonomy restore' brings them back.")


@app.command()
def restore(project: ProjectArgument, part: PartArgument, as_json: JsonOption = False) -> None:
    """Bring back a retired part and its labels."""
    from partlens.project.taxonomy_edits import restore_part

    with _editing(project, f"Restore the part '{part}'", part) as (edit, found, _):
        count = restore_part(edit, found.id)
    report(as_json, {"labels": count}, f"Brought back {count:,} labels.")


@app.command("import")
def import_(project: ProjectArgument, file: Path, as_json: JsonOption = False) -> None:
    """Add or update a category's parts from a taxonomy file."""
    from partlens.project import Project
    from partlens.project.taxonomy_edits import import_taxonomy

    with Project(project) as opened, opened.edit(f"Import the taxonomy {file.name}") as edit:
        kept = [part.name for part in import_taxonomy(edit, file)]
    text = f"Imported {file}." + (f" Kept, though not in the file: {', '.join(kept)}." if kept else "")
    report(as_json, {"kept": kept}, text)


@app.command()
def export(
    project: ProjectArgument,
    category: str,
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a category's parts as a TOML file."""
    from partlens.project import Project
    from partlens.project.taxonomy import canonical, write_taxonomy

    with Project(project) as opened:
        parts = opened.parts(canonical(category))
    if not parts:
        raise InputError(f"The project has no parts of the category '{category}'.")
    refuse_to_replace(file, overwrite)
    write_taxonomy(parts, file)
    report(as_json, {"parts": len(parts)}, f"Wrote {len(parts)} parts to {file}.")


def _given(**options: str | None) -> dict[str, str]:
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def _editing(project: Path, summary: str, name: str) -> Iterator[tuple["Edit", "Part", list["Part"]]]:
    """An open edit, the part of that name, and all parts."""
    from partlens.project import Project
    from partlens.project.taxonomy import named_part

    with Project(project) as opened, opened.edit(summary) as edit:
        parts = opened.parts(retired=True)
        yield edit, named_part(parts, name), parts
