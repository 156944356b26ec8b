"""A shape's Item tab, which adds the category and the orientation to the details of any item."""

from collections.abc import Container

from PySide6.QtWidgets import QComboBox

from partlens.cloud import UP_AXES
from partlens.project import Caption, Item
from partlens.project.taxonomy import BUILT_IN, canonical
from partlens.shapes.built import current_captions
from partlens_explorer.panels.details import DetailsTab
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    choices,
    count,
    fill,
    row,
    tool_button,
)
from partlens_explorer.state.document import Document
from partlens_explorer.state.item_edits import ShapeEdits

UP_CHOICES = {f"{axis.upper().replace('-', '−')} is up": axis for axis in UP_AXES}


def category_box(document: Document, name: str = "Category") -> QComboBox:
    """A drop-down of the known categories, into which a new one can be typed."""
    box = choices(name, known_categories(document))
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    return box


def known_categories(document: Document) -> dict[str, str]:
    names = {part.category for part in document.parts.values()} | {path.stem for path in BUILT_IN.glob("*.toml")}
    return {name: name for name in sorted(names)}


class ItemTab(DetailsTab):
    def __init__(self, shell: Shell, edits: ShapeEdits) -> None:
        category, up, commands = category_box(shell.document), choices("Up axis", UP_CHOICES), shell.commands
        fields = {
            "Category": row(category, tool_button(commands["category-all"]), spacing=2),
            "Upright": row(up, *(tool_button(commands[name]) for name in ("turn", "orient-all")), spacing=2),
        }
        super().__init__(shell, "cube-outline", fields)
        self._edits, self.category, self.up = edits, category, up
        self.add_field_action(
            "category", "Change the category", "Ctrl+Shift+C", "Choose or type the item's category", category
        )
        typed_category = category.lineEdit()
        assert typed_category is not None
        typed_category.returnPressed.connect(self._save_category)
        category.activated.connect(self._save_category)
        up.activated.connect(lambda: edits.set_up(up.currentData()))

    def show_item(self, item: Item) -> str:
        fill(self.category, known_categories(self._shell.document) | {item.category: item.category})
        for box, value in ((self.category, item.category), (self.up, item.up)):
            box.setCurrentIndex(max(box.findData(value), 0))
        return count(item.points, "point")

    def current_captions(self, item: Item) -> Container[Caption]:
        return current_captions(self._shell.project, item)

    def _save_category(self) -> None:
        if self._item and canonical(self.category.currentText()) != self._item.category:
            self._edits.set_category(self.category.currentText())
            self._show()
