"""The review queue as a person works through it. The ranking lives in memory; the decisions are in the project."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from partlens.project import Edit, Item
from partlens.shapes import review_decisions as decisions
from partlens.shapes.review_decisions import AnyCard, ConflictCard, Verdict
from partlens.shapes.review_queue import Card, ReviewQueue
from partlens.worker.requests import RankSegments
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Job, Jobs

_AHEAD = 2  # the card in hand and the next


class Reviewing(QObject):
    """Conflicts come first. The card in hand stays until it is closed, or an undo brings back another."""

    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._project, self._jobs = document, document.project, jobs
        self.card: AnyCard | None = None
        self.upcoming: AnyCard | None = None
        self.left = 0
        self.verdicts: Counter[str] = Counter()
        self.job: Job | None = None
        self.ranking: ReviewQueue | None = None
        self._active = self._deciding = False
        self._outdated = True
        self._closed: dict[Hashable, Card] = {}  # taken off the ranking
        self._passed: set[str] = set()  # skipped conflicts in the taxonomy, which have no item to be stored with
        self._reopened: list[Card] = []  # by the last change
        self._part_ids = self._parts_in_use()
        document.items_changed.connect(self._notice_items)
        document.changed.connect(self._update)
        document.reverted.connect(self._notice_undo)

    @property
    def skipped(self) -> int:
        return self.verdicts["skipped"] + len(self._passed)

    @property
    def done(self) -> int:
        return self.verdicts.total() - self.verdicts["skipped"]

    def set_active(self, active: bool) -> None:
        """Nothing is ranked or kept up to date while nobody looks."""
        self._active = active
        self._update()

    def rank(self) -> None:
        if self.job is None:
            self._outdated = False
            self.job = self._jobs.start(RankSegments(self._project.root), "Ranking labels", self._take_ranking)
            self.job.ended.connect(self._end_ranking)
            self.changed.emit()

    def decide(self, verdict: Verdict, chosen: str | None = None, alike: Sequence[Card] = ()) -> None:
        """Decide the card in hand, and the cards that are `alike` in the same way, as one undo step."""
        card = self.card
        if card is None:
            return

        def change(edit: Edit) -> None:
            for each in (card, *(other for other in alike if decisions.is_open(self._project, other))):
                decisions.decide(self._project, edit, each, verdict, chosen)

        part = decisions.part_after(card, verdict, chosen)
        self._deciding = True
        try:
            if self._document.edit(self._summary(card, verdict, part, len(alike)), change):
                if isinstance(card, Card):
                    self._close(card, part)
                elif card.item is None and verdict == "skipped":
                    self._passed.add(card.key)
                for other in alike:
                    self._close(other, None)  # one decision is one vote
        finally:
            self._deciding = False
        self._update()

    def alike(self) -> list[Card]:
        """Open cards for the other segments in the project that look like this one and have its label."""
        card = self.card
        if self.ranking is None or not isinstance(card, Card) or card.rows is not None:
            return []
        cards = (replace(card, item=item, segment=each) for item, each in self.ranking.similar(card.item, card.segment))
        return [each for each in cards if decisions.is_open(self._project, each)]

    def bring_back_skipped(self) -> None:
        self._passed.clear()
        self._deciding = True
        try:
            self._document.edit("Bring back the skipped cards", decisions.bring_back_skipped)
        finally:
            self._deciding = False
        self._update()

    def _summary(self, card: AnyCard, verdict: Verdict, part: str | None, others: int) -> str:
        owner = "the taxonomy" if card.item is None else self._project.item(card.item).name
        name = part_swatch(part, self._document.parts).text
        if verdict == "skipped":
            return f"Skip a card of {owner}"
        if others:
            return f"Label {others + 1:,} similar segments as {name}"
        if isinstance(card, ConflictCard) and verdict != "changed":
            return (
                f"Settle a conflict in {owner} {f'for {card.conflict.author}' if verdict == 'accepted' else 'as it is'}"
            )
        what = f"segment {card.segment}" if card.rows is None else "a patch"
        return f"{'Keep' if part == card.given else 'Label'} {what} of {owner} as {name}"

    def _take_ranking(self, ranking: ReviewQueue) -> None:
        self.ranking, self._closed = ranking, {}

    def _end_ranking(self) -> None:
        self.job = None
        self._update()

    def _close(self, card: Card, part: str | None) -> None:
        if self.ranking:
            self.ranking.record(card, part)
            self._closed[card.key] = card

    def _parts_in_use(self) -> set[str]:
        return {part.id for part in self._document.parts.values() if not part.retired}

    def _notice_items(self, items: list[Item]) -> None:
        changed = {item.id for item in items}
        cards = [card for card in self._closed.values() if card.item in changed]
        self._reopened = [card for card in cards if decisions.is_open(self._project, card)]
        for card in self._reopened:
            assert self.ranking is not None
            self.ranking.take_back(self._closed.pop(card.key))
        # Whatever changes many items at once, such as an import or a merge, brings labels that were never ranked.
        self._outdated |= len(changed - {card.item for card in cards}) > 1 and not self._deciding

    def _notice_undo(self, items: list[int]) -> None:
        conflicts = [
            card for card in decisions.conflict_cards(self._project) if card.item in items or not (items or card.item)
        ]
        reopened: list[AnyCard] = [*conflicts, *(card for card in self._reopened if card.item in items)]
        if reopened:
            self.card = reopened[0]
            self._update()

    def _update(self) -> None:
        if self._deciding or not self._active:
            return
        with self._project.database.snapshot():
            conflicts = [card for card in decisions.conflict_cards(self._project) if card.key not in self._passed]
            cards: list[AnyCard] = [*conflicts, *self._open_doubts()]
            if isinstance(self.card, ConflictCard):
                self.card = next((card for card in conflicts if card.key == self.card.key), None)
            elif self.card and not decisions.is_open(self._project, self.card):
                self.card = None
            verdicts = decisions.count_verdicts(self._project)
        self.card = self.card or next(iter(cards), None)
        self.upcoming = next((card for card in cards if self.card and card.key != self.card.key), None)
        self.left = max(len(conflicts) + (self.ranking.remaining() if self.ranking else 0), bool(self.card))
        # A decision from before this ranking was undone, so the ranking has no card for it.
        self._outdated |= verdicts.total() < self.verdicts.total() and not (self._reopened or conflicts)
        self._outdated |= self._part_ids != self._parts_in_use()
        self.verdicts, self._part_ids = verdicts, self._parts_in_use()
        if self._outdated:
            self.rank()
        self.changed.emit()

    def _open_doubts(self) -> list[Card]:
        """The best few cards, after taking off the ranking those that were closed some other way."""
        count = _AHEAD
        while self.ranking:
            cards = self.ranking.next_cards(count)
            closed = [card for card in cards if not decisions.is_open(self._project, card)]
            if not closed:
                return cards
            for card in closed:
                self._close(card, None)
            count *= 2
        return []
