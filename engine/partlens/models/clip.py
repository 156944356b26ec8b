"""Pretrained CLIP, giving a feature for each token and each image patch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import open_clip
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from partlens.errors import ModelError
from partlens.models.device import QuickFloat32, best_device, has_bfloat16, mixed_precision
from partlens.models.weights import fetch_weights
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


def empty_clip(name: str) -> open_clip.CLIP:
    """The architecture with no memory behind it, which skips seconds of random initialisation."""
    with torch.device("meta"):
        return open_clip.CLIP(**clip_configs(name)[0])


def pretrained_clip(name: str, progress: Progress) -> open_clip.CLIP:
    path = fetch_weights(clip_configs(name)[1]["hf_hub"].rstrip("/"), "open_clip_model.safetensors", "CLIP", progress)
    progress(Update("Loading CLIP"))
    model = empty_clip(name)
    try:
        model.load_state_dict(load_file(path), assign=True)
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"CLIP's weights are damaged. Delete {path.parents[2]} and try again.") from error
    model.attn_mask = None  # not among the saved weights; `_causal_mask` stands in
    return model


class Tails(nn.Module):
    """The last `layers` of both towers, with the norms and projections that follow them."""

    def __init__(self, clip: open_clip.CLIP, layers: int) -> None:
        super().__init__()
        towers = clip.transformer.resblocks, clip.visual.transformer.resblocks
        if layers >= min(map(len, towers)):
            raise ModelError(f"At most {min(map(len, towers)) - 1} of this CLIP's layers can be trained.")
        self.text_blocks, self.image_blocks = (nn.ModuleList(blocks[len(blocks) - layers :]) for blocks in towers)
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


def _causal_mask(tokens: Tensor) -> Tensor:
    return tokens.new_full((tokens.shape[1],) * 2, -torch.inf).triu(1)


class Clip:
    """With `leave`, an encoder stops that many layers early, and gives the input of a model's own `Tails`."""

    def __init__(self, name: str, progress: Progress) -> None:
        self._device = best_device()
        self._model = pretrained_clip(name, progress).to(self._device, torch.float32).eval().requires_grad_(False)
        if has_bfloat16(self._device):
            open_clip.convert_weights_to_lp(self._model.visual, torch.bfloat16)  # all but the norms
        self._ends = Tails(self._model, 0)
        statistics = clip_configs(name)[1]
        self._mean, self._std = (torch.tensor(statistics[key], device=self._device) for key in ("mean", "std"))

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str], leave: int = 0, exact: bool = False) -> list[np.ndarray]:
        """A (tokens, width) float16 array for each text. Its last row is the whole text's feature.

        A query should be `exact`: bfloat16 would change 3% of the top ten in a large index.
        """
        model, ids = self._model, [torch.tensor(token_ids(text)) for text in texts]
        # The tower is causal, so padding only to the longest text changes nothing.
        tokens = nn.utils.rnn.pad_sequence(ids, batch_first=True).to(self._device)
        hidden = model.token_embedding(tokens) + model.positional_embedding[: tokens.shape[1]]
        mask, blocks = _causal_mask(hidden), model.transformer.resblocks
        with QuickFloat32() if exact else mixed_precision(self._device):
            for block in blocks[: len(blocks) - leave]:
                hidden = block(hidden, attn_mask=mask)
            rows = (hidden if leave else self._ends.texts(hidden)).half().cpu().numpy()
        first = 0 if leave else 1  # the start token is a constant, which only later layers need
        return [row[first : len(each)] for row, each in zip(rows, ids, strict=True)]

    def token_embeddings(self, text: str) -> np.ndarray:
        """(tokens, width) float16: CLIP's vector for each token out of context, from the start token on."""
        return self._model.token_embedding.weight[token_ids(text)].half().cpu().numpy()

    @torch.inference_mode()
    def encode_images(self, images: np.ndarray, leave: int = 0) -> np.ndarray:
        """(B, H, W, 3) uint8 → (B, 1 + patches, width) float16. The first row is the whole image's feature."""
        visual = self._model.visual
        pixels = ((torch.tensor(images, device=self._device) / 255 - self._mean) / self._std).permute(0, 3, 1, 2)
        if pixels.shape[2:] != visual.image_size:
            pixels = functional.interpolate(pixels, visual.image_size, mode="bicubic", antialias=True)
        with mixed_precision(self._device):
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
