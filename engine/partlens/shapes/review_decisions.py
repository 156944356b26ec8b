"""What a person's decision on a review card does to the project, and which cards are still open."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from partlens.errors import InputError
from partlens.project import Edit, Project
from partlens.project.conflicts import Conflict, open_conflicts
from partlens.project.settling import settle_conflict
from partlens.shapes.review_queue import Card

Verdict = Literal["accepted", "rejected", "changed", "skipped"]


@dataclass(frozen=True)
class ConflictCard:
    """A merge conflict, with what a `Card` has. Our value is the given one, and theirs the suggestion."""

    conflict: Conflict
    item: int | None
    segment: int | None
    given: str | None
    suggested: str | None
    kind: Literal["conflict"] = "conflict"
    rows: None = None

    @property
    def key(self) -> str:
        return self.conflict.id


AnyCard = Card | ConflictCard


def conflict_cards(project: Project) -> list[ConflictCard]:
    """The conflicts that are neither settled nor skipped."""
    query = "SELECT id FROM conflicts JOIN decisions ON decisions.item = conflicts.item AND card = id WHERE verdict = ?"
    skipped = {key for (key,) in project.database.execute(query, ("skipped",))}
    return [
        ConflictCard(each, each.item, each.segment, (each.ours or {}).get("part"), (each.theirs or {}).get("part"))
        for each in open_conflicts(project.database)
        if each.id not in skipped
    ]


def is_open(project: Project, card: Card) -> bool:
    """Whether nobody has decided or skipped the card, and it still describes the project."""
    query = """SELECT 1 FROM segments JOIN items ON items.id = item JOIN parts USING (category)
               WHERE item = :item AND segments.id = :segment AND NOT removed AND parts.id = :suggested AND NOT retired
                 AND iif(:given IS NULL, status IS NULL, status = 'imported' AND part = :given)
                 AND (:item, :name) NOT IN (SELECT item, card FROM decisions WHERE item = :item)"""
    if not project.database.execute(query, {**vars(card), "name": _name(card)}).fetchone():
        return False
    if card.rows is None or not project.database.execute("SELECT 1 FROM moves WHERE item = ?", (card.item,)).fetchone():
        return True
    return bool((project.point_segments(project.item(card.item))[card.rows] == card.segment).all())


def part_after(card: AnyCard, verdict: Verdict, chosen: str | None = None) -> str | None:
    return {"accepted": card.suggested, "rejected": card.given, "changed": chosen}.get(verdict)


def decide(project: Project, edit: Edit, card: AnyCard, verdict: Verdict, chosen: str | None = None) -> None:
    """Accept the suggestion, reject it for what is given, change to the `chosen` part, or skip."""
    if verdict == "changed" and card.segment is None:
        raise InputError("This card is not about a label.")
    if isinstance(card, ConflictCard) and verdict != "skipped":
        settle_conflict(project, edit, card.conflict, theirs=verdict == "accepted")
    if card.item is None:
        return
    item, part = project.item(card.item), part_after(card, verdict, chosen)
    if verdict != "skipped" and card.segment is not None:
        if card.rows is not None:
            if part != card.given:  # keeping a patch says nothing about the rest of its segment
                edit.label_points(item, card.rows, part)
        elif verdict == "changed" or card.kind != "conflict":
            edit.label(item, [card.segment], part)
    edit.rows.put("decisions", {"item": item.id, "card": _name(card)}, {"verdict": verdict}, item.id)


def count_verdicts(project: Project) -> Counter[str]:
    return Counter(dict(project.database.execute("SELECT verdict, count(*) FROM decisions GROUP BY 1").fetchall()))


def bring_back_skipped(edit: Edit) -> None:
    query = "SELECT item, card FROM decisions WHERE verdict = 'skipped'"
    for item, card in edit.rows.database.execute(query).fetchall():
        edit.rows.put("decisions", {"item": item, "card": card}, None, item)


def _name(card: AnyCard) -> str:
    """Names the doubt within its item. A segment that gets another label can be doubted afresh."""
    if isinstance(card, ConflictCard):
        return card.key
    patch = "" if card.rows is None else "/" + hashlib.sha256(card.rows.astype("<i8").data).hexdigest()[:12]
    return f"{card.segment}/{card.given or ''}{patch}"
