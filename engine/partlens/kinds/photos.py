"""Photos with captions and identities, ranked by a description."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.errors import InputError
from partlens.exchange.options import ImportOptions, ImportReport
from partlens.kinds.base import Finder, Kind
from partlens.progress import Progress
from partlens.project import Project

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport
    from partlens.exchange.preview import Preview
    from partlens.project.runs import Run


class Photos(Kind):
    def recognises(self, sources: Sequence[Path]) -> bool:
        from partlens.formats.photo_sets import holds_photos

        return holds_photos(sources)

    def preview(
        self, project: Project | None, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> "Preview":
        from partlens.photos.importing import preview_photos

        return preview_photos(sources, options, progress)

    def import_sources(
        self, project: Project, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> ImportReport:
        from partlens.photos.importing import import_photos

        return import_photos(project, sources, options, progress)

    def summary(self, project: Project) -> dict[str, Any]:
        query = """SELECT count(DISTINCT identity), count(*) FILTER (WHERE item NOT IN (SELECT item FROM captions))
                   FROM photos JOIN items ON id = item WHERE NOT removed"""
        return dict(zip(("identities", "uncaptioned"), project.database.execute(query).fetchone(), strict=True))

    def split(self, project: Project, table: Path | None, progress: Progress) -> tuple[dict[str, Any], list[str]]:
        from partlens.photos.splits import make_splits, set_splits

        count, unknown = set_splits(project, table) if table else (0, [])
        more, notes = make_splits(project, only_join=bool(table))
        return {"set": count + more, "unknown_items": unknown}, notes

    def label(self, project: Project, table: Path) -> tuple[int, list[str]]:
        from partlens.exchange.labels import set_identities

        return set_identities(project, table)

    def review(self, project: Project, top: int | None, progress: Progress) -> list[tuple[dict[str, Any], str]]:
        from partlens.photos.review import rank_captions

        if len(project.items()) < 3 or not project.captions():
            raise InputError("The review needs captions, and at least three photos to compare them with.")
        rows = [
            {
                **{"item": project.item(doubt.caption.item).name, "segment": None, "given": doubt.caption.text},
                "suggested": doubt.better_caption and doubt.better_caption.text,
                "better_photo": doubt.better_photo and project.item(doubt.better_photo).name,
                **{"score": doubt.score, "reason": doubt.reason, "kind": "caption"},
            }
            for doubt in rank_captions(project, progress, top)
        ]
        return [(row, '{score:.2f}  {item}  "{given}" {reason}'.format_map(row)) for row in rows]

    def train(self, project: Project, recipe: Any, resume: bool, progress: Progress) -> "Run":
        from partlens.photos.training import train

        return train(project, recipe, resume, progress)

    def apply_run(self, project: Project, source: Project, run: "Run | None", progress: Progress) -> "Run":
        from partlens.photos.training import apply_run

        return apply_run(project, source, run, progress)

    def evaluate(
        self, project: Project, split: str, progress: Progress, run: "Run | None", per_query: Path | None
    ) -> dict[str, Any]:
        from partlens.photos.evaluation import evaluate

        return evaluate(project, split, progress, run, per_query)

    def scores_in_words(self, scores: dict[str, Any]) -> str:
        titles = {"rank1": "Rank-1", "rank5": "Rank-5", "rank10": "Rank-10", "map": "mAP", "minp": "mINP"}
        low, high = scores["intervals"]["rank1"]
        return (
            f"{scores['split']} split: {scores['items']:,} photos, {scores['queries']:,} captions\n"
            + "   ".join(f"{title} {scores[name]:.1f}" for name, title in titles.items())
            + f"   (95% interval of Rank-1: {low:.1f} to {high:.1f})"
        )

    def finder(self, project: Project) -> Finder:
        from partlens.photos.searcher import PhotoSearcher

        return PhotoSearcher(project)

    def export(
        self, project: Project, out: Path, format: str, overwrite: bool, progress: Progress, suggestions: bool
    ) -> "ExportReport":
        from partlens.photos.exporting import export

        return export(project, out, format, overwrite, progress)
