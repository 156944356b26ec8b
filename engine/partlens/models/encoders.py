"""One encoder for each modality. Each gives a global feature and local features for slot attention."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.geometry import surroundings
from partlens.models.layers import mlp
from partlens.models.settings import ModelSettings

_NEIGHBOUR_SCALE = 20.0  # brings the offsets between 2,048 points on a unit shape to about 1
_OCTAVES = 4
_REGIONS = 8
_FACE_SHARPNESS = 25.0
_TOKEN_BLOCK = 256  # each new size of a bfloat16 product compiles a kernel and keeps it, so sizes are rounded
_POINTS_IN_CACHE = 2048  # the embedded neighbours of this many fit a CPU's cache


@dataclass
class Points:
    positions: Tensor  # (B, N, 3), upright
    colours: Tensor  # (B, N, 3) in [-1, 1], or 0 for none
    offsets: Tensor  # (B, N, k, 3): from each point to its neighbours
    surroundings: Tensor  # (B, N, *surroundings.SHAPE), unscaled
    reach: Tensor  # (B, 3): half the size of each shape's box

    def scaled(self, factors: Tensor) -> "Points":
        """By (B, 3) factors near 1. A negative one for x swaps left and right."""
        around, flipped = self.surroundings.clone(), factors[:, 0] < 0
        around[flipped, :, :, 0] = around[flipped, :, :, 0].flip(-1)
        return Points(
            self.positions * factors[:, None],
            self.colours,
            self.offsets * factors[:, None, None],
            around,
            self.reach * factors.abs(),
        )


@dataclass
class Tokens:
    features: Tensor  # (T, 2, CLIP width): the texts' tokens one after another, in their context and bare
    lengths: Tensor  # (B,)

    @property
    def mask(self) -> Tensor:
        """(B, longest): false on padding."""
        return torch.arange(int(self.lengths.max()), device=self.lengths.device) < self.lengths[:, None]


def padded(packed: Tensor, mask: Tensor, fill: float = 0) -> Tensor:
    """(T, ...) → (B, longest, ...)."""
    return packed.new_full((*mask.shape, *packed.shape[1:]), fill).index_put((mask,), packed)


@dataclass
class Encoded:
    whole: Tensor  # (B, global width)
    local: Tensor  # (B, N, width)
    mask: Tensor | None = None  # (B, N): false on padding
    geometry: Tensor | None = None  # (B, N, geometry width)
    positions: Tensor | None = None  # (B, N, 3)
    early: Tensor | None = None  # (B, N, width): from before the layers that only tell parts apart


def neighbour_geometry(offsets: Tensor) -> Tensor:
    """(..., 3) → (..., 10): the offset, its length, squared length, unit direction, azimuth and elevation."""
    x, y, z = offsets.movedim(-1, 0).contiguous()
    squared = x * x + y * y + z * z
    length = squared.sqrt()
    inverse = 1 / length.clamp_min(1e-8)
    rise = y * inverse
    columns = (x, y, z, length, squared, x * inverse, rise, z * inverse, torch.atan2(x, z), rise.clamp(-1, 1).asin())
    return torch.stack(columns).movedim(0, -1)


class RegionRound(nn.Module):
    """Finds a few boxes in a shape, and tells each point its side of their faces: "just under the seat's top"."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.region = nn.Linear(width, _REGIONS)
        self.place = nn.Linear(6 * _REGIONS, width)
        self.refine = nn.Sequential(nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, width))

    def forward(self, local: Tensor, positions: Tensor) -> Tensor:
        weights = self.region(local).mT.float().softmax(dim=1)
        folded = torch.cat([positions[..., :1].abs(), positions[..., 1:]], dim=-1)  # left and right alike
        centre, spread = moments(weights / (weights.sum(dim=-1, keepdim=True) + 1), folded)
        faces = torch.cat([centre - 1.5 * spread, centre + 1.5 * spread], dim=1).flatten(1)
        local = local + self.place((_FACE_SHARPNESS * (folded.repeat(1, 1, 2 * _REGIONS) - faces[:, None])).tanh())
        return local + self.refine(local)


class PointEncoder(nn.Module):
    """A small PointNet whose points also see their neighbourhood and the whole shape."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.width
        self.neighbourhood = nn.Linear(10, settings.geometry_width, bias=False)
        self.geometry_norm = nn.LayerNorm(settings.geometry_width)
        self._surroundings = math.prod(surroundings.SHAPE) if settings.surroundings else 0
        self.fuse = nn.Sequential(
            nn.Linear(13 + 6 * _OCTAVES + settings.geometry_width + self._surroundings, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
        )
        self.context = mlp(2 * width, 2 * width, width)
        self.mix = nn.Linear(width, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.rounds = nn.ModuleList(RegionRound(width) for _ in range(settings.region_rounds))
        self.whole = mlp(4 * width, 4 * width, settings.global_width, settings.dropout)

    def forward(self, points: Points) -> Encoded:
        geometry = self.geometry_norm(self._neighbourhoods(points))
        frequencies = torch.pi * 2 ** torch.arange(1, _OCTAVES + 1, device=geometry.device)
        angles = (points.positions[..., None] * frequencies).flatten(2)
        in_box = points.positions / points.reach[:, None].clamp_min(1e-3)
        box = 8 * points.reach[:, None].expand_as(in_box) - 2
        around = points.surroundings.flatten(2)[..., : self._surroundings].to(geometry.dtype) / (2 * surroundings.SCALE)
        places = (4 * points.positions, 2 * in_box, 3 * in_box[..., :1].abs() - 1.5, box, angles.sin(), angles.cos())
        inputs = (*places, points.colours, geometry, around - 0.5)
        fused = self.fuse(torch.cat([each.to(geometry.dtype) for each in inputs], dim=-1))
        outline = _pool(fused)
        local = functional.relu(self.mix(fused) + self.context(outline)[:, None])
        for refine in self.rounds:
            local = refine(local, points.positions)
        local = self.norm(local)  # or the attention saturates, and two parts that share a slot never come apart
        whole = self.whole(torch.cat([outline, _pool(local)], dim=-1))
        return Encoded(whole, local, geometry=geometry, positions=points.positions, early=fused)

    def _neighbourhoods(self, points: Points) -> Tensor:
        offsets = points.offsets if points.offsets.shape[2] else torch.zeros_like(points.positions[:, :, None])
        edges = neighbour_geometry(offsets * _NEIGHBOUR_SCALE).flatten(0, 1)
        chunks = edges.split(_POINTS_IN_CACHE if edges.is_cpu else len(edges))
        embedded = (self.neighbourhood(chunk.flatten(0, 1)).unflatten(0, chunk.shape[:2]) for chunk in chunks)
        return torch.cat([_max_over(each) for each in embedded]).unflatten(0, offsets.shape[:2])


def moments(weights: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
    """The centres and spreads (B, K, 3) of the (B, N, 3) positions under (B, K, N) weights."""
    with torch.autocast(positions.device.type, enabled=False):  # a thin part's variance drowns in bfloat16
        centre, square = (weights @ torch.cat([positions, positions.square()], dim=-1)).chunk(2, dim=-1)
    return centre, ((square - centre.square()).clamp_min(0) + 1e-4).sqrt()


def _max_over(values: Tensor) -> Tensor:
    """`values.amax(dim=1)` of (B, N, width), through a pooling kernel that is vectorised on CPUs."""
    return functional.max_pool2d(values[None].permute(0, 3, 1, 2), (1, values.shape[1])).permute(0, 2, 3, 1)[0, :, 0]


def _pool(features: Tensor) -> Tensor:
    return torch.cat([_max_over(features), features.mean(dim=1)], dim=-1)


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
    """Reads CLIP's features and, since those blur "thin legs" with "thick legs", the bare tokens in threes."""

    def __init__(self, settings: ModelSettings, clip_width: int) -> None:
        super().__init__()
        width = settings.width
        self.token = mlp(clip_width, 2 * width, width, settings.dropout)
        self.bare = nn.Sequential(nn.LayerNorm(clip_width, elementwise_affine=False), nn.Linear(clip_width, width))
        self.word_dropout = nn.Dropout(settings.dropout / 2)
        self.trigram = nn.Sequential(nn.Linear(3 * width, width), nn.GELU())
        self.norm = nn.LayerNorm(width)
        self.importance = nn.Sequential(nn.Linear(width, width // 2), nn.GELU(), nn.Linear(width // 2, 1), nn.Sigmoid())
        self.whole = mlp(clip_width + 2 * width, 2 * settings.global_width, settings.global_width, settings.dropout)
        self.bare_whole = mlp(2 * width, 2 * settings.global_width, settings.global_width, settings.dropout)

    def forward(self, tokens: Tokens) -> Encoded:
        count, mask, ends = len(tokens.features), tokens.mask, tokens.lengths.cumsum(0) - 1
        spare = -count % _TOKEN_BLOCK if self.training else 0
        in_context, bare = (functional.pad(each, (0, 0, 0, spare)) for each in tokens.features.unbind(dim=1))
        kept = self.word_dropout(bare.new_ones(len(bare), 1))
        bare = (self.bare(bare) * kept).index_fill(0, ends, 0)  # the end marks keep neighbouring texts apart
        in_threes = torch.cat(
            [functional.pad(bare[:-1], (0, 0, 1, 0)), bare, bare.roll(-1, 0).index_fill(0, ends, 0)], dim=1
        )
        trigrams = self.trigram(in_threes)
        packed = self.norm(self.token(in_context) + 2 * trigrams)
        local = padded((packed * (1 + self.importance(packed)))[:count], mask)

        def pooled(features: Tensor) -> Tensor:
            peak = _max_over(features.masked_fill(~mask[..., None], -torch.inf))
            return torch.cat([features.sum(dim=1) / tokens.lengths[:, None], peak / 2], dim=-1)

        whole = self.whole(torch.cat([3 * in_context[ends], pooled(local)], dim=-1))
        return Encoded(whole + self.bare_whole(pooled(padded(trigrams[:count], mask))), local, mask)
