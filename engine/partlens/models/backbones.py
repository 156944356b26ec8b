"""Frozen networks that give a feature for each cell of a grid over a photo."""

import math
from itertools import product
from typing import Any, Protocol

import numpy as np
import timm
import torch
from PIL import Image
from safetensors import SafetensorError
from torch import Tensor
from torch.nn import functional

from partlens.errors import ModelError
from partlens.models.clip import clip_configs, load_clip
from partlens.models.device import best_device, has_bfloat16, mixed_precision
from partlens.models.weights import damaged_weights, fetch_weights
from partlens.progress import Progress, Update

TIMM_FILE = "model.safetensors"
_TIMM = "timm/"
_COARSEST = 16  # pixels to a cell, where a network has the choice
_MOST_ELONGATED = 6
_TILE_STEP = 0.72  # of a tile's side, at most


class Backbone(Protocol):
    def features(self, image: Image.Image, side: int) -> np.ndarray:
        """(rows, columns, width) float32 over the whole photo, seen at about `side`² pixels."""


_loaded: dict[str, Backbone] = {}


def load_backbone(name: str, progress: Progress) -> Backbone:
    """`timm/NAME` is one of timm's models, and any other name an open_clip ViT."""
    if not name.startswith(_TIMM):
        return _DenseClip(name, progress)
    if name not in _loaded:
        _loaded.clear()
        _loaded[name] = _Timm(name, progress)
    return _loaded[name]


def grid_shape(image: Image.Image, side: float, cell: int, least: int) -> tuple[int, int]:
    """Rows and columns. They are even, because every new shape costs a CPU time and memory for new kernels."""
    stretch = math.sqrt(min(max(image.width / image.height, 1 / _MOST_ELONGATED), _MOST_ELONGATED))
    rows, columns = (max(least, 2 * round(length / cell / 2)) for length in (side / stretch, side * stretch))
    return rows, columns


def _pixels(image: Image.Image, rows: int, columns: int, cell: int, statistics: dict) -> Tensor:
    resized = np.array(image.resize((columns * cell, rows * cell), Image.Resampling.BICUBIC))
    mean, std = (torch.tensor(statistics[key]) for key in ("mean", "std"))
    return ((torch.from_numpy(resized) / 255 - mean) / std).permute(2, 0, 1).to(best_device())


class _Timm:
    def __init__(self, name: str, progress: Progress) -> None:
        short = name.removeprefix(_TIMM)
        if short not in timm.list_pretrained():
            raise ModelError(f"'{name}' is not a pretrained model of timm. Name one like timm/resnet50.a1_in1k.")
        path = fetch_weights(name, TIMM_FILE, "the backbone", progress)
        progress(Update("Loading the backbone"))
        any_size: dict[str, Any] = {"dynamic_img_size": True} if short.startswith(("vit_", "deit")) else {}
        try:
            model: Any = timm.create_model(
                short, pretrained=True, pretrained_cfg_overlay={"file": str(path)}, **any_size
            )
        except (SafetensorError, RuntimeError) as error:
            raise damaged_weights("the backbone", path) from error
        if not hasattr(model, "forward_intermediates") or (
            model.pretrained_cfg.get("fixed_input_size") and not any_size
        ):
            raise ModelError(f"'{name}' cannot give features for photos of any size. Use a ViT or a ResNet.")
        cells = [stage["reduction"] for stage in model.feature_info]
        self._cell = max((cell for cell in cells if cell <= _COARSEST), default=cells[0])
        self._stage = -1 - cells[::-1].index(self._cell)
        self._type = torch.bfloat16 if has_bfloat16(best_device()) else torch.float32
        self._model = model.eval().to(best_device(), self._type)

    @torch.inference_mode()
    def features(self, image: Image.Image, side: int) -> np.ndarray:
        rows, columns = grid_shape(image, min(side, math.sqrt(image.width * image.height)), self._cell, 2)
        pixels = _pixels(image, rows, columns, self._cell, self._model.pretrained_cfg)[None].to(self._type)
        (grid,) = self._model.forward_intermediates(
            pixels, indices=[self._stage], norm=True, stop_early=True, intermediates_only=True
        )
        return grid[0].permute(1, 2, 0).float().cpu().numpy()


class _DenseClip:
    """Patches in the space of CLIP's texts, from overlapping tiles of the size that it was trained on."""

    def __init__(self, name: str, progress: Progress) -> None:
        self._tower, self._statistics = load_clip(name, progress).visual, clip_configs(name)[1]

    @torch.inference_mode()
    def features(self, image: Image.Image, side: int) -> np.ndarray:
        cell, tile = self._tower.patch_size[0], self._tower.grid_size[0]
        enlarged = math.sqrt(image.width * image.height) * math.sqrt(cell / _COARSEST)  # large patches need it
        rows, columns = grid_shape(image, min(side, enlarged), cell, tile)
        pixels = _pixels(image, rows, columns, cell, self._statistics)
        corners = list(product(_tile_starts(rows, tile), _tile_starts(columns, tile)))
        tiles = [pixels[:, y * cell : (y + tile) * cell, x * cell : (x + tile) * cell] for y, x in corners]
        patches = self._patches(torch.stack(tiles)).unflatten(1, (tile, tile))
        grid = patches.new_zeros(rows, columns, patches.shape[-1])
        for (y, x), each in zip(corners, patches, strict=True):
            grid[y : y + tile, x : x + tile] += each
        return grid.cpu().numpy()

    def _patches(self, tiles: Tensor) -> Tensor:
        """As in ClearCLIP (Lan et al. 2024), the last layer is only attention between queries, which stays local."""
        tower = self._tower
        *blocks, last = tower.transformer.resblocks
        with mixed_precision(tiles.device):
            hidden = tower.conv1(tiles).flatten(2).mT
            hidden = torch.cat([tower.class_embedding.expand(len(tiles), 1, -1), hidden], dim=1)
            hidden = tower.ln_pre(hidden + tower.positional_embedding)
            for block in blocks:
                hidden = block(hidden)
            projected = functional.linear(last.ln_1(hidden), last.attn.in_proj_weight, last.attn.in_proj_bias)
            queries, _, values = projected.unflatten(-1, (3, last.attn.num_heads, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(queries, queries, values).transpose(1, 2).flatten(2)
            patches = tower.ln_post(last.attn.out_proj(attended))[:, 1:] @ tower.proj
        return functional.normalize(patches.float(), dim=-1)


def _tile_starts(cells: int, tile: int) -> list[int]:
    count = 1 + math.ceil((cells - tile) / (_TILE_STEP * tile))
    return np.linspace(0, cells - tile, count).round().astype(int).tolist()
