"""Shapes: point clouds in segments, whose parts the model's slots learn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.exchange.options import ImportOptions, ImportReport, near_duplicate_lines
from partlens.kinds.base import Finder, Kind
from partlens.progress import Progress
from partlens.project import Project
from partlens.project.conflicts import open_conflicts

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport
    from partlens.exchange.preview import Preview
    from partlens.project.runs import Run

_WORTH_LISTING = 0.2


class Shapes(Kind):
    def recognises(self, sources: Sequence[Path]) -> bool:
        from partlens.formats.discovery import holds_shapes

        return holds_shapes(sources)

    def preview(
        self, project: Project | None, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> "Preview":
        from partlens.exchange.preview import preview_sources

        return preview_sources(
            sources, options, progress, {item.category for item in project.items()} if project else ()
        )

    def import_sources(
        self, project: Project, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> ImportReport:
        from partlens.exchange.importing import import_sources

        return import_sources(project, sources, options, progress)

    def summary(self, project: Project) -> dict[str, Any]:
        query = """SELECT coalesce(status, iif(parts.id IS NULL, 'unnamed', 'suggested')), count(*)
                   FROM segments JOIN items ON items.id = segments.item AND NOT removed
                   LEFT JOIN suggestions ON suggestions.item = segments.item AND segment = segments.id
                   LEFT JOIN parts ON parts.id = suggestions.part AND NOT retired AND parts.category = items.category
                   GROUP BY 1"""
        return {
            "categories": Counter(item.category for item in project.items()),
            "segments": Counter(dict(project.database.execute(query).fetchall())),
        }

    def split(self, project: Project, table: Path | None, progress: Progress) -> tuple[dict[str, Any], list[str]]:
        from partlens.exchange.duplicates import find_near_duplicates
        from partlens.exchange.splits import make_stable_splits, set_splits

        count, unknown = set_splits(project, table) if table else (make_stable_splits(project), [])
        pairs = find_near_duplicates(project, progress=progress)
        facts = {"set": count, "unknown_items": unknown, "near_duplicates": list(map(asdict, pairs))}
        return facts, near_duplicate_lines(pairs)

    def label(self, project: Project, table: Path) -> tuple[int, list[str]]:
        from partlens.exchange.labels import confirm_labels

        return confirm_labels(project, table)

    def review(self, project: Project, top: int | None, progress: Progress) -> list[tuple[dict[str, Any], str]]:
        from partlens.shapes.review import rank_segments

        doubts = [
            {name: getattr(card, name) for name in ("item", "segment", "given", "suggested", "score", "reason", "kind")}
            | ({} if card.rows is None else {"rows": card.rows.tolist()})
            for card in rank_segments(project, progress).likely_wrong(top, 0 if top else _WORTH_LISTING)
        ]
        items = {item.id: item.name for item in project.items_changed_since(0)}
        parts = {part.id: part.name for part in project.parts(retired=True)}
        rows = [
            row
            | {"item": items[row["item"]], "given": parts.get(row["given"]), "suggested": parts.get(row["suggested"])}
            for row in (_conflicts(project) + doubts)[:top]
        ]
        line = "{score:.2f}  {item}  segment {segment}: {given} → {suggested}. {reason}"
        return [(row, line.format_map(row)) for row in rows]

    def train(self, project: Project, recipe: Any, resume: bool, progress: Progress) -> "Run":
        from partlens.training.shapes import train

        return train(project, recipe, resume, progress)

    def apply_run(self, project: Project, source: Project, run: "Run | None", progress: Progress) -> "Run":
        from partlens.training.shapes import apply_run

        return apply_run(project, source, run, progress)

    def evaluate(
        self, project: Project, split: str, progress: Progress, run: "Run | None", per_query: Path | None
    ) -> dict[str, Any]:
        from partlens.search.evaluation import evaluate

        return evaluate(project, split, progress, run, per_query)

    def scores_in_words(self, scores: dict[str, Any]) -> str:
        def interval(name: str, of: str = "") -> str:
            low, high = scores["intervals"][name]
            return f"   (95% interval{of}: {low:.1f} to {high:.1f})"

        lines = [f"{scores['split']} split: {scores['items']:,} shapes, {scores['queries']:,} captions"]
        for way in ("text_to_shape", "shape_to_text"):
            own = "   ".join(f"{name.upper()} {value:5.1f}" for name, value in (scores[way] or {}).items())
            lines.append(f"{way.replace('_', ' '):<16}{own + interval(way, ' of RR@5') if own else 'needs captions'}")
        miou = scores["part_miou"]
        parts = "needs labels, and a model with slots" if miou is None else f"{miou:.1f}{interval('part_miou')}"
        return "\n".join([*lines, f"{'part mIoU':<16}{parts}"])

    def finder(self, project: Project) -> Finder:
        from partlens.search.searcher import Searcher

        return Searcher(project)

    def rebuild(self, project: Project, progress: Progress) -> None:
        from partlens.training.shapes import describe_again

        describe_again(project, progress)
        super().rebuild(project, progress)

    def export(
        self, project: Project, out: Path, format: str, overwrite: bool, progress: Progress, suggestions: bool
    ) -> "ExportReport":
        from partlens.exchange.exporting import export

        return export(project, out, format, overwrite, progress, suggestions)


def _conflicts(project: Project) -> list[dict[str, Any]]:
    return [
        {
            **{"item": each.item, "segment": each.segment},
            **{"given": (each.ours or {}).get("part"), "suggested": (each.theirs or {}).get("part")},
            **{"score": 1.0, "reason": f"{each.author} labelled it differently.", "kind": "conflict"},
        }
        for each in open_conflicts(project.database)
        if each.segment is not None
    ]
