"""Commands that mine and correct a landmark project's concepts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from partlens.cli.common import JsonOption, ProjectArgument, opened_as, progress_bars, report
from partlens.errors import InputError

if TYPE_CHECKING:
    from partlens.landmarks.concepts import ConceptRow

app = typer.Typer()

_OTHERS_SHOWN = 25


def _words(help: str) -> Any:
    return typer.Option(metavar="WORD,...", help=help)


@app.command()
def concepts(
    project: ProjectArgument,
    keep: Annotated[str, _words("Make these concepts, whether or not mining found them.")] = "",
    drop: Annotated[str, _words("Stop using these concepts or synonyms. Labels are set aside.")] = "",
    interior: Annotated[str, _words("Mark these as seen from inside.")] = "",
    exterior: Annotated[str, _words("Mark these as seen from outside.")] = "",
    merge: Annotated[list[str] | None, typer.Option(metavar="WORD=CONCEPT", help="Merge one into another.")] = None,
    rename: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="The old name stays a synonym.")] = None,
    synonyms: Annotated[list[str] | None, typer.Option(metavar="CONCEPT=WORD,...", help="Add synonyms.")] = None,
    mine: Annotated[bool | None, typer.Option(help="By default, only if no other option changes a concept.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Mine a landmark project's concepts, or correct them. Corrections are one undo step, and outlast mining."""
    from partlens.exchange.options import part_names
    from partlens.landmarks import concepts as table

    def listed(typed: str) -> list[str]:
        return list(filter(None, part_names(typed)))

    given = {"keep": [keep], "merge": merge, "rename": rename, "synonyms": synonyms}
    given |= {"interior": [interior], "exterior": [exterior], "drop": [drop]}
    corrects = "; ".join(f"{verb} {each}" for verb, typed in given.items() for each in typed or () if each)
    with opened_as("landmarks", project) as opened, progress_bars() as progress:
        if mine or (mine is None and not corrects):
            from partlens.landmarks import mining

            mining.mine(opened, progress)
        with opened.edit(f"Concepts: {corrects}") as edit:
            for word in listed(keep):
                table.keep(edit, word)
            for word, into in _pairs(merge):
                table.merge(edit, table.known(opened, word), table.known(opened, into))
            for word, name in _pairs(rename):
                table.rename(edit, table.known(opened, word), name)
            for word, typed in _pairs(synonyms):
                table.add_synonyms(edit, table.known(opened, word), listed(typed))
            for side, typed in zip(table.SIDES, (interior, exterior), strict=True):
                for word in listed(typed):
                    table.set_side(edit, table.known(opened, word), side)
            for word in listed(drop):
                table.drop(edit, table.known(opened, word))
        rows = table.concept_rows(opened)
    records = [
        {"concept": row.word}
        | {name: getattr(row, name) for name in ("landmarks", "photos", "coherence", "kept", "reason")}
        | {"side": row.part and table.side_of(row.part), "synonyms": row.part.aliases if row.part else []}
        for row in table.by_support(rows)
    ]
    report(as_json, records, _in_words(rows))


def _pairs(typed: Sequence[str] | None) -> list[tuple[str, str]]:
    if malformed := [each for each in typed or () if "=" not in each]:
        raise InputError(f"'{malformed[0]}' needs an = between its two sides, as in spire=tower.")
    return [each.partition("=")[::2] for each in typed or ()]


def _in_words(rows: "Sequence[ConceptRow]") -> str:
    shown = rows[: sum(row.kept for row in rows) + _OTHERS_SHOWN]
    lines = [f"  {'concept':<20}{'landmarks':>10}{'photos':>8}{'coherence':>11}"]
    for row in shown:
        coherence = "unknown" if row.coherence is None else f"{row.coherence:.2f}"
        counts = "".join(
            f"{'' if count is None else count:>{width}}" for count, width in zip(row[3:5], (10, 8), strict=True)
        )
        lines.append(f"{'+' if row.kept else ' '} {row.word:<20}{counts}{coherence:>11}  {row.reason}")
    if len(rows) > len(shown):
        lines.append(f"... and {len(rows) - len(shown):,} more, which --json lists.")
    return "\n".join(lines) if rows else "No noun is frequent enough. Name concepts with --keep."
