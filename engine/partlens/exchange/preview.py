"""A quick look at what an import would bring, before anything is stored."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from partlens.cloud import Orientation
from partlens.exchange.categories import UNKNOWN
from partlens.exchange.options import ImportOptions, Refusal, counted, listed
from partlens.exchange.plan import Plan
from partlens.exchange.segments import source_label
from partlens.geometry.neighbourhoods import sample_rows
from partlens.progress import Progress, silent
from partlens.traits import TRAITS

_SAMPLES = 6
_SAMPLE_POINTS = 4096
_LARGEST_SAMPLE_FILE = 32 << 20


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    points: np.ndarray  # (N, 3) float32, upright
    colours: np.ndarray | None  # (N, 3) uint8
    segments: np.ndarray  # (N,) int32
    orientation: Orientation


@dataclass(frozen=True)
class Preview:
    items: int
    layouts: dict[str, int]  # shapes by format or data set
    categories: dict[str, int]  # as far as it is known without reading every file
    captions: list[Path]
    refused: list[Refusal]  # likewise
    samples: list[Sample]
    unnamed_labels: list[int]  # label numbers in the samples that `ImportOptions.parts` could name
    kind: str = "shapes"
    pictures: list[tuple[str, bytes]] = field(default_factory=list)  # a few photos: a name and a working copy
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        layouts = ", ".join(f"{count:,} {name}" for name, count in self.layouts.items())
        noun = TRAITS[self.kind].noun
        lines = [f"Found {counted(self.items, noun)}: {layouts}." if self.items else f"Found no {noun}s."]
        if self.categories:
            lines.append(f"Category: {', '.join(self.categories)}.")
        if ups := dict.fromkeys(sample.orientation.up.upper() for sample in self.samples):
            lines[-1] += f" Up axis: {', '.join(ups)}."
        if UNKNOWN in self.categories:
            lines.append("Name the category, such as chair or table, to have shapes stood upright and parts suggested.")
        if self.captions:
            lines.append(f"Captions: {', '.join(path.name for path in self.captions[:5])}.")
        if self.unnamed_labels:
            lines.append(f"Label numbers without a part: {', '.join(map(str, self.unnamed_labels[:20]))}.")
        return "\n".join(
            lines + self.notes + listed([f"Cannot use {each.source}: {each.reason}" for each in self.refused], 3)
        )


def preview_sources(
    sources: Sequence[str | Path],
    options: ImportOptions | None = None,
    progress: Progress = silent,
    categories: Collection[str] = (),
) -> Preview:
    """Lists every file but reads only a few small ones. `categories` are those that the project already has."""
    plan = Plan(sources, options or ImportOptions(), categories, progress)
    if any(entry.layout == "NRRD" for entry in plan.entries):
        plan.read_captions()
    spread = plan.entries[:: max(len(plan.entries) // _SAMPLES, 1)]
    small = [each for each in spread if "HDF5" in each.layout or each.path.stat().st_size <= _LARGEST_SAMPLE_FILE]
    batch = [(entry, shape) for entry, shape in plan.read(small[:_SAMPLES]) if shape]
    samples, unnamed = [], set()
    for (entry, _), shape in zip(batch, plan.completed(batch), strict=True):
        assert shape.segments is not None
        cloud, rows = shape.cloud, sample_rows(shape.cloud.points, _SAMPLE_POINTS)
        colours = None if cloud.colours is None else cloud.colours[rows]
        points = cloud.upright(shape.orientation, cloud.points[rows])
        samples.append(Sample(entry.name, points, colours, shape.segments[rows], shape.orientation))
        unnamed |= {source_label(name) for each, name in shape.segment_names.items() if each not in shape.segment_parts}
    read = {(entry.path, entry.name): shape.category for entry, shape in batch}
    return Preview(
        len(plan.entries),
        dict(Counter(entry.layout for entry in plan.entries).most_common()),
        dict(Counter(plan.category(each, read.get((each.path, each.name))) for each in plan.entries).most_common()),
        plan.caption_files,
        plan.refused,
        samples,
        sorted(number for number in unnamed if number is not None),
    )
