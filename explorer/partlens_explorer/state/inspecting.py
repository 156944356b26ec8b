"""What the Inspect workspace shows beside the cloud: its views, a text, what is in focus, and the what-ifs."""

from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.search.readings import Counterparts, SlotArrays, SlotOverlay
from partlens.search.results import Standing
from partlens.worker.requests import ReadCounterparts, WhatIf
from partlens_explorer.state.colouring import Colouring
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.scene import Scene

Modality = Literal["points", "views", "text"]


class Focus(NamedTuple):
    kind: Modality | Literal["slot"]
    number: int  # of a sampled point, a patch, a word or a point slot


class Inspecting(QObject):
    changed = Signal()  # the overlay, the text or the counterparts
    focused = Signal()
    altered = Signal()  # `muted`, `forced` or `standings`

    def __init__(self, document: Document, scene: Scene, colouring: Colouring, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._scene, self._colouring, self._jobs = document, scene, colouring, jobs
        self._active = False
        self._next_text: str | None = None
        self.text: str
        self.picked: Focus | None
        self._hovered: Focus | None
        self.muted: frozenset[int]
        self.forced: dict[int, int]
        self._forget()
        scene.opened.connect(self._open)
        colouring.changed.connect(self._follow_overlay)

    @property
    def focus(self) -> Focus | None:
        return self._hovered or self.picked

    def set_active(self, active: bool) -> None:
        """The model is asked only while the workspace is shown."""
        self._active = active
        self.pick(None)
        self._follow_overlay()

    def show_example(self, item: str, text: str | None) -> None:
        self._next_text = text
        self._scene.open(item)
        if text:
            self.set_text(text)
        self._next_text = None

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._ask()

    def hover(self, focus: Focus | None) -> None:
        if focus != self._hovered:
            self._hovered = focus
            self._refocus()

    def pick(self, focus: Focus | None) -> bool:
        """Keep something in focus until another is picked. Says whether anything was picked before."""
        before, self.picked, self._hovered = self.picked, focus, None
        self._refocus()
        return before is not None

    def arrays(self, modality: Modality) -> SlotArrays | None:
        if modality == "points":
            return self.overlay.points if self.overlay else None
        return getattr(self.counterparts, modality, None)

    def chances(self, modality: Modality) -> np.ndarray | None:
        arrays = self.arrays(modality)
        return arrays.chances(self._colouring.iteration) if arrays else None

    def strengths(self, modality: Modality) -> np.ndarray | None:
        """For each element, the chance that it goes to the same prototype as the focus. None without a focus."""
        focus, chances = self.focus, self.chances(modality)
        if focus is None or chances is None or self.overlay is None:
            return None
        if focus.kind != "slot":
            source = self.chances(focus.kind)
            return None if source is None else chances @ source[focus.number]
        if modality == "points":
            return self.overlay.points.attention[self._colouring.iteration, focus.number]
        return chances @ self.overlay.points.assignment[focus.number]

    def alter(self, slot: int, muted: bool = False, prototype: int | None = None) -> None:
        """Mute a slot, force it to a prototype or, with neither, put it back."""
        self.muted = self.muted | {slot} if muted else self.muted - {slot}
        self.forced = {each: to for each, to in (self.forced | {slot: prototype}).items() if to is not None}
        self._rank()

    def restore(self) -> None:
        self.muted, self.forced = frozenset(), {}
        self._rank()

    def _forget(self) -> None:
        item = self._scene.item
        captions = self._document.project.captions(item) if item else []
        self.captions = [caption.text for caption in captions]
        self.text = self._next_text or next(iter(self.captions), "")
        self.overlay: SlotOverlay | None = None
        self.counterparts: Counterparts | None = None
        self.problem = ""
        self._forget_choices()
        self.standings: tuple[Standing, Standing] | None = None
        self._jobs.withdraw(ReadCounterparts)
        self._jobs.withdraw(WhatIf)

    def _forget_choices(self) -> None:
        self.muted, self.forced, self.picked, self._hovered = frozenset(), {}, None, None

    def _open(self) -> None:
        self._forget()
        self._follow_overlay()
        self.changed.emit()

    def _follow_overlay(self) -> None:
        if not self._active:
            return
        self._colouring.want_overlay()
        if self._colouring.overlay is not self.overlay:
            self.overlay, self.counterparts = self._colouring.overlay, None
            self._forget_choices()
            self._ask()
        self._refocus()

    def _ask(self) -> None:
        self.problem = ""
        if self.overlay and (item := self._scene.item):
            request = ReadCounterparts(self._document.project.root, item.id, self.text)
            self._jobs.ask(request, "Reading the views and the text", self._take, self._fail)
        self._rank()
        self.changed.emit()

    def _rank(self) -> None:
        self.standings = None
        self._jobs.withdraw(WhatIf)
        if self.overlay and self.text.strip() and (item := self._scene.item):
            request = WhatIf(self._document.project.root, item.id, self.text, self.muted, self.forced)
            self._jobs.ask(request, "Ranking", self._take_standings, self._fail)
        self.altered.emit()

    def _take(self, counterparts: Counterparts) -> None:
        self.counterparts, self._hovered = counterparts, None
        self.picked = None if self.picked and self.picked.kind == "text" else self.picked
        self.changed.emit()
        self._refocus()

    def _take_standings(self, standings: tuple[Standing, Standing]) -> None:
        self.standings = standings
        self.altered.emit()

    def _fail(self, reason: str) -> None:
        self.problem = reason
        self.changed.emit()

    def _refocus(self) -> None:
        self._colouring.light(self.strengths("points"))
        self.focused.emit()
