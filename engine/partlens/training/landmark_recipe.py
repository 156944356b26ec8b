"""The settings of a run on landmarks. Importing this does not import torch."""

from typing import Self

import pydantic
from pydantic import Field

from partlens.models.settings import ConceptSettings, Settings
from partlens.training.recipe import Recipe


class ConceptLosses(Settings):
    image: float = Field(default=1.0, ge=0, description="Each photo's one concept, from its pooled scores")
    pixel: float = Field(default=1.0, ge=0, description="The model's own confident pixels, after the warm-up")
    contrastive: float = Field(default=1.0, ge=0, description="The 3D loss, between pixels that see the same point")
    paint: float = Field(default=1.0, ge=0, description="Painted points, in every training photo that sees them")
    empty: float = Field(default=0.3, ge=0, description="Places far from every 3D point are background")
    occupied: float = Field(default=0.3, ge=0, description="In photos with paint alone, 3D points are not background")


class CaptionSettings(Settings):
    train: bool = Field(default=True, description="Fine-tune search on the captions; otherwise it stays as it is")
    steps: int = Field(default=0, ge=0, description="Of that; 0 leaves it to the recipe for photos")
    recipe: str = Field(default="default", description="The recipe for photos that gives the other settings")
    augment: bool = Field(default=True, description="Also give a photo the captions of photos with the same points")
    overlap: float = Field(default=0.3, gt=0, le=1, description="The IoU of two photos' 3D points that this needs")


class LandmarkRecipe(Recipe):
    steps: int = Field(default=300, ge=1, description="How many batches to learn from")
    validations: int = Field(default=1, ge=1, description="After the warm-up. With more, the best mAP is kept")
    warm_up: float = Field(default=0.5, ge=0, lt=1, description="The share of the steps before the pixel loss begins")
    pairs: int = Field(default=16, ge=2, le=256, description="Of photos in a batch. Half of them share 3D points")
    stride: int = Field(default=2, ge=1, le=8, description="The image and pixel losses read every so many cells")
    matches: int = Field(default=16, ge=1, le=4096, description="3D points for each of those pairs")
    negatives: int = Field(default=16, ge=1, le=1024, description="Pixels of other photos, for each of those points")
    temperature: float = Field(default=0.2, gt=0, description="τ, of the 3D loss")
    contrast_with_paint: float = Field(default=0.1, ge=0, description="Scales the 3D loss where no photo has a label")
    model: ConceptSettings = ConceptSettings()
    losses: ConceptLosses = ConceptLosses()
    captions: CaptionSettings = CaptionSettings()

    @property
    def opening_steps(self) -> int:
        return int(self.warm_up * self.steps) if self.losses.pixel else 0

    @pydantic.model_validator(mode="after")
    def _learns_concepts(self) -> Self:
        if not self.losses.image and not self.losses.paint:
            raise ValueError("the image loss or the paint loss needs a weight above 0")
        return self
