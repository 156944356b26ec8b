"""The cards of the caption review, and what a decision on one does. Importing this does not import torch."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from partlens.errors import InputError
from partlens.project import Caption, Edit, Item, Project

WORTH_LISTING = 0.5


class CaptionDoubt(NamedTuple):
    caption: Caption
    score: float  # from 0 to 1
    reason: str
    better_photo: int | None  # the id of one that the caption fits clearly better
    better_caption: Caption | None  # a doubtful one of another photo, which fits this photo


def keep(edit: Edit, doubt: CaptionDoubt) -> None:
    """The caption is right, and is not doubted again."""
    _decide(edit, doubt.caption.item, doubt.caption.text, "rejected")


def skip(edit: Edit, doubt: CaptionDoubt) -> None:
    _decide(edit, doubt.caption.item, doubt.caption.text, "skipped")


def rewrite(edit: Edit, doubt: CaptionDoubt, text: str) -> None:
    if not (text := " ".join(text.split())):
        raise InputError("Type the new caption, or delete the old one.")
    edit.change_caption(doubt.caption, text)
    _decide(edit, doubt.caption.item, text, "changed")


def delete(edit: Edit, doubt: CaptionDoubt) -> None:
    edit.change_caption(doubt.caption, None)
    _decide(edit, doubt.caption.item, doubt.caption.text, "accepted")


def move(edit: Edit, doubt: CaptionDoubt, item: Item) -> None:
    """Give the caption to another photo."""
    caption = doubt.caption
    edit.change_caption(caption, None)
    query = "SELECT 1 FROM captions WHERE item = ? AND text = ?"
    if not edit.rows.database.execute(query, (item.id, caption.text)).fetchone():
        edit.add_caption(item, caption.text)
    _decide(edit, item.id, caption.text, "accepted")


def undecided(project: Project, captions: Iterable[Caption]) -> list[Caption]:
    decided = set(project.database.execute("SELECT item, card FROM decisions"))
    return [each for each in captions if not decided or (each.item, _card(each.text)) not in decided]


def still_open(project: Project, doubts: Iterable[CaptionDoubt]) -> list[CaptionDoubt]:
    """Those whose caption is as it was, and on which nobody has decided."""
    query = """SELECT 1 FROM captions JOIN items ON items.id = item
               WHERE item = ? AND captions.id = ? AND text = ? AND NOT removed
                 AND NOT EXISTS (SELECT 1 FROM decisions WHERE decisions.item = captions.item AND card = ?)"""
    execute = project.database.execute
    return [each for each in doubts if execute(query, (*each.caption[:3], _card(each.caption.text))).fetchone()]


def _card(text: str) -> str:
    """By its text, so that a caption that is later rewritten can be doubted afresh."""
    return f"caption/{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _decide(edit: Edit, item: int, text: str, verdict: str) -> None:
    edit.rows.put("decisions", {"item": item, "card": _card(text)}, {"verdict": verdict}, item)
