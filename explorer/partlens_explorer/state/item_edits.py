"""Edits to whole items: the open one, or all that the browser lists."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from partlens.cloud import UP_AXES, Orientation
from partlens.project import Edit, Item
from partlens.shapes.orientation import guess_orientation
from partlens_explorer.state.catalogue import Catalogue
from partlens_explorer.state.document import Document
from partlens_explorer.state.scene import Scene


def _form(item: Item) -> tuple[str, int, str]:
    return item.up, item.turns, item.category


class ItemEdits(QObject):
    reshaped = Signal(list)  # the ids of items with a new orientation or category, whose suggestions are outdated

    def __init__(self, document: Document, scene: Scene, catalogue: Catalogue) -> None:
        super().__init__()
        self._document, self._scene, self._catalogue = document, scene, catalogue
        self._forms = {item.id: _form(item) for item in document.project.items_changed_since(0)}
        document.items_changed.connect(self._notice_reshaped)  # which also follows Undo

    @property
    def item(self) -> Item:
        assert self._scene.item is not None
        return self._scene.item

    def set_up(self, axis: str) -> None:
        self._orient([self.item], guess_orientation(self._document.project.cloud(self.item), self.item.category, axis))

    def next_up(self) -> None:
        self.set_up(UP_AXES[(UP_AXES.index(self.item.up) + 1) % len(UP_AXES)])

    def turn(self) -> None:
        self._orient([self.item], replace(self.item.orientation, turns=self.item.turns + 1))

    def orient_all(self) -> None:
        self._orient(self._catalogue.items(), self.item.orientation)

    def set_category(self, category: str, items: list[Item] | None = None) -> None:
        items, set_aside = [self.item] if items is None else items, []
        summary = f"Set the category of {{}} to {category}"
        saved = self._edit(summary, items, lambda edit, item: set_aside.append(edit.set_category(item, category)))
        if saved and any(set_aside):
            self._document.notices.warn(
                f"A {category} has no part for {sum(set_aside):,} of the labels, so they are set aside. "
                "They return with their category, or with Undo."
            )

    def categorise_all(self) -> None:
        self.set_category(self.item.category, self._catalogue.items())

    def set_split(self, split: str | None) -> None:
        summary = f"Put {{}} in the {split} split" if split else "Take {} out of its split"
        self._edit(summary, [self.item], lambda edit, item: edit.set_split(item, split))

    def toggle_unsure(self) -> None:
        summary = "Mark {} as sure" if self.item.unsure else "Mark {} as unsure"
        self._edit(summary, [self.item], lambda edit, item: edit.set_unsure(item, not item.unsure))

    def set_removed(self, removed: bool) -> None:
        summary = "Remove {}" if removed else "Restore {}"
        self._edit(summary, [self.item], lambda edit, item: edit.set_removed(item, removed))

    def _orient(self, items: list[Item], orientation: Orientation) -> None:
        summary = f"Stand {{}} with {orientation.up.upper()} up, turned by {90 * (orientation.turns % 4)}°"
        self._edit(summary, items, lambda edit, item: edit.set_orientation(item, orientation))

    def _notice_reshaped(self, items: list[Item]) -> None:
        forms = {item.id: _form(item) for item in items}
        changed = [item for item, form in forms.items() if self._forms.get(item, form) != form]
        self._forms |= forms
        if changed:
            self.reshaped.emit(changed)

    def _edit(self, summary: str, items: list[Item], change: Callable[[Edit, Item], object]) -> bool:
        """The first `{}` in the summary stands for the items."""

        def change_all(edit: Edit) -> None:
            for item in items:
                change(edit, item)

        subject = items[0].name if len(items) == 1 else f"{len(items):,} items"
        return self._document.edit(summary.replace("{}", subject, 1), change_all)
