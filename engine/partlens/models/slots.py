"""Slot attention, and the prototypes that name the slots."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.encoders import Encoded, moments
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
        self.geometry_key = nn.Linear(settings.geometry_width, width, bias=False) if spatial else None
        self.extent = None
        if spatial and settings.extents:
            self.extent = nn.Sequential(nn.Linear(7, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, inputs: Encoded) -> tuple[Tensor, list[Tensor]]:
        """The slots (B, K, width), and each iteration's attention (B, K, N), which sums to 1 over the slots."""
        slots, attentions = self.start.expand(len(inputs.local), -1, -1), []
        for _ in range(self.iterations):
            queries = self.query(slots) * slots.shape[-1] ** -0.5
            # Keys and values are linear, so they are applied to K slots instead of N inputs: q·(Wx) = (qW)·x.
            logits = inputs.local @ (queries @ self.key.weight).mT
            if self.geometry_key and inputs.geometry is not None:
                logits = logits + inputs.geometry @ (queries @ self.geometry_key.weight).mT
            attention = logits.mT.float().softmax(dim=1)
            if inputs.mask is not None:
                attention = attention * inputs.mask[:, None]
            attentions.append(attention)
            weights = attention / (attention.sum(dim=-1, keepdim=True) + 1e-4)
            updates = self.value(weights @ inputs.local)
            if self.extent and inputs.positions is not None:
                updates = updates + self.extent(_extent(attention, weights, inputs.positions))
            slots = self.update(updates.flatten(0, 1).float(), slots.flatten(0, 1)).view_as(updates)
            slots = slots + self.refine(slots)
        return slots, attentions


def _extent(attention: Tensor, weights: Tensor, positions: Tensor) -> Tensor:
    """(B, K, 7): each slot's centre, spread and share of the points, which a mean of features hides."""
    centre, spread = moments(weights, positions)
    share = attention.mean(dim=-1, keepdim=True)
    return torch.cat([6 * centre, spread.log() + 2.5, (share + 2e-3).log() / 2 + 1.5], dim=-1)


class Prototypes(nn.Module):
    """One vector for each part, shared by the modalities, and a dustbin for slots that match none."""

    def __init__(self, settings: ModelSettings, parts: int, clip_width: int) -> None:
        super().__init__()
        width = settings.width
        self.temperature = settings.prototype_temperature
        self.has_dustbin = settings.dustbin or not parts
        self.descriptions = nn.Buffer(torch.zeros(parts, clip_width))  # CLIP's features of the parts' descriptions
        self.project = nn.Linear(clip_width, width, bias=False)
        self.offset = nn.Parameter(torch.randn(parts, width) * width**-0.5)
        self.dustbin = nn.Parameter(torch.randn(1, width) * width**-0.5)
        self.gate = nn.Linear(2 * width, width)

    def vectors(self) -> Tensor:
        return functional.normalize(self.project(self.descriptions), dim=-1) + self.offset

    def assign(self, slots: Tensor, activation: Tensor) -> Tensor:
        """(B, K, parts + 1), with the dustbin last, for slots of unit length."""
        cosines = slots @ functional.normalize(torch.cat([self.vectors(), self.dustbin]), dim=-1).T
        active = activation[..., None].clamp(1e-5, 1 - 1e-5)
        inactive = (1 - active).log() if self.has_dustbin else torch.full_like(active, -torch.inf)
        bias = torch.cat([active.log().expand(-1, -1, len(self.offset)), inactive], dim=-1)
        return (cosines / self.temperature + bias).softmax(dim=-1)

    def embed(self, slots: Tensor, assignment: Tensor) -> Tensor:
        """(B, K, width): a learned mix of each slot and its prototypes."""
        matched = assignment[..., :-1] @ self.vectors()
        opening = self.gate(torch.cat([slots, matched], dim=-1)) + 2  # starts near the slot, which has the detail
        return torch.lerp(matched, slots, opening.sigmoid())
