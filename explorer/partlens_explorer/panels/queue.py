"""The Review tab of any kind of collection: one card at a time, decided with one key."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QStackedWidget, QWidget

from partlens.project.settling import conflict_in_words
from partlens.shapes.review_decisions import ConflictCard
from partlens_explorer.actions import Action
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    button,
    column,
    count,
    dot,
    eliding,
    frame,
    label,
    row,
    scrolling,
    styled,
    tooltip,
)
from partlens_explorer.state.colouring import Swatch, part_swatch
from partlens_explorer.state.queue import CardQueue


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


class QueueTab(QWidget):
    """A subclass says what its cards show, and may add answers, and `extras` below them."""

    subject = "labels"
    method = "Each label is judged by a model that has not seen it."
    all_clear = "No label looks wrong."

    def __init__(self, shell: Shell, queue: CardQueue) -> None:
        super().__init__()
        self._shell, self.queue = shell, queue
        self._framed_key: object = None
        self.progress_text, self._bar = label(role="muted"), QProgressBar(textVisible=False)
        self.title, self.score, self._item = label(role="title"), label(role="muted"), eliding("muted")
        self.reason = label(wrap=True)
        self.quoted, self.answers, self.extras = column(), column(spacing=0, margin=4), column()
        self._add_actions()
        self._lay_out()
        queue.changed.connect(self._show)

    def show_doubt(self, doubt: Any) -> None:
        """Fill `title`, `score` and `reason`, and make the offers of `accept` and `keep`."""
        raise NotImplementedError

    def show_card(self, card: Any) -> None:
        """Called for conflicts too, after their own words are shown."""
        if not isinstance(card, ConflictCard):
            self.show_doubt(card.doubt)

    def bring_into_sight(self, card: Any) -> None:
        if card.item is not None:
            self._shell.open_item(card.item)

    def can_keep(self, card: Any) -> bool:
        return True

    def add_answer(
        self,
        name: str,
        title: str,
        keys: str,
        tip: str,
        run: Callable[[], object],
        fits: Callable[[Any], object] = bool,
    ) -> Choice:
        """An action and its line on the card, for the cards that it `fits`."""
        record = Action(
            f"review-{name}",
            title,
            "Label/review",
            keys,
            tip,
            partial(self.if_in_sight, run),
            enabled=lambda: self.isVisible() and self.queue.card and fits(self.queue.card),
        )
        self._shell.commands.add(record)
        choice = Choice(keys.partition(" | ")[0], self._shell.commands[record.id].trigger)
        choice.offer("", Swatch(title, ""))
        self.answers.addWidget(choice)
        self.queue.changed.connect(lambda: choice.setVisible(bool(self.queue.card and fits(self.queue.card))))
        return choice

    def in_sight(self) -> bool:
        card, shown = self.queue.card, (self._shell.current.item, self._shell.scene.item)
        return card is not None and card.item in (None, *(item.id for item in shown if item))

    def if_in_sight(self, run: Callable[[], object]) -> None:
        """Nobody should decide a card blind, so after a look at another item the first key only brings it back."""
        if self.in_sight():
            run()
        else:
            self._come_forward()

    def showEvent(self, event: QShowEvent) -> None:
        self._framed_key = None
        self.queue.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.queue.set_active(False)

    def _add_actions(self) -> None:
        queue, add = self.queue, self._shell.commands.add
        tip = f"Go through the {self.subject} that are likely wrong"
        add(Action("review", "Review queue", "Label/review", "R", tip, self._come_forward, "clipboard-check-outline"))
        accept, reject, skip = (partial(queue.decide, verdict) for verdict in ("accepted", "rejected", "skipped"))
        self.accept = self.add_answer(
            "accept", "Accept the suggestion", "Enter | Return", "Take the card's suggestion", accept
        )
        self.keep = self.add_answer(
            "reject", "Keep what is given", "Backspace", "Reject the card's suggestion", reject, self.can_keep
        )
        self.add_answer("skip", "Skip for now", "Space", "Leave this card for later", skip)
        add(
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
                f"Judge all {self.subject} afresh, with what has been corrected",
                queue.rank,
                "refresh",
                enabled=lambda: self.isVisible() and not queue.job,
            ),
        )

    def _lay_out(self) -> None:
        commands = self._shell.commands
        about = column(row(self.title, STRETCH, self.score), self._item, spacing=2)
        self._card = scrolling(
            column(about, self.quoted, self.reason, frame(self.answers, "card"), self.extras, STRETCH)
        )
        self._slight = button("Show slighter doubts")
        self._slight.clicked.connect(self.queue.show_slight)
        buttons = [action_button(commands[name]) for name in ("review-skipped", "review-rank")]
        for each, name in zip(buttons, ("review-skipped", "review-rank"), strict=True):
            commands[name].enabledChanged.connect(each.setVisible)
        self.empty = EmptyState("clipboard-check-outline", "", "", self._slight, *buttons)
        self._pages = QStackedWidget()
        for page in (self._card, self.empty):
            self._pages.addWidget(page)
        self.setLayout(column(column(self.progress_text, self._bar, spacing=5), self._pages, spacing=12, margin=12))

    def _come_forward(self) -> None:
        if self.isVisible() and self.queue.card:
            self.bring_into_sight(self.queue.card)
        self._shell.show_tab(self)
        self._shell.stage.setFocus()

    def _show(self) -> None:
        queue, card = self.queue, self.queue.card
        counts = {"done": queue.done, "skipped": queue.skipped, "to go": queue.left}
        self.progress_text.setText("  ·  ".join(f"{number:,} {name}" for name, number in counts.items() if number))
        self._bar.setMaximum(max(sum(counts.values()), 1))
        self._bar.setValue(queue.done + queue.skipped)
        self._bar.setVisible(bool(card or queue.ranking) and any(counts.values()))
        self._pages.setCurrentWidget(self._card if card else self.empty)
        if card:
            self._item.setText("Taxonomy" if card.item is None else self._shell.project.item(card.item).name)
            if isinstance(card, ConflictCard):
                self._show_conflict(card)
            self.show_card(card)
            if card.key != self._framed_key and self.isVisible():
                self._framed_key = card.key
                self.bring_into_sight(card)
        else:
            self._framed_key = None
            self._slight.setVisible(not queue.job and bool(queue.held_back))
            self.empty.say(*self._why_empty())
        self._shell.commands.refresh()

    def _show_conflict(self, card: ConflictCard) -> None:
        subject, ours, theirs = conflict_in_words(self._shell.project, card.conflict)
        self.title.setText("Conflict")
        self.score.clear()
        self.reason.setText(f"The {subject} is “{ours}” here, but {card.conflict.author} made it “{theirs}”.")
        parts, is_label = self._shell.document.parts, card.segment is not None
        self.accept.offer("Change to", part_swatch(card.suggested, parts) if is_label else Swatch(theirs, ""))
        self.keep.offer("Keep", part_swatch(card.given, parts) if is_label else Swatch(ours, ""))

    def _why_empty(self) -> tuple[str, str]:
        if self.queue.job:
            return self.queue.title, f"{self.method} You can keep working."
        if self.queue.ranking is None or self.queue.problem:
            return "Not ranked", self.queue.problem or f"Rank the {self.subject} to find those that are likely wrong."
        if self.queue.skipped:
            return "Only skipped cards are left", f"You skipped {count(self.queue.skipped, 'card')}."
        return "Nothing to review", self.all_clear


def doubt_in_words(score: float) -> str:
    return f"{min(score, 0.99):.0%} doubt"
