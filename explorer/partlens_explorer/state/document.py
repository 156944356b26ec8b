"""The open project: the one way in for edits, and the news of everyone's changes."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, QTimer, Signal

from partlens.progress import Update
from partlens.project import Edit, HistoryEntry, Part, Project
from partlens_explorer.state.notices import Notices

_POLL_MS = 500
_MANY_ROWS = 1000  # take about 50 ms to write
_READS_A_WRITE = 10


class Document(QObject):
    """The signals come in the order listed, for this window's writes and for other processes' alike."""

    parts_changed = Signal()
    items_changed = Signal(object)  # a list of the Items that were added or changed, removed ones included
    changed = Signal()  # after any write
    reverted = Signal(object)  # the ids of the items that this window has just undone or redone

    def __init__(self, project: Project, notices: Notices) -> None:
        super().__init__()
        self.project = project
        self.notices = notices
        self.seen = project.revision
        self.parts = self._read_parts()
        self.guards: list[Callable[[Edit], None]] = []  # each sees a finished edit, and raises to refuse it
        self._is_working = False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()

    def parts_of(self, category: str) -> list[Part]:
        """The parts that can be assigned, in the order of their digit keys."""
        return [part for part in self.parts.values() if part.category == category and not part.retired]

    def edit(self, summary: str, change: Callable[[Edit], object], size: int = 1) -> bool:
        """Make `change` one undo step. If it is refused, the person is told why and the answer is False.

        One of a large `size`, in rows, is announced first, and should report to `progress`.
        """
        saved = False
        with self.working("Saving", size):
            with self.notices.reporting():
                with self.project.edit(summary, seen=self.seen) as edit:
                    change(edit)
                    for guard in self.guards:
                        guard(edit)
                saved = True
                self.notices.tell(summary)
            self.refresh()
        return saved

    @contextmanager
    def working(self, stage: str, rows: float = math.inf) -> Iterator[None]:
        """Show progress meanwhile, unless the rows are few.

        Edits are made on the window's thread, so that each is saved before the next key is read.
        """
        announced = rows > _MANY_ROWS and not self._is_working
        if announced:
            self._is_working = True
            self.progress(Update(stage))
        try:
            yield
        finally:
            if announced:
                self._is_working = False
                self.notices.working.emit(None)

    def progress(self, update: Update) -> None:
        if self._is_working:
            self.notices.working.emit(update)

    def undo(self) -> None:
        self._reverse(self.project.history.next_undo(), self.project.history.undo, "Undoing", "Undone")

    def redo(self) -> None:
        self._reverse(self.project.history.next_redo(), self.project.history.redo, "Redoing", "Redone")

    def refresh(self) -> None:
        """Announce whatever has been written since the last look."""
        revision = self.project.revision
        if revision == self.seen:
            return
        with self.working("Reading the changes", self._count("items WHERE revision > ?", self.seen) // _READS_A_WRITE):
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

    def _count(self, rows: str, revision: int) -> int:
        return self.project.database.execute(f"SELECT count(*) FROM {rows}", (revision,)).fetchone()[0]

    def _read_parts(self) -> dict[str, Part]:
        return {part.id: part for part in self.project.parts(retired=True)}

    def _reverse(
        self, due: HistoryEntry | None, step: Callable[[], HistoryEntry | None], doing: str, done: str
    ) -> None:
        entry = None
        changes, revision = "changes WHERE revision = ?", due.revision if due else 0
        of_parts = self._count(f"{changes} AND target = 'parts'", revision)  # every label is then checked
        with self.working(doing, math.inf if of_parts else self._count(changes, revision)):
            with self.notices.reporting():
                entry = step()
            self.refresh()
            if entry:
                self.notices.tell(f"{done}: {entry.summary}")
                self.reverted.emit(self.project.history.items_of(entry.revision))
