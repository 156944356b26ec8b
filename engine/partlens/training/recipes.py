"""Recipes: TOML files that hold everything a run can be told. Importing this does not import torch."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import pydantic
from pydantic import Field

import partlens_resources
from partlens.errors import InputError
from partlens.models.settings import LossWeights, ModelSettings, Settings

_BUILT_IN = partlens_resources.ROOT / "recipes"
_SLOTLESS = ("whole", "score")
Teacher = Literal["labels", "templates", "none"]


class Recipe(Settings):
    name: str
    summary: str = ""
    fine_tune: bool = Field(default=False, description="Start from the active run, whose model settings then apply")
    teacher: Teacher = Field(default="labels", description="What tells the model each point's part")
    described: bool = Field(default=True, description="Also use the captions that were generated from the labels")
    seed: int = Field(default=0, ge=0, lt=1 << 31, description="Of the first weights and of every batch")
    steps: int = Field(default=3300, ge=1, description="How many batches to learn from")
    opening: float = Field(default=0.7, ge=0, lt=1, description="The share of them that teach only the points' parts")
    validations: int = Field(default=4, ge=1, description="Spread evenly over the other steps")
    shapes: int = Field(default=64, ge=2, description="In a batch, over all processes")
    captions: int = Field(default=4, ge=1, description="In a batch, for each shape on average")
    points: int = Field(default=192, ge=16, le=2048, description="Of each shape in a batch")
    mirror: bool = Field(default=True, description="Swap left and right at random")
    stretch: float = Field(default=0.08, ge=0, lt=1, description="Scale each axis at random by up to this share")
    clutter: float = Field(default=0.1, ge=0, le=1, description="The share of shapes that get stray points")
    learning_rate: float = Field(default=2e-3, gt=0, description="At its peak")
    muon_factor: float = Field(default=5, gt=0, description="Times that, for the point encoder's matrices")
    clip_learning_rate: float = Field(default=1e-5, gt=0, description="For CLIP's layers, if any are trained")
    weight_decay: float = Field(default=0.05, ge=0, description="AdamW's")
    temperature: float = Field(default=0.09, gt=0, description="Of every InfoNCE loss")
    model: ModelSettings = ModelSettings()
    losses: LossWeights = LossWeights()

    @property
    def active_losses(self) -> dict[str, float]:
        """The weights that are not 0, of the losses that this model has."""
        return {name: weight for name, weight in self.losses if weight and (self.model.slots or name in _SLOTLESS)}

    @property
    def opening_steps(self) -> int:
        return int(self.opening * self.steps) if self.teacher != "none" and "points" in self.active_losses else 0

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with other values for settings such as `steps` or `model.slots`."""
        settings = self.model_dump()
        for key, value in changes.items():
            table, _, setting = key.partition(".")
            if setting and isinstance(settings.get(table), dict):
                settings[table][setting] = value
            else:
                settings[key] = value
        return _checked(self.name, settings)

    @pydantic.model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not self.active_losses:
            raise ValueError("at least one of the model's losses needs a weight above 0")
        return self


def recipe_names() -> list[str]:
    """The shipped recipes, with the default first."""
    return sorted((path.stem for path in _BUILT_IN.glob("*.toml")), key=lambda name: (name != "default", name))


def load_recipe(name: str = "default", changes: Mapping[str, Any] | None = None) -> Recipe:
    """A shipped recipe by name, or your own by its path. What a file leaves out has its default.

    >>> load_recipe("quick", {"seed": 3, "model.slots": "6"}).model.slots
    6
    """
    path = _BUILT_IN / f"{name.lower()}.toml" if name.lower() in recipe_names() else Path(name)
    if not path.is_file():
        raise InputError(f"There is no recipe '{name}'. Name a TOML file or one of: {', '.join(recipe_names())}.")
    try:
        settings = {"name": path.stem} | tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"Recipe '{name}' is not valid TOML: {error}") from error
    return _checked(name, settings).changed(changes or {})


def _checked(name: str, settings: Mapping[str, Any]) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"Recipe '{name}': {'.'.join(map(str, first['loc'])) or 'losses'}: {first['msg']}.") from error
