"""A review queue over a plain list of doubts about photos."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from partlens.project import Edit, Project
from partlens.shapes.review_decisions import ConflictCard, Verdict
from partlens.worker.requests import Request
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.queue import CardQueue


@dataclass(frozen=True)
class Rules:
    request: Callable[..., Request]  # takes the project's folder. Its answer lists doubts with a `score`, worst first
    title: str  # of its job
    is_open: Callable[[Project, Any], bool]
    decide: Callable[[Edit, Any, Verdict, str | None], object]
    summary: Callable[[Any, Verdict, str | None], str]  # of a decision. `{}` stands for the photo's name
    worth_listing: float = 0  # lower scores wait until they are asked for
    item_of: Callable[[Any], int] = attrgetter("item")
    key_of: Callable[[Any], Hashable] = attrgetter("key")  # among its photo's doubts


class DoubtCard(NamedTuple):
    item: int
    key: Hashable
    doubt: Any


class DoubtQueue(CardQueue):
    ranking: list[DoubtCard]

    def __init__(self, document: Document, jobs: Jobs, rules: Rules) -> None:
        super().__init__(document, jobs, rules.request(document.project.root), rules.title)
        self._rules, self._least_score = rules, rules.worth_listing

    @property
    def held_back(self) -> int:
        return sum(card.doubt.score < self._least_score for card in self.ranking or ())

    def show_slight(self) -> None:
        self._least_score = 0
        self._update()

    def decide(self, verdict: Verdict, chosen: str | None = None) -> None:
        card, rules = self.card, self._rules
        if isinstance(card, ConflictCard):
            self._decide_conflict(card, verdict, chosen)
        elif card is not None:
            summary = "Skip a card of {}" if verdict == "skipped" else rules.summary(card.doubt, verdict, chosen)
            self.settle(card, summary, lambda edit: rules.decide(edit, card.doubt, verdict, chosen))

    def settle(self, card: DoubtCard, summary: str, change: Callable[[Edit], object]) -> bool:
        """Close a card with any edit. `{}` in the summary stands for the photo's name."""
        saved = self._edit(summary.replace("{}", self._project.item(card.item).name, 1), change)
        if saved:
            self._close(card)
        self._update()
        return saved

    def _take_ranking(self, ranking: Sequence[Any]) -> None:
        item_of, key_of = self._rules.item_of, self._rules.key_of
        super()._take_ranking([DoubtCard(item_of(each), (item_of(each), key_of(each)), each) for each in ranking])

    def _is_open(self, card: DoubtCard) -> bool:
        return self._rules.is_open(self._project, card.doubt)

    def _waiting(self) -> list[DoubtCard]:
        return [each for each in self.ranking if each.doubt.score >= self._least_score and each.key not in self._closed]

    def _best(self, count: int) -> list[DoubtCard]:
        return self._waiting()[:count]

    def _remaining(self) -> int:
        return len(self._waiting())
