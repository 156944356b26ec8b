"""How the points in the 3D view are coloured, and the legend that explains it."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.cloud import per_point
from partlens.project import Part, Segment
from partlens.project.runs import active_run
from partlens.project.taxonomy import PALETTE
from partlens.search.results import SlotOverlay
from partlens.worker.requests import Slots
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.scene import Scene, Shape

UNNAMED = "#9aa1ab"
DUSTBIN = "#5c636e"
_LEGEND_SEGMENTS = 12
_NO_MODEL = "No model has been trained yet. Train one to see its slots and prototypes."


class ColourMode(Enum):
    REAL = "Real"
    SEGMENT = "Segment"
    PART = "Part"
    SLOT = "Slot"
    PROTOTYPE = "Prototype"

    @property
    def needs_model(self) -> bool:
        return self in (ColourMode.SLOT, ColourMode.PROTOTYPE)


class Swatch(NamedTuple):
    text: str
    colour: str


def numbered_colour(number: int) -> str:
    """The colour of a segment or a slot."""
    return PALETTE[number % len(PALETTE)]


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def part_swatch(part_id: str | None, parts: Mapping[str, Part], category: str | None = None) -> Swatch:
    """A part of another category than the given one says which."""
    part = parts.get(part_id or "")
    if part is None:
        return Swatch(part_id or "no part", UNNAMED)
    return Swatch(part.name if category in (None, part.category) else f"{part.category} {part.name}", part.colour)


def segment_swatch(segment: Segment, parts: Mapping[str, Part]) -> Swatch:
    """The segment's part, shown so that a suggestion cannot pass for a label."""
    if segment.status is None:
        return Swatch("unnamed", UNNAMED)
    name, colour = part_swatch(segment.part, parts)
    if segment.status != "suggested":
        return Swatch(name, colour)
    return Swatch(f"{name}?", "#" + bytes(round(0.55 * channel + 0.45 * 225) for channel in rgb(colour)).hex())


class Colouring(QObject):
    changed = Signal()  # `colours()`, `legend()` or `remark` may differ, other than by the scene's `opened`

    def __init__(self, document: Document, scene: Scene, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._scene, self._jobs = document, scene, jobs
        self.mode = ColourMode.PART
        self.overlay: SlotOverlay | None = None
        self._asked = False
        self._run = self._active_run()
        self._forget_overlay()
        scene.opened.connect(self._forget_overlay)
        scene.labels_changed.connect(self._relabel)
        document.parts_changed.connect(self.changed)
        document.changed.connect(self._notice_run)

    def set_mode(self, mode: ColourMode) -> None:
        if mode is not self.mode:
            self.mode = mode
            if mode.needs_model:
                self._asked &= not self.overlay_problem  # choosing the mode again tries again
                self.want_overlay()
            self.changed.emit()

    def want_overlay(self) -> None:
        """Have the model read the open item, unless it has been asked already."""
        if self._run and self._scene.item and not self._asked:
            self._asked, self.overlay_problem = True, ""
            request = Slots(self._document.project.root, self._scene.item.id)
            self._jobs.ask(request, "Reading slots", self._take_overlay, self._take_problem)

    @property
    def remark(self) -> str:
        """Why the points are plain grey, if they are."""
        shape = self._scene.shape
        if shape and self.mode is ColourMode.REAL and shape.colours is None:
            return "This item's file has no colours."
        if shape and self.mode.needs_model and self.overlay is None:
            return self.overlay_problem or "The model is reading this item…"
        return ""

    def colours(self) -> np.ndarray:
        """(N, 3) uint8 for the open shape. Do not change it in place."""
        shape = self._scene.shape
        assert shape is not None
        if self.remark:
            return np.tile(np.array(rgb(UNNAMED), np.uint8), (len(shape.points), 1))
        if self.mode is ColourMode.REAL:
            assert shape.colours is not None
            return shape.colours
        numbers, swatches = self._swatches(shape)
        table = {number: rgb(swatch.colour) for number, swatch in swatches.items()}
        return per_point(numbers, table, rgb(UNNAMED), np.uint8)

    def legend(self) -> list[Swatch]:
        shape = self._scene.shape
        if shape is None or self.remark or self.mode is ColourMode.REAL:
            return []
        swatches = list(dict.fromkeys(self._swatches(shape)[1].values()))
        if self.mode is ColourMode.SEGMENT and len(swatches) > _LEGEND_SEGMENTS:
            return [*swatches[:_LEGEND_SEGMENTS], Swatch(f"and {len(swatches) - _LEGEND_SEGMENTS:,} more", "")]
        return swatches

    def prototype_swatches(self, overlay: SlotOverlay) -> list[Swatch]:
        """In the order of the overlay's prototypes."""
        category = self._scene.item.category if self._scene.item else None
        swatches = [part_swatch(part_id, self._document.parts, category) for part_id in overlay.parts]
        return [*swatches, Swatch("dustbin", DUSTBIN)]

    def _swatches(self, shape: Shape) -> tuple[np.ndarray, dict[int, Swatch]]:
        """Each point's number in this mode, and what the numbers that occur stand for."""
        if self.mode is ColourMode.PART:
            order = {part_id: place for place, part_id in enumerate(self._document.parts)}
            segments = sorted(shape.segments.values(), key=lambda each: order.get(each.part or "", len(order)))
            return shape.point_segments, {
                segment.id: segment_swatch(segment, self._document.parts) for segment in segments
            }
        if self.mode is ColourMode.SEGMENT:
            return shape.point_segments, {
                segment.id: Swatch(segment.name or str(segment.id), numbered_colour(place))
                for place, segment in enumerate(shape.segments.values())
            }
        assert self.overlay is not None
        if self.mode is ColourMode.SLOT:
            numbers = self.overlay.slots
            every = [Swatch(f"slot {slot + 1}", numbered_colour(slot)) for slot in range(len(self.overlay.activation))]
        else:
            numbers, every = self.overlay.prototypes, self.prototype_swatches(self.overlay)
        return numbers, {number: swatch for number, swatch in enumerate(every) if (numbers == number).any()}

    def _relabel(self) -> None:
        if self.mode in (ColourMode.PART, ColourMode.SEGMENT):
            self.changed.emit()

    def _active_run(self) -> str | None:
        with self._document.notices.reporting():
            run = active_run(self._document.project)
            return run.name if run else None
        return None

    def _notice_run(self) -> None:
        run = self._active_run()
        if run != self._run:
            self._run = run
            self._forget_overlay()
            self.changed.emit()

    def _forget_overlay(self) -> None:
        self.overlay, self._asked = None, False
        self.overlay_problem = "" if self._run else _NO_MODEL
        self._jobs.withdraw(Slots)
        if self.mode.needs_model:
            self.want_overlay()

    def _take_overlay(self, overlay: SlotOverlay) -> None:
        self.overlay = overlay
        self.changed.emit()

    def _take_problem(self, reason: str) -> None:
        self.overlay_problem = reason
        self.changed.emit()
