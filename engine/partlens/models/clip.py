"""Pretrained CLIP, giving a feature for each token and each image patch."""

from collections.abc import Sequence, Sized
from functools import lru_cache
from typing import Any

import numpy as np
import open_clip
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from partlens.errors import ModelError
from partlens.models.device import QuickFloat32, best_device, has_bfloat16, mixed_precision
from partlens.models.weights import damaged_weights, fetch_weights
from partlens.models.words import token_ids
from partlens.progress import Progress, Update, silent

_loaded: dict[str, "Clip"] = {}


def load_clip(name: str, progress: Progress = silent) -> "Clip":
    """The open_clip ViT called ARCHITECTURE/WEIGHTS, such as `ViT-B-32-quickgelu/openai`, kept for the next call."""
    if name not in _loaded:
        _loaded.clear()
        _loaded[name] = Clip(name, progress)
    return _loaded[name]


@lru_cache
def clip_configs(name: str) -> tuple[dict, dict]:
    """open_clip's description of the architecture, and of the weights."""
    architecture, _, weights = name.partition("/")
    if (architecture, weights) not in open_clip.list_pretrained():
        raise ModelError(f"'{name}' is not a model of open_clip. Name one like ViT-B-16-quickgelu/openai.")
    model, pretrained = open_clip.get_model_config(architecture), open_clip.get_pretrained_cfg(architecture, weights)
    unusual = {"custom_text", "hf_tokenizer_name", "no_causal_mask"} & {*model, *model["text_cfg"]}
    is_plain = model["vision_cfg"].get("patch_size") and model["text_cfg"].get("width") == model["embed_dim"]
    if unusual or not is_plain or not pretrained.get("hf_hub"):
        raise ModelError(f"'{name}' is not a plain CLIP ViT with weights on the Hugging Face hub.")
    # open_clip would only warn of a mismatch here, and give wrong features.
    return model | {"quick_gelu": pretrained.get("quick_gelu", False)}, pretrained


def clip_source(name: str) -> tuple[str, str]:
    """The repository and the file that hold its weights."""
    return clip_configs(name)[1]["hf_hub"].rstrip("/"), "open_clip_model.safetensors"


def empty_clip(name: str) -> open_clip.CLIP:
    """The architecture with no memory behind it, which skips seconds of random initialisation."""
    with torch.device("meta"):
        return open_clip.CLIP(**clip_configs(name)[0])


def pretrained_clip(name: str, progress: Progress) -> open_clip.CLIP:
    path = fetch_weights(*clip_source(name), "CLIP", progress)
    progress(Update("Loading CLIP"))
    model = empty_clip(name)
    try:
        model.load_state_dict(load_file(path), assign=True)
    except (SafetensorError, RuntimeError) as error:
        raise damaged_weights("CLIP", path) from error
    model.attn_mask = None  # not among the saved weights; `_causal_mask` stands in
    return model


class Tails(nn.Module):
    """The last `layers` of both towers, with the norms and projections that follow them."""

    def __init__(self, clip: open_clip.CLIP, layers: int, up_to_all: bool = False) -> None:
        super().__init__()
        towers = clip.transformer.resblocks, clip.visual.transformer.resblocks
        if layers >= min(map(len, towers)) and not up_to_all:
            raise ModelError(f"At most {min(map(len, towers)) - 1} of this CLIP's layers can be trained.")
        self.text_blocks, self.image_blocks = (nn.ModuleList(blocks[_frozen(blocks, layers) :]) for blocks in towers)
        self.text_norm, self.text_projection = clip.ln_final, clip.text_projection
        self.image_norm, self.image_projection = clip.visual.ln_post, clip.visual.proj

    def texts(self, hidden: Tensor) -> Tensor:
        """(B, tokens, text width) → (B, tokens, width)."""
        for block in self.text_blocks:
            hidden = block(hidden, attn_mask=_causal_mask(hidden))
        return self.text_norm(hidden) @ self.text_projection

    def images(self, hidden: Tensor) -> Tensor:
        """(B, 1 + patches, image width) → (B, 1 + patches, width)."""
        for block in self.image_blocks:
            hidden = block(hidden)
        return self.image_norm(hidden) @ self.image_projection

    def whole_texts(self, hidden: Tensor, real: Tensor) -> Tensor:
        """(B, width): `texts` at the end mark alone, which is the last of the (B, tokens) that are `real`."""
        for block in self.text_blocks[:-1]:
            hidden = block(hidden, attn_mask=_causal_mask(hidden))
        pooled = _at_one_row(self.text_blocks[-1], hidden, real.sum(dim=1) - 1, real[:, None, None])
        return self.text_norm(pooled) @ self.text_projection

    def whole_images(self, hidden: Tensor) -> Tensor:
        """(B, width): the first row of `images` alone."""
        for block in self.image_blocks[:-1]:
            hidden = block(hidden)
        return self.image_norm(_at_one_row(self.image_blocks[-1], hidden, 0, None)) @ self.image_projection

    def patch_values(self, hidden: Tensor) -> Tensor:
        """(B, patches, width): what each patch would give the whole image's feature, if that attended to it alone."""
        for block in self.image_blocks[:-1]:
            hidden = block(hidden)
        last: Any = self.image_blocks[-1]
        weight, bias = last.attn.in_proj_weight.chunk(3)[2], last.attn.in_proj_bias.chunk(3)[2]
        values = last.attn.out_proj(functional.linear(last.ln_1(hidden[:, 1:]), weight, bias))
        return self.image_norm(values) @ self.image_projection


def _at_one_row(block: Any, hidden: Tensor, rows: Tensor | int, visible: Tensor | None) -> Tensor:
    """A block's output for one row of each sequence, in a sixth of the time for all."""
    place, normed = (torch.arange(len(hidden), device=hidden.device), rows), block.ln_1(hidden)
    row = hidden[place] + block.ls_1(block.attention(normed[place][:, None], normed, normed, visible)[:, 0])
    return row + block.ls_2(block.mlp(block.ln_2(row)))


def _frozen(blocks: Sized, leave: int) -> int:
    return max(len(blocks) - leave, 0)


def _causal_mask(tokens: Tensor) -> Tensor:
    return tokens.new_full((tokens.shape[1],) * 2, -torch.inf).triu(1)


class Clip:
    """With `leave`, an encoder stops that many layers early, and gives the input of a model's own `Tails`."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.device = best_device()
        self._model = pretrained_clip(name, progress).to(self.device, torch.float32).eval().requires_grad_(False)
        if has_bfloat16(self.device):
            open_clip.convert_weights_to_lp(self._model.visual, torch.bfloat16)  # all but the norms
        self.visual, self._ends, self.last_layer = self._model.visual, Tails(self._model, 0), Tails(self._model, 1)
        statistics = clip_configs(name)[1]
        self._mean, self._std = (torch.tensor(statistics[key], device=self.device) for key in ("mean", "std"))

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str], leave: int = 0, exact: bool = False) -> list[np.ndarray]:
        """A (tokens, width) float16 array for each text. Its last row is the whole text's feature.

        A query should be `exact`: bfloat16 would change 3% of the top ten in a large index.
        """
        ids = [torch.tensor(token_ids(text)) for text in texts]
        # The tower is causal, so padding only to the longest text changes nothing.
        tokens = nn.utils.rnn.pad_sequence(ids, batch_first=True).to(self.device)
        with QuickFloat32() if exact else mixed_precision(self.device):
            hidden = self.text_stem(tokens, leave)
            rows = (hidden if leave else self._ends.texts(hidden)).half().cpu().numpy()
        first = 0 if leave else 1  # the start token is a constant, which only later layers need
        return [row[first : len(each)] for row, each in zip(rows, ids, strict=True)]

    def text_stem(self, tokens: Tensor, leave: int, masked: Tensor | None = None) -> Tensor:
        """(B, tokens) ids → the input of `Tails`. A token that is `masked` keeps only its position."""
        model = self._model
        words = model.token_embedding(tokens)
        hidden = words if masked is None else words.masked_fill(masked[..., None], 0)
        hidden = hidden + model.positional_embedding[: tokens.shape[1]]
        mask, blocks = _causal_mask(hidden), model.transformer.resblocks
        for block in blocks[: _frozen(blocks, leave)]:
            hidden = block(hidden, attn_mask=mask)
        return hidden

    def image_stem(self, images: np.ndarray, leave: int) -> Tensor:
        """(B, H, W, 3) uint8 of any whole number of patches → the input of `Tails`."""
        visual = self.visual
        patches = visual.conv1(self._normalised(images))
        first, grid = visual.positional_embedding[:1], visual.positional_embedding[1:].T.unflatten(1, visual.grid_size)
        if patches.shape[2:] != grid.shape[1:]:
            grid = functional.interpolate(grid[None].float(), patches.shape[2:], mode="bicubic")[0]
        whole = (visual.class_embedding + first).expand(len(patches), 1, -1)
        hidden = visual.ln_pre(torch.cat([whole, (patches + grid).flatten(2).mT], dim=1).to(patches.dtype))
        blocks = visual.transformer.resblocks
        for block in blocks[: _frozen(blocks, leave)]:
            hidden = block(hidden)
        return hidden

    def _normalised(self, images: np.ndarray) -> Tensor:
        return ((torch.tensor(images, device=self.device) / 255 - self._mean) / self._std).permute(0, 3, 1, 2)

    def token_embeddings(self, text: str) -> np.ndarray:
        """(tokens, width) float16: CLIP's vector for each token out of context, from the start token on."""
        return self._model.token_embedding.weight[token_ids(text)].half().cpu().numpy()

    @torch.inference_mode()
    def encode_images(self, images: np.ndarray, leave: int = 0) -> np.ndarray:
        """(B, H, W, 3) uint8 → (B, 1 + patches, width) float16. The first row is the whole image's feature."""
        visual, pixels = self.visual, self._normalised(images)
        if pixels.shape[2:] != visual.image_size:
            pixels = functional.interpolate(pixels, visual.image_size, mode="bicubic", antialias=True)
        with mixed_precision(self.device):
            output = visual.forward_intermediates(
                pixels,
                indices=[-1 - leave],
                stop_early=True,
                intermediates_only=True,
                output_fmt="NLC",
                output_extra_tokens=True,
            )
            hidden = torch.cat([*output["image_intermediates_prefix"], *output["image_intermediates"]], dim=1)
            return (hidden if leave else self._ends.images(hidden)).half().cpu().numpy()
