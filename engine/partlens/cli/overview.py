"""Commands that look at a whole project."""

from collections import Counter

import typer

from partlens.cli.common import JsonOption, ProjectArgument, report

app = typer.Typer()


@app.command()
def info(project: ProjectArgument, as_json: JsonOption = False) -> None:
    """Summarise a project."""
    from partlens.kinds import kind_of
    from partlens.project import Project
    from partlens.project.runs import active_run

    with Project(project) as opened:
        items, run = opened.items(), active_run(opened)
        summary = {
            "kind": opened.kind,
            "items": len(items),
            "points": sum(item.points for item in items),
            "captions": len(opened.captions()),
            "splits": Counter(item.split or "none" for item in items),
            **kind_of(opened).summary(opened),
            "run": run and run.name,
        }

    def in_words(value: object) -> str:
        if isinstance(value, Counter):
            return ", ".join(f"{count:,} {name}" for name, count in value.most_common())
        return f"{value:,}" if isinstance(value, int) else str(value or "none")

    report(as_json, summary, "\n".join(f"{name:<17}{in_words(value)}" for name, value in summary.items()))
