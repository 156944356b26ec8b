"""The part model's settings. Importing this does not import torch."""

from pydantic import BaseModel, Field


class Settings(BaseModel, extra="forbid", allow_inf_nan=False):
    """A misspelt setting is an error, not a default. A field's description is its tooltip in the window."""


class ModelSettings(Settings):
    clip: str = Field(default="ViT-B-32-quickgelu/openai", description="An open_clip ViT, as ARCHITECTURE/WEIGHTS")
    clip_layers: int = Field(default=0, ge=0, description="How many of CLIP's last layers to train; for a GPU")
    part_colours: bool = Field(default=False, description="Show the model each shape in its labels' colours")
    width: int = Field(default=96, ge=8, le=2048, description="Of local features and slots")
    global_width: int = Field(default=128, ge=8, le=2048, description="Of the whole shape's vector")
    part_width: int = Field(default=64, ge=4, le=2048, description="Of each part's vector")
    part_share: float = Field(default=0.5, gt=0, lt=1, description="The parts' weight in a score")
    view_weight: float = Field(default=0.5, ge=0, description="Of the views in a shape's vector, beside the points' 1")
    geometry_width: int = Field(default=32, ge=1, le=512, description="Of the geometric encoding")
    neighbours: int = Field(default=12, ge=0, le=20, description="Of each point; 0 drops the geometric encoding")
    surroundings: bool = Field(default=True, description="Tell each point what lies along the three axes through it")
    region_rounds: int = Field(default=2, ge=0, le=16, description="Of telling each point its place among the parts")
    slots: int = Field(default=8, ge=0, le=64, description="For each modality; 0 gives a global model")
    iterations: int = Field(default=3, ge=1, le=20, description="Of slot attention")
    extents: bool = Field(default=True, description="Tell each point slot its centre, spread and size")
    dustbin: bool = Field(default=True, description="Have a prototype for slots that match no part")
    prior_weight: float = Field(default=0.3, ge=0, le=1, description="α: the image prior's share of an activation")
    prior_dropout: float = Field(default=0.5, ge=0, le=1, description="How often training leaves the prior out")
    prototype_temperature: float = Field(default=0.1, gt=0, description="τ, of the assignment to prototypes")
    dropout: float = Field(default=0.2, ge=0, lt=1, description="In the encoders")


class LossWeights(Settings):
    whole: float = Field(default=1.0, ge=0, description="InfoNCE between the modalities' global features")
    between: float = Field(default=1.0, ge=0, description="InfoNCE between samples' pooled part embeddings")
    within: float = Field(default=0.1, ge=0, description="Agreement of a shape's slots with its caption's")
    score: float = Field(default=1.0, ge=0, description="InfoNCE on the score that search ranks by")
    parts: float = Field(default=1.0, ge=0, description="InfoNCE on the parts' share of that score alone")
    points: float = Field(default=3.0, ge=0, description="Each point's part, as the teacher gives it")
    overlap: float = Field(default=6.0, ge=0, description="Each part's soft IoU with the teacher's")
    patches: float = Field(default=0.5, ge=0, description="Each image patch's part, from the points that it shows")
    words: float = Field(default=0.5, ge=0, description="Part words go to their part, filler words to the dustbin")
    presence: float = Field(default=0.5, ge=0, description="A slot with no points is inactive")


class ConceptSettings(Settings):
    """Of the model that finds concepts on landmarks."""

    backbone: str = Field(
        default="timm/vit_small_patch14_dinov2.lvd142m", description="Frozen: timm/NAME, or an open_clip ViT"
    )
    side: int = Field(default=448, ge=64, le=1024, description="The backbone sees as many pixels as this square has")
    hidden: int = Field(default=256, ge=8, le=4096, description="The width of the head's hidden layer")
    width: int = Field(default=128, ge=8, le=2048, description="Of a pixel's descriptor")
    dropout: float = Field(default=0.1, ge=0, lt=1, description="The share of the features left out of a batch")
