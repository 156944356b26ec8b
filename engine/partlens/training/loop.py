"""The training loop. A step depends only on the seed and its number, so a resumed run repeats an unbroken one."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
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
from partlens.training.recipes import Recipe

STAGE = "Training"
_CHECKPOINT_FILE = "checkpoint.safetensors"
_REPORT_EVERY = 10
_SAVE_EVERY = 100
_WARM_UP = 0.05


class Task(Protocol):
    """What differs between the kinds of collection."""

    @property
    def model(self) -> nn.Module: ...

    def losses(self, random: np.random.Generator) -> dict[str, Tensor]:
        """Draw a batch and return its weighted losses by name."""

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        """A score to maximise, and the metrics to show."""

    def save(self, folder: Path) -> None:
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
    except torch.OutOfMemoryError as error:
        raise ModelError("The device ran out of memory. Lower `shapes` or `points` in the recipe.") from error
    with written_whole(folder / "curves.json") as partial:
        partial.write_text(json.dumps(trainer.outcome.curves), encoding="utf-8")
    return trainer.outcome


def forget_checkpoint(folder: Path) -> None:
    (folder / _CHECKPOINT_FILE).unlink(missing_ok=True)


def learning_rate_factor(step: int, steps: int) -> float:
    """A short linear warm-up, then a linear fall to nearly zero."""
    return min((step + 1) / (_WARM_UP * steps + 1), (steps - step) / ((1 - _WARM_UP) * steps), 1)


class _Trainer:
    def __init__(self, task: Task, recipe: Recipe, folder: Path) -> None:
        self._task, self._recipe, self._folder = task, recipe, folder
        parameters = list(task.model.parameters())
        groups = [
            {"params": [each for each in parameters if each.ndim == 2], "weight_decay": recipe.weight_decay},
            {"params": [each for each in parameters if each.ndim != 2], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.outcome = Outcome()
        if (folder / _CHECKPOINT_FILE).exists():
            self._load_checkpoint()

    def run(self, progress: Progress) -> None:
        outcome, steps = self.outcome, self._recipe.steps
        validate_at = {math.ceil(steps * (n + 1) / self._recipe.validations) for n in range(self._recipe.validations)}
        recent: list[Mapping[str, float]] = []

        def report(metrics: dict[str, float]) -> None:
            if metrics:
                outcome.curves.append({"step": outcome.step, **metrics})
            progress(Update(STAGE, outcome.step, steps, metrics))

        while True:
            if outcome.step in validate_at and not self._validated():
                report(self._validate(lambda _: report({})))
            if outcome.step == steps:
                return
            recent.append(self._step())
            outcome.step += 1
            if outcome.step % _SAVE_EVERY == 0:
                self.save_checkpoint()
            if outcome.step % _REPORT_EVERY == 0 or outcome.step in (1, steps):
                means, recent = {name: float(np.mean([each[name] for each in recent])) for name in recent[0]}, []
                report({"loss": sum(means.values())} | {f"loss/{name}": value for name, value in means.items()})
            else:
                report({})

    def _validated(self) -> bool:
        return any(point["step"] == self.outcome.step and "val/score" in point for point in self.outcome.curves)

    def _step(self) -> dict[str, float]:
        recipe, step = self._recipe, self.outcome.step
        random = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(int(random.integers(1 << 62)))
        self._task.model.train()
        losses = self._task.losses(random)
        self._optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        if not nn.utils.clip_grad_norm_(self._task.model.parameters(), 5.0).isfinite():
            raise ModelError(
                f"Training diverged at step {step + 1}: the loss is no longer a number. The active model is "
                "unchanged. Lower `learning_rate` in the recipe."
            )
        for group in self._optimiser.param_groups:
            group["lr"] = recipe.learning_rate * learning_rate_factor(step, recipe.steps)
        self._optimiser.step()
        return {name: loss.item() for name, loss in losses.items()}

    def _validate(self, progress: Progress) -> dict[str, float]:
        self._task.model.eval()
        score, metrics = self._task.validate(progress)
        if score >= self.outcome.best_score:
            self._task.save(self._folder)
            self.outcome.best_step, self.outcome.best_score, self.outcome.validation = self.outcome.step, score, metrics
        return {f"val/{name}": value for name, value in (metrics | {"score": score}).items()}

    def save_checkpoint(self) -> None:
        tensors = {f"model/{name}": each for name, each in self._task.model.state_dict().items()}
        for number, state in self._optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": each for name, each in state.items()}
        save_tensors(self._folder / _CHECKPOINT_FILE, tensors, asdict(self.outcome))

    def _load_checkpoint(self) -> None:
        tensors, outcome = load_tensors(self._folder / _CHECKPOINT_FILE)
        groups: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups[group][name] = tensor
        self._task.model.load_state_dict(groups.pop("model"))
        state = {int(number): group for number, group in groups.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
        self.outcome = Outcome(**outcome)
