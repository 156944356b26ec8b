"""Importing files, folders and data sets into a project."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.lookup import ItemLookup
from partlens.exchange.segments import settle_segments
from partlens.formats.captions import read_captions
from partlens.formats.discovery import discover
from partlens.formats.shape import MESH_POINTS, ReadOptions
from partlens.progress import Progress, silent, track_batches
from partlens.project import NewItem, Project
from partlens.project.taxonomy import built_in_parts, find_part, new_part


@dataclass(frozen=True)
class ImportOptions:
    category: str | None = None
    parts: Sequence[str] = ()  # the names of label numbers 0, 1, ...
    captions: Sequence[Path] = ()
    taxonomy: Path | None = None
    up: str | None = None
    level: int | None = None  # of PartNet's hierarchy
    mesh_points: int = MESH_POINTS


@dataclass(frozen=True)
class Refusal:
    source: str
    reason: str


@dataclass
class ImportReport:
    imported: int = 0
    already_there: int = 0
    captions: int = 0
    refused: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return f"Imported {self.imported:,} shapes and {self.captions:,} captions."


def import_sources(
    project: Project,
    sources: Sequence[str | Path],
    options: ImportOptions = ImportOptions(),  # noqa: B008 (frozen)
    progress: Progress = silent,
) -> ImportReport:
    report = ImportReport()
    found = discover([Path(source).absolute() for source in sources], ReadOptions(options.level, options.mesh_points))
    names = {item.name for item in project.items()}
    parts = {}
    for entries in track_batches(found.entries, 1000, "Importing", progress):
        batch = []
        for entry in entries:
            if entry.name in names:
                report.already_there += 1
                continue
            try:
                shape = entry.read()
                shape = settle_segments(shape, shape.label_names or dict(enumerate(options.parts)))
            except InputError as error:
                report.refused.append(Refusal(str(entry.path), str(error)))
                continue
            category = options.category or shape.category or "object"
            if category not in parts:
                parts[category] = project.parts(category) or built_in_parts(category)
            labels = {}
            for segment, name in shape.segment_parts.items():
                if not (part := find_part(parts[category], name)):
                    parts[category].append(part := new_part(category, name, parts[category]))
                labels[segment] = part.id
            batch.append(
                NewItem(
                    entry.name,
                    category,
                    shape.cloud,
                    shape.segments,
                    labels,
                    shape.segment_names,
                    split=shape.split,
                    source=str(entry.path),
                )
            )
        project.add_parts(part for each in parts.values() for part in each)
        report.imported += len(project.add_items(batch))
    find = ItemLookup(project.items())
    for path in dict.fromkeys(path.resolve() for path in [*options.captions, *found.captions]):
        rows = [(find(row.item), row.text, row.model) for row in read_captions(path)]
        report.captions += project.add_captions(row for row in rows if row[0])
    return report
