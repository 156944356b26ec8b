"""The part-level retrieval model: points, views and text, each read as slots on shared prototypes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.clip import Tails
from partlens.models.device import mixed_precision
from partlens.models.encoders import Encoded, ImageEncoder, PointEncoder, Points, TextEncoder, Tokens, padded
from partlens.models.layers import mlp
from partlens.models.settings import ModelSettings
from partlens.models.slots import Prototypes, SlotAttention

_SMALLEST_PART = 0.01  # a part with a smaller share of the points or tokens fades out of the details
_UNMENTIONED = 0.3  # tokens' worth of weight for a part that a text does not name


@dataclass
class Slots:
    """What one modality finds in a batch, before the prior and the prototypes have had their say."""

    whole: Tensor  # (B, global width), of unit length
    vectors: Tensor  # (B, K, width), of unit length
    attentions: list[Tensor]  # (B, K, N) for each iteration
    estimate: Tensor  # (B, K): each slot's own estimate of its activation
    details: Tensor  # (B, K, width): the sum of each slot's features, which keeps what naming a part has no use for


@dataclass
class Reading(Slots):
    activation: Tensor  # (B, K)
    assignment: Tensor  # (B, K, parts + 1), with the dustbin last
    embeddings: Tensor  # (B, K, width)

    def part_probabilities(self) -> Tensor:
        """(B, N, parts + 1): `attention · assignment` for each point, patch or token."""
        return self.attentions[-1].mT @ self.assignment


class Branch(nn.Module):
    """The slots of one modality."""

    def __init__(self, settings: ModelSettings, spatial: bool = False) -> None:
        super().__init__()
        self.attention = SlotAttention(settings, spatial)
        self.estimate = mlp(settings.width, settings.width // 2, 1)

    def forward(self, inputs: Encoded) -> Slots:
        vectors, attentions = self.attention(inputs)
        whole, unit = (functional.normalize(each.float(), dim=-1) for each in (inputs.whole, vectors))
        details = attentions[-1] @ (inputs.local if inputs.early is None else inputs.early)
        return Slots(whole, unit, attentions, self.estimate(vectors)[..., 0].float().sigmoid(), details.float())


class PartModel(nn.Module):
    """A text's score for a shape is `text_vectors · shape_vectors`: one global block, then a block for each part."""

    def __init__(
        self, settings: ModelSettings, parts: int, view_shape: tuple[int, int, int], clip: Tails | None = None
    ) -> None:
        super().__init__()
        self.settings, self.view_shape, self.clip = settings, view_shape, clip
        clip_width = view_shape[-1]
        self.point_encoder = PointEncoder(settings)
        self.image_encoder = ImageEncoder(settings, view_shape)
        self.text_encoder = TextEncoder(settings, clip_width)
        self.point_branch = Branch(settings, spatial=True)
        self.image_branch = Branch(settings)
        self.text_branch = Branch(settings)
        self.prototypes = Prototypes(settings, parts, clip_width)
        self.prior = mlp(settings.global_width, settings.width, max(settings.slots, 1))
        self.absent = nn.Parameter(torch.randn(parts, settings.width) * settings.width**-0.5)
        self.part_weights = mlp(settings.global_width, settings.width, 1 + parts)
        self.block_sizes = [settings.global_width, *[settings.part_width] * parts]
        self.shape_head, self.text_head = (
            mlp(2 * settings.width, 2 * settings.width, settings.part_width, settings.dropout) for _ in range(2)
        )

    def view_features(self, views: Tensor) -> Tensor:
        """CLIP's features, from what the cache holds: themselves, or the input of the layers that are trained."""
        return self.clip.images(views.flatten(0, 1).float()).unflatten(0, views.shape[:2]) if self.clip else views

    def read_views(self, views: Tensor) -> tuple[Reading, Tensor]:
        """The views' reading, and the prior (B, K) that they give the other modalities."""
        with self._precision():
            encoded = self.image_encoder(self.view_features(views))
            slots, prior = self.image_branch(encoded), self.prior(encoded.whole)[:, : self.settings.slots]
        prior = prior.float().sigmoid()
        return self._name(slots, prior), prior

    def read_points(self, points: Points, prior: Tensor | None) -> Reading:
        with self._precision():
            slots = self.point_branch(self.point_encoder(points))
        return self._name(slots, prior)

    def read_texts(self, tokens: Tokens) -> Reading:
        """As a query is read: without a prior, which would give away the shape that the text is about."""
        return self._name(self._text_slots(tokens), None)

    def read_captions(self, tokens: Tokens, prior: Tensor) -> tuple[Reading, Reading]:
        """Captions, read with their shapes' priors and as queries."""
        slots = self._text_slots(tokens)
        return self._name(slots, prior), self._name(slots, None)

    def reassigned(self, reading: Reading, activation: Tensor, assignment: Tensor) -> Reading:
        embeddings = self.prototypes.embed(reading.vectors, assignment)
        return replace(reading, activation=activation, assignment=assignment, embeddings=embeddings)

    def shape_vectors(self, points: Reading, views: Reading) -> Tensor:
        whole = functional.normalize(points.whole + self.settings.view_weight * views.whole, dim=-1)
        return torch.cat([whole, self.shape_parts(points).flatten(1)], dim=-1)

    def shape_parts(self, points: Reading) -> Tensor:
        """(B, parts, part width) unit vectors."""
        return functional.normalize(self.shape_head(self._by_part(points)), dim=-1)

    def text_vectors(self, text: Reading) -> Tensor:
        """The parts share a fixed weight, by how much the text says of each. Left free, it would fall to nothing."""
        share = self.settings.part_share if len(self.absent) else 0
        mentions = text.part_probabilities()[..., :-1].sum(dim=1).detach()
        weights = share * (self.part_weights(text.whole)[:, 1:] + (mentions + _UNMENTIONED).log()).softmax(dim=-1)
        parts = weights[..., None] * functional.normalize(self.text_head(self._by_part(text)), dim=-1)
        return torch.cat([(1 - share) * text.whole, parts.flatten(1)], dim=-1)

    def start_from(self, other: "PartModel", rows: Sequence[int | None]) -> None:
        """Take another model's weights. `rows` holds each part's place among its parts, or None for a new one."""
        own, state = self.state_dict(), other.state_dict()
        state["prototypes.descriptions"] = own["prototypes.descriptions"]
        by_part = {"prototypes.offset": 0, "absent": 0, "part_weights.4.weight": 1, "part_weights.4.bias": 1}
        for name, first in by_part.items():
            own[name][:first] = state[name][:first]
            for place, row in enumerate(rows):
                if row is not None:
                    own[name][first + place] = state[name][first + row]
            state[name] = own[name]
        self.load_state_dict(state)

    def _precision(self) -> torch.autocast:
        """Mixed in training only, so that an index does not depend on the hardware that made it."""
        device = self.absent.device
        return mixed_precision(device) if self.training else torch.autocast(device.type, enabled=False)

    def _text_slots(self, tokens: Tokens) -> Slots:
        with self._precision():
            if self.clip:
                hidden, embeddings = padded(tokens.features, tokens.mask).unbind(dim=2)
                features = torch.stack([self.clip.texts(hidden).float(), embeddings], dim=2)[:, 1:]
                tokens = Tokens(features[tokens.mask[:, 1:]], tokens.lengths - 1)
            return self.text_branch(self.text_encoder(tokens))

    def _by_part(self, reading: Reading) -> Tensor:
        """(B, parts, 2 · width). A part that no slot claims gets its learned vector for "absent"."""
        claims = (reading.activation[..., None] * reading.assignment[..., :-1]).mT
        absence = (1 - claims.sum(dim=-1, keepdim=True)).clamp_min(0)
        pooled = claims @ reading.embeddings + absence * self.absent
        sizes = reading.attentions[-1].sum(dim=-1, keepdim=True)
        details = claims @ reading.details / (claims @ sizes + _SMALLEST_PART * sizes.sum(dim=1, keepdim=True))
        return torch.cat([functional.layer_norm(each, each.shape[-1:], eps=1e-3) for each in (pooled, details)], dim=-1)

    def _name(self, slots: Slots, prior: Tensor | None) -> Reading:
        activation = slots.estimate
        if prior is not None:
            alpha = torch.full_like(prior[:, :1], self.settings.prior_weight)
            if self.training:
                alpha = alpha * (torch.rand_like(alpha) >= self.settings.prior_dropout)
            activation = alpha * prior + (1 - alpha) * slots.estimate
        assignment = self.prototypes.assign(slots.vectors, activation)
        embeddings = self.prototypes.embed(slots.vectors, assignment)
        return Reading(**vars(slots), activation=activation, assignment=assignment, embeddings=embeddings)
