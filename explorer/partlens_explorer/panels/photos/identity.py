"""The Photo tab with its identity, and giving one identity to several photos."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QToolButton

from partlens.project import Item
from partlens.project.photos import photo_of
from partlens_explorer.actions import Action
from partlens_explorer.panels.details import PhotoTab
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.grid import Grid
from partlens_explorer.panels.photo_strip import PhotoStrip
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import STRETCH, column, count, form, frame, heading, label, row
from partlens_explorer.state.identities import IdentityEdits, photos_of_identity

_SHOWN, _STRIP_WIDTH = 8, 600


class IdentityDialog(Dialog):
    def __init__(self, shell: Shell, edits: IdentityEdits, names: list[str]) -> None:
        super().__init__(shell, f"One identity for {count(len(names), 'photo')}", "Give it")
        project = shell.project
        first = [photo_of(project, project.item(name)) for name in names[:_SHOWN]]
        proposed = next((photo.identity for photo in first if photo.identity), names[0])
        self.identity = QLineEdit(proposed, placeholderText="Empty: each photo is one of its own")
        strip = PhotoStrip(shell, _SHOWN)
        strip.show_items([photo.item.id for photo in first])
        strip.setEnabled(False)
        strip.setFixedSize(_STRIP_WIDTH, strip.heightForWidth(_STRIP_WIDTH))
        about = "A caption of any of them then counts as right for all, and they share one split."
        self.fill(strip, label(about, "muted", wrap=True), form({"Identity": self.identity}))
        self.identity.selectAll()
        self.identity.setFocus()
        self.accepted.connect(lambda: edits.identify(list(map(project.item, names)), self.identity.text()))


class IdentityTab(PhotoTab):
    def __init__(self, shell: Shell, edits: IdentityEdits) -> None:
        identity = TextBox(shell.notices, self._save_identity, "Whom or what it shows")
        title, strip = heading(""), PhotoStrip(shell)
        list_all = QToolButton()
        relatives = frame(column(row(title, STRETCH, list_all), strip, spacing=2))
        super().__init__(shell, {"Identity": identity}, [relatives])
        self._edits, self.identity, self.strip, self._relatives, self._count = edits, identity, strip, relatives, title
        self._group: list[Item] = []
        self.boxes.append(identity)
        shell.commands.add(
            Action(
                "identify",
                "Give an identity…",
                "Item/identity",
                "I",
                "Name whom the photo shows. Ctrl+click or Shift+click to choose several first",
                self._identify,
                "account-edit-outline",
                lambda: shell.photo.item,
            ),
            Action(
                "same-identity",
                "List the photos of this identity",
                "Item/identity",
                "Shift+I",
                "Narrow the browser to the photos of this identity",
                self._list_identity,
                enabled=lambda: shell.photo.photo and shell.photo.photo.identity,
            ),
        )
        shell.commands["same-identity"].setIconText("List all")
        list_all.setDefaultAction(shell.commands["same-identity"])
        shell.document.items_changed.connect(self._find_group)

    def show_item(self, item: Item) -> str:
        self.identity.show_text(self._open_identity())
        self._find_group()
        return super().show_item(item)

    def _open_identity(self) -> str:
        return (self._shell.photo.photo and self._shell.photo.photo.identity) or ""

    def _save_identity(self, text: str) -> bool:
        return self._item is not None and self._edits.identify([self._item], text)

    def _find_group(self) -> None:
        identity, item = self._open_identity(), self._shell.photo.item
        if item is None or item.id not in {each.id for each in self._group}:
            self._show_group([])
        if self.isVisible():
            self._shell.background.ask(
                self, lambda project: photos_of_identity(project, identity) if identity else [], self._show_group
            )

    def _show_group(self, items: list[Item]) -> None:
        self._group = items
        self._relatives.setVisible(len(items) > 1)
        self._count.setText(f"{len(items):,} photos of this identity".upper())
        self.strip.show_items([item.id for item in items[:_SHOWN]])

    def _identify(self) -> None:
        shown = [grid for grid in self._shell.findChildren(Grid) if grid.isVisible()]
        if len(names := [name for grid in shown for name in grid.chosen_names()]) > 1:
            IdentityDialog(self._shell, self._edits, names).open()
        else:
            self.come_forward(self.identity)
            self.identity.selectAll()

    def _list_identity(self) -> None:
        items = photos_of_identity(self._shell.project, self._open_identity())
        self._shell.show_workspace("Annotate")
        self._shell.catalogue.set_query(
            replace(self._shell.catalogue.query, only=frozenset(item.name for item in items), origin="of one identity")
        )
