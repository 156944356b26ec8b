"""The taxonomy editor. Every change is one undo step, also for parts that are in use."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QColorDialog, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from partlens.project import Edit, Part, Project
from partlens.project import taxonomy_edits as edits
from partlens.project.taxonomy import write_taxonomy
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog, Mode, choose_paths
from partlens_explorer.panels.saving import save_as
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import (
    STRETCH,
    button,
    choices,
    column,
    count,
    dot,
    fill,
    form,
    frame,
    label,
    row,
    scrolling,
    tool_button,
)
from partlens_explorer.panels.workbench.examples import ExampleStrip

_KINDS = "Taxonomies (*.toml)"
_TEXTS = {
    "name": "Name",
    "guideline": "What belongs to it",
    "description": "What the model reads",
    "aliases": "Other names, with commas",
}


class TaxonomyEditor(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._document = shell, shell.document
        self._parts: list[Part] = []
        self._counts: Counter[str] = Counter()
        self._shown: str | None = None  # the part whose texts are in the boxes
        self._add_actions()
        self.category = choices("Category", {})
        self.category.setMinimumWidth(130)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.boxes = {field: TextBox(shell.notices, partial(self._save, field), hint) for field, hint in _TEXTS.items()}
        self.colour, self._examples = button(""), ExampleStrip(shell)
        self.colour.setToolTip("Choose the part's colour")
        fields = {field.capitalize(): box for field, box in self.boxes.items()}
        self._details = frame(
            column(form(fields | {"Name": row(self.boxes["name"], self.colour)}), self._examples, STRETCH)
        )
        tools = {
            name: tool_button(shell.commands[f"taxonomy-{name}"])
            for name in ("add", "merge", "retire", "up", "down", "import", "export")
        }
        for name in ("add", "merge", "retire"):
            tools[name].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            tools[name].defaultAction().setIconText(name.capitalize())
        top = row(label("Taxonomy", "title"), STRETCH, self.category, tools["import"], tools["export"], spacing=4)
        bar = row(tools["add"], tools["merge"], tools["retire"], STRETCH, tools["up"], tools["down"], spacing=2)
        layout = column(top, self.list, bar, scrolling(column(self._details)), spacing=10, margin=14)
        layout.setStretch(1, 2)
        layout.setStretch(3, 3)
        self.setLayout(layout)

        self.category.currentIndexChanged.connect(self._list)
        self.list.currentItemChanged.connect(self._show_part)
        self.colour.clicked.connect(self._choose_colour)
        self._document.changed.connect(self._load)
        shell.closing.connect(self._commit)

    @property
    def part(self) -> Part | None:
        place = self.list.currentIndex().row()
        return self._parts[place] if 0 <= place < len(self._parts) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _add_actions(self) -> None:
        def action(
            name: str, title: str, key: str, tip: str, run: Callable[..., object], icon: str, needs_part: bool = True
        ) -> Action:
            return Action(
                f"taxonomy-{name}",
                title,
                "Label/taxonomy",
                f"Ctrl+Alt+{key}",
                tip,
                (lambda: run(self.part)) if needs_part else run,
                icon,
                enabled=(lambda: self.isVisible() and self.part and (name == "retire" or not self.part.retired))
                if needs_part
                else None,
            )

        self._shell.commands.add(
            action(
                "add", "Add a part…", "N", "Add a part to a category, new or old", self._add, "plus", needs_part=False
            ),
            action(
                "merge",
                "Merge the part into another…",
                "M",
                "Give its labels to another part",
                self._merge,
                "call-merge",
            ),
            action(
                "retire",
                "Retire or restore the part",
                "R",
                "Set its labels aside, or bring them back",
                self._retire,
                "archive-outline",
            ),
            action("up", "Move the part up", "PgUp", "Give it a lower digit", partial(self._move, -1), "arrow-up"),
            action(
                "down", "Move the part down", "PgDown", "Give it a higher digit", partial(self._move, 1), "arrow-down"
            ),
            action(
                "import",
                "Import a taxonomy…",
                "I",
                "Add or update parts from a file",
                self._import,
                "tray-arrow-down",
                needs_part=False,
            ),
            action(
                "export",
                "Export the taxonomy…",
                "X",
                "Write this category's parts to a file",
                self._export,
                "tray-arrow-up",
            ),
        )

    def _load(self) -> None:
        if self.isVisible():
            item, first_time = self._shell.scene.item, not self.category.count()
            with QSignalBlocker(self.category):
                fill(self.category, {part.category: part.category for part in self._document.parts.values()})
                if first_time and item:
                    self.category.setCurrentText(item.category)
            self._list()
            self._shell.background.ask(self, Project.label_counts, self._take_counts)

    def _take_counts(self, counts: Counter[str]) -> None:
        if counts != self._counts:
            self._counts = counts
            self._list()

    def _list(self) -> None:
        parts = [part for part in self._document.parts.values() if part.category == self.category.currentData()]
        self._parts = sorted(parts, key=lambda part: part.retired)
        with QSignalBlocker(self.list):
            self.list.clear()
            for part in self._parts:
                entry = QTreeWidgetItem(self.list, [part.name, self._use_of(part)])
                entry.setIcon(0, dot(part.colour))
                entry.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                for place in (0, 1) if part.retired else (1,):
                    entry.setForeground(place, self.palette().placeholderText())
                if part.id == self._shown or part is self._parts[0]:
                    self.list.setCurrentItem(entry)
        self._show_part()

    def _use_of(self, part: Part) -> str:
        if not part.retired:
            return count(self._counts[part.id], "label")
        successor = self._document.parts.get(part.fallback or "")
        return f"merged into {successor.name}" if successor else "retired"

    def _show_part(self) -> None:
        part = self.part
        if (part.id if part else None) != self._shown:
            self._commit()
            for box in self.boxes.values():
                box.wipe()
        self._shown = part.id if part else None
        self._details.setVisible(part is not None)
        if part:
            for field, box in self.boxes.items():
                box.show_text(", ".join(part.aliases) if field == "aliases" else getattr(part, field))
            self.colour.setIcon(dot(part.colour))
            self._shell.commands["taxonomy-retire"].setIconText("Restore" if part.retired else "Retire")
        self._examples.show_part(part)
        self._shell.commands.refresh()

    def _commit(self) -> None:
        for box in self.boxes.values():
            box.commit()

    def _save(self, field: str, text: str) -> bool:
        part = self._document.parts.get(self._shown or "")
        value = tuple(filter(None, map(str.strip, text.split(",")))) if field == "aliases" else text
        return part is not None and self._change(part, field, value)

    def _change(self, part: Part, field: str, value: object) -> bool:
        summary = f"Rename '{part.name}' to '{value}'" if field == "name" else f"Change the {field} of '{part.name}'"
        return self._document.edit(summary, lambda edit: edits.change_part(edit, part.id, **{field: value}))

    def _choose_colour(self) -> None:
        if part := self.part:
            dialog = QColorDialog(QColor(part.colour), self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(lambda colour: self._change(part, "colour", colour.name()))
            dialog.open()

    def _add(self) -> None:
        item = self._shell.scene.item
        category = QLineEdit(self.category.currentData() if self.isVisible() else item.category if item else "")
        name, dialog = QLineEdit(), Dialog(self._shell, "Add a part", "Add")
        dialog.fill(form({"Category": category, "Name": name}), width=380)

        def add() -> None:
            added: list[Part] = []
            summary = f"Add the part '{name.text()}'"
            if self._document.edit(
                summary, lambda edit: added.append(edits.add_part(edit, category.text(), name.text()))
            ):
                self.category.setCurrentText(added[0].category)
                for entry in self.list.findItems(added[0].name, Qt.MatchFlag.MatchExactly)[:1]:
                    self.list.setCurrentItem(entry)

        dialog.accepted.connect(add)
        dialog.open()
        (name if category.text() else category).setFocus()

    def _merge(self, part: Part) -> None:
        others = {each.name: each.id for each in self._document.parts_of(part.category) if each != part}
        if not others:
            self._shell.notices.tell("There is no other part to merge it into.")
            return
        target, dialog = choices("Merge into", others), Dialog(self._shell, f"Merge “{part.name}”", "Merge")
        text = f"The other part takes over its name as an alias, and its {count(self._counts[part.id], 'label')}."
        dialog.fill(form({"Into": target}), label(text, "muted", wrap=True), width=380)

        def merge() -> None:
            summary = f"Merge the part '{part.name}' into '{target.currentText()}'"
            self._relabel(summary, lambda edit: edits.merge_parts(edit, part.id, target.currentData()))

        dialog.accepted.connect(merge)
        dialog.open()
        target.setFocus()

    def _retire(self, part: Part) -> None:
        if part.retired:
            self._relabel(f"Restore the part '{part.name}'", lambda edit: edits.restore_part(edit, part.id))
        else:
            summary = f"Retire the part '{part.name}', setting {count(self._counts[part.id], 'label')} aside"
            self._relabel(summary, lambda edit: edits.retire_part(edit, part.id))

    def _relabel(self, summary: str, change: Callable[[Edit], object]) -> None:
        """An edit that may touch every label of a part."""
        with self._document.working("Saving"):
            self._document.edit(summary, change)

    def _move(self, places: int, part: Part) -> None:
        self._document.edit(f"Move the part '{part.name}'", lambda edit: edits.move_part(edit, part.id, places))

    def _import(self) -> None:
        def read(paths: list[Path]) -> None:
            summary = f"Import the taxonomy {paths[0].name}"
            self._relabel(summary, lambda edit: edits.import_taxonomy(edit, paths[0]))

        choose_paths(self._shell, "Import a taxonomy", Mode.ExistingFile, read, _KINDS)

    def _export(self, part: Part) -> None:
        def write(path: Path) -> None:
            write_taxonomy(self._document.parts_of(part.category), path)
            self._shell.notices.tell(f"Wrote the parts of {part.category} to {path}.")

        save_as(self._shell, "Export the taxonomy", [".toml"], write)
