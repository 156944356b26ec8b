"""The part-level retrieval model: points, views and text, each read as slots on shared prototypes."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.encoders import Encoded, ImageEncoder, PointEncoder, Points, TextEncoder, Tokens
from partlens.models.layers import mlp
from partlens.models.settings import ModelSettings
from partlens.models.slots import Prototypes, SlotAttention


@dataclass
class Reading:
    """One modality's view of a batch."""

    whole: Tensor  # (B, global width), of unit length
    attention: Tensor  # (B, K, N)
    activation: Tensor  # (B, K)
    assignment: Tensor  # (B, K, parts + 1), with the dustbin last
    embeddings: Tensor  # (B, K, width)

    def part_probabilities(self) -> Tensor:
        """(B, N, parts + 1): `attention · assignment` for each point, patch or token."""
        return self.attention.mT @ self.assignment


@dataclass
class Slots:
    """A reading before the prior and the prototypes have had their say."""

    whole: Tensor
    vectors: Tensor  # (B, K, width)
    attention: Tensor
    estimate: Tensor  # (B, K): each slot's own estimate of its activation


class Branch(nn.Module):
    """The slots of one modality."""

    def __init__(self, settings: ModelSettings, spatial: bool = False) -> None:
        super().__init__()
        self.attention = SlotAttention(settings, spatial)
        self.estimate = mlp(settings.width, settings.width // 2, 1)

    def forward(self, inputs: Encoded) -> Slots:
        vectors, attention = self.attention(inputs)
        estimate = self.estimate(vectors)[..., 0].sigmoid()
        return Slots(functional.normalize(inputs.whole, dim=-1), vectors, attention, estimate)


class PartModel(nn.Module):
    """A text's score for a shape is `text_vectors · shape_vectors`: one global block, then a block for each part."""

    def __init__(self, settings: ModelSettings, parts: int, view_shape: tuple[int, int, int]) -> None:
        super().__init__()
        self.settings, self.view_shape = settings, view_shape
        clip_width = view_shape[-1]
        self.point_encoder = PointEncoder(settings)
        self.image_encoder = ImageEncoder(settings, view_shape)
        self.text_encoder = TextEncoder(settings, clip_width)
        self.point_branch = Branch(settings, spatial=True)
        self.image_branch = Branch(settings)
        self.text_branch = Branch(settings)
        self.prototypes = Prototypes(settings, parts, clip_width)
        self.prior = mlp(settings.global_width, settings.width, settings.slots)
        self.absent = nn.Parameter(torch.randn(parts, settings.width) * settings.width**-0.5)
        self.block_weights = mlp(settings.global_width, settings.width, 1 + parts)
        self.block_sizes = [settings.global_width, *[settings.width] * parts]

    def read_views(self, views: Tensor) -> tuple[Reading, Tensor]:
        """The views' reading, and the prior (B, K) that they give the other modalities."""
        encoded = self.image_encoder(views)
        prior = self.prior(encoded.whole).sigmoid()
        return self._name(self.image_branch(encoded), prior), prior

    def read_points(self, points: Points, prior: Tensor) -> Reading:
        return self._name(self.point_branch(self.point_encoder(points)), prior)

    def read_texts(self, tokens: Tokens) -> Reading:
        """As a query is read: without a prior, which would give away the shape that the text is about."""
        return self._name(self.text_branch(self.text_encoder(tokens)), None)

    def read_captions(self, tokens: Tokens, prior: Tensor) -> tuple[Reading, Reading]:
        """Training captions, read with their shapes' priors and as queries."""
        slots = self.text_branch(self.text_encoder(tokens))
        return self._name(slots, prior), self._name(slots, None)

    def shape_vectors(self, points: Reading, views: Reading) -> Tensor:
        whole = functional.normalize(points.whole + views.whole, dim=-1)
        return torch.cat([whole, self._part_vectors(points).flatten(1)], dim=-1)

    def text_vectors(self, text: Reading) -> Tensor:
        weights = self.block_weights(text.whole).softmax(dim=-1)
        parts = weights[:, 1:, None] * self._part_vectors(text)
        return torch.cat([weights[:, :1] * text.whole, parts.flatten(1)], dim=-1)

    def _part_vectors(self, reading: Reading) -> Tensor:
        """(B, parts, width) unit vectors. A part that no slot claims gets its learned vector for "absent"."""
        claims = (reading.activation[..., None] * reading.assignment[..., :-1]).mT
        absence = (1 - claims.sum(dim=-1, keepdim=True)).clamp_min(0)
        return functional.normalize(claims @ reading.embeddings + absence * self.absent, dim=-1)

    def _name(self, slots: Slots, prior: Tensor | None) -> Reading:
        activation = slots.estimate
        if prior is not None:
            alpha = torch.full_like(prior[:, :1], self.settings.prior_weight)
            if self.training:
                alpha = alpha * (torch.rand_like(alpha) >= self.settings.prior_dropout)
            activation = alpha * prior + (1 - alpha) * slots.estimate
        return Reading(slots.whole, slots.attention, activation, *self.prototypes(slots.vectors, activation))
