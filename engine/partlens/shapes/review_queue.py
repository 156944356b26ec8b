"""The ranked doubts about a project's labels. Plain arrays, so the engine can make it and the window can hold it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from partlens.shapes.measures import COLUMN
from partlens.shapes.reasons import reason
from partlens.shapes.survey import Survey

LIKELY = 0.5
"""From this score on, another part is likelier than the given one."""

_LOOKS = [
    COLUMN[name]
    for name in (
        *("height", "top_rise", "bottom_rise", "forward", "side"),
        *("width", "tallness", "depth", "deck_height", "shape_width"),
    )
]
_ALIKE = 0.25  # the distance between looks up to which two segments count as similar
_VOTE = 20  # a decision makes its part this much likelier for a segment that looks just the same
_LEAST_CHANCE = 0.005


@dataclass(frozen=True)
class Card:
    """`given` and `suggested` are part ids. A "suggestion" card is about an unlabelled segment, so nothing is given."""

    item: int
    segment: int
    given: str | None
    suggested: str
    score: float  # from 0 to 1: how strongly the label, or else the suggestion, is doubted
    reason: str
    kind: Literal["label", "patch", "suggestion"] = "label"
    rows: np.ndarray | None = field(default=None, compare=False)  # the points of a stray patch

    @property
    def key(self) -> tuple[int, int, str]:
        """Names what is doubted, whatever the score is by now."""
        return self.item, self.segment, self.kind if self.rows is None else f"patch at {self.rows[0]}"


class Doubts:
    """One category's held-out chances, and the votes that decisions have cast on similar segments."""

    def __init__(self, table: Survey, chances: np.ndarray) -> None:
        self.table = table
        self.open = (table.label >= 0) & ~table.confirmed & chances.any(axis=1)
        self._chances = chances.astype(np.float32) + _LEAST_CHANCE
        self._votes = np.zeros_like(self._chances)
        self._looks = np.ascontiguousarray(table.values[:, _LOOKS].T)

    def row(self, item: int, segment: int) -> int | None:
        rows = np.flatnonzero((self.table.item == item) & (self.table.segment == segment))
        return int(rows[0]) if len(rows) else None

    def distances(self, row: int) -> np.ndarray:
        offsets = self._looks - self._looks[:, row, None]
        return np.sqrt(np.einsum("ms,ms->s", offsets, offsets))

    def vote(self, row: int, part: int, weight: float = 1) -> None:
        """Count a person's word that this segment is that part. A weight of -1 takes it back."""
        self._votes[:, part] += weight * np.exp(-((2 * self.distances(row) / _ALIKE) ** 2))

    def chances(self, rows: np.ndarray | int) -> np.ndarray:
        weights = self._chances[rows] * (1 + _VOTE * np.maximum(self._votes[rows], 0))
        return weights / weights.sum(axis=-1, keepdims=True)

    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The open rows, and each one's chance of being another part than its label says."""
        rows = np.flatnonzero(self.open)
        return rows, 1 - self.chances(rows)[np.arange(len(rows)), self.table.label[rows]]

    def card(self, row: int, score: float) -> Card:
        table, chances = self.table, self.chances(row)
        chances[table.label[row]] = -1
        best = int(chances.argmax())
        given, suggested = table.parts[table.label[row]].id, table.parts[best].id
        return Card(int(table.item[row]), int(table.segment[row]), given, suggested, score, reason(table, row, best))


class ReviewQueue:
    """Nothing here writes to the project: the caller confirms the label, and tells the queue with `record`."""

    def __init__(self, doubts: Sequence[Doubts], patches: Sequence[Card], suggestions: Sequence[Card]) -> None:
        self._doubts = list(doubts)
        self._patches = list(patches)
        self._suggestions = sorted(suggestions, key=lambda card: -card.score)
        self._decided: dict[tuple[int, int, str], str | None] = {}

    def likely_wrong(self, count: int | None = None, least: float = LIKELY) -> list[Card]:
        """The undecided labels and stray patches that score at least `least`, worst first."""
        cards = [card for card in self._undecided(self._patches) if card.score >= least]
        for doubts in self._doubts:
            rows, scores = doubts.scores()
            rows, scores = rows[scores >= least], scores[scores >= least]
            cards += [doubts.card(rows[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:count]]
        return sorted(cards, key=lambda card: -card.score)[:count]

    def next_cards(self, count: int | None = None) -> list[Card]:
        """The likely wrong labels, and after them the unsure suggestions."""
        cards = self.likely_wrong(count)
        return cards if len(cards) == count else (cards + self._undecided(self._suggestions))[:count]

    def remaining(self) -> int:
        """How many cards are left. Decisions can add to them as well."""
        labels = sum(int((doubts.scores()[1] >= LIKELY).sum()) for doubts in self._doubts)
        patches = sum(card.score >= LIKELY for card in self._undecided(self._patches))
        return labels + patches + len(self._undecided(self._suggestions))

    def record(self, card: Card, decision: str | None) -> None:
        """Take the card off the queue. `decision` is the id of the part that the person confirmed, or None for a skip.

        Similar segments rise in the ranking if their labels differ from that part, and sink if not.
        """
        self.take_back(card)
        self._decided[card.key] = decision
        self._count(card, decision, 1)

    def take_back(self, card: Card) -> None:
        """Undo `record`."""
        if card.key in self._decided:
            self._count(card, self._decided.pop(card.key), -1)

    def similar(self, item: int, segment: int, count: int = 500) -> list[tuple[int, int]]:
        """The (item, segment) of unconfirmed segments that look like this one and had its label, most alike first."""
        for doubts in self._doubts:
            if (row := doubts.row(item, segment)) is not None:
                table, distances = doubts.table, doubts.distances(row)
                alike = (distances < _ALIKE) & (table.label == table.label[row]) & (doubts.open | table.unlabelled)
                alike[row] = False
                if table.label[row] >= 0:  # a label that the classifiers stand by is not the same mistake
                    own = doubts.chances(np.arange(len(alike)))[:, table.label[row]]
                    alike &= own < max(0.9, own[row] + 0.05)
                rows = np.flatnonzero(alike)
                rows = rows[np.argsort(distances[rows], kind="stable")[:count]]
                return list(zip(table.item[rows].tolist(), table.segment[rows].tolist(), strict=True))
        return []

    def _undecided(self, cards: Sequence[Card]) -> list[Card]:
        return [card for card in cards if card.key not in self._decided]

    def _count(self, card: Card, decision: str | None, weight: int) -> None:
        for doubts in self._doubts:
            if card.kind != "patch" and (row := doubts.row(card.item, card.segment)) is not None:
                doubts.open[row] = weight < 0 and card.kind == "label"
                for column, part in enumerate(doubts.table.parts):
                    if part.id == decision:
                        doubts.vote(row, column, weight)
