"""Edits to whole items: the open one, or all that the browser lists."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from partlens.cloud import UP_AXES, Orientation
from partlens.progress import track
from partlens.project import Edit, Item
from partlens.shapes.orientation import guess_orientation
from partlens_explorer.state.catalogue import Catalogue, Current, items_named
from partlens_explorer.state.document import Document

_RESHAPED = """SELECT DISTINCT item FROM changes, json_each(after) AS changed
               WHERE revision > ? AND target = 'items' AND changed.key IN ('up', 'turns', 'category')"""


class ItemEdits(QObject):
    """Those that every kind of item has."""

    def __init__(self, document: Document, current: Current) -> None:
        super().__init__()
        self._document, self.current = document, current

    @property
    def item(self) -> Item:
        assert self.current.item is not None
        return self.current.item

    def set_split(self, split: str | None, items: Sequence[Item] = ()) -> None:
        summary = f"Put {{}} in the {split} split" if split else "Take {} out of its split"
        self.change(summary, items or [self.item], lambda edit, item: edit.set_split(item, split))

    def toggle_unsure(self) -> None:
        summary = "Mark {} as sure" if self.item.unsure else "Mark {} as unsure"
        self.change(summary, [self.item], lambda edit, item: edit.set_unsure(item, not item.unsure))

    def set_removed(self, removed: bool) -> None:
        summary = "Remove {}" if removed else "Restore {}"
        self.change(summary, [self.item], lambda edit, item: edit.set_removed(item, removed))

    def change(self, summary: str, items: Sequence[Item], change: Callable[[Edit, Item], object]) -> bool:
        """Change each item, as one undo step. The first `{}` in the summary stands for the items."""

        def change_all(edit: Edit) -> None:
            for item in track(items, "Saving", self._document.progress):
                change(edit, item)

        return self._document.edit(summary.replace("{}", self.subject(items), 1), change_all, len(items))

    def subject(self, items: Sequence[Item]) -> str:
        return items[0].name if len(items) == 1 else f"{len(items):,} {'items' if self.item.points else 'photos'}"


class ShapeEdits(ItemEdits):
    reshaped = Signal(object)  # the ids of items with a new orientation or category, whose suggestions are outdated

    def __init__(self, document: Document, current: Current, catalogue: Catalogue) -> None:
        super().__init__(document, current)
        self._catalogue, self._seen = catalogue, document.seen
        document.items_changed.connect(self._notice_reshaped)  # which also follows Undo

    def set_up(self, axis: str) -> None:
        self._orient([self.item], guess_orientation(self._document.project.cloud(self.item), self.item.category, axis))

    def next_up(self) -> None:
        self.set_up(UP_AXES[(UP_AXES.index(self.item.up) + 1) % len(UP_AXES)])

    def turn(self) -> None:
        self._orient([self.item], replace(self.item.orientation, turns=self.item.turns + 1))

    def orient_all(self) -> None:
        self._orient(self._listed(), self.item.orientation)

    def set_category(self, category: str, items: list[Item] | None = None) -> None:
        items, set_aside = [self.item] if items is None else items, []
        summary = f"Set the category of {{}} to {category}"
        saved = self.change(summary, items, lambda edit, item: set_aside.append(edit.set_category(item, category)))
        if saved and any(set_aside):
            self._document.notices.warn(
                f"A {category} has no part for {sum(set_aside):,} of the labels, so they are set aside. "
                "They return with their category, or with Undo."
            )

    def categorise_all(self) -> None:
        self.set_category(self.item.category, self._listed())

    def _listed(self) -> list[Item]:
        names = self._catalogue.settled_names()
        with self._document.working("Reading", len(names)):
            return items_named(self._document.project, names)

    def _orient(self, items: list[Item], orientation: Orientation) -> None:
        summary = f"Stand {{}} with {orientation.up.upper()} up, turned by {90 * (orientation.turns % 4)}°"
        self.change(summary, items, lambda edit, item: edit.set_orientation(item, orientation))

    def _notice_reshaped(self) -> None:
        since, self._seen = self._seen, self._document.seen
        if changed := [item for (item,) in self._document.project.database.execute(_RESHAPED, (since,))]:
            self.reshaped.emit(changed)
