"""The Train workspace's page."""

from contextlib import nullcontext
from datetime import datetime
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QListWidget, QSpinBox, QWidget

from partlens.project import SPLITS
from partlens.project.runs import Run
from partlens.training.recipe import Recipe
from partlens.training.recipes import load_recipe, recipe_names
from partlens.worker.requests import Evaluate
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Mode, ask, choose_paths
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.status import JobBar
from partlens_explorer.panels.train.curves import Curves, Series
from partlens_explorer.panels.train.scoreboard import Scoreboard, score_at
from partlens_explorer.panels.train.settings import RecipeDialog
from partlens_explorer.panels.widgets import (
    STRETCH,
    action_button,
    button,
    choices,
    clear,
    column,
    form,
    frame,
    heading,
    label,
    row,
    styled,
    tool_button,
)
from partlens_explorer.state.training import Points, Training

WORKSPACE = "Train"


class TrainPage(QFrame):
    def __init__(self, shell: Shell, board: Scoreboard) -> None:
        super().__init__()
        styled(self, "canvas")
        self._shell, self._board = shell, board
        self._was_shown = False
        self._headline = {f"val/{key}": _capitalised(name) for key, name in shell.traits.headline.items()}
        self.training = Training(shell.document, shell.jobs)
        self._add_actions()
        self.losses = Curves(shell.theme, "Loss")
        self.compared = choices("The metric to compare", {name: key for key, name in self._headline.items()})
        self.compared.setMinimumWidth(170)
        self.validation = Curves(shell.theme, "Validation, %", True, self.compared)
        self.health = Curves(shell.theme, board.health_title, True)
        self._job_bar = JobBar(width=240)
        charts = row(self.losses, column(self.validation, self.health, spacing=12), spacing=12)
        charts.setStretch(0, 1)
        charts.setStretch(1, 1)
        main = column(self._job_bar, charts, self._evaluation_card(), spacing=12)
        main.setStretch(1, 1)
        self.setLayout(row(self._side_card(), main, spacing=12, margin=12))

        self.health.setVisible(bool(board.health))
        self.recipe.currentIndexChanged.connect(self._show_recipe)
        self.compared.activated.connect(self._show_curves)
        self.runs.itemSelectionChanged.connect(self._show_curves)
        self.runs.itemSelectionChanged.connect(shell.commands.refresh)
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
        with nullcontext() if self._was_shown else self._shell.document.working("Loading the charts"):
            self._was_shown = True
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
                "apply-model",
                "Use another project's model…",
                "Model/train",
                "Shift+F8",
                "Work with a model that was trained on another project of this kind",
                lambda: choose_paths(
                    shell, "The trained project", Mode.Directory, lambda paths: training.apply(paths[0])
                ),
                enabled=lambda: training.job is None and shell.catalogue.any_items,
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
                "Let search and the overlays use the chosen run",
                self._use_run,
                enabled=lambda: (run := self._chosen_run()) and run.finished and run.name != training.active,
            ),
            Action(
                "delete-run",
                "Delete the run…",
                "Model/train",
                "Shift+Del",
                "Delete the chosen runs and their weights for good",
                self._delete_runs,
                "delete-outline",
                lambda: self.isVisible() and training.job is None and self._chosen_runs(),
            ),
        )
        if "fine-tune" in recipe_names(shell.kind):
            shell.commands.add(
                Action(
                    "fine-tune",
                    "Learn from the corrections",
                    "Model/train",
                    "Shift+F5",
                    "Fine-tune the model in use, then refresh its overlays, suggestions and index",
                    lambda: training.train(self._load("fine-tune")),
                    enabled=lambda: training.job is None and training.active,
                )
            )

    def _side_card(self) -> QWidget:
        commands = self._shell.commands
        self.recipe = choices("Recipe", {name: name for name in recipe_names(self._shell.kind)})
        self.steps = QSpinBox(minimum=1, maximum=10_000_000, singleStep=100, accessibleName="Steps")
        self._summary = label(role="muted", wrap=True)
        self.runs = QListWidget(accessibleName="Runs", spacing=1)
        self.runs.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self._run_notes = label(role="small", wrap=True)
        self.edit_settings = button("Settings…")
        self.edit_settings.clicked.connect(
            lambda: RecipeDialog(self._shell, self._chosen_recipe(), self._take_recipe).open()
        )
        self._no_runs = label(f"None yet. {self._board.without_run}", "muted", wrap=True)
        settings = form({"Recipe": self.recipe, "Steps": row(self.steps, self.edit_settings)})
        start = row(action_button(commands["train"], "primary"), action_button(commands["resume"], text="Resume"))
        title = row(heading("Runs: choose several to compare"), STRETCH, tool_button(commands["delete-run"]), spacing=0)
        runs = (title, self._no_runs, self.runs, self._run_notes)
        uses = (action_button(commands[name]) for name in ("use-run", "fine-tune", "apply-model") if name in commands)
        layout = column(
            label("Train a model", "title"), settings, self._summary, start, *runs, *uses, margin=14, spacing=7
        )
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
        self.training.train(self._chosen_recipe())

    def _resume(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.training.train(self._recipe, resume=True)

    def _evaluate(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.training.evaluate(self.split.currentData())

    def _use_run(self) -> None:
        if run := self._chosen_run():
            self.training.activate(run)

    def _delete_runs(self) -> None:
        runs = self._chosen_runs()
        names = ", ".join(run.name for run in runs)
        text = "Its weights and curves are deleted for good. Labels and captions stay."
        text = text.replace("Its", "Their") if runs[1:] else text
        if any(run.name == self.training.active for run in runs):
            text += f" Run {self.training.active} is in use; afterwards none is, until you choose another."
        ask(self, f"Delete run{'s' if runs[1:] else ''} {names}?", text, "Delete", lambda: self.training.delete(runs))

    def _chosen_run(self) -> Run | None:
        newest_first = self.training.runs[::-1]
        return newest_first[self.runs.currentRow()] if 0 <= self.runs.currentRow() < len(newest_first) else None

    def _load(self, name: str) -> Recipe:
        return load_recipe(name, kind=self._shell.kind)

    def _show_recipe(self) -> None:
        self._take_recipe(self._load(self.recipe.currentData()))

    def _take_recipe(self, recipe: Recipe) -> None:
        self._recipe = recipe
        edited = recipe.changed({"steps": 1}) != self._load(recipe.name).changed({"steps": 1})
        self._summary.setText(recipe.summary + " Its settings are edited." * edited)
        self.steps.setMinimum(min(type(recipe).model_fields["steps"].default, 1))
        self.steps.setSpecialValueText("" if self.steps.minimum() else "Automatic")
        self.steps.setValue(recipe.steps)

    def _chosen_recipe(self) -> Recipe:
        self.steps.interpretText()
        return self._recipe.changed({"steps": self.steps.value()})

    def _chosen_runs(self) -> list[Run]:
        newest_first = self.training.runs[::-1]
        return [
            run for place, run in enumerate(newest_first[: self.runs.count()]) if self.runs.item(place).isSelected()
        ]

    def _show_job(self) -> None:
        self._job_bar.follow(self.training.job)

    def _show_runs(self) -> None:
        training = self.training
        chosen = self.runs.currentRow() if self.runs.count() == len(training.runs) else 0
        listed = self._board.listed or self._shell.traits.headline
        self.runs.clear()
        for run in reversed(training.runs):
            if training.in_training(run):
                state = "training"
            else:
                state = "in use" if run.name == training.active else "finished" if run.finished else "stopped"
            started = datetime.fromisoformat(run.started).astimezone()
            scores = [f"{name} {run.validation[key]:.1f}" for key, name in listed.items() if key in run.validation]
            self.runs.addItem(f"{run.name}  {run.recipe}  ·  {state}\n{' · '.join(scores) or 'no validation scores'}")
            entry = self.runs.item(self.runs.count() - 1)
            entry.setToolTip(f"Started {started:%d %b %Y, %H:%M}")
            entry.setSizeHint(QSize(1, 2 * self.fontMetrics().height() + 14))
        self.runs.setCurrentRow(max(chosen, 0))
        self._no_runs.setVisible(not training.runs)
        self._show_job()
        self._shell.commands.refresh()

    def _show_curves(self) -> None:
        """One run shows every metric. Several show one of each kind, to compare."""
        if not self.isVisible():
            return
        runs = self._chosen_runs()
        curves = {run.name: self.training.points(run) for run in runs}
        steps = max((run.settings.get("steps", 1) for run in runs), default=1000)
        first = next(iter(curves.values()), [])
        terms = {key: key.removeprefix("loss/") for point in first for key in point if key.startswith("loss/")}
        health = self._board.health or {}
        self.compared.setVisible(len(runs) > 1)
        for chart, names, compared in (
            (self.losses, {"loss": "total"} | terms, "loss"),
            (self.validation, self._headline, self.compared.currentData()),
            (self.health, health, next(iter(health), "")),
        ):
            if len(runs) > 1:
                series = {f"Run {run}": _series(points, compared) for run, points in curves.items()}
            else:
                series = {name: _series(points, key) for points in curves.values() for key, name in names.items()}
            chart.show_series(
                series, steps, names.get(compared, "") if runs[1:] and chart is not self.validation else ""
            )
        self._run_notes.setText(" ".join(note for run in runs[:1] for note in run.notes))

    def _show_scores(self) -> None:
        scores: dict[str, Any] = self.training.scores or {}
        clear(self.tiles)
        place = 0
        for name, metrics in self._board.tiles.items():
            self.tiles.addWidget(heading(name), 0, place, 1, len(metrics))
            for metric, path in metrics.items():
                value = score_at(scores, path)
                self.tiles.addWidget(label("–" if value is None else f"{value:.1f}", "display"), 1, place)
                self.tiles.addWidget(label(metric, "muted"), 2, place)
                place += 1
            self.tiles.setColumnMinimumWidth(place, 10)
            place += 1
        if not scores:
            self.score_notes.setText("Evaluate scores the model in use, in per cent.")
            return
        model = f"Run {scores['run']}" if scores["run"] else "Zero-shot CLIP"
        scored = f"{model} on the {scores['split']} split: {self._board.extent(scores)}."
        self.score_notes.setText(" ".join([scored, *scores["notes"]]))


def _capitalised(title: str) -> str:
    """Only a first word that has no capital of its own, unlike mAP."""
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def _series(points: Points, key: str) -> Series:
    return [(point["step"], point[key]) for point in points if key in point]
