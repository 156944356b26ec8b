"""The Review tab: one doubtful label at a time, framed in the 3D view and decided with one key."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QProgressBar, QPushButton, QStackedWidget, QWidget

from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import clearest_camera
from partlens.project import Part
from partlens.project.settling import conflict_in_words
from partlens.shapes.review_decisions import AnyCard, ConflictCard, Verdict
from partlens_explorer.actions import Action
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    clear,
    column,
    count,
    dot,
    eliding,
    frame,
    heading,
    label,
    row,
    scrolling,
    styled,
    tooltip,
)
from partlens_explorer.panels.workbench.examples import ExampleStrip
from partlens_explorer.panels.workbench.fix_all import FixAllDialog
from partlens_explorer.state.colouring import Swatch, part_swatch
from partlens_explorer.state.reviewing import Reviewing

_TITLES = {"label": "Doubtful label", "patch": "Stray patch", "suggestion": "Unsure suggestion", "conflict": "Conflict"}
_SURROUNDINGS = 0.4  # of the item's diagonal: a segment cannot be judged without what it touches


class Choice(QPushButton):
    """One answer to a card: its key, what it does, and the part or value that results."""

    def __init__(self, key: str, run: Callable[[], object]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        styled(self, "row")
        self._mark, self.value, self._verb = QLabel(), eliding(), label(role="muted")
        layout = row(self._verb, self._mark, self.value, label(key, "key") if key else label(), spacing=6)
        layout.setStretch(2, 1)
        layout.setContentsMargins(6, 5, 6, 5)
        self.setLayout(layout)
        self.clicked.connect(lambda: run())

    def offer(self, verb: str, swatch: Swatch) -> None:
        self._verb.setText(verb)
        self._verb.setVisible(bool(verb))
        self._mark.setPixmap(dot(swatch.colour).pixmap(16))
        self._mark.setVisible(bool(swatch.colour))
        self.value.setText(" ".join(swatch.text.split()))
        self.setToolTip(tooltip(swatch.text))
        self.setAccessibleName(f"{verb} {swatch.text}")


class ReviewTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.queue = Reviewing(shell.document, shell.jobs)
        self._framed: tuple[object, np.ndarray | None] = None, None  # the card's key, and the selection made for it
        self._keyed_parts: list[Part] = []
        self._add_actions()
        self._lay_out()
        self._preloading = QTimer(self, singleShot=True, interval=30)  # after the card in hand has been drawn
        self._preloading.timeout.connect(self._preload)
        self.queue.changed.connect(self._show)
        shell.part_handlers.append(self._take_part)

    def showEvent(self, event: QShowEvent) -> None:
        self._framed = None, None
        self.queue.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._preloading.stop()
        self.queue.set_active(False)

    def _add_actions(self) -> None:
        queue = self.queue

        def answer(
            name: str,
            title: str,
            keys: str,
            tip: str,
            run: Callable[[], object],
            fits: Callable[[AnyCard], object] = bool,
        ) -> Action:
            return Action(
                f"review-{name}",
                title,
                "Label/review",
                keys,
                tip,
                partial(self._if_in_sight, run),
                enabled=lambda: self.isVisible() and queue.card and fits(queue.card),
            )

        self._shell.commands.add(
            Action(
                "review",
                "Review queue",
                "Label/review",
                "R",
                "Go through the labels that are likely wrong",
                self._come_forward,
                "clipboard-check-outline",
            ),
            answer(
                "accept",
                "Accept the suggestion",
                "Enter | Return",
                "Take the card's suggestion",
                partial(queue.decide, "accepted"),
            ),
            answer(
                "reject",
                "Keep what is given",
                "Backspace",
                "Reject the card's suggestion",
                partial(queue.decide, "rejected"),
                lambda card: card.kind != "suggestion",
            ),
            answer("skip", "Skip the card", "Space", "Leave this card for later", partial(queue.decide, "skipped")),
            answer(
                "alike",
                "Fix all like this…",
                "G",
                "Preview the similar segments, and change them all at once",
                self._fix_all,
                lambda card: card.kind in ("label", "suggestion"),
            ),
            Action(
                "review-skipped",
                "Bring back skipped cards",
                "Label/review",
                "Shift+Space",
                "Put the skipped cards back in the queue",
                queue.bring_back_skipped,
                enabled=lambda: self.isVisible() and queue.skipped,
            ),
            Action(
                "review-rank",
                "Rank again",
                "Label/review",
                "Shift+R",
                "Judge all labels afresh, with what has been confirmed",
                queue.rank,
                "refresh",
                enabled=lambda: self.isVisible() and not queue.job,
            ),
        )

    def _lay_out(self) -> None:
        commands = self._shell.commands
        self.progress_text, self._bar = label(role="muted"), QProgressBar(textVisible=False)
        self.title, self._score, self._item = label(role="title"), label(role="muted"), eliding("muted")
        self.reason, self._guideline = label(wrap=True), label(role="muted", wrap=True)
        self.accept, self.keep, self._skip, self._alike = (
            Choice(key, commands[f"review-{name}"].trigger)
            for name, key in (("accept", "Enter"), ("reject", "Backspace"), ("skip", "Space"), ("alike", "G"))
        )
        self._skip.offer("", Swatch("Skip for now", ""))
        self._alike.offer("", Swatch("Fix all like this…", ""))
        self._keys, self._examples = QGridLayout(), ExampleStrip(self._shell)
        self._keys.setSpacing(0)
        self._parts_box = frame(column(heading("Or another part"), self._keys, spacing=2))
        self._guide_box = frame(column(self._guideline, self._examples, margin=9), "inset")
        about = column(row(self.title, STRETCH, self._score), self._item, spacing=2)
        answers = frame(column(self.accept, self.keep, self._skip, self._alike, spacing=0, margin=4), "card")
        self._card = scrolling(column(about, self.reason, answers, self._parts_box, self._guide_box, STRETCH))
        buttons = [action_button(commands[name]) for name in ("review-skipped", "review-rank")]
        for each, name in zip(buttons, ("review-skipped", "review-rank"), strict=True):
            commands[name].enabledChanged.connect(each.setVisible)
        self.empty = EmptyState("clipboard-check-outline", "", "", *buttons)
        self._pages = QStackedWidget()
        for page in (self._card, self.empty):
            self._pages.addWidget(page)
        self.setLayout(column(column(self.progress_text, self._bar, spacing=5), self._pages, spacing=12, margin=12))

    def _come_forward(self) -> None:
        if self.isVisible() and self.queue.card:
            self._frame(self.queue.card)
        self._shell.show_tab(self)
        self._shell.view.setFocus()

    def _in_sight(self) -> bool:
        card, item = self.queue.card, self._shell.scene.item
        return card is not None and card.item in (None, item and item.id)

    def _if_in_sight(self, run: Callable[[], object]) -> None:
        """Nobody should decide a card blind, so after a look at another item the first key only brings it back."""
        if self._in_sight():
            run()
        else:
            self._come_forward()

    def _take_part(self, part: Part | None) -> bool:
        card, scene = self.queue.card, self._shell.scene
        if not (card and self.isVisible() and self._in_sight() and card.segment is not None):
            return False
        framed = self._framed[1]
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

    def _show(self) -> None:
        queue, card = self.queue, self.queue.card
        counts = {"done": queue.done, "skipped": queue.skipped, "to go": queue.left}
        self.progress_text.setText("  ·  ".join(f"{number:,} {name}" for name, number in counts.items() if number))
        self._bar.setMaximum(max(sum(counts.values()), 1))
        self._bar.setValue(queue.done + queue.skipped)
        self._bar.setVisible(bool(card or queue.ranking) and any(counts.values()))
        self._pages.setCurrentWidget(self._card if card else self.empty)
        if card:
            self._show_card(card)
            if card.key != self._framed[0] and self.isVisible():
                self._frame(card)
            self._preloading.start()
        else:
            self._framed = None, None
            self.empty.say(*self._why_empty())
        self._shell.commands.refresh()

    def _why_empty(self) -> tuple[str, str]:
        if self.queue.job:
            return "Ranking labels", "Each label is judged by a model that has not seen it. You can keep working."
        if self.queue.ranking is None:
            return "Not ranked", "Rank the labels to find those that are likely wrong."
        if self.queue.skipped:
            return "Only skipped cards are left", f"You skipped {count(self.queue.skipped, 'card')}."
        return "Nothing to review", "No imported label looks wrong, and no suggestion is unsure."

    def _show_card(self, card: AnyCard) -> None:
        shell, parts = self._shell, self._shell.document.parts
        item = None if card.item is None else shell.project.item(card.item)
        given, suggested = part_swatch(card.given, parts), part_swatch(card.suggested, parts)
        if isinstance(card, ConflictCard):
            subject, ours, theirs = conflict_in_words(shell.project, card.conflict)
            self.reason.setText(f"The {subject} is “{ours}” here, but {card.conflict.author} made it “{theirs}”.")
            if card.segment is None:
                given, suggested = Swatch(ours, ""), Swatch(theirs, "")
        else:
            self.reason.setText(card.reason)
        self.title.setText(_TITLES[card.kind])
        self._score.setText("" if isinstance(card, ConflictCard) else f"{min(card.score, 0.99):.0%} doubt")
        self._item.setText(item.name if item else "Taxonomy")
        self.accept.offer("Label as" if card.kind == "suggestion" else "Change to", suggested)
        self.keep.offer("Keep", given)
        self.keep.setVisible(card.kind != "suggestion")
        self._alike.setVisible(card.kind in ("label", "suggestion"))
        self._show_keys(shell.document.parts_of(item.category) if item and card.segment is not None else [])
        guide = parts.get(card.suggested or "")
        self._guide_box.setVisible(guide is not None)
        self._guideline.setText(f"{guide.name.capitalize()}: {guide.guideline or 'no guideline yet.'}" if guide else "")
        self._examples.show_part(guide)

    def _show_keys(self, parts: list[Part]) -> None:
        self._parts_box.setVisible(bool(parts))
        if parts != self._keyed_parts:
            self._keyed_parts = parts
            clear(self._keys)
            for place, part in enumerate([*parts, None]):
                key = "0" if part is None else str(place + 1) if place < 9 else ""
                choice = Choice(key, partial(self._if_in_sight, partial(self._shell.pick_part, part)))
                choice.offer("", part_swatch(part.id if part else None, self._shell.document.parts))
                self._keys.addWidget(choice, *divmod(place, 2))

    def _frame(self, card: AnyCard) -> None:
        scene = self._shell.scene
        if card.item is not None:
            scene.open(card.item)
        if scene.shape and card.rows is not None:
            patch = np.zeros(len(scene.shape.points), bool)
            patch[card.rows] = True
            scene.select(patch)
        else:
            scene.select_segments([] if card.segment is None else [card.segment])
        self._framed = card.key, scene.selection
        if scene.shape and scene.selection is not None:
            view, points = self._shell.view, scene.shape.points
            view.look_from(Viewpoint(camera=clearest_camera(points, scene.selection)))
            view.frame(_with_surroundings(points, scene.selection))

    def _preload(self) -> None:
        if self.queue.upcoming and self.queue.upcoming.item is not None:
            self._shell.scene.preload(self.queue.upcoming.item)


def _with_surroundings(points: np.ndarray, mask: np.ndarray) -> np.ndarray:
    near = np.ones(len(points), bool)
    for axis in points.T:
        own = axis[mask]
        near &= (axis >= np.fmin.reduce(own) - _SURROUNDINGS) & (axis <= np.fmax.reduce(own) + _SURROUNDINGS)
    return near | (near.mean() > 0.75)  # rather than cut off just the tip of a leg


def install(shell: Shell) -> None:
    shell.add_tab("Annotate", "Review", ReviewTab(shell))
