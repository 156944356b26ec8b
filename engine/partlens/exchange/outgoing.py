"""A project's items as shapes to write out, with numbers for their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from unicodedata import normalize

import numpy as np

from partlens.cloud import per_point
from partlens.exchange.numbering import label_numbers
from partlens.exchange.segments import source_label
from partlens.formats.shape import Shape
from partlens.project import Item, Part, Project, Segment
from partlens.shapes.built import current_captions

_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]|conin\$|conout\$) *(\..*)?")


class Outgoing:
    """The items, labels and captions at one moment. Suggested parts count only if `suggestions` is set."""

    def __init__(self, project: Project, suggestions: bool) -> None:
        self.project = project
        self.items = project.items()
        self.parts = {part.id: part for part in project.parts(retired=True)}
        self.segments = project.all_segments()
        self.suggestions = suggestions
        self.captions = defaultdict(list)
        for caption in current_captions(project):
            self.captions[caption.item].append((caption.text, caption.model))
        unnamed: dict[str, set[int]] = {item.category: set() for item in self.items}
        for item in self.items:
            unnamed[item.category] |= set(self._unnamed_labels(item).values())
        self.taxonomy = {category: project.parts(category) for category in unnamed}
        self.numbers: dict[str, int] = {}
        for category, parts in self.taxonomy.items():
            self.numbers |= label_numbers(project, parts, unnamed[category])

    def part(self, segment: Segment) -> Part | None:
        part_id = segment.part if self.suggestions else segment.label
        return self.parts[part_id] if part_id and not self.parts[part_id].retired else None

    def segment_parts(self, item: Item) -> dict[int, Part]:
        return {segment.id: part for segment in self.segments[item.id] if (part := self.part(segment))}

    def suggested(self, item: Item) -> list[int]:
        return [each.id for each in self.segments[item.id] if each.status == "suggested" and self.part(each)]

    def shape(self, item: Item) -> Shape:
        segments, parts = self.project.point_segments(item), self.segment_parts(item)
        labels = self._unnamed_labels(item) | {segment: self.numbers[part.id] for segment, part in parts.items()}
        return Shape(
            self.project.cloud(item, with_fields=True),
            segments,
            per_point(segments, labels, -1, np.int32),
            label_names={self.numbers[part.id]: part.name for part in self.taxonomy[item.category]},
            segment_names={segment.id: segment.name for segment in self.segments[item.id]},
            segment_parts={segment: part.name for segment, part in parts.items()},
            suggested=self.suggested(item),
            captions=self.captions[item.id],
            category=item.category,
            split=item.split,
            up=item.up,
            turns=item.turns,
        )

    def _unnamed_labels(self, item: Item) -> dict[int, int]:
        """Label numbers that came in and that nobody has named go out as they came."""
        open_segments = (each for each in self.segments[item.id] if each.status != "confirmed" and not self.part(each))
        return {each.id: number for each in open_segments if (number := source_label(each.name)) is not None}


def file_names(items: Iterable[Item]) -> dict[int, str]:
    """A stem for each item that is safe, and different from the others, on every system."""
    stems: dict[int, str] = {}
    taken: set[str] = set()
    for item in items:
        safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", item.name).encode()[:200].decode(errors="ignore")
        safe = f"_{safe}" if _RESERVED_ON_WINDOWS.fullmatch(safe) else safe
        choices = (safe if number == 1 else f"{safe}_{number}" for number in count(1))
        stems[item.id] = next(stem for stem in choices if _on_disk(stem) not in taken)
        taken.add(_on_disk(stems[item.id]))
    return stems


def _on_disk(name: str) -> str:
    """macOS and Windows take these for the same name."""
    return normalize("NFD", name.upper()).casefold()
