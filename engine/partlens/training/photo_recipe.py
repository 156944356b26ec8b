"""The settings of a run on photos. Importing this does not import torch."""

from typing import Self

import pydantic
from pydantic import Field

from partlens.models.matcher_settings import Frame, MatcherLosses, MatcherSettings
from partlens.training.recipe import Recipe


class PhotoRecipe(Recipe):
    steps: int = Field(default=0, ge=0, description="How many batches to learn from; 0 is three passes, in 20 to 800")
    learning_rate: float = Field(default=3e-3, gt=0, description="At its peak, for the predictors and the mask token")
    clip_learning_rate: float = Field(default=5e-5, gt=0, description="At its peak, for CLIP's layers")
    photos: int = Field(default=32, ge=2, description="In a batch, over all processes")
    captions: int = Field(default=2, ge=1, description="In a batch, for each photo at most")
    masked: int = Field(default=6, ge=1, description="How many of a batch's pairs are also masked and predicted")
    detach: bool = Field(default=True, description="Keep the L1 losses from moving their own targets")
    temperature: float = Field(default=0.02, gt=0, description="Of the contrastive loss")
    model: MatcherSettings = MatcherSettings()
    losses: MatcherLosses = MatcherLosses()

    @property
    def active_losses(self) -> dict[str, float]:
        return {name: weight for name, weight in self.losses if weight}

    def settled(self, photos: int, frame: Frame) -> Self:
        """With what was left open chosen for this many photos to learn from, which the `frame` suits."""
        steps = self.steps or min(max(3 * (photos // self.photos), 20), 800)
        return self.changed({"steps": steps, "model.frame": frame if self.model.frame == "auto" else self.model.frame})

    @pydantic.model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not self.active_losses:
            raise ValueError("at least one of the losses needs a weight above 0")
        return self
