"""Commands that suggest parts and find wrong labels."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from partlens.cli.common import JsonOption, ProjectArgument, progress_bars, report

if TYPE_CHECKING:
    from partlens.project import Project

app = typer.Typer()

_WORTH_LISTING = 0.2


@app.command("map")
def map_(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Suggest a part for each segment that has no label."""
    from partlens.project import Project
    from partlens.shapes.mapping import map_parts

    with Project(project) as opened, progress_bars() as bars:
        result = map_parts(opened, progress=bars)
    report(as_json, asdict(result), result.summary)


@app.command()
def review(
    project: ProjectArgument,
    top: Annotated[int | None, typer.Option(min=1, help="List this many, however slight the doubt.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the labels that are likely wrong, worst first."""
    from partlens.project import Project
    from partlens.shapes.review import rank_segments

    with Project(project) as opened, progress_bars() as bars:
        cards = rank_segments(opened, bars).likely_wrong(top, 0 if top else _WORTH_LISTING)
        doubts = [
            {name: getattr(card, name) for name in ("item", "segment", "given", "suggested", "score", "reason", "kind")}
            | ({} if card.rows is None else {"rows": card.rows.tolist()})
            for card in cards
        ]
        items = {item.id: item.name for item in opened.items_changed_since(0)}
        parts = {part.id: part.name for part in opened.parts(retired=True)}
        rows = [
            row
            | {"item": items[row["item"]], "given": parts.get(row["given"]), "suggested": parts.get(row["suggested"])}
            for row in (_conflicts(opened) + doubts)[:top]
        ]
    lines = ["{score:.2f}  {item}  segment {segment}: {given} → {suggested}. {reason}".format_map(row) for row in rows]
    report(as_json, rows, "\n".join(lines) or "No label looks wrong.")


def _conflicts(project: "Project") -> list[dict[str, Any]]:
    from partlens.project.conflicts import open_conflicts

    return [
        {
            **{"item": each.item, "segment": each.segment},
            **{"given": (each.ours or {}).get("part"), "suggested": (each.theirs or {}).get("part")},
            **{"score": 1.0, "reason": f"{each.author} labelled it differently.", "kind": "conflict"},
        }
        for each in open_conflicts(project.database)
        if each.segment is not None
    ]
