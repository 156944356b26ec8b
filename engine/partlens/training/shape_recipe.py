"""The settings of a run on shapes. Importing this does not import torch."""

from typing import Literal, Self

import pydantic
from pydantic import Field

from partlens.models.settings import LossWeights, ModelSettings
from partlens.training.recipe import Recipe

_SLOTLESS = ("whole", "score")
Teacher = Literal["labels", "templates", "none"]


class ShapeRecipe(Recipe):
    fine_tune: bool = Field(default=False, description="Start from the active run, whose model settings then apply")
    teacher: Teacher = Field(default="labels", description="What tells the model each point's part")
    described: bool = Field(default=True, description="Also use the captions that were generated from the labels")
    steps: int = Field(default=3300, ge=1, description="How many batches to learn from")
    opening: float = Field(default=0.7, ge=0, lt=1, description="The share of them that teach only the points' parts")
    validations: int = Field(default=4, ge=1, description="Spread evenly over the other steps")
    shapes: int = Field(default=64, ge=2, description="In a batch, over all processes")
    captions: int = Field(default=4, ge=1, description="In a batch, for each shape on average")
    points: int = Field(default=192, ge=16, le=2048, description="Of each shape in a batch")
    mirror: bool = Field(default=True, description="Swap left and right at random")
    stretch: float = Field(default=0.08, ge=0, lt=1, description="Scale each axis at random by up to this share")
    clutter: float = Field(default=0.1, ge=0, le=1, description="The share of shapes that get stray points")
    muon_factor: float = Field(default=5, gt=0, description="Times that, for the point encoder's matrices")
    temperature: float = Field(default=0.09, gt=0, description="Of every InfoNCE loss")
    model: ModelSettings = ModelSettings()
    losses: LossWeights = LossWeights()

    @property
    def active_losses(self) -> dict[str, float]:
        """The weights that are not 0, of the losses that this model has."""
        return {name: weight for name, weight in self.losses if weight and (self.model.slots or name in _SLOTLESS)}

    @property
    def muon_rate(self) -> float:
        return self.muon_factor * self.learning_rate

    @property
    def opening_steps(self) -> int:
        return int(self.opening * self.steps) if self.teacher != "none" and "points" in self.active_losses else 0

    @pydantic.model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not self.active_losses:
            raise ValueError("at least one of the model's losses needs a weight above 0")
        return self
