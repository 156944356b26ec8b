"""The open project: the one way in for edits, and the news of everyone's changes."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from partlens.project import Edit, HistoryEntry, Part, Project
from partlens_explorer.state.notices import Notices

_POLL_MS = 500


class Document(QObject):
    """The signals come in the order listed, for this window's writes and for other processes' alike."""

    parts_changed = Signal()
    items_changed = Signal(list)  # the Items that were added or changed, removed ones included
    changed = Signal()  # after any write
    reverted = Signal(list)  # the ids of the items that this window has just undone or redone

    def __init__(self, project: Project, notices: Notices) -> None:
        super().__init__()
        self.project = project
        self.notices = notices
        self.seen = project.revision
        self.parts = self._read_parts()
        self.guards: list[Callable[[Edit], None]] = []  # each sees a finished edit, and raises to refuse it
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()

    def parts_of(self, category: str) -> list[Part]:
        """The parts that can be assigned, in the order of their digit keys."""
        return [part for part in self.parts.values() if part.category == category and not part.retired]

    def edit(self, summary: str, change: Callable[[Edit], object]) -> bool:
        """Make `change` one undo step. If it is refused, the person is told why and the answer is False."""
        saved = False
        with self.notices.reporting():
            with self.project.edit(summary, seen=self.seen) as edit:
                change(edit)
                for guard in self.guards:
                    guard(edit)
            saved = True
            self.notices.tell(summary)
        self.refresh()
        return saved

    def undo(self) -> None:
        self._reverse(self.project.history.undo, "Undone")

    def redo(self) -> None:
        self._reverse(self.project.history.redo, "Redone")

    def refresh(self) -> None:
        """Announce whatever has been written since the last look."""
        revision = self.project.revision
        if revision == self.seen:
            return
        items, parts = self.project.items_changed_since(self.seen), self._read_parts()
        self.seen = revision
        if list(parts.values()) != list(self.parts.values()):
            self.parts = parts
            self.parts_changed.emit()
        if items:
            self.items_changed.emit(items)
        self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self.project.close()

    def _read_parts(self) -> dict[str, Part]:
        return {part.id: part for part in self.project.parts(retired=True)}

    def _reverse(self, step: Callable[[], HistoryEntry | None], verb: str) -> None:
        entry = None
        with self.notices.reporting():
            entry = step()
        self.refresh()
        if entry:
            self.notices.tell(f"{verb}: {entry.summary}")
            self.reverted.emit(self.project.history.items_of(entry.revision))
