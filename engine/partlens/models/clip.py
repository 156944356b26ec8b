"""Frozen CLIP, giving a feature for each token and each image patch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import open_clip
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch.nn import functional

from partlens.errors import ModelError
from partlens.models.device import best_device
from partlens.models.weights import fetch_weights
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
    if unusual or not model["vision_cfg"].get("patch_size") or not pretrained.get("hf_hub"):
        raise ModelError(f"'{name}' is not a plain CLIP ViT with weights on the Hugging Face hub.")
    # open_clip would only warn of a mismatch here, and give wrong features.
    return model | {"quick_gelu": pretrained.get("quick_gelu", False)}, pretrained


class Clip:
    def __init__(self, name: str, progress: Progress) -> None:
        config, pretrained = clip_configs(name)
        path = fetch_weights(pretrained["hf_hub"].rstrip("/"), "open_clip_model.safetensors", "CLIP", progress)
        progress(Update("Loading CLIP"))
        with torch.device("meta"):  # skips seconds of random initialisation
            model = open_clip.CLIP(**config)
        try:
            model.load_state_dict(load_file(path), assign=True)
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"CLIP's weights are damaged. Delete {path.parents[2]} and try again.") from error
        model.attn_mask = torch.full(model.attn_mask.shape, -torch.inf).triu(1)  # not among the saved weights
        self._device = best_device()
        self._model = model.to(self._device, torch.float32).eval().requires_grad_(False)
        self._mean, self._std = (torch.tensor(pretrained[key], device=self._device) for key in ("mean", "std"))
        self._tokenizer = open_clip.SimpleTokenizer(context_length=model.context_length)

    def cuts(self, text: str) -> bool:
        """Whether the text is longer than CLIP can read."""
        return len(self._tokenizer.encode(text)) + 2 > self._model.context_length

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str]) -> list[np.ndarray]:
        """A (tokens, width) float16 array for each text. Its last row is the whole text's feature."""
        model = self._model
        tokens = self._tokenizer(list(texts))
        lengths = (tokens.argmax(dim=1) + 1).tolist()  # the end-of-text token has the highest id
        longest = max(lengths)  # the tower is causal, so cutting the padding off changes nothing
        features = model.token_embedding(tokens[:, :longest].to(self._device)) + model.positional_embedding[:longest]
        features = model.transformer(features, attn_mask=model.attn_mask[:longest, :longest])
        rows = (model.ln_final(features) @ model.text_projection).half().cpu().numpy()
        return [row[1:length] for row, length in zip(rows, lengths, strict=True)]  # the start token is a constant

    @torch.inference_mode()
    def encode_images(self, images: np.ndarray) -> np.ndarray:
        """(B, H, W, 3) uint8 → (B, 1 + patches, width) float16. The first row is the whole image's feature."""
        visual = self._model.visual
        pixels = ((torch.tensor(images, device=self._device) / 255 - self._mean) / self._std).permute(0, 3, 1, 2)
        if pixels.shape[2:] != visual.image_size:
            pixels = functional.interpolate(pixels, visual.image_size, mode="bicubic", antialias=True)
        output = visual.forward_intermediates(
            pixels,
            indices=1,
            normalize_intermediates=True,
            intermediates_only=True,
            output_fmt="NLC",
            output_extra_tokens=True,
        )
        features = torch.cat([*output["image_intermediates_prefix"], *output["image_intermediates"]], dim=1)
        return (features @ visual.proj).half().cpu().numpy()
