"""One encoder for each modality. Each gives a global feature and local features for slot attention."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.layers import mlp
from partlens.models.settings import ModelSettings

_NEIGHBOUR_SCALE = 20.0  # brings the offsets between 2,048 points on a unit shape to about 1
_OCTAVES = 4


@dataclass
class Points:
    positions: Tensor  # (B, N, 3), upright
    colours: Tensor  # (B, N, 3) in [-1, 1], or 0 for none
    offsets: Tensor  # (B, N, k, 3): from each point to its neighbours


@dataclass
class Tokens:
    features: Tensor  # (T, CLIP width): the texts' tokens one after another, each text ending with its whole feature
    lengths: Tensor  # (B,)


@dataclass
class Encoded:
    whole: Tensor  # (B, global width)
    local: Tensor  # (B, N, width)
    mask: Tensor | None = None  # (B, N): false on padding
    geometry: Tensor | None = None  # (B, N, geometry width)
    positions: Tensor | None = None  # (B, N, 3)


def neighbour_geometry(offsets: Tensor) -> Tensor:
    """(..., 3) → (..., 10): the offset, its length, squared length, unit direction, azimuth and elevation."""
    x, y, z = offsets.movedim(-1, 0).contiguous()
    squared = x * x + y * y + z * z
    length = squared.sqrt()
    inverse = 1 / length.clamp_min(1e-8)
    rise = y * inverse
    columns = (x, y, z, length, squared, x * inverse, rise, z * inverse, torch.atan2(x, z), rise.clamp(-1, 1).asin())
    return torch.stack(columns).movedim(0, -1)


class PointEncoder(nn.Module):
    """A small PointNet whose points also see their neighbourhood and the whole shape."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.width
        self.neighbourhood = nn.Linear(10, settings.geometry_width, bias=False)
        self.geometry_norm = nn.LayerNorm(settings.geometry_width)
        self.fuse = nn.Sequential(
            nn.Linear(6 + 6 * _OCTAVES + settings.geometry_width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
        )
        self.context = mlp(2 * width, 2 * width, width)
        self.mix = nn.Linear(width, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.whole = mlp(4 * width, 4 * width, settings.global_width, settings.dropout)

    def forward(self, points: Points) -> Encoded:
        edges = neighbour_geometry(points.offsets * _NEIGHBOUR_SCALE).flatten(0, 2)
        embedded = self.neighbourhood(edges).unflatten(0, points.offsets.shape[:3])
        geometry = self.geometry_norm(_max_over(embedded, 2))
        frequencies = torch.pi * 2 ** torch.arange(1, _OCTAVES + 1, device=edges.device)
        angles = (points.positions[..., None] * frequencies).flatten(2)
        inputs = (4 * points.positions, points.colours, angles.sin(), angles.cos(), geometry)
        fused = self.fuse(torch.cat(inputs, dim=-1))
        outline = _pool(fused)
        local = self.norm(functional.relu(self.mix(fused) + self.context(outline)[:, None]))
        whole = self.whole(torch.cat([outline, _pool(local)], dim=-1))
        return Encoded(whole, local, geometry=geometry, positions=points.positions)


def _max_over(values: Tensor, dim: int) -> Tensor:
    """`values.amax(dim)` for the second-last dimension, through a pooling kernel that is vectorised on CPUs."""
    grid = values.flatten(0, dim - 1)[:, None].permute(0, 3, 1, 2)
    return functional.max_pool2d(grid, (1, values.shape[dim])).reshape(*values.shape[:dim], -1)


def _pool(features: Tensor) -> Tensor:
    return torch.cat([_max_over(features, 1), features.mean(dim=1)], dim=-1)


class ImageEncoder(nn.Module):
    def __init__(self, settings: ModelSettings, view_shape: tuple[int, int, int]) -> None:
        super().__init__()
        views, rows, clip_width = view_shape
        side = round((rows - 1) ** 0.5)
        self.patch = nn.Linear(clip_width, settings.width)
        self.row_position = nn.Parameter(0.1 * torch.randn(views, side, 1, settings.width))
        self.column_position = nn.Parameter(0.1 * torch.randn(views, 1, side, settings.width))
        self.norm = nn.LayerNorm(settings.width)
        # Views of similar shapes differ little in CLIP's space, so the project's own mean and spread are taken off.
        self.mean = nn.Buffer(torch.zeros(views * clip_width))
        self.spread = nn.Buffer(torch.ones(()))
        self.dropout = nn.Dropout(settings.dropout)
        self.whole = mlp(views * clip_width, 2 * settings.global_width, settings.global_width, settings.dropout)

    def standardise_on(self, views: Tensor) -> None:
        wholes = views[:, :, 0].flatten(1)
        self.mean.copy_(wholes.mean(dim=0))
        self.spread.copy_((wholes - self.mean).square().mean().sqrt() + 1e-3)

    def forward(self, views: Tensor) -> Encoded:
        """`views` is (B, views, 1 + patches, CLIP width)."""
        position = (self.row_position + self.column_position).flatten(1, 2)
        local = self.norm(self.patch(views)[:, :, 1:] + position).flatten(1, 2)
        return Encoded(self.whole(self.dropout((views[:, :, 0].flatten(1) - self.mean) / self.spread)), local)


class TextEncoder(nn.Module):
    def __init__(self, settings: ModelSettings, clip_width: int) -> None:
        super().__init__()
        width = settings.width
        self.token = mlp(clip_width, 2 * width, width, settings.dropout)
        self.norm = nn.LayerNorm(width)
        self.importance = nn.Sequential(nn.Linear(width, width // 2), nn.GELU(), nn.Linear(width // 2, 1), nn.Sigmoid())
        self.whole = mlp(clip_width + 2 * width, 3 * settings.global_width, settings.global_width, settings.dropout)

    def forward(self, tokens: Tokens) -> Encoded:
        packed = self.norm(self.token(tokens.features))
        packed = packed * (1 + self.importance(packed))
        mask = torch.arange(int(tokens.lengths.max()), device=packed.device) < tokens.lengths[:, None]
        local = packed.new_zeros(*mask.shape, packed.shape[-1]).index_put((mask,), packed)
        mean = local.sum(dim=1) / tokens.lengths[:, None]
        peak = _max_over(local.masked_fill(~mask[..., None], -torch.inf), 1)
        sentence = tokens.features[tokens.lengths.cumsum(0) - 1]
        return Encoded(self.whole(torch.cat([3 * sentence, mean, peak / 2], dim=-1)), local, mask)
