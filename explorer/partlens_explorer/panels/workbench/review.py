"""The shapes' Review tab: one doubtful label at a time, framed in the 3D view and decided with one key."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer

from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import clearest_camera
from partlens.project import Part
from partlens.shapes.review_decisions import AnyCard, ConflictCard, Verdict
from partlens_explorer.panels.part_keys import PartKeys
from partlens_explorer.panels.queue import QueueTab, doubt_in_words
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    column,
    frame,
    heading,
    label,
)
from partlens_explorer.panels.workbench.examples import ExampleStrip
from partlens_explorer.panels.workbench.fix_all import FixAllDialog
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.reviewing import Reviewing

_TITLES = {"label": "Doubtful label", "patch": "Stray patch", "suggestion": "Unsure suggestion"}
_SURROUNDINGS = 0.4  # of the item's diagonal: a segment cannot be judged without what it touches


class ReviewTab(QueueTab):
    queue: Reviewing
    all_clear = "No imported label looks wrong, and no suggestion is unsure."

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, Reviewing(shell.document, shell.jobs))
        self._framed: np.ndarray | None = None  # the selection that was made for the card
        tip = "Preview the similar segments, and change them all at once"
        self.add_answer(
            "alike", "Fix all like this…", "G", tip, self._fix_all, lambda card: card.kind in ("label", "suggestion")
        )
        self._keys, self._examples = (
            PartKeys(lambda part: self.if_in_sight(partial(shell.pick_part, part))),
            ExampleStrip(shell),
        )
        self._guideline = label(role="muted", wrap=True)
        self._parts_box = frame(column(heading("Or another part"), self._keys, spacing=2))
        self._guide_box = frame(column(self._guideline, self._examples, margin=9), "inset")
        self.extras.addWidget(self._parts_box)
        self.extras.addWidget(self._guide_box)
        self._preloading = QTimer(self, singleShot=True, interval=30)  # after the card in hand has been drawn
        self._preloading.timeout.connect(self._preload)
        shell.part_handlers.append(self._take_part)

    def can_keep(self, card: AnyCard) -> bool:
        return card.kind != "suggestion"

    def show_card(self, card: AnyCard) -> None:
        shell, parts = self._shell, self._shell.document.parts
        if not isinstance(card, ConflictCard):
            self.title.setText(_TITLES[card.kind])
            self.score.setText(doubt_in_words(card.score))
            self.reason.setText(card.reason)
            self.accept.offer(
                "Label as" if card.kind == "suggestion" else "Change to", part_swatch(card.suggested, parts)
            )
            self.keep.offer("Keep", part_swatch(card.given, parts))
        item = None if card.item is None else shell.project.item(card.item)
        self._show_keys(shell.document.parts_of(item.category) if item and card.segment is not None else [])
        guide = parts.get(card.suggested or "")
        self._guide_box.setVisible(guide is not None)
        self._guideline.setText(f"{guide.name.capitalize()}: {guide.guideline or 'no guideline yet.'}" if guide else "")
        self._examples.show_part(guide)
        self._preloading.start()

    def _take_part(self, part: Part | None) -> bool:
        card, scene = self.queue.card, self._shell.scene
        if not (card and self.isVisible() and self.in_sight() and card.segment is not None):
            return False
        framed = self._framed
        if scene.selection is not None and (framed is None or not np.array_equal(scene.selection, framed)):
            return False  # the person has selected something else to label
        chosen = part.id if part else None
        verdicts: dict[str | None, Verdict] = {card.suggested: "accepted"}
        self.queue.decide(verdicts.get(chosen, "rejected" if chosen and chosen == card.given else "changed"), chosen)
        return True

    def _fix_all(self) -> None:
        if cards := self.queue.alike():
            FixAllDialog(self._shell, self.queue, cards).open()
        else:
            self._shell.notices.tell("No other unconfirmed segment looks like this one.")

    def _show_keys(self, parts: list[Part]) -> None:
        self._parts_box.setVisible(bool(parts))
        self._keys.show_parts(parts)

    def bring_into_sight(self, card: AnyCard) -> None:
        scene = self._shell.scene
        if card.item is not None:
            scene.open(card.item)
        if scene.shape and card.rows is not None:
            patch = np.zeros(len(scene.shape.points), bool)
            patch[card.rows] = True
            scene.select(patch)
        else:
            scene.select_segments([] if card.segment is None else [card.segment])
        self._framed = scene.selection
        if scene.shape and scene.selection is not None:
            view, points = self._shell.view, scene.shape.points
            view.look_from(Viewpoint(camera=clearest_camera(points, scene.selection)))
            view.frame(_with_surroundings(points, scene.selection))

    def _preload(self) -> None:
        if self.isVisible() and self.queue.upcoming and self.queue.upcoming.item is not None:
            self._shell.scene.preload(self.queue.upcoming.item)


def _with_surroundings(points: np.ndarray, mask: np.ndarray) -> np.ndarray:
    near = np.ones(len(points), bool)
    for axis in points.T:
        own = axis[mask]
        near &= (axis >= np.fmin.reduce(own) - _SURROUNDINGS) & (axis <= np.fmax.reduce(own) + _SURROUNDINGS)
    return near | (near.mean() > 0.75)  # rather than cut off just the tip of a leg


def install(shell: Shell) -> None:
    shell.add_tab("Annotate", "Review", ReviewTab(shell))
