"""Commands that share, merge, undo and back up people's work."""

import re
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from partlens.cli import taxonomy
from partlens.cli.common import JsonOption, ProjectArgument, opened_as, progress_bars, report
from partlens.errors import InputError

app = typer.Typer()
app.add_typer(taxonomy.app, name="taxonomy")


@app.command()
def batch(
    project: ProjectArgument,
    out: Annotated[Path, typer.Argument(help="A new folder for the batch.")],
    items: Annotated[list[str] | None, typer.Argument(help="Item names. Without any, every item.")] = None,
    split: Annotated[str | None, typer.Option(help="Only the items of this split.")] = None,
    share: Annotated[str, typer.Option(metavar="K/N", help="Only the Kth of N equal shares, such as 2/5.")] = "1/1",
    as_json: JsonOption = False,
) -> None:
    """Cut a smaller project for someone to work on."""
    from partlens.project import Project
    from partlens.project.copies import cut_batch, share_of

    numbers = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", share)
    if not numbers:
        raise InputError(f"'{share}' is not a share. Write 2/5 for the second of five.")
    with Project(project) as opened, progress_bars() as progress:
        chosen = [opened.item(name) for name in items] if items else opened.items()
        chosen = [item for item in chosen if split is None or item.split == split.strip().lower()]
        count = cut_batch(opened, share_of(opened, chosen, *map(int, numbers.groups())), out, progress)
    report(as_json, {"batch": str(out), "items": count}, f"Cut {count:,} items into {out}.")


@app.command()
def edits(
    project: ProjectArgument,
    out: Annotated[Path, typer.Argument(help="The file to write, such as alice.edits.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Export the edits made in a copy or batch, for 'partlens merge'."""
    from partlens.exchange.team_export import export_edits
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as progress:
        exported = export_edits(opened, out, overwrite, progress)
    report(as_json, asdict(exported), str(exported))


@app.command()
def merge(
    project: ProjectArgument,
    files: Annotated[list[Path], typer.Argument(metavar="EDITS...", help="Files from 'partlens edits'.")],
    as_json: JsonOption = False,
) -> None:
    """Apply other people's edits as one undo step. Conflicts go to the review queue."""
    from partlens.exchange.team_merge import merge_edits
    from partlens.project import Project

    with Project(project) as opened, progress_bars() as progress:
        reports = merge_edits(opened, files, progress)
    totals = {name: sum(getattr(each, name) for each in reports) for name in ("applied", "conflicts", "agreed")}
    details = [asdict(each) | {"agreement": each.agreement} for each in reports]
    report(as_json, totals | {"files": details}, "\n".join(map(str, reports)))


@app.command()
def conflicts(
    project: ProjectArgument,
    take: Annotated[Literal["ours", "theirs"] | None, typer.Option(help="Settle them all, as one undo step.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the conflicts that merges have left."""
    from partlens.project import Project
    from partlens.project.conflicts import open_conflicts
    from partlens.project.settling import conflict_in_words, settle_conflict

    with Project(project) as opened:
        found = open_conflicts(opened.database)
        rows = [
            {"item": each.item and opened.item(each.item).name, "segment": each.segment, "author": each.author}
            | conflict_in_words(opened, each)._asdict()
            for each in found
        ]
        if take:
            with opened.edit(f"Settle {len(found):,} conflicts with {take}") as edit:
                for each in found:
                    settle_conflict(opened, edit, each, theirs=take == "theirs")
    lines = [
        "{0}: {subject} is '{ours}' here, '{theirs}' for {author}".format(row["item"] or "taxonomy", **row)
        for row in rows
    ]
    lines.append(f"Settled {len(rows):,} with {take}." if take else f"{len(rows):,} open.")
    report(as_json, rows, "\n".join(lines))


@app.command()
def backup(
    project: ProjectArgument,
    out: Annotated[Path | None, typer.Argument(help="A new folder. Without it, a dated one beside PROJECT.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Copy a project safely, even while it is being edited. To restore, open the copy."""
    from partlens.project import Project
    from partlens.project.copies import back_up, backup_name

    with Project(project) as opened, progress_bars() as progress:
        out = out or backup_name(opened)
        back_up(opened, out, progress)
    report(as_json, {"backup": str(out)}, f"Backed up to {out}. It opens like any project.")


@app.command()
def history(
    project: ProjectArgument,
    item: Annotated[str | None, typer.Option(help="Only the edits of this item.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many to show; 0 for all.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """List edits, newest first."""
    from partlens.project import Project

    with Project(project) as opened:
        entries = opened.history.entries(limit or -1, item=None if item is None else opened.item(item).id)
    lines = [
        f"{datetime.fromisoformat(entry.time).astimezone():%Y-%m-%d %H:%M}  {entry.author:<12}  {entry.summary}"
        + "".join(f" ({remark})" for remark in entry.remarks)
        for entry in entries
    ]
    report(as_json, [entry._asdict() for entry in entries], "\n".join(lines) or "No edits yet.")


@app.command()
def undo(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Take back your last edit."""
    _reverse(project, "undo", as_json)


@app.command()
def redo(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Make again the edit that you last undid."""
    _reverse(project, "redo", as_json)


@app.command()
def category(
    project: ProjectArgument,
    name: Annotated[str, typer.Argument(metavar="CATEGORY")],
    items: Annotated[list[str], typer.Argument(help="Item names.")],
    as_json: JsonOption = False,
) -> None:
    """Change items' category. Labels follow their part's name; the others are set aside."""

    with (
        opened_as("shapes", project) as opened,
        opened.edit(f"Change the category of {len(items):,} items to {name}") as edit,
    ):
        set_aside = sum(edit.set_category(opened.item(item), name) for item in items)
    text = f"Changed {len(items):,} items. {set_aside:,} labels were set aside; they return with the old category."
    report(as_json, {"items": len(items), "set_aside": set_aside}, text)


@app.command()
def sources(
    project: ProjectArgument,
    label: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE PART", help="Give a part to that source label's unconfirmed segments."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the source files' own labels and group names, and the parts that they have become."""
    from partlens.project.sources import label_source, source_groups

    with opened_as("shapes", project) as opened:
        if label:
            with opened.edit(f"Label '{label[0]}' as {label[1]}") as edit:
                label_source(opened, edit, *label)
        names: dict[str | None, str] = {part.id: part.name for part in opened.parts()}
        rows = [
            {field: value for field, value in group._asdict().items() if field != "pairs"}
            | {"part": names.get(group.part)}
            for group in source_groups(opened)
        ]
    lines = [
        f"{row['category']:<10}{row['source'] or '(none)':<28}{row['part'] or '-':<14}{row['status'] or 'unnamed':<10}"
        f"{row['segments']:>9,} segments in {row['items']:,} items"
        for row in rows
    ]
    report(as_json, rows, "\n".join(lines) or "The project has no items.")


def _reverse(project: Path, verb: str, as_json: bool) -> None:
    from partlens.project import Project

    with Project(project) as opened:
        entry = opened.history.undo() if verb == "undo" else opened.history.redo()
    text = f"{verb.title()}ne: {entry.summary}" if entry else f"{opened.history.author} has nothing to {verb}."
    report(as_json, {f"{verb}ne": entry and entry.summary}, text)
