"""Writing out the concepts of a landmark project: labelled clouds, and a mask for each photo."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from partlens.errors import InputError
from partlens.exchange.exporting import ExportReport, destination, staged
from partlens.exchange.options import counted
from partlens.exchange.outgoing import file_names
from partlens.formats.ply import write_ply
from partlens.formats.shape import Shape
from partlens.formats.tables import write_table
from partlens.landmarks.concepts import concepts_in
from partlens.landmarks.numbering import numbers_of
from partlens.landmarks.paint import PhotoPaint
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.segmentation import PHI, Segmentation, blank, painted_points, size_within, spread
from partlens.landmarks.sources import Source, source_of
from partlens.landmarks.splits import corrected_landmarks
from partlens.landmarks.truth import IGNORED
from partlens.progress import Progress, silent, track
from partlens.project import Item, Part, Project
from partlens.project.photos import Photo, photos_in

_LEGEND_FILE = "legend.csv"
_PHOTOS_FILE = "masks.csv"
_FINEST = 1024  # pixels; a larger mask is enlarged from this


def export(
    project: Project,
    out: str | Path,
    format: str,
    overwrite: bool = False,
    progress: Progress = silent,
    suggestions: bool = True,
) -> ExportReport:
    """Paint, over what the model finds. Without `suggestions`, the paint alone."""
    out, concepts = destination(project, out, format), concepts_in(project)
    source = source_of(project) if suggestions and concepts else None
    write = _write_clouds if format == "ply" else _write_masks
    report = write(project, concepts, source, out, overwrite, progress)
    if source:
        report.notes.append(f"What is not painted comes from {source.title}, where its confidence exceeds {PHI}.")
    elif not corrected_landmarks(project):
        report.notes.append("Nothing in it has a concept. Paint some, or name some and export with suggestions.")
    return report


def _write_clouds(
    project: Project, concepts: Sequence[Part], source: Source | None, out: Path, overwrite: bool, progress: Progress
) -> ExportReport:
    items, numbers = [each.item for each in reconstructions_in(project)], numbers_of(concepts)
    if not items:
        raise InputError("The project has no reconstruction to export.")
    names = [f"{stem}.ply" for stem in file_names(items).values()]
    with staged(out, [*names, _LEGEND_FILE], overwrite) as stage:
        for name, item in zip(names, track(items, "Exporting", progress), strict=True):
            found, cloud = _points(project, item, source, progress), project.cloud(item, with_fields=True)
            shape = Shape(
                replace(cloud, fields={"confidence": found.confidence, "painted": found.painted, **cloud.fields}),
                project.point_segments(item),
                np.array([*numbers, -1], np.int32)[found.at()],
                label_names={number: concept.name for number, concept in zip(numbers, concepts, strict=True)},
            )
            write_ply(stage / name, shape)
        _write_legend(stage, concepts, [(-1, "none", "")])
    return ExportReport(str(out), len(items), 0, noun="reconstruction")


def _points(project: Project, item: Item, source: Source | None, progress: Progress) -> Segmentation:
    if not source:
        return painted_points(project, item)
    from partlens.landmarks.lifting import lift_points

    return lift_points(project, item, progress, source)


def _write_masks(
    project: Project, concepts: Sequence[Part], source: Source | None, out: Path, overwrite: bool, progress: Progress
) -> ExportReport:
    every = photos_in(project)
    photos, numbers = [photo for photo in every if not photo.missing], numbers_of(concepts)
    if not photos:
        raise InputError("The project has no photo to export a mask for.")
    palette = np.zeros((256, 3), np.uint8)
    for number, colour in [*zip(numbers, (concept.colour for concept in concepts), strict=True), (IGNORED, "white")]:
        palette[number] = ImageColor.getrgb(colour)
    names = [f"{stem}.png" for stem in file_names(photo.item for photo in photos).values()]
    paint = PhotoPaint(project, [concept.id for concept in concepts])
    with staged(out, [*names, _LEGEND_FILE, _PHOTOS_FILE], overwrite) as stage:
        for name, photo, found in zip(names, photos, _pixels(project, photos, source, progress), strict=True):
            found = found.under(paint.over(photo.item, *size_within(photo, _FINEST)))
            unknown = (found.at() != found.labels) | (~found.painted & (not source))
            mask = Image.fromarray(np.where(unknown, IGNORED, np.array([*numbers, 0], np.uint8)[found.labels]))
            mask = mask.resize((photo.width, photo.height), Image.Resampling.NEAREST)
            mask.putpalette(palette.tobytes())
            mask.save(stage / name)
        _write_legend(stage, concepts, [(0, "background", "#000000"), (IGNORED, "ignore", "#ffffff")])
        rows = [
            (name, each.item.name, each.landmark, each.item.source) for name, each in zip(names, photos, strict=True)
        ]
        write_table(stage / _PHOTOS_FILE, ("mask", "item", "landmark", "source"), rows)
    missing = len(every) - len(photos)
    notes = [f"Left out, because their files were missing at import: {counted(missing, 'photo')}."] * bool(missing)
    return ExportReport(str(out), len(photos), 0, notes, "mask")


def _pixels(
    project: Project, photos: Sequence[Photo], source: Source | None, progress: Progress
) -> Iterator[Segmentation]:
    if not source:
        return (blank((), *size_within(photo, _FINEST)[::-1]) for photo in track(photos, "Exporting", progress))
    from partlens.landmarks.lifting import score_grids

    grids = zip(track(photos, "Exporting", progress), score_grids(project, source, photos, progress), strict=True)
    return (spread(source, grid, *size_within(photo, _FINEST)) for photo, grid in grids)


def _write_legend(folder: Path, concepts: Sequence[Part], others: list[tuple[int, str, str]]) -> None:
    rows = [(number, each.name, each.colour) for number, each in zip(numbers_of(concepts), concepts, strict=True)]
    write_table(folder / _LEGEND_FILE, ("label", "concept", "colour"), sorted(rows + others))
