"""Slot attention, and the prototypes that name the slots."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.encoders import Encoded
from partlens.models.layers import mlp
from partlens.models.settings import ModelSettings


class SlotAttention(nn.Module):
    """Slots compete for the local features. For points, keys also see the geometry and slots their own extent."""

    def __init__(self, settings: ModelSettings, spatial: bool = False) -> None:
        super().__init__()
        width = settings.width
        self.iterations = settings.iterations
        self.start = nn.Parameter(torch.randn(settings.slots, width))
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width, bias=False))
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.update = nn.GRUCell(width, width)
        self.refine = mlp(width, 2 * width, width)
        if spatial:
            self.geometry_key = nn.Linear(settings.geometry_width, width, bias=False)
            self.extent = nn.Sequential(nn.Linear(7, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, inputs: Encoded) -> tuple[Tensor, Tensor]:
        """The slots (B, K, width), and the last iteration's attention (B, K, N), which sums to 1 over the slots."""
        slots = self.start.expand(len(inputs.local), -1, -1)
        for _ in range(self.iterations):
            queries = self.query(slots) * slots.shape[-1] ** -0.5
            # Keys and values are linear, so they are applied to K slots instead of N inputs: q·(Wx) = (qW)·x.
            logits = (queries @ self.key.weight) @ inputs.local.mT
            if inputs.geometry is not None:
                logits = logits + (queries @ self.geometry_key.weight) @ inputs.geometry.mT
            attention = logits.softmax(dim=1)
            if inputs.mask is not None:
                attention = attention * inputs.mask[:, None]
            weights = attention / (attention.sum(dim=-1, keepdim=True) + 1e-4)
            updates = self.value(weights @ inputs.local)
            if inputs.positions is not None:
                updates = updates + self.extent(_extent(attention, weights, inputs.positions))
            slots = self.update(updates.flatten(0, 1), slots.flatten(0, 1)).view_as(updates)
            slots = slots + self.refine(slots)
        return slots, attention


def _extent(attention: Tensor, weights: Tensor, positions: Tensor) -> Tensor:
    """(B, K, 7): each slot's centre, spread and share of the points, which a mean of features hides."""
    centre = weights @ positions
    variance = (weights @ positions.square() - centre.square()).clamp_min(0)
    share = attention.mean(dim=-1, keepdim=True)
    return torch.cat([6 * centre, (variance + 1e-4).log() / 2 + 2.5, (share + 2e-3).log() / 2 + 1.5], dim=-1)


class Prototypes(nn.Module):
    """One vector for each part, shared by the modalities, and a dustbin for slots that match none."""

    def __init__(self, settings: ModelSettings, parts: int, clip_width: int) -> None:
        super().__init__()
        width = settings.width
        self.temperature = settings.prototype_temperature
        self.descriptions = nn.Buffer(torch.zeros(parts, clip_width))  # CLIP's features of the parts' descriptions
        self.project = nn.Linear(clip_width, width, bias=False)
        self.offset = nn.Parameter(torch.randn(parts, width) * width**-0.5)
        self.dustbin = nn.Parameter(torch.randn(1, width) * width**-0.5)
        self.gate = nn.Linear(2 * width, width)

    def vectors(self) -> Tensor:
        return functional.normalize(self.project(self.descriptions), dim=-1) + self.offset

    def forward(self, slots: Tensor, activation: Tensor) -> tuple[Tensor, Tensor]:
        """The assignment (B, K, parts + 1), with the dustbin last, and the part embeddings (B, K, width)."""
        prototypes = self.vectors()
        slots = functional.normalize(slots, dim=-1)
        cosines = slots @ functional.normalize(torch.cat([prototypes, self.dustbin]), dim=-1).T
        active = activation[..., None].clamp(1e-5, 1 - 1e-5)
        bias = torch.cat([active.log().expand(-1, -1, len(prototypes)), (1 - active).log()], dim=-1)
        assignment = (cosines / self.temperature + bias).softmax(dim=-1)
        matched = assignment[..., :-1] @ prototypes
        gate = (
            self.gate(torch.cat([slots, matched], dim=-1)) + 2
        ).sigmoid()  # starts near the slot, which has the detail
        return assignment, gate * slots + (1 - gate) * matched
