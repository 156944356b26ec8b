"""The action record, and the table that turns records into Qt actions."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from partlens_explorer.state.notices import Notices

MENUS = ("File", "Edit", "Select", "Label", "Item", "View", "Model", "Help")
# On macOS, Qt's Ctrl is the Command key, with which the system keeps these for itself. Meta is the Control key.
_INSTEAD = {f"Ctrl+{key}": f"Meta+{key}" for key in ("H", "M", "Tab") if sys.platform == "darwin"}
_ONE_PRESS_EACH = ("Label", "Item/flags")  # a held key must not run through cards or items unseen


@dataclass(frozen=True)
class Action:
    """Two actions may share a key if they are never enabled together."""

    id: str
    title: str
    menu: str  # one of MENUS, or "Menu/group": a line separates the groups
    keys: str  # alternatives are separated by " | "
    tip: str
    run: Callable[[], object]
    icon: str = ""  # a Material Design icon's name
    enabled: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None

    @property
    def menu_name(self) -> str:
        return self.menu.partition("/")[0]

    @property
    def sequences(self) -> list[QKeySequence]:
        return [QKeySequence(_INSTEAD.get(keys, keys)) for keys in self.keys.split(" | ")]

    @property
    def shown_keys(self) -> str:
        """The first alternative, as this platform writes it."""
        return self.sequences[0].toString(QKeySequence.SequenceFormat.NativeText)


class Actions(QObject):
    added = Signal(object)  # an Action

    def __init__(self, window: QWidget, notices: Notices, applies: Callable[[Action], bool]) -> None:
        """An action is enabled only while it `applies`, whatever its own record says."""
        super().__init__(window)
        self._window, self._notices, self._applies = window, notices, applies
        self._running = self._closed = False
        self._released: tuple[int, int] | None = None
        self._table: dict[str, tuple[Action, QAction]] = {}

    def __iter__(self) -> Iterator[Action]:
        return (record for record, _ in self._table.values())

    def __contains__(self, action_id: str) -> bool:
        return action_id in self._table

    def __getitem__(self, action_id: str) -> QAction:
        return self._table[action_id][1]

    def in_menu(self, name: str) -> list[Action]:
        """A menu's records, with those of a group together."""
        records = [record for record in self if record.menu_name == name]
        groups = [record.menu for record in records]
        return sorted(records, key=lambda record: groups.index(record.menu))

    def add(self, *records: Action) -> None:
        for record in records:
            action = QAction(record.title, self._window, checkable=record.checked is not None)
            action.setShortcuts(record.sequences)
            action.setAutoRepeat(not record.menu.startswith(_ONE_PRESS_EACH))
            action.setToolTip(f"{record.tip} ({record.shown_keys})")
            if record.icon:
                action.setIcon(qtawesome.icon(f"mdi6.{record.icon}"))
            action.triggered.connect(lambda _checked=False, record=record: self.run(record))
            self._window.addAction(action)
            self._table[record.id] = record, action
            self.added.emit(record)

    def refresh(self) -> None:
        """Ask each record again whether it is enabled and checked."""
        if self._running or self._closed:  # one action sends many signals, and ends with a refresh
            return
        for record, action in self._table.values():
            action.setEnabled(self._applies(record) and (record.enabled is None or bool(record.enabled())))
            if record.checked:
                action.setChecked(bool(record.checked()))

    def is_held(self, event: QKeyEvent) -> bool:
        """Whether this repeats a key that must be pressed anew. Pass it each release and each shortcut override.

        X11 sends a repeat as a release and a press at one instant, and Qt often fails to mark them.
        """
        moment = event.key(), event.timestamp()
        if event.type() == QEvent.Type.KeyRelease:
            self._released = moment
            return False
        keys = QKeySequence(event.keyCombination())
        single = (action for _, action in self._table.values() if action.isEnabled() and not action.autoRepeat())
        return moment == self._released and event.timestamp() > 0 and any(keys in each.shortcuts() for each in single)

    def close(self) -> None:
        """Ask the records nothing more, as their project is about to close."""
        self._closed = True

    def run(self, record: Action) -> None:
        self._running = True
        try:
            with self._notices.reporting():
                record.run()
        finally:
            self._running = False
        self.refresh()
