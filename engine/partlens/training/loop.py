"""The training loop. A step depends only on the seed and its number, so a resumed run repeats an unbroken one."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from partlens.errors import Cancelled, ModelError
from partlens.files import written_whole
from partlens.models.checkpoints import load_tensors, save_tensors
from partlens.progress import Progress, Update
from partlens.project.runs import CURVES_FILE, LAST_MODEL_FILE, MODEL_FILE
from partlens.training import ranks
from partlens.training.optimiser import Optimiser
from partlens.training.recipe import Recipe

STAGE = "Training"
_CHECKPOINT_FILE = "checkpoint.safetensors"
_REPORT_EVERY = 10
_SAVE_EVERY = 100


class Task(Protocol):
    """What differs between the kinds of collection."""

    @property
    def model(self) -> nn.Module: ...

    @property
    def underfitting(self) -> list[nn.Module]:
        """The pieces of the model that are held back by the number of steps, and not by the amount of data."""

    def losses(self, random: np.random.Generator, step: int) -> dict[str, Tensor]:
        """Draw a batch and return its weighted losses by name. An opening step may have only some."""

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        """A score to maximise, and the metrics to show."""

    def save(self, path: Path) -> None:
        """Keep the model as it is now."""


@dataclass
class Outcome:
    step: int = 0
    best_step: int = 0
    best_score: float = -math.inf
    validation: dict[str, float] = field(default_factory=dict)  # of the best step
    curves: list[dict[str, float]] = field(default_factory=list)


def fit(task: Task, recipe: Recipe, folder: Path, progress: Progress) -> Outcome:
    """Train from the folder's checkpoint, if it has one, and leave the best model on validation in it."""
    trainer = _Trainer(task, recipe, folder)
    try:
        trainer.run(progress)
    except Cancelled:
        trainer.save_checkpoint()
        raise
    trainer.save_checkpoint()
    return trainer.outcome


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        said = "allocate memory" in str(error) or "out of memory" in str(error)  # only CUDA has a class for it
        if not said and not isinstance(error, torch.OutOfMemoryError | MemoryError):
            raise
        raise ModelError(
            "The device ran out of memory. The run's last checkpoint is kept and the active model is unchanged. "
            "Make the batches smaller in the recipe."
        ) from error


def forget_checkpoint(folder: Path) -> None:
    (folder / _CHECKPOINT_FILE).unlink(missing_ok=True)


class _Trainer:
    def __init__(self, task: Task, recipe: Recipe, folder: Path) -> None:
        self._task, self._recipe, self._folder = task, recipe, folder
        self._optimiser = Optimiser(task.model, task.underfitting, recipe)
        self.outcome = Outcome()
        if (folder / _CHECKPOINT_FILE).exists():
            self._load_checkpoint()

    def run(self, progress: Progress) -> None:
        outcome, steps = self.outcome, self._recipe.steps
        opening, count = self._recipe.opening_steps, self._recipe.validations
        validate_at = {opening + math.ceil((steps - opening) * (n + 1) / count) for n in range(count)}
        validate_at |= {opening // 4, opening // 2, opening} - {0}  # to watch, and never to keep
        recent: list[Mapping[str, float]] = []

        def report(metrics: dict[str, float]) -> None:
            if metrics:
                outcome.curves.append({"step": outcome.step, **metrics})
            progress(Update(STAGE, outcome.step, steps, metrics))

        while True:
            if outcome.step in validate_at and not self._validated():
                report(ranks.from_first(lambda: self._validate(lambda _: report({}))))
            if outcome.step == steps:
                return
            recent.append(self._step())
            outcome.step += 1
            if outcome.step % _SAVE_EVERY == 0:
                self.save_checkpoint()
            if outcome.step % _REPORT_EVERY == 0 or outcome.step in (1, opening, steps):
                means, recent = {name: float(np.mean([each[name] for each in recent])) for name in recent[0]}, []
                report({"loss": sum(means.values())} | {f"loss/{name}": value for name, value in means.items()})
            else:
                report({})

    def _validated(self) -> bool:
        return any(point["step"] == self.outcome.step and "val/score" in point for point in self.outcome.curves)

    def _step(self) -> dict[str, float]:
        recipe, step = self._recipe, self.outcome.step
        random = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(int(random.integers(1 << 62)) + ranks.own())
        self._task.model.train()
        losses = self._task.losses(random, step)
        self._task.model.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        ranks.average_gradients(self._task.model)
        if not nn.utils.clip_grad_norm_(self._task.model.parameters(), 5.0).isfinite():
            raise ModelError(
                f"Training diverged at step {step + 1}: the loss is no longer a number. The run's last checkpoint "
                "is kept and the active model is unchanged. Lower `learning_rate` in the recipe."
            )
        self._optimiser.step(step)
        return {name: loss.item() for name, loss in losses.items()}

    def _validate(self, progress: Progress) -> dict[str, float]:
        self._task.model.eval()
        score, metrics = self._task.validate(progress)
        if score >= self.outcome.best_score and self.outcome.step > self._recipe.opening_steps:
            self._task.save(self._folder / MODEL_FILE)
            self.outcome.best_step, self.outcome.best_score, self.outcome.validation = self.outcome.step, score, metrics
        return {f"val/{name}": value for name, value in (metrics | {"score": score}).items()}

    def save_checkpoint(self) -> None:
        if ranks.own():
            return
        self._task.save(self._folder / LAST_MODEL_FILE)
        with written_whole(self._folder / CURVES_FILE) as partial:
            partial.write_text(json.dumps(self.outcome.curves), encoding="utf-8")
        tensors = dict(self._task.model.state_dict()) | self._optimiser.state()
        save_tensors(self._folder / _CHECKPOINT_FILE, tensors, asdict(self.outcome))

    def _load_checkpoint(self) -> None:
        tensors, outcome = load_tensors(self._folder / _CHECKPOINT_FILE)
        self._task.model.load_state_dict({name: tensors.pop(name) for name in self._task.model.state_dict()})
        self._optimiser.load_state(tensors)
        self.outcome = Outcome(**outcome)
