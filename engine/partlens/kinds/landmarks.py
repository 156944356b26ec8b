"""Landmarks: photos with captions and categories, tied to reconstructions, on which concepts are learned."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.exchange.options import ImportOptions, ImportReport
from partlens.kinds.base import Finder, Kind
from partlens.progress import Progress
from partlens.project import Project
from partlens.project.photos import WHOLE, photos_in

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport
    from partlens.exchange.preview import Preview
    from partlens.project.runs import Run

_SCORES = {
    **{"map": "mAP", "map_by_photo": "mAP by photo", "iou": "2D IoU", "precision": "2D precision"},
    **{"recall": "2D recall", "theta": "θ(0.5)", "theta_75": "θ(0.75)", "delta": "Δ(0.5)", "delta_75": "Δ(0.75)"},
    "point_accuracy": "3D accuracy",
    **{f"{name.lower()}@{depth}": f"{name}@{depth}" for name in ("Recall", "S") for depth in (1, 5, 10)},
}


class Landmarks(Kind):
    def recognises(self, sources: Sequence[Path]) -> bool:
        from partlens.formats.sites import holds_sites

        return holds_sites(sources)

    def preview(
        self, project: Project | None, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> "Preview":
        from partlens.landmarks.importing import preview_landmarks

        return preview_landmarks(project, sources, options, progress)

    def import_sources(
        self, project: Project, sources: Sequence[Path], options: ImportOptions, progress: Progress
    ) -> ImportReport:
        from partlens.landmarks.importing import import_landmarks

        return import_landmarks(project, sources, options, progress)

    def summary(self, project: Project) -> dict[str, Any]:
        photos = photos_in(project)
        return {
            "items": len(photos),
            "splits": Counter(photo.item.split or "none" for photo in photos),
            "landmarks": len({photo.landmark for photo in photos}),
            "reconstructions": len(project.items()) - len(photos),
            "missing": sum(photo.missing for photo in photos),
        }

    def split(self, project: Project, table: Path | None, progress: Progress) -> tuple[dict[str, Any], list[str]]:
        from partlens.landmarks.splits import make_splits, set_splits, split_notes

        count, unknown = set_splits(project, table) if table else (make_splits(project), [])
        unseen, notes = split_notes(project)
        return {
            "set": count,
            "unknown_items": unknown,
            "unseen": unseen,
            "splits": self.summary(project)["splits"],
        }, notes

    def label(self, project: Project, table: Path) -> tuple[int, list[str]]:
        from partlens.landmarks.label_table import confirm_concepts

        return confirm_concepts(project, table)

    def review(self, project: Project, top: int | None, progress: Progress) -> list[tuple[dict[str, Any], str]]:
        from partlens.landmarks.review import WORTH_LISTING, rank_photos

        names = {part.id: part.name for part in project.parts(retired=True)}
        rows = [
            {"item": project.item(doubt.item).name, "segment": WHOLE, "kind": "photo"}
            | {"given": names[doubt.given], "suggested": names[doubt.suggested]}
            | {"score": doubt.score, "reason": doubt.reason}
            for doubt in rank_photos(project, progress)[:top]
            if top or doubt.score >= WORTH_LISTING
        ]
        return [(row, "{score:.2f}  {item}: {given} → {suggested}. {reason}".format_map(row)) for row in rows]

    def train(self, project: Project, recipe: Any, resume: bool, progress: Progress) -> "Run":
        from partlens.landmarks.training import train

        return train(project, recipe, resume, progress)

    def apply_run(self, project: Project, source: Project, run: "Run | None", progress: Progress) -> "Run":
        from partlens.landmarks.training import apply_run

        return apply_run(project, source, run, progress)

    def evaluate(
        self, project: Project, split: str, progress: Progress, run: "Run | None", per_query: Path | None
    ) -> dict[str, Any]:
        from partlens.landmarks.evaluation import evaluate

        return evaluate(project, split, progress, run, per_query)

    def scores_in_words(self, scores: dict[str, Any]) -> str:
        groups = scores["seen"], scores["unseen"]
        rows = {title: [each[name] for each in groups] for name, title in _SCORES.items()}
        rows |= {f"AP of {name}": [each["ap"].get(name) for each in groups] for own in groups for name in own["ap"]}
        table = {f"{scores['split']} split": ["seen", "unseen"]}
        table |= {name: [f"{each[name]:,}" for each in groups] for name in ("landmarks", "photos", "labelled")}
        for title, values in rows.items():
            if values != [None, None]:
                table[title] = ["-" if value is None else f"{value:.1f}" for value in values]
        return "\n".join(f"{title:<20}{seen:>8}{unseen:>8}" for title, (seen, unseen) in table.items())

    def finder(self, project: Project) -> Finder:
        from partlens.photos.embedding import CAPTIONS_FOLDER
        from partlens.photos.searcher import PhotoSearcher

        return PhotoSearcher(project, subfolder=CAPTIONS_FOLDER)

    def rebuild(self, project: Project, progress: Progress) -> None:
        from partlens.project.runs import active_run

        if run := active_run(project):
            from partlens.landmarks.training import fill_cache

            fill_cache(project, run, progress)

    def export(
        self, project: Project, out: Path, format: str, overwrite: bool, progress: Progress, suggestions: bool
    ) -> "ExportReport":
        from partlens.landmarks.exporting import export

        return export(project, out, format, overwrite, progress, suggestions)
