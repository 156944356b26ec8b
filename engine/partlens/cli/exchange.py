"""Commands that move data into and out of a project."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, note, progress_bars, report

app = typer.Typer()


@app.command("import")
def import_(
    project: ProjectArgument,
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE...", help="Files, folders, data sets.")
    ] = None,
    category: Annotated[str | None, typer.Option(help="What the shapes are, such as chair.")] = None,
    parts: Annotated[str, typer.Option(help="The names of label numbers 0, 1, ..., with commas between.")] = "",
    captions: Annotated[list[Path] | None, typer.Option(help="Captions as CSV, JSON or JSON Lines.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Create or extend a project from files, folders or data sets."""
    from partlens.exchange.importing import ImportOptions, import_sources
    from partlens.project import Project

    options = ImportOptions(category, parts.split(",") if parts else (), captions or ())
    with Project(project) if Project.exists(project) else Project.create(project) as opened, progress_bars() as bars:
        result = import_sources(opened, sources or (), options, bars)
    report(as_json, asdict(result), result.summary())


@app.command()
def label(
    project: ProjectArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV with the columns item, segment and part.")],
    as_json: JsonOption = False,
) -> None:
    """Confirm the labels in a table, as one undo step."""
    from partlens.exchange.labels import confirm_labels
    from partlens.project import Project

    with Project(project) as opened:
        confirmed, unknown = confirm_labels(opened, file)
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
    from partlens.exchange.splits import make_stable_splits, set_splits
    from partlens.project import Project

    with Project(project) as opened:
        count, unknown = set_splits(opened, file) if file else (make_stable_splits(opened), [])
        sizes = Counter(item.split or "none" for item in opened.items())
    _note_unknown(unknown)
    text = f"Set {count:,} splits. Now: " + ", ".join(f"{size:,} {name}" for name, size in sizes.most_common())
    report(as_json, {"set": count, "splits": sizes, "unknown_items": unknown}, text)


def _note_unknown(names: list[str]) -> None:
    if names:
        note(f"{len(names):,} names in the table fit no item, such as '{names[0]}'. Their rows were passed over.")
