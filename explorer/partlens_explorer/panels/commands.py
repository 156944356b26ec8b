"""The command palette and the shortcut sheet, both made from the table of actions."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QGridLayout, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from partlens_explorer.actions import MENUS, Action
from partlens_explorer.panels.general import recent_projects
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, column, frame, heading, label, row, scrolling, tooltip

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_SHEET_COLUMN_WIDTH = 375


def matches(records: list[Action], query: str) -> list[Action]:
    """The actions whose title, menu or tip holds every word; those whose title does come first."""
    words = query.casefold().split()

    def rank(record: Action) -> tuple[bool, bool]:
        title = record.title.casefold()
        return not title.startswith(" ".join(words)), not all(word in title for word in words)

    def holds_all(record: Action) -> bool:
        return all(word in f"{record.title} {record.menu_name} {record.tip}".casefold() for word in words)

    return sorted(filter(holds_all, records), key=rank)


class Palette(QDialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell = shell
        self._shown: list[Action] = []
        self.query = QLineEdit(placeholderText="Type a command or a part")
        self.list = QTreeWidget(columnCount=2, headerHidden=True, rootIsDecorated=False, uniformRowHeights=True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._tip = label(role="muted")
        self.setLayout(column(frame(column(self.query, self.list, self._tip, margin=10), "popup")))
        self.resize(560, 420)
        self.move(
            shell.mapToGlobal(shell.rect().center()).x() - 280, shell.mapToGlobal(shell.rect().topLeft()).y() + 80
        )
        self.query.installEventFilter(self)
        self.query.textChanged.connect(self._list)
        self.query.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.list.currentItemChanged.connect(self._show_tip)
        self._list()
        self.query.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS:
            return QApplication.sendEvent(self.list, event)
        return False

    def _records(self) -> list[Action]:
        """The enabled actions, with the parts by name: also those past the ninth, which have no digit."""
        shell = self._shell
        parts = [
            Action(
                part.id,
                f"Label as {part.name}",
                "Label",
                str(number) if number < 10 else "",
                part.guideline,
                partial(shell.pick_part, part),
            )
            for number, part in enumerate(shell.parts_at_hand(), 1)
        ]
        enabled = [
            each for each in shell.commands if shell.commands[each.id].isEnabled() and not each.id.startswith("part-")
        ]
        return sorted(parts + enabled + recent_projects(shell), key=lambda record: MENUS.index(record.menu_name))

    def _list(self) -> None:
        self.list.clear()
        self._shown = matches(self._records(), self.query.text())
        for record in self._shown:
            entry = QTreeWidgetItem(self.list, [record.title, record.shown_keys])
            entry.setForeground(1, self.palette().placeholderText())
            entry.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self._show_tip()

    def _chosen(self) -> Action | None:
        place = self.list.currentIndex().row()
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def _show_tip(self) -> None:
        record = self._chosen()
        text = record.tip if record else "No command matches."
        self._tip.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 30))

    def _run(self) -> None:
        if record := self._chosen():
            self.close()
            self._shell.commands.run(record)


class ShortcutSheet(QDialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, windowTitle="Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns = [column(spacing=2) for _ in range(min(max((shell.width() - 60) // _SHEET_COLUMN_WIDTH, 1), 4))]
        heights = [0] * len(columns)
        for menu in MENUS:
            records = [each for each in shell.commands.in_menu(menu) if not each.id.startswith("part-")]
            has_digits = len(records) < len(shell.commands.in_menu(menu))
            lines = [("Label as that part", "1 to 9", "Give the selection a part")] if has_digits else []
            lines += [(record.title, record.shown_keys, record.tip) for record in records]
            if not lines:
                continue
            shortest = heights.index(min(heights))
            heights[shortest] += len(lines) + 2
            grid = QGridLayout(verticalSpacing=3)
            grid.setColumnStretch(0, 1)
            for place, (title, keys, tip) in enumerate(lines):
                name = label(title)
                name.setToolTip(tooltip(tip))
                grid.addWidget(name, place, 0)
                grid.addWidget(label(keys, "key"), place, 1, Qt.AlignmentFlag.AlignRight)
            columns[shortest].addLayout(column(heading(menu), grid, spacing=5, margin=4))
        for each in columns:
            each.addStretch(1)
        area = scrolling(column(row(*columns, spacing=26), STRETCH, margin=16))
        area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(area))
        self.resize(len(columns) * _SHEET_COLUMN_WIDTH, min(shell.height() - 70, 860))


def install(shell: Shell) -> None:
    shell.commands.add(
        Action(
            "palette",
            "Command palette",
            "Help",
            "Ctrl+K | Ctrl+Shift+P",
            "Find any command by its name",
            lambda: Palette(shell).show(),
            "console-line",
        ),
        Action(
            "shortcuts",
            "Keyboard shortcuts",
            "Help",
            "? | F1",
            "List every key",
            lambda: ShortcutSheet(shell).open(),
            "keyboard-outline",
        ),
    )
