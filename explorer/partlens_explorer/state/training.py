"""The project's runs, the one in training, and the last evaluation."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from partlens.progress import Update
from partlens.project.runs import Run, activate_run, active_run, delete_run, list_runs, read_curves
from partlens.training.recipe import Recipe
from partlens.worker.requests import ApplyRun, Evaluate, Train
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Job, Jobs, Lane

Points = list[dict[str, float]]  # each has a "step", and the metrics that were reported there


class Training(QObject):
    runs_changed = Signal()
    curves_changed = Signal()
    scored = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.job: Job | None = None
        self.runs: list[Run] = []
        self.active: str | None = None
        self.scores: dict[str, Any] | None = None
        self._live: Points | None = None  # of the last run, once this window's job has reached it

    @property
    def can_resume(self) -> bool:
        return self.job is None and bool(self.runs) and not self.runs[-1].finished

    def in_training(self, run: Run) -> bool:
        return self._live is not None and run is self.runs[-1]

    def points(self, run: Run) -> Points:
        if self._live is not None and self.in_training(run):
            return self._live
        with self._document.notices.reporting():
            return read_curves(self._document.project, run)
        return []

    def read_runs(self) -> None:
        with self._document.notices.reporting():
            runs, active = list_runs(self._document.project), active_run(self._document.project)
            if (runs, active and active.name) != (self.runs, self.active):
                if self.active != (active and active.name):
                    self._take_scores(None)  # they were another model's
                self.runs, self.active = runs, active.name if active else None
                self.runs_changed.emit()

    def train(self, recipe: Recipe, resume: bool = False) -> None:
        request = Train(self._document.project.root, recipe, resume)
        self.job = self._jobs.start(request, "Starting to train", self._finish, lane=Lane.TRAINING)
        self.job.progressed.connect(self._record)
        self.job.ended.connect(self._end)

    def apply(self, source: Path) -> None:
        self.job = self._jobs.start(
            ApplyRun(self._document.project.root, source), "Applying the model", self._finish, lane=Lane.TRAINING
        )
        self.job.ended.connect(self._end)

    def evaluate(self, split: str) -> None:
        self._jobs.start(Evaluate(self._document.project.root, split), "Evaluating", self._take_scores)

    def activate(self, run: Run) -> None:
        activate_run(self._document.project, run)
        self._document.refresh()
        self.read_runs()

    def delete(self, runs: list[Run]) -> None:
        with self._document.notices.reporting():
            for run in runs:
                delete_run(self._document.project, run.name)
                self._document.notices.tell(f"Deleted run {run.name}.")
        self._document.refresh()
        self.read_runs()

    def _record(self, update: Update) -> None:
        if update.stage != "Training":
            return
        if self._live is None:
            self.read_runs()
            self._live = [point for point in self.points(self.runs[-1]) if point["step"] < update.done]
            self.runs_changed.emit()
        if update.metrics:
            self._live.append({"step": update.done, **update.metrics})
            self.curves_changed.emit()

    def _finish(self, run: Run) -> None:
        self.read_runs()
        if run.name == self.active:
            self._document.notices.tell(" ".join([f"Search and the overlays now use run {run.name}.", *run.notes]))
        else:
            self._document.notices.warn(" ".join([f"Run {run.name} has finished, and is not in use.", *run.notes]))

    def _end(self) -> None:
        self.job = self._live = None
        self.read_runs()
        self.runs_changed.emit()

    def _take_scores(self, scores: dict[str, Any] | None) -> None:
        self.scores = scores
        self.scored.emit()
