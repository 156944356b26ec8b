"""Landmarks: photos with captions and categories, tied to reconstructions, on which concepts are learned."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.exchange.options import ImportOptions, ImportReport
from partlens.kinds.shapes import Shapes
from partlens.progress import Progress
from partlens.project import Project
from partlens.project.photos import photos_in

if TYPE_CHECKING:
    from partlens.exchange.preview import Preview


class Landmarks(Shapes):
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
