"""The settings of the model that matches photos with texts. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from partlens.models.settings import ModelSettings, Settings

Frame = Literal["auto", "square", "person"]


class MatcherSettings(Settings):
    clip: str = Field(default=ModelSettings().clip, description="An open_clip ViT, as ARCHITECTURE/WEIGHTS")
    clip_layers: int = Field(default=3, ge=1, description="How many of CLIP's last layers to train; all on a GPU")
    frame: Frame = Field(default="auto", description="CLIP's square, or 384×128 for people; auto goes by the photos")


class MatcherLosses(Settings):
    contrastive: float = Field(default=1.0, ge=0, description="Draws each caption to the photos of its identity")
    text: float = Field(default=1.0, ge=0, description="α: L1 of the text predicted from its masked copy and the photo")
    image: float = Field(
        default=1.0, ge=0, description="β: L1 of the photo predicted from its masked copy and the text"
    )
