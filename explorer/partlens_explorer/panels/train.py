"""The Train workspace: recipes, runs, live curves and evaluation."""

from datetime import datetime
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QListWidget, QSpinBox, QWidget

from partlens.project import SPLITS
from partlens.project.runs import Run
from partlens.training.recipes import load_recipe, recipe_names
from partlens.worker.requests import Evaluate
from partlens_explorer.actions import Action
from partlens_explorer.panels.curves import Curves
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.status import JobBar
from partlens_explorer.panels.widgets import (
    STRETCH,
    action_button,
    choices,
    clear,
    column,
    count,
    form,
    frame,
    heading,
    label,
    row,
    styled,
)
from partlens_explorer.state.training import Training

WORKSPACE = "Train"
_VALIDATION = {
    "val/text_to_shape_rr@5": "Text to shape RR@5",
    "val/shape_to_text_rr@5": "Shape to text RR@5",
    "val/part_miou": "Part mIoU",
}
_DIRECTIONS = {"text_to_shape": "Text to shape", "shape_to_text": "Shape to text"}


class TrainPage(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        styled(self, "canvas")
        self._shell = shell
        self.training = Training(shell.document, shell.jobs)
        self._add_actions()
        self.losses = Curves(shell.theme, "Loss")
        self.validation = Curves(shell.theme, "Validation, in per cent", marked=True)
        self._job_bar = JobBar(width=240)
        charts = row(self.losses, self.validation, spacing=12)
        main = column(self._job_bar, charts, self._evaluation_card(), spacing=12)
        main.setStretch(1, 1)
        self.setLayout(row(self._side_card(), main, spacing=12, margin=12))

        self.recipe.currentIndexChanged.connect(self._show_recipe)
        self.runs.currentRowChanged.connect(self._show_curves)
        self.runs.currentRowChanged.connect(shell.commands.refresh)
        self.training.runs_changed.connect(self._show_runs)
        self.training.curves_changed.connect(self._show_curves)
        self.training.scored.connect(self._show_scores)
        shell.jobs.changed.connect(self._show_job)
        shell.document.changed.connect(self.training.read_runs)
        self._show_recipe()
        self._show_runs()
        self._show_scores()
        self.training.read_runs()

    def showEvent(self, event: QShowEvent) -> None:
        self.training.read_runs()
        self._show_curves()

    def _add_actions(self) -> None:
        shell, training = self._shell, self.training
        shell.commands.add(
            Action(
                "train",
                "Train",
                "Model/train",
                "F5",
                "Train a new model with the chosen recipe",
                self._train,
                "play",
                lambda: training.job is None and shell.catalogue.any_items,
            ),
            Action(
                "resume",
                "Resume training",
                "Model/train",
                "F6",
                "Go on with the run that was stopped",
                self._resume,
                enabled=lambda: training.can_resume,
            ),
            Action(
                "evaluate",
                "Evaluate",
                "Model/train",
                "F7",
                "Score the model in use on the chosen split",
                self._evaluate,
                enabled=lambda: not shell.jobs.busy_with(Evaluate) and shell.catalogue.any_items,
            ),
            Action(
                "use-run",
                "Use this run",
                "Model/train",
                "F8",
                "Let search and the slot colours use the chosen run",
                self._use_run,
                enabled=lambda: (run := self._chosen_run()) and run.finished and run.name != training.active,
            ),
        )

    def _side_card(self) -> QWidget:
        commands = self._shell.commands
        self.recipe = choices("Recipe", {name: name for name in recipe_names()})
        self.steps = QSpinBox(minimum=1, maximum=10_000_000, singleStep=100, accessibleName="Steps")
        self._summary = label(role="muted", wrap=True)
        self.runs = QListWidget(accessibleName="Runs", spacing=1)
        self._no_runs = label("None yet. Until then, search uses zero-shot CLIP.", "muted", wrap=True)
        settings = form({"Recipe": self.recipe, "Steps": self.steps})
        start = row(action_button(commands["train"], "primary"), action_button(commands["resume"], text="Resume"))
        runs = (heading("Runs"), self._no_runs, self.runs, action_button(commands["use-run"]))
        layout = column(label("Train a model", "title"), settings, self._summary, start, *runs, margin=14, spacing=10)
        card = frame(layout, "card")
        card.setFixedWidth(300)
        return card

    def _evaluation_card(self) -> QWidget:
        self.split = choices("Split", {f"{split.title()} split": split for split in reversed(SPLITS)})
        self.split.setMinimumWidth(120)
        self.tiles = QGridLayout(horizontalSpacing=22, verticalSpacing=2)
        self.score_notes = label(role="muted", wrap=True)
        top = row(label("Evaluation", "title"), STRETCH, self.split, action_button(self._shell.commands["evaluate"]))
        return frame(column(top, row(self.tiles, STRETCH), self.score_notes, margin=14), "card")

    def _train(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.steps.interpretText()
        self.training.train(self.recipe.currentData(), self.steps.value())

    def _resume(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.training.train(resume=True)

    def _evaluate(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.training.evaluate(self.split.currentData())

    def _use_run(self) -> None:
        if run := self._chosen_run():
            self.training.activate(run)

    def _chosen_run(self) -> Run | None:
        newest_first = self.training.runs[::-1]
        return newest_first[self.runs.currentRow()] if 0 <= self.runs.currentRow() < len(newest_first) else None

    def _show_recipe(self) -> None:
        recipe = load_recipe(self.recipe.currentData())
        self._summary.setText(recipe.summary)
        self.steps.setValue(recipe.steps)

    def _show_job(self) -> None:
        self._job_bar.follow(self.training.job)

    def _show_runs(self) -> None:
        training = self.training
        chosen = self.runs.currentRow() if self.runs.count() == len(training.runs) else 0
        self.runs.clear()
        for run in reversed(training.runs):
            if training.in_training(run):
                state = "training"
            else:
                state = "in use" if run.name == training.active else "finished" if run.finished else "stopped"
            started = datetime.fromisoformat(run.started).astimezone()
            self.runs.addItem(f"{run.name}  {run.recipe}  ·  {state}\n{started:%d %b %Y, %H:%M}")
        self.runs.setCurrentRow(max(chosen, 0))
        self._no_runs.setVisible(not training.runs)
        self._show_job()
        self._shell.commands.refresh()

    def _show_curves(self) -> None:
        if not self.isVisible():
            return
        run = self._chosen_run()
        points, steps = (self.training.points(run), run.settings.get("steps", 1)) if run else ([], 1000)
        terms = {key: key.removeprefix("loss/") for point in points[:1] for key in point if key.startswith("loss/")}
        self.losses.show_points(points, {"loss": "total"} | terms, steps)
        self.validation.show_points(points, _VALIDATION, steps)

    def _show_scores(self) -> None:
        scores: dict[str, Any] = self.training.scores or {}
        groups = {
            name: {metric.upper(): (scores.get(key) or {}).get(metric) for metric in ("rr@1", "rr@5", "ndcg@5")}
            for key, name in _DIRECTIONS.items()
        }
        clear(self.tiles)
        place = 0
        for name, metrics in (groups | {"Parts": {"mIoU": scores.get("part_miou")}}).items():
            self.tiles.addWidget(heading(name), 0, place, 1, len(metrics))
            for metric, value in metrics.items():
                self.tiles.addWidget(label("–" if value is None else f"{value:.1f}", "display"), 1, place)
                self.tiles.addWidget(label(metric, "muted"), 2, place)
                place += 1
            self.tiles.setColumnMinimumWidth(place, 10)
            place += 1
        if not scores:
            self.score_notes.setText("Evaluate scores the model in use, in per cent.")
            return
        model = f"Run {scores['run']}" if scores["run"] else "Zero-shot CLIP"
        sizes = f"{count(scores['items'], 'item')} and {count(scores['queries'], 'caption')}"
        self.score_notes.setText(" ".join([f"{model} on the {scores['split']} split: {sizes}.", *scores["notes"]]))


def install(shell: Shell) -> None:
    shell.add_workspace(WORKSPACE, "chart-line", "Train a model and evaluate it", page=TrainPage(shell))
