"""The review queue of shapes, whose ranking learns from each decision."""

from collections.abc import Sequence
from dataclasses import replace

from partlens.project import Edit
from partlens.shapes import review_decisions as decisions
from partlens.shapes.review_decisions import ConflictCard, Verdict
from partlens.shapes.review_queue import Card, ReviewQueue
from partlens.worker.requests import RankSegments
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.queue import CardQueue


class Reviewing(CardQueue):
    ranking: ReviewQueue

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document, jobs, RankSegments(document.project.root), "Ranking labels")

    def decide(self, verdict: Verdict, chosen: str | None = None, alike: Sequence[Card] = ()) -> None:
        """Decide the card in hand, and the cards that are `alike` in the same way, as one undo step."""
        card = self.card

        def change(edit: Edit) -> None:
            for each in (card, *filter(self._is_open, alike)):
                decisions.decide(self._project, edit, each, verdict, chosen)

        if isinstance(card, ConflictCard):
            self._decide_conflict(card, verdict, chosen)
        elif card is not None:
            part = decisions.part_after(card, verdict, chosen)
            if self._edit(self._summary(card, verdict, part, len(alike)), change, 2 * len(alike)):
                self._close(card, part)
                for other in alike:
                    self._close(other)  # one decision is one vote
            self._update()

    def alike(self) -> list[Card]:
        """Open cards for the other segments in the project that look like this one and have its label."""
        card = self.card
        if not isinstance(card, Card) or card.rows is not None:
            return []
        cards = (replace(card, item=item, segment=each) for item, each in self.ranking.similar(card.item, card.segment))
        return list(filter(self._is_open, cards))

    def _summary(self, card: Card, verdict: Verdict, part: str | None, others: int) -> str:
        owner, name = self._project.item(card.item).name, part_swatch(part, self._document.parts).text
        if verdict == "skipped":
            return f"Skip a card of {owner}"
        if others:
            return f"Label {others + 1:,} similar segments as {name}"
        what = f"segment {card.segment}" if card.rows is None else "a patch"
        return f"{'Keep' if part == card.given else 'Label'} {what} of {owner} as {name}"

    def _is_open(self, card: Card) -> bool:
        return decisions.is_open(self._project, card)

    def _best(self, count: int) -> list[Card]:
        return self.ranking.next_cards(count)

    def _remaining(self) -> int:
        return self.ranking.remaining()

    def _close(self, card: Card, part: str | None = None) -> None:
        super()._close(card)
        self.ranking.record(card, part)

    def _reopen(self, card: Card) -> None:
        super()._reopen(card)
        self.ranking.take_back(card)
