"""The optimisers, their schedule and their state."""

from collections import defaultdict
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from partlens.training.recipe import Recipe

_WARM_UP = 0.05
_THINNEST_FOR_MUON = 16


def learning_rate_factor(step: int, steps: int, opening: int = 0) -> float:
    """A short linear warm-up, then level through the opening steps. After those, another warm-up and a linear fall."""
    if step < opening:
        return min((step + 1) / (_WARM_UP * opening + 1), 1)
    step, steps = step - opening, steps - opening
    return min((step + 1) / (_WARM_UP * steps + 1), (steps - step) / ((1 - _WARM_UP) * steps), 1)


class Optimiser:
    """AdamW, but Muon for the matrices of the `underfitting` modules, which then learn in about half the steps."""

    def __init__(self, model: nn.Module, underfitting: list[nn.Module], recipe: Recipe) -> None:
        self._recipe = recipe
        matrices = [
            each
            for module in underfitting
            for each in module.parameters()
            if each.ndim == 2 and min(each.shape) > _THINNEST_FOR_MUON
        ]
        by_treatment, taken = defaultdict(list), set(matrices)
        for name, each in model.named_parameters():
            if name.startswith("clip."):
                by_treatment[recipe.clip_learning_rate, 0.0].append(each)
            elif each not in taken:
                by_treatment[recipe.learning_rate, recipe.weight_decay * (each.ndim == 2)].append(each)
        groups = [{"params": own, "peak": peak, "weight_decay": decay} for (peak, decay), own in by_treatment.items()]
        self._all: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)]
        if matrices:
            group = {"params": matrices, "peak": recipe.muon_rate}
            self._all.append(torch.optim.Muon([group], weight_decay=0.05, adjust_lr_fn="match_rms_adamw"))

    def step(self, number: int) -> None:
        for optimiser in self._all:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * learning_rate_factor(
                    number, self._recipe.steps, self._recipe.opening_steps
                )
            optimiser.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{place}/{number}/{name}": tensor
            for place, optimiser in enumerate(self._all)
            for number, state in optimiser.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def load_state(self, tensors: Mapping[str, Tensor]) -> None:
        states: list[dict[int, dict[str, Tensor]]] = [{} for _ in self._all]
        for key, tensor in tensors.items():
            place, number, name = key.split("/")
            states[int(place)].setdefault(int(number), {})[name] = tensor
        for optimiser, state in zip(self._all, states, strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
