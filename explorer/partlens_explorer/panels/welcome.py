"""What the middle of the window says while nothing is open."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit

from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.status import JobBar
from partlens_explorer.panels.widgets import STRETCH, EmptyState, action_button, frame, row


class Welcome(EmptyState):
    def __init__(self, shell: Shell, icon: str, invitation: str, examples: str) -> None:
        commands, job_bar = shell.commands, JobBar()
        others = (action_button(commands[name]) for name in ("import-folder", "demo"))
        start = frame(row(STRETCH, action_button(commands["import"], "primary"), *others, STRETCH))
        super().__init__(icon, invitation, examples, start, row(STRETCH, job_bar, STRETCH))
        self._shell, self._job_bar, self._start, self._invitation = shell, job_bar, start, (invitation, examples)
        shell.jobs.changed.connect(self._explain)
        shell.catalogue.listed.connect(self._explain)

    def showEvent(self, event: QShowEvent) -> None:
        self._explain()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():  # it has made way for an item
            QTimer.singleShot(0, self, self._hand_over)

    def _hand_over(self) -> None:
        """An empty window leaves the keyboard in the search box, which would swallow the keys."""
        field = self._shell.focusWidget()
        if isinstance(field, QLineEdit) and not field.text():
            self._shell.stage.setFocus()

    def _explain(self) -> None:
        if not self.isVisible():
            return
        job = next(iter(self._shell.jobs.shown), None)
        self._job_bar.follow(job)
        self._start.setVisible(job is None)
        if job:
            self.say(job.title, f"The first {self._shell.traits.noun}s appear here as soon as they are ready.")
        elif self._shell.catalogue.any_items:
            self.say("Nothing is open", "Choose an item in the browser.")
        else:
            self.say(*self._invitation)
