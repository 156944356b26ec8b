"""The part model's settings. Importing this does not import torch."""

from pydantic import BaseModel, Field


class Settings(BaseModel, extra="forbid", allow_inf_nan=False):
    """A misspelt setting is an error, not a default."""


class ModelSettings(Settings):
    clip: str = "ViT-B-32-quickgelu/openai"
    width: int = Field(default=96, ge=8, le=2048)  # of local features, slots and part embeddings
    global_width: int = Field(default=128, ge=8, le=2048)
    geometry_width: int = Field(default=32, ge=1, le=512)
    neighbours: int = Field(default=12, ge=1, le=20)
    slots: int = Field(default=8, ge=1, le=64)
    iterations: int = Field(default=3, ge=1, le=20)
    prior_weight: float = Field(default=0.3, ge=0, le=1)  # α
    prior_dropout: float = Field(default=0.5, ge=0, le=1)
    prototype_temperature: float = Field(default=0.1, gt=0)  # τ
    dropout: float = Field(default=0.2, ge=0, lt=1)


class LossWeights(Settings):
    whole: float = Field(default=1.0, ge=0)  # global InfoNCE between the three modalities
    between: float = Field(default=1.0, ge=0)
    within: float = Field(default=0.1, ge=0)
    score: float = Field(default=1.0, ge=0)
    labels: float = Field(default=3.0, ge=0)
    presence: float = Field(default=0.5, ge=0)
