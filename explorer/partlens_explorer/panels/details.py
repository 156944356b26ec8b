"""The tab with an item's own facts: split, note, flags and captions, and a photo's credits."""

from collections.abc import Container, Mapping, Sequence
from functools import partial

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QToolButton, QWidget

from partlens.project import SPLITS, Caption, Item
from partlens_explorer.actions import Action
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import (
    STRETCH,
    Child,
    EmptyState,
    action_button,
    choices,
    clear,
    column,
    count,
    eliding,
    form,
    heading,
    label,
    row,
    scrolling,
    tool_button,
    tooltip,
)

Fields = Mapping[str, QWidget | QLayout]
_LONGEST_DETAIL = 300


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


class DetailsTab(QStackedWidget):
    """Follows the browser's open item. A kind of item adds its own `fields`, and whatever goes `below` the captions."""

    def __init__(self, shell: Shell, icon: str, fields: Fields, below: Sequence[Child] = ()) -> None:
        super().__init__()
        self._shell = shell
        self._item: Item | None = None
        self.captions: dict[str, CaptionRow] = {}
        self._title, self._facts = eliding("title"), eliding("muted")
        self.split = choices("Split", {"None": None} | {split.title(): split for split in SPLITS})
        self.note = TextBox(shell.notices, self._save_note, "Leave a note")
        self.new_caption = TextBox(shell.notices, self._add_caption, "Add a caption")
        self.boxes = [self.note, self.new_caption]  # saved before another item is shown
        self._captions_heading, self._caption_rows = heading(""), column(spacing=4)
        commands = shell.commands
        self._remove, self._restore = (
            action_button(commands[name], text=name.title()) for name in ("remove", "restore")
        )
        flags = row(tool_button(commands["unsure"], with_text=True), STRETCH, self._remove, self._restore)
        top = (self._title, self._facts, form({**fields, "Split": self.split, "Note": self.note}), flags)
        captions = (self._captions_heading, self.new_caption, self._caption_rows)
        self.addWidget(EmptyState(icon, f"No {shell.traits.noun} is open", "Choose one in the browser."))
        self.addWidget(scrolling(column(*top, *captions, *below, STRETCH, margin=12)))
        self.add_field_action("note", "Write a note", "F2", "Leave a note on this item", self.note, "note-text-outline")
        self.add_field_action(
            "caption", "Add a caption", "Ctrl+T", "Describe this item in your own words", self.new_caption
        )
        self.split.activated.connect(lambda: shell.edits.set_split(self.split.currentData()))
        # Queued, because showing another item may first save what was typed for this one.
        shell.current.item_changed.connect(self._show, Qt.ConnectionType.QueuedConnection)
        shell.closing.connect(self._close)

    def add_field_action(self, name: str, title: str, keys: str, tip: str, field: QWidget, icon: str = "") -> None:
        shell, run = self._shell, partial(self.come_forward, field)
        shell.commands.add(Action(name, title, "Item/text", keys, tip, run, icon, lambda: shell.current.item))

    def show_item(self, item: Item) -> str:
        """Fill this kind's own fields, and say how large the item is."""
        raise NotImplementedError

    def current_captions(self, item: Item) -> Container[Caption]:
        return self._shell.project.captions(item)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def come_forward(self, widget: QWidget) -> None:
        self._shell.show_tab(self)
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _commit(self) -> None:
        for box in (*self.boxes, *(each.box for each in self.captions.values())):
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

    def _show(self) -> None:
        if not self.isVisible():
            return
        item = self._shell.current.item
        if item is None or self._item is None or item.id != self._item.id:
            self._commit()
            for box in self.boxes:
                box.wipe()
            clear(self._caption_rows)
            self.captions = {}
        self._item = item
        self.setCurrentIndex(item is not None)
        if item is None:
            return
        self._title.setText(item.name)
        self._facts.setText("  ·  ".join(filter(None, ["Removed" * item.removed, self.show_item(item), item.source])))
        self._facts.setToolTip(tooltip(item.source))
        self.split.setCurrentIndex(max(self.split.findData(item.split), 0))
        self.note.show_text(item.note)
        self._remove.setVisible(not item.removed)
        self._restore.setVisible(bool(item.removed))
        self._show_captions(item)

    def _show_captions(self, item: Item) -> None:
        captions = {caption.id: caption for caption in self._shell.project.captions(item)}
        current = self.current_captions(item)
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


class PhotoTab(DetailsTab):
    def __init__(self, shell: Shell, fields: Fields | None = None, below: Sequence[Child] = ()) -> None:
        credits = column(spacing=2)
        super().__init__(shell, "image-outline", fields or {}, [*below, credits])
        self._credits = credits

    def show_item(self, item: Item) -> str:
        photo = self._shell.photo.photo
        assert photo is not None
        clear(self._credits)
        facts = {"landmark": photo.landmark, "categories": "  ›  ".join(photo.categories), **photo.details}
        for name, value in facts.items():
            if value and isinstance(value, str):
                text = label(value[:_LONGEST_DETAIL], wrap=True)
                text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._credits.addWidget(heading(name))
                self._credits.addWidget(text)
        return "Its file is missing" if photo.missing else f"{photo.width:,} × {photo.height:,}"
