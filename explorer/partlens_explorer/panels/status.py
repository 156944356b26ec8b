"""The banner for problems, and the status bar with passing news and the progress of jobs."""

import time

import qtawesome
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QToolButton, QWidget

from partlens.progress import Update
from partlens_explorer.panels.widgets import eliding, label, row, styled
from partlens_explorer.state.jobs import Job, Jobs
from partlens_explorer.state.notices import Notices

_AMBER = "#c9821a"  # stands out in both themes
_NEWS_MS = 8000
_REPAINT_SECONDS = 0.08
_STEPS = 1000  # a bar counts in 32 bits, and a download in bytes may not fit


def time_left(seconds: float | None) -> str:
    """
    >>> time_left(42), time_left(200), time_left(None)
    ('42 s left', '3 min left', '')
    """
    if seconds is None:
        return ""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s left"
    return f"{round(seconds / 60)} min left" if seconds < 5400 else f"{seconds / 3600:.1f} h left"


class JobBar(QWidget):
    """What a job is doing, how far it has come, the time left and Cancel. It is hidden while there is no job."""

    def __init__(self, width: int = 180) -> None:
        super().__init__()
        self.job: Job | None = None
        self.text, self.left = label(), label(role="muted")
        self.bar = QProgressBar(textVisible=False, minimumWidth=width, maximumWidth=2 * width)
        self.cancel = QToolButton(text="Cancel", toolTip="Stop this job. What it has finished is kept.")
        self.cancel.clicked.connect(self._cancel)
        self.setLayout(row(self.text, self.bar, self.left, self.cancel, spacing=10))
        self.hide()

    def follow(self, job: Job | None, others: int = 0) -> None:
        self.job = job
        self.setVisible(job is not None)
        if job is None:
            return
        update = job.update
        stage = "Stopping" if job.cancelled else update.stage if update else job.title
        self.text.setText(stage + (f"  (+{others} more)" if others else ""))
        self.bar.setMaximum(_STEPS if update and update.total else 0)
        if update and update.total:
            self.bar.setValue(_STEPS * update.done // update.total)
        self.left.setText(time_left(job.seconds_left()))
        self.cancel.setEnabled(not job.cancelled)

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.follow(self.job)


class StatusBar(QStatusBar):
    def __init__(self, notices: Notices, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False, minimumHeight=32)
        self._jobs = jobs
        self.news = eliding("muted")
        self.job_bar = JobBar()
        self.setContentsMargins(10, 0, 6, 0)
        self.addWidget(self.news, 1)
        self.addPermanentWidget(self.job_bar)
        self.job_bar.hide()
        self.working = QProgressBar(textVisible=False, minimumWidth=180, maximumWidth=180)
        self.addPermanentWidget(self.working)
        self.working.hide()
        self._painted, self._news = 0.0, ""
        notices.working.connect(self._show_work)
        self._fading = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._fading.timeout.connect(lambda: self._tell(""))
        notices.told.connect(self._tell)
        jobs.changed.connect(self._show_jobs)

    def _tell(self, text: str) -> None:
        self._news = " ".join(text.split())
        self.news.setText(self._news)
        if text:
            self._fading.start()

    def _show_work(self, update: Update | None) -> None:
        """No events are handled until it ends, so this paints by itself."""
        if update is None:
            self.working.hide()
            self._tell(self._news)
            QGuiApplication.restoreOverrideCursor()
        elif self.working.isHidden() or time.monotonic() - self._painted > _REPAINT_SECONDS:
            if self.working.isHidden():
                QGuiApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
            self.news.setText(f"{update.stage}…")
            self.working.setValue(100 * update.done // (update.total or 1))
            self.working.show()
            if layout := self.layout():
                layout.activate()
            self.repaint()
            self._painted = time.monotonic()

    def _show_jobs(self) -> None:
        shown = self._jobs.shown
        self.job_bar.follow(shown[0] if shown else None, len(shown[1:]))


class Banner(QFrame):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        styled(self, "banner")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = QToolButton(icon=qtawesome.icon("mdi6.close"), toolTip="Dismiss (Esc)")
        dismiss.clicked.connect(self.hide)
        layout = row(qtawesome.IconWidget("mdi6.alert-outline", color=_AMBER), self.text, dismiss, spacing=10)
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 6, 10, 6)
        self.setLayout(layout)
        self.hide()
        notices.warned.connect(self._warn)

    def _warn(self, text: str) -> None:
        self.text.setText(text)
        self.show()
