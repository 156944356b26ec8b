"""Writing a project out for other programs."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from partlens.cloud import per_point
from partlens.errors import InputError
from partlens.exchange.linking import write_linked
from partlens.exchange.options import counted
from partlens.exchange.outgoing import Outgoing, file_names
from partlens.files import scratch_for, written_whole
from partlens.formats import shapenetpart
from partlens.formats.ply import write_ply
from partlens.formats.tables import write_table
from partlens.progress import Progress, silent, track
from partlens.project import SPLITS, Project
from partlens.project.taxonomy import find_part
from partlens.traits import TRAITS

FORMATS = TRAITS["shapes"].formats
_CAPTIONS_FILE = "captions.csv"
_FIRST_FREE_LABEL = 50


@dataclass
class ExportReport:
    out: str
    items: int
    suggested: int  # segments whose part is only a suggestion
    notes: list[str] = field(default_factory=list)
    noun: str = "shape"  # for one of the items

    def summary(self) -> str:
        unchecked = f"The parts of {counted(self.suggested, 'segment')} are suggestions that nobody has confirmed."
        written = f"Exported {counted(self.items, self.noun)} to {self.out}."
        return "\n".join([f"{written} {unchecked}" if self.suggested else written, *self.notes])


def export(
    project: Project,
    out: str | Path,
    format: str,
    overwrite: bool = False,
    progress: Progress = silent,
    suggestions: bool = True,
) -> ExportReport:
    """Write every item that has not been removed. Nothing appears at `out` until all of it is written."""
    out = destination(project, out, format)
    data = Outgoing(project, suggestions)
    if not data.items:
        raise InputError("The project has no shapes to export.")
    suggested = 0 if format == "captions" else sum(len(data.suggested(item)) for item in data.items)
    report = ExportReport(str(out), len(data.items), suggested)
    if FORMATS[format].suffix:
        check_free([out], overwrite)
        with written_whole(out) as partial:
            if format == "hdf5":
                report.notes = write_linked(data, partial, progress)
            elif format == "segments":
                _write_segments(data, partial)
            else:
                _write_captions(data, partial, {item.id: item.name for item in data.items})
    else:
        write = _write_plys if format == "ply" else _write_shapenetpart
        if left_out := write(data, out, overwrite, progress):
            report.notes.append(f"These columns hold text, which only hdf5 keeps: {', '.join(sorted(left_out))}.")
    return report


def destination(project: Project, out: str | Path, format: str) -> Path:
    """Refuses a format that the project's kind lacks, and a place that is the project's own."""
    if format not in (formats := TRAITS[project.kind].formats):
        raise InputError(f"'{format}' is not an export format. Use one of: {', '.join(formats)}.")
    out = Path(out).resolve()
    if out.is_relative_to(project.root / "shards") or (out.parent == project.root and out.suffix == ".sqlite"):
        raise InputError(f"{out} belongs to the project itself. Export somewhere else.")
    return out


def check_free(paths: Sequence[Path], overwrite: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder, and a file has to be written there. Choose another name.")
        if path.exists() and not overwrite:
            raise FileInTheWay(f"{path} already exists. Choose another place, or allow it with --overwrite.")


class FileInTheWay(InputError):
    """The export would replace a file, and was not allowed to."""


@contextmanager
def staged(out: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write `names` into, and move its files to `out` once they are all on disk."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and this format needs a folder.")
    check_free([out / name for name in names], overwrite)
    with scratch_for(out, inside=out.exists()) as stage:
        stage.mkdir()
        yield stage
        files = [path for path in stage.rglob("*") if path.is_file()]
        for path in files:
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if not out.exists():
            stage.rename(out)
            return
        for path in files:
            target = out / path.relative_to(stage)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


def _write_segments(data: Outgoing, path: Path) -> None:
    rows = []
    for item in data.items:
        for segment in data.segments[item.id]:
            part = data.part(segment)
            status = segment.status if part or segment.status == "confirmed" else ""
            rows.append((item.name, segment.id, part.name if part else "", status, item.split or ""))
    write_table(path, ("item", "segment", "part", "status", "split"), rows)


def _write_captions(data: Outgoing, path: Path, names: Mapping[int, str]) -> None:
    rows = ((names[item.id], text, model or "") for item in data.items for text, model in data.captions[item.id])
    write_table(path, ("item", "caption", "written_by"), rows)


def _write_plys(data: Outgoing, out: Path, overwrite: bool, progress: Progress) -> set[str]:
    stems, has_captions = file_names(data.items), any(data.captions.values())
    left_out = set()
    with staged(out, [f"{stem}.ply" for stem in stems.values()] + [_CAPTIONS_FILE] * has_captions, overwrite) as stage:
        for item in track(data.items, "Exporting", progress):
            left_out.update(write_ply(stage / f"{stems[item.id]}.ply", data.shape(item)))
        if has_captions:
            _write_captions(data, stage / _CAPTIONS_FILE, stems)
    return left_out


def _write_shapenetpart(data: Outgoing, out: Path, overwrite: bool, progress: Progress) -> set[str]:
    stems, has_captions = file_names(data.items), any(data.captions.values())
    folders = {
        category: shapenetpart.CATEGORIES[category][0] if category in shapenetpart.CATEGORIES else f"{90_000_000 + at}"
        for at, category in enumerate(data.taxonomy)
    }
    numbers, legend = _shapenetpart_numbers(data)
    places = {item.id: f"{folders[item.category]}/{stems[item.id]}" for item in data.items}
    texts = {
        shapenetpart.SPLIT_FILE.format(split): json.dumps(
            [f"shape_data/{places[item.id]}" for item in data.items if item.split == split]
        )
        for split in SPLITS
    }
    # Other people's readers split these lines at any white space.
    titles = {category: re.sub(r"\s", "_", category).capitalize() for category in folders}
    texts[shapenetpart.CATEGORY_FILE] = "".join(f"{titles[name]}\t{folder}\n" for name, folder in folders.items())
    names = [*texts, shapenetpart.PARTS_FILE, *(f"{place}.txt" for place in places.values())]
    left_out = set()
    with staged(out, names + [_CAPTIONS_FILE] * has_captions, overwrite) as stage:
        for item in track(data.items, "Exporting", progress):
            shape = data.shape(item)
            assert shape.segments is not None
            by_segment = {segment: numbers[part.id] for segment, part in data.segment_parts(item).items()}
            labels = per_point(shape.segments, by_segment, -1, np.int32)
            left_out.update(shapenetpart.write_shapenetpart(stage / f"{places[item.id]}.txt", shape, labels))
        for name, text in texts.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text, encoding="utf-8")
        write_table(stage / shapenetpart.PARTS_FILE, ("category", "label", "part"), legend)
        if has_captions:
            _write_captions(data, stage / _CAPTIONS_FILE, stems)
    return left_out


def _shapenetpart_numbers(data: Outgoing) -> tuple[dict[str, int], list[tuple[str, int, str]]]:
    """ShapeNetPart's own numbers where it has the part or its fallback, and numbers from 50 on for the others."""
    numbers: dict[str, int] = {}
    legend, free = [], count(_FIRST_FREE_LABEL)
    for category, parts in data.taxonomy.items():
        standard = shapenetpart.label_numbers(category).items()
        numbers |= {part.id: number for number, name in standard if (part := find_part(parts, name))}
        for part in parts:
            if part.id not in numbers and part.fallback in numbers:
                numbers[part.id] = numbers[part.fallback]
            else:
                numbers[part.id] = numbers[part.id] if part.id in numbers else next(free)
                legend.append((category, numbers[part.id], part.name))
    return numbers, legend
