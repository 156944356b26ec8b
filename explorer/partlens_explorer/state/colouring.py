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
from partlens.search.readings import SlotOverlay
from partlens.search.scored_parts import folding, parts_told_apart
from partlens.worker.requests import Slots
from partlens_explorer.state.document import Document
from partlens_explorer.state.heat import faded, heat, heat_name
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.scene import Scene, Shape

UNNAMED = "#9aa1ab"
DUSTBIN = "#5c636e"
_AGREEMENT = (("as labelled", "#c9ced6"), ("seen as another part", "#d55e00"), ("no label", DUSTBIN))
_LEGEND_SEGMENTS = 12
_NO_MODEL = "No model has been trained yet. Train one to see its slots and prototypes."


class ColourMode(Enum):
    REAL = "Real"
    SEGMENT = "Segment"
    PART = "Part"
    SLOT = "Slot"
    PROTOTYPE = "Prototype"
    ATTENTION = "Attention"
    DUSTBIN = "Dustbin"
    UNCERTAINTY = "Uncertainty"
    DISAGREEMENT = "Disagreement"

    @property
    def needs_model(self) -> bool:
        return self not in (ColourMode.REAL, ColourMode.SEGMENT, ColourMode.PART)


_HEAT_MEANINGS = {
    ColourMode.ATTENTION: "of the attention goes to slot {slot}",
    ColourMode.DUSTBIN: "goes to the dustbin",
    ColourMode.UNCERTAINTY: "of the greatest possible entropy",
}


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
    lit = Signal()  # only `colours()` differs

    def __init__(self, document: Document, scene: Scene, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._scene, self._jobs = document, scene, jobs
        self.mode = ColourMode.PART
        self.overlay: SlotOverlay | None = None
        self._asked = False
        self.slot, self.iteration = 0, -1
        self._strengths: np.ndarray | None = None
        self._told_apart: set[str] | None = None
        self._run = self._active_run()
        self._forget_overlay()
        scene.opened.connect(self._forget_overlay)
        scene.labels_changed.connect(self._relabel)
        document.parts_changed.connect(self.changed)
        document.changed.connect(self._notice_run)

    @property
    def has_model(self) -> bool:
        return self._run is not None

    def set_mode(self, mode: ColourMode) -> None:
        if mode is not self.mode:
            self.mode = mode
            if mode.needs_model:
                self._asked &= not self.overlay_problem  # choosing the mode again tries again
                self.want_overlay()
            self.changed.emit()

    def choose(self, slot: int | None = None, iteration: int | None = None) -> None:
        """The slot that the heat map shows, or the iteration of attention that every overlay shows."""
        self.slot = self.slot if slot is None else slot
        self.iteration = self.iteration if iteration is None else iteration
        self.changed.emit()

    def light(self, strengths: np.ndarray | None) -> None:
        """Fade the points whose nearest sampled point has a low strength."""
        if strengths is not None or self._strengths is not None:
            self._strengths = strengths
            self.lit.emit()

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
        colours = self._plain_colours()
        if self.overlay is None or self._strengths is None:
            return colours
        return faded(colours, self.overlay.spread(self._strengths, 0))

    def heat_values(self) -> np.ndarray:
        """For each sampled point, in a mode that is a heat map."""
        assert self.overlay is not None
        if self.mode is ColourMode.ATTENTION:
            return self.overlay.points.attention[self.iteration, self.slot]
        chances = self.overlay.points.chances(self.iteration)
        if self.mode is ColourMode.DUSTBIN:
            return chances[:, -1]
        return -(chances * np.log(chances + 1e-12)).sum(axis=1) / np.log(max(chances.shape[1], 2))

    def _plain_colours(self) -> np.ndarray:
        shape = self._scene.shape
        assert shape is not None
        if self.overlay and self.mode in _HEAT_MEANINGS:
            return self.overlay.spread(heat(self.heat_values()), 0)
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
        if self.mode in _HEAT_MEANINGS:
            scale = [Swatch(f"{value:.0%}", heat_name(value)) for value in (0, 0.5, 1)]
            return [*scale, Swatch(_HEAT_MEANINGS[self.mode].format(slot=self.slot + 1), "")]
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
            numbers = self.overlay.slots(self.iteration)
            names = [swatch.text for swatch in self.prototype_swatches(self.overlay)]
            every = [
                Swatch(f"slot {slot + 1}: {names[weights.argmax()]}", numbered_colour(slot))
                for slot, weights in enumerate(self.overlay.points.assignment)
            ]
        elif self.mode is ColourMode.PROTOTYPE:
            numbers, every = self.overlay.prototypes(self.iteration), self.prototype_swatches(self.overlay)
        else:
            numbers = self._disagreement(shape, self.overlay)
            shares = np.bincount(numbers, minlength=len(_AGREEMENT)) / len(numbers)
            every = [
                Swatch(f"{text}: {share:.1%}", colour) for (text, colour), share in zip(_AGREEMENT, shares, strict=True)
            ]
        return numbers, {number: swatch for number, swatch in enumerate(every) if (numbers == number).any()}

    def _disagreement(self, shape: Shape, overlay: SlotOverlay) -> np.ndarray:
        """Each point's place in `_AGREEMENT`."""
        if self._told_apart is None:
            self._told_apart = {part.id for part in parts_told_apart(self._document.project)}
        used = {segment.label for segment in shape.segments.values()}
        parts = [part for part in self._scene.parts if part.id in self._told_apart or part.id in used]
        if not parts:
            return np.full(len(shape.points), 2)
        chances = overlay.points.chances(self.iteration) @ folding(self._document.project, overlay.parts, parts)
        places: dict[str | None, int] = {part.id: place for place, part in enumerate(parts)}
        labelled = {segment.id: places.get(segment.label, -1) for segment in shape.segments.values()}
        labels = per_point(shape.point_segments, labelled, -1, np.int16)
        return np.where((labels < 0) | (overlay.nearest < 0), 2, labels != overlay.spread(chances.argmax(axis=1)))

    def _relabel(self) -> None:
        if self.mode in (ColourMode.PART, ColourMode.SEGMENT, ColourMode.DISAGREEMENT):
            self.changed.emit()

    def _active_run(self) -> str | None:
        with self._document.notices.reporting():
            run = active_run(self._document.project)
            return run.name if run else None
        return None

    def _notice_run(self) -> None:
        run = self._active_run()
        if run != self._run:
            self._run, self.slot, self.iteration = run, 0, -1
            self._forget_overlay()
            self.changed.emit()

    def _forget_overlay(self) -> None:
        self.overlay, self._asked, self._strengths, self._told_apart = None, False, None, None
        self.overlay_problem = "" if self._run else _NO_MODEL
        self._jobs.withdraw(Slots)
        if self.mode.needs_model:
            self.want_overlay()

    def _take_overlay(self, overlay: SlotOverlay) -> None:
        self.overlay, won = overlay, overlay.points.attention[-1].argmax(axis=0)
        if self.slot not in won:
            self.slot = int(np.bincount(won).argmax())
        self.changed.emit()

    def _take_problem(self, reason: str) -> None:
        self.overlay_problem = reason
        self.changed.emit()
