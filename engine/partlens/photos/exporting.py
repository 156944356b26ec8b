"""Writing photos and their captions out for other programs."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image

from partlens.errors import InputError
from partlens.exchange.exporting import ExportReport, check_free, destination, staged
from partlens.exchange.options import counted
from partlens.exchange.outgoing import file_names
from partlens.files import written_whole
from partlens.formats.photo_sets import PEDES_LIST, PEDES_PHOTOS, write_pedes
from partlens.formats.tables import write_table
from partlens.photos.splits import groups_of, sound_splits
from partlens.progress import Progress, silent, track
from partlens.project import SPLITS, Caption, Project
from partlens.project.photos import Photo, photo_bytes, photos_in


def export(
    project: Project, out: str | Path, format: str, overwrite: bool = False, progress: Progress = silent
) -> ExportReport:
    """Write every photo that has not been removed. Nothing appears at `out` until all of it is written."""
    out, photos = destination(project, out, format), photos_in(project)
    if not photos:
        raise InputError("The project has no photos to export.")
    captions = defaultdict(list)
    for caption in project.captions():
        captions[caption.item].append(caption)
    if format == "cuhk-pedes":
        return _write_pedes(project, photos, captions, out, overwrite, progress)
    rows = (
        (photo.item.name, text, model or "", photo.identity or "", photo.item.split or "")
        for photo in photos
        for text, model in [(each.text, each.model) for each in captions[photo.item.id]] or [("", None)]
    )
    check_free([out], overwrite)
    with written_whole(out) as partial:
        write_table(partial, ("item", "caption", "written_by", "identity", "split"), rows)
    return ExportReport(str(out), len(photos), 0, noun="photo")


def _write_pedes(
    project: Project,
    photos: Sequence[Photo],
    captions: Mapping[int, Sequence[Caption]],
    out: Path,
    overwrite: bool,
    progress: Progress,
) -> ExportReport:
    splits, stems = sound_splits(photos), file_names(photo.item for photo in photos)
    # The benchmark's readers use the ids of the train split as class numbers, so those come first, from 1.
    rows = sorted(zip(photos, groups_of(photos).tolist(), strict=True), key=lambda r: SPLITS.index(splits[r[0].item]))
    numbers: dict[int, int] = {}
    records, changed = [], 0
    with staged(out, [PEDES_LIST], overwrite) as stage:
        (stage / PEDES_PHOTOS).mkdir()
        for photo, group in track(rows, "Exporting", progress):
            data, item = photo_bytes(project, photo), photo.item
            suffix = str(Image.open(io.BytesIO(data)).format).lower()
            name = f"{stems[item.id]}.{'jpg' if suffix in ('jpeg', 'mpo') else suffix}"
            check_free([out / PEDES_PHOTOS / name], overwrite)
            (stage / PEDES_PHOTOS / name).write_bytes(data)
            texts = [caption.text for caption in captions[item.id]]
            records.append((name, numbers.setdefault(group, len(numbers) + 1), splits[item], texts))
            changed += item.content != item.geometry
        write_pedes(stage / PEDES_LIST, records)
    report = ExportReport(str(out), len(photos), 0, noun="photo")
    if given := sum(item.split != split for item, split in splits.items()):
        report.notes.append(f"Written with the split that 'partlens split' would give: {counted(given, 'photo')}.")
    if changed:
        report.notes.append(f"Written as the project's upright, smaller copy: {counted(changed, 'photo')}.")
    return report
