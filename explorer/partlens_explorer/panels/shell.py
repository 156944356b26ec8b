"""The window's frame, and the state that its panels share. Each feature fills it through an `install(shell)`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QSplitter, QStackedWidget, QTabWidget, QToolBar, QWidget

from partlens.project import Part, Project
from partlens.traits import TRAITS
from partlens.worker.requests import Build, Export, Import, Train
from partlens.worker.site_requests import ImportCommons, Reconstruct
from partlens_explorer.actions import MENUS, Action, Actions
from partlens_explorer.panels.dialogs import ask
from partlens_explorer.panels.status import Banner, StatusBar
from partlens_explorer.panels.widgets import STRETCH, column, frame, row, tool_button
from partlens_explorer.state.background import Background
from partlens_explorer.state.catalogue import Catalogue, Current, Listing
from partlens_explorer.state.colouring import Colouring
from partlens_explorer.state.document import Document
from partlens_explorer.state.home import Home
from partlens_explorer.state.item_edits import ItemEdits
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.notices import Notices
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene
from partlens_explorer.state.thumbnails import Thumbnails
from partlens_explorer.theme import Theme

if TYPE_CHECKING:
    from partlens_explorer.viewport import CloudView

_INSPECTOR_WIDTH = 320
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_LONG_JOBS = (Build, Export, Import, ImportCommons, Reconstruct, Train)
_MENUS_OF_THE_VIEW = (
    *("Select", "Edit/segments", "Label/parts", "Item/stand", "Item/flags", "Item/identity"),
    *("View/camera", "View/colours", "View/hiding", "View/picture"),
)


@dataclass
class _Workspace:
    page: QWidget
    side: QWidget | None
    side_share: float
    tabs: QTabWidget


class Shell(QMainWindow):
    """A window belongs to one project for life; opening another project makes another window."""

    workspace_changed = Signal(str)
    project_wanted = Signal(object, object)
    guideline_shown = Signal(object)  # the Part whose guideline the Parts tab shows, or None
    picked = Signal()  # the person has clicked an item, which may be the one that was open already
    closing = Signal()  # the project is still open

    def __init__(self, project: Project, home: Home, listing: Listing) -> None:
        super().__init__()
        self.project, self.home = project, home
        self.kind, self.traits = project.kind, TRAITS[project.kind]
        self.theme = Theme({"dark": True, "light": False}.get(str(home.settings.value("theme"))))
        self.notices = Notices()
        self.banner = Banner(self.notices)
        self.document = Document(project, self.notices)
        self.jobs = Jobs(self.document)
        self.background = Background(self.document)
        self.scene, self.photo = Scene(self.document), OpenPhoto(self.document)
        self.current: Current = self.photo if self.traits.noun == "photo" else self.scene
        """What the browser and search open. A landmark's reconstruction is open beside it, in the scene."""

        self.edits = ItemEdits(self.document, self.current)
        self.colouring = Colouring(self.document, self.scene, self.jobs)
        self.catalogue = Catalogue(self.document, self.current, listing, self.background)
        self.thumbnails = Thumbnails(self.document)
        self.commands = Actions(self, self.notices, lambda action: all(holds(action) for holds in self.conditions))
        self.stage: QWidget = self  # has the keyboard whenever no field does
        self.tool_bar = QToolBar()
        self.colour_switch = row(spacing=2, margin=2)
        self.under_guideline = column()
        self.part_handlers: list[Callable[[Part | None], bool]] = []
        """Offered each part that the person picks, before the selection gets it. True means that it was taken."""

        self.escape_handlers: list[Callable[[], bool]] = []  # likewise for Esc

        self.conditions: list[Callable[[Action], bool]] = [self._is_in_sight]  # an action needs all to be enabled
        self.parts_at_hand: Callable[[], list[Part]] = self._parts_in_sight  # those that the palette offers

        self.menus = {name: self.menuBar().addMenu(name) for name in MENUS}
        self.workspace = ""
        self._workspaces: dict[str, _Workspace] = {}
        self._closed = False
        self._sized: tuple[QWidget, float] | None = None
        self._lay_out()
        for signal in (
            *(self.document.changed, self.jobs.changed, self.colouring.changed, self.workspace_changed),
            *(self.scene.item_changed, self.scene.selection_changed, self.photo.item_changed),
            self.catalogue.listed,
        ):
            signal.connect(self.commands.refresh)
        self.document.changed.connect(self._notice_kind)

    @cached_property
    def view(self) -> "CloudView":
        """The 3D view. A window without one starts sooner, and needs no OpenGL."""
        from partlens_explorer.viewport import CloudView

        return CloudView()

    def open_item(self, name_or_id: int | str) -> None:
        """Show a shape or a reconstruction in the scene, or else a photo."""
        item = self.project.item(name_or_id)
        (self.scene if item.points else self.photo).open(item.id)

    def pick_item(self, name: str) -> None:
        self.current.open(name)
        self.picked.emit()

    def add_workspace(
        self, name: str, icon: str, tip: str, page: QWidget | None = None, side: QWidget | None = None, share: float = 0
    ) -> None:
        """Add a whole `page`, or else a `side` panel with its `share` of the width, beside the stage and tabs."""
        tabs = QTabWidget(elideMode=Qt.TextElideMode.ElideNone)
        tabs.currentChanged.connect(self.commands.refresh)
        self._workspaces[name] = _Workspace(page or self._splitter, side, share, tabs)
        self._inspectors.addWidget(tabs)
        for stack, widget in ((self._pages, page), (self._sides, side)):
            if widget is not None and stack.indexOf(widget) < 0:
                stack.addWidget(widget)
        action = Action(
            f"workspace-{name.lower()}",
            name,
            "View/workspaces",
            f"Ctrl+{len(self._workspaces)}",
            tip,
            lambda: self.show_workspace(name),
            icon,
            checked=lambda: self.workspace == name,
        )
        self.commands.add(action)
        self._switch.addWidget(tool_button(self.commands[action.id], with_text=True))

    def add_tab(self, workspace: str, title: str, widget: QWidget, first: bool = False) -> None:
        tabs = self._workspaces[workspace].tabs
        tabs.insertTab(0 if first else tabs.count(), widget, title)
        tabs.setCurrentIndex(0)

    def show_tab(self, widget: QWidget) -> None:
        """Bring an inspector tab to the front, in its workspace."""
        name = next(name for name, each in self._workspaces.items() if each.tabs.indexOf(widget) >= 0)
        self.show_workspace(name)
        self._workspaces[name].tabs.setCurrentWidget(widget)

    def step_tab(self) -> None:
        tabs = self._workspaces[self.workspace].tabs
        tabs.setCurrentIndex((tabs.currentIndex() + 1) % max(tabs.count(), 1))

    def show_workspace(self, name: str) -> None:
        if name == self.workspace:
            return
        self.workspace, shown, focused = name, self._workspaces[name], self.focusWidget()
        self._pages.setCurrentWidget(shown.page)
        if shown.side is not None:
            if (shown.side, shown.side_share) != self._sized or not self.isVisible():
                self._sized = shown.side, shown.side_share
                side = round(shown.side_share * self.width())
                self._splitter.setSizes([side, self.width() - side - _INSPECTOR_WIDTH, _INSPECTOR_WIDTH])
            self._sides.setCurrentWidget(shown.side)
            self._inspectors.setCurrentWidget(shown.tabs)
        self.workspace_changed.emit(name)
        if self.stage.isVisible() and not (focused and focused.isVisible()):
            self.stage.setFocus()  # Qt would choose a text field, which swallows the keys

    def pick_part(self, part: Part | None) -> None:
        if not any(handler(part) for handler in self.part_handlers):
            self.scene.label_selection(part)

    def open_project(self, root: Path, then: Callable[["Shell"], object] | None = None) -> None:
        """Replace this window by one on another project, and hand that to `then`. An empty folder becomes one."""
        self.leave(lambda: self.project_wanted.emit(root, then))

    def leave(self, go: Callable[[], object]) -> None:
        """Call `go`, which closes the window, once the person agrees to stop whatever long job is running."""
        if self.jobs.busy_with(*_LONG_JOBS):
            text = "A job is still running. What it has finished is kept, and it can carry on from there later."
            ask(self, "Stop the job?", text, "Stop it", go)
        else:
            go()

    def build_menus(self) -> None:
        """Call once, when every feature has added its actions."""
        for name, menu in self.menus.items():
            menu.setToolTipsVisible(True)
            menu.menuAction().setVisible(bool(self.commands.in_menu(name)))
            for _, group in groupby(self.commands.in_menu(name), key=lambda record: record.menu):
                menu.addSeparator()
                menu.addActions([self.commands[record.id] for record in group])
        self.commands.refresh()

    def event(self, event: QEvent) -> bool:
        """Enter in a text field is the field's. Qt would give it to a shortcut, which would decide a review card."""
        if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyPress:
            field, is_held = self.focusWidget(), self.commands.is_held(event)
            is_typed = event.key() in _ENTER and field and (isinstance(field, QLineEdit) or field.findChild(QLineEdit))
            if event.type() == QEvent.Type.ShortcutOverride and (is_typed or is_held):
                event.accept()
                return True
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.commands.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self.jobs.busy_with(*_LONG_JOBS):
            event.ignore()
            self.leave(self.close)
        elif not self._closed:
            self._closed = True
            self.closing.emit()
            self.home.settings.setValue("geometry", self.saveGeometry())
            readers = self.catalogue, self.background, self.thumbnails
            for part in (self.commands, self.jobs, *readers, vars(self).get("view"), self.document):
                if part is not None:
                    part.close()

    def _notice_kind(self) -> None:
        """The first import decides what an empty project holds, and so which window it needs."""
        if self.project.kind != self.kind:
            self.project_wanted.emit(self.project.root, None)

    def _parts_in_sight(self) -> list[Part]:
        return self.scene.parts if self.scene.item and self.view.isVisible() else []

    def _is_in_sight(self, action: Action) -> bool:
        """A key must not change an item that is out of sight, nor be taken from the page that is shown instead."""
        return self._pages.currentWidget() is self._splitter or not action.menu.startswith(_MENUS_OF_THE_VIEW)

    def _lay_out(self) -> None:
        self._sides, self._inspectors, self._pages = QStackedWidget(), QStackedWidget(), QStackedWidget()
        self.centre = column(spacing=0)
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for widget in (self._sides, frame(self.centre, "canvas"), self._inspectors):
            self._splitter.addWidget(widget)
        for place in (0, 1):
            self._splitter.setStretchFactor(place, 1)
        self._pages.addWidget(self._splitter)

        self._switch = row(spacing=2, margin=2)
        self.top_middle, self.top_right = row(), row(spacing=2)
        top = row(frame(self._switch, "switch"), STRETCH, spacing=12)
        top.addLayout(self.top_middle, 5)
        top.addStretch(1)
        top.addLayout(self.top_right)
        top.setContentsMargins(10, 4, 10, 8)
        whole = column(frame(top, "topbar"), self.banner, spacing=0)
        whole.addWidget(self._pages, 1)
        self.setCentralWidget(frame(whole))
        self.setStatusBar(StatusBar(self.notices, self.jobs))
        self.setWindowTitle(f"{self.project.root.name} — Partlens")
        self.resize(1366, 820)
