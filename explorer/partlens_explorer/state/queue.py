"""A review queue as a person works through it. The ranking lives in memory; the decisions are in the project."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QObject, Signal

from partlens.project import Edit, Item
from partlens.shapes import review_decisions as decisions
from partlens.shapes.review_decisions import ConflictCard, Verdict
from partlens.worker.requests import Request
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Job, Jobs

_AHEAD = 2  # the card in hand and the next


class CardQueue(QObject):
    """Conflicts come first. The card in hand stays until it is closed, or an undo brings back another.

    Each kind of collection has its own cards, which have an `item` and a `key`.
    """

    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs, request: Request, title: str) -> None:
        super().__init__()
        self._document, self._project, self._jobs = document, document.project, jobs
        self._request, self.title = request, title
        self.card: Any = None
        self.upcoming: Any = None
        self.left = 0
        self.verdicts: Counter[str] = Counter()
        self.job: Job | None = None
        self.ranking: Any = None
        self.problem = ""  # why there is no ranking
        self._active = self._deciding = False
        self._outdated = True
        self._closed: dict[Hashable, Any] = {}  # taken off the ranking
        self._passed: set[str] = set()  # skipped conflicts in the taxonomy, which have no item to be stored with
        self._reopened: list[Any] = []  # by the last change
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

    @property
    def held_back(self) -> int:
        """How many doubts are too slight to be shown unasked."""
        return 0

    def set_active(self, active: bool) -> None:
        """Nothing is ranked or kept up to date while nobody looks."""
        self._active = active
        self._update()

    def rank(self) -> None:
        if self.job is None:
            self._outdated, self.problem = False, ""
            self.job = self._jobs.start(self._request, self.title, self._take_ranking, self._take_problem)
            self.job.ended.connect(self._end_ranking)
            self.changed.emit()

    def decide(self, verdict: Verdict, chosen: str | None = None) -> None:
        """Decide the card in hand, as one undo step."""
        raise NotImplementedError

    def show_slight(self) -> None:
        """Go on to the doubts that were held back."""

    def bring_back_skipped(self) -> None:
        self._passed.clear()
        self._edit("Bring back the skipped cards", decisions.bring_back_skipped, self.skipped)
        self._update()

    def _is_open(self, card: Any) -> bool:
        raise NotImplementedError

    def _best(self, count: int) -> list[Any]:
        """The first few of the ranking's cards that have not been closed."""
        raise NotImplementedError

    def _remaining(self) -> int:
        raise NotImplementedError

    def _close(self, card: Any) -> None:
        self._closed[card.key] = card

    def _reopen(self, card: Any) -> None:
        del self._closed[card.key]

    def _edit(self, summary: str, change: Callable[[Edit], object], size: int = 1) -> bool:
        """The queue stands still meanwhile, so call `_update` afterwards."""
        self._deciding = True
        try:
            return self._document.edit(summary, change, size)
        finally:
            self._deciding = False

    def _decide_conflict(self, card: ConflictCard, verdict: Verdict, chosen: str | None) -> None:
        owner = "the taxonomy" if card.item is None else self._project.item(card.item).name
        outcome = {"accepted": f"for {card.conflict.author}", "rejected": "as it is"}.get(verdict, "with another label")
        summary = f"Skip a card of {owner}" if verdict == "skipped" else f"Settle a conflict in {owner} {outcome}"
        saved = self._edit(summary, lambda edit: decisions.decide(self._project, edit, card, verdict, chosen))
        if saved and card.item is None and verdict == "skipped":
            self._passed.add(card.key)
        self._update()

    def _take_ranking(self, ranking: Any) -> None:
        self.ranking, self._closed = ranking, {}

    def _take_problem(self, reason: str) -> None:
        self.problem = reason
        if self.card or not self._active:  # else the empty queue says it
            self._document.notices.warn(reason)

    def _end_ranking(self) -> None:
        self.job = None
        self._update()

    def _parts_in_use(self) -> set[str]:
        return {part.id for part in self._document.parts.values() if not part.retired}

    def _notice_items(self, items: list[Item]) -> None:
        changed = {item.id for item in items}
        cards = [card for card in self._closed.values() if card.item in changed]
        self._reopened = list(filter(self._is_open, cards))
        for card in self._reopened:
            self._reopen(card)
        # Whatever changes many items at once, such as an import or a merge, brings labels that were never ranked.
        self._outdated |= len(changed - {card.item for card in cards}) > 1 and not self._deciding

    def _notice_undo(self, items: list[int]) -> None:
        conflicts = [
            card for card in decisions.conflict_cards(self._project) if card.item in items or not (items or card.item)
        ]
        if reopened := [*conflicts, *(card for card in self._reopened if card.item in items)]:
            self.card = reopened[0]
            self._update()

    def _update(self) -> None:
        if self._deciding or not self._active:
            return
        with self._project.database.snapshot():
            conflicts = [card for card in decisions.conflict_cards(self._project) if card.key not in self._passed]
            cards = [*conflicts, *self._open_doubts()]
            if isinstance(self.card, ConflictCard):
                self.card = next((card for card in conflicts if card.key == self.card.key), None)
            elif self.card and not self._is_open(self.card):
                self.card = None
            verdicts = decisions.count_verdicts(self._project)
        self.card = self.card or next(iter(cards), None)
        self.upcoming = next((card for card in cards if self.card and card.key != self.card.key), None)
        self.left = max(len(conflicts) + (0 if self.ranking is None else self._remaining()), bool(self.card))
        # A decision from before this ranking was undone, so the ranking has no card for it.
        self._outdated |= verdicts.total() < self.verdicts.total() and not (self._reopened or conflicts)
        self._outdated |= self._part_ids != self._parts_in_use()
        self.verdicts, self._part_ids = verdicts, self._parts_in_use()
        if self._outdated:
            self.rank()
        self.changed.emit()

    def _open_doubts(self) -> list[Any]:
        """The best few cards, after taking off the ranking those that were closed some other way."""
        count = _AHEAD
        while self.ranking is not None:
            cards = self._best(count)
            closed = [card for card in cards if not self._is_open(card)]
            if not closed:
                return cards
            for card in closed:
                self._close(card)
            count *= 2
        return []
