"""The Item tab: category, split, orientation, note, flags and captions."""

from functools import partial

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLayout, QStackedWidget, QToolButton, QWidget

from partlens.cloud import UP_AXES
from partlens.project import SPLITS, Caption, Item
from partlens.project.taxonomy import BUILT_IN, canonical
from partlens.shapes.built import current_captions
from partlens_explorer.actions import Action
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    choices,
    clear,
    column,
    count,
    eliding,
    fill,
    form,
    heading,
    row,
    scrolling,
    tool_button,
    tooltip,
)
from partlens_explorer.state.document import Document
from partlens_explorer.state.item_edits import ItemEdits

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


class CaptionRow(QWidget):
    def __init__(self, shell: Shell, item: Item, caption: Caption) -> None:
        super().__init__()
        self._shell, self._item, self._caption = shell, item, caption
        self.box = TextBox(shell.notices, self._save, "Caption")
        self.author = eliding("small")
        self.delete = QToolButton(icon=qtawesome.icon("mdi6.close"), toolTip="Delete this caption", maximumHeight=20)
        self.delete.clicked.connect(lambda: self._save(""))
        below = row(self.author, self.delete)
        below.setContentsMargins(4, 0, 0, 0)
        self.setLayout(column(self.box, below, spacing=0))

    def show_caption(self, caption: Caption, current: bool) -> None:
        self._caption = caption
        self.box.show_text(caption.text)
        self.author.setText(
            f"{'Written' if current else 'Outdated: build again. Written'} by {caption.model or 'a person'}"
        )

    def _save(self, text: str) -> bool:
        summary = f"{'Edit' if text else 'Delete'} a caption of {self._item.name}"
        return self._shell.document.edit(summary, lambda edit: edit.change_caption(self._caption, text or None))


class ItemTab(QStackedWidget):
    def __init__(self, shell: Shell, edits: ItemEdits) -> None:
        super().__init__()
        self._shell, self._edits = shell, edits
        self._item: Item | None = None
        self.captions: dict[str, CaptionRow] = {}
        self._title, self._facts = eliding("title"), eliding("muted")
        self.category = category_box(shell.document)
        self.split = choices("Split", {"None": None} | {split.title(): split for split in SPLITS})
        self.up = choices("Up axis", UP_CHOICES)
        self.note = TextBox(shell.notices, self._save_note, "Leave a note")
        self.new_caption = TextBox(shell.notices, self._add_caption, "Add a caption")
        self._captions_heading, self._caption_rows = heading(""), column(spacing=4)
        commands = shell.commands
        self._remove, self._restore = (
            action_button(commands[name], text=name.title()) for name in ("remove", "restore")
        )
        fields: dict[str, QWidget | QLayout] = {
            "Category": row(self.category, tool_button(commands["category-all"]), spacing=2),
            "Upright": row(self.up, *(tool_button(commands[name]) for name in ("turn", "orient-all")), spacing=2),
            "Split": self.split,
            "Note": self.note,
        }
        flags = row(tool_button(commands["unsure"], with_text=True), STRETCH, self._remove, self._restore)
        captions = (self._captions_heading, self.new_caption, self._caption_rows)
        self.addWidget(EmptyState("cube-outline", "No item is open", "Choose one in the browser."))
        self.addWidget(scrolling(column(self._title, self._facts, form(fields), flags, *captions, STRETCH, margin=12)))
        commands.add(
            Action(
                "category",
                "Change the category",
                "Item/text",
                "Ctrl+Shift+C",
                "Choose or type the item's category",
                partial(self._focus, self.category),
                enabled=lambda: shell.scene.item,
            ),
            Action(
                "note",
                "Write a note",
                "Item/text",
                "F2",
                "Leave a note on this item",
                partial(self._focus, self.note),
                "note-text-outline",
                lambda: shell.scene.item,
            ),
            Action(
                "caption",
                "Add a caption",
                "Item/text",
                "Ctrl+T",
                "Describe this item in your own words",
                partial(self._focus, self.new_caption),
                enabled=lambda: shell.scene.item,
            ),
        )
        typed_category = self.category.lineEdit()
        assert typed_category is not None
        typed_category.returnPressed.connect(self._save_category)
        self.category.activated.connect(self._save_category)
        self.split.activated.connect(lambda: edits.set_split(self.split.currentData()))
        self.up.activated.connect(lambda: edits.set_up(self.up.currentData()))
        # Queued, because showing another item may first save what was typed for this one.
        shell.scene.item_changed.connect(self._show, Qt.ConnectionType.QueuedConnection)
        shell.closing.connect(self._close)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _focus(self, widget: QWidget) -> None:
        self._shell.show_tab(self)
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _commit(self) -> None:
        for box in (self.note, self.new_caption, *(each.box for each in self.captions.values())):
            box.commit()

    def _close(self) -> None:
        self._commit()
        self.hide()

    def _save_note(self, note: str) -> bool:
        item = self._item
        assert item is not None
        return self._shell.document.edit(f"Change the note of {item.name}", lambda edit: edit.set_note(item, note))

    def _add_caption(self, text: str) -> bool:
        item = self._item
        assert item is not None
        summary = f"Add a caption to {item.name}"
        saved = not text or self._shell.document.edit(summary, lambda edit: edit.add_caption(item, text))
        if saved:
            self.new_caption.wipe()
        return saved

    def _save_category(self) -> None:
        if self._item and canonical(self.category.currentText()) != self._item.category:
            self._edits.set_category(self.category.currentText())
            self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        item = self._shell.scene.item
        if item is None or self._item is None or item.id != self._item.id:
            self._commit()
            self.note.wipe()
            self.new_caption.wipe()
            clear(self._caption_rows)
            self.captions = {}
        self._item = item
        self.setCurrentIndex(item is not None)
        if item is None:
            return
        self._title.setText(item.name)
        self._facts.setText(
            ("Removed  ·  " if item.removed else "") + f"{count(item.points, 'point')}  ·  {item.source}"
        )
        self._facts.setToolTip(tooltip(item.source))
        fill(self.category, known_categories(self._shell.document) | {item.category: item.category})
        for box, value in ((self.category, item.category), (self.split, item.split), (self.up, item.up)):
            box.setCurrentIndex(max(box.findData(value), 0))
        self.note.show_text(item.note)
        self._remove.setVisible(not item.removed)
        self._restore.setVisible(bool(item.removed))
        self._show_captions(item)

    def _show_captions(self, item: Item) -> None:
        captions = {caption.id: caption for caption in self._shell.project.captions(item)}
        current = current_captions(self._shell.project, item)
        self._captions_heading.setText(count(len(captions), "caption").upper())
        for gone in self.captions.keys() - captions.keys():
            caption_row = self.captions.pop(gone)
            if caption_row.box.typed:  # deleted elsewhere in mid-sentence; the typing becomes a new caption
                self.new_caption.setPlainText(caption_row.box.toPlainText())
                caption_row.box.wipe()
            self._caption_rows.removeWidget(caption_row)
            caption_row.deleteLater()
        for place, caption in enumerate(captions.values()):
            if caption.id not in self.captions:
                self.captions[caption.id] = CaptionRow(self._shell, item, caption)
                self._caption_rows.insertWidget(place, self.captions[caption.id])
            self.captions[caption.id].show_caption(caption, caption in current)
