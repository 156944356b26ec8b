"""CLIP's last layers, taught to match photos with texts by contrast and by masked prediction in both directions."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.errors import ModelError
from partlens.models.checkpoints import load_tensors, save_tensors
from partlens.models.clip import Tails, empty_clip
from partlens.models.matcher_settings import MatcherSettings

DIRECTIONS = ("text", "image")
_HEAD_WIDTH = 64


class Texts(NamedTuple):
    """Texts as CLIP's frozen layers leave them."""

    hidden: Tensor  # (B, tokens, width)
    real: Tensor  # (B, tokens): not padding

    def rows(self, rows: Tensor | slice) -> "Texts":
        return Texts(self.hidden[rows], self.real[rows])


class Predictor(nn.Module):
    """Attends from a masked sequence to the other modality, and corrects its features. At first it changes nothing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, width // _HEAD_WIDTH, batch_first=True)
        self.norm, self.widen, self.narrow = nn.LayerNorm(width), nn.Linear(width, width), nn.Linear(width, width)
        for layer in (self.attention.out_proj, self.narrow):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, masked: Tensor, other: Tensor, real: Tensor | None = None) -> Tensor:
        padding = None if real is None else ~real
        hidden = masked + self.attention(masked, other, other, key_padding_mask=padding, need_weights=False)[0]
        return hidden + self.narrow(functional.gelu(self.widen(self.norm(hidden))))


class Matcher(nn.Module):
    """Search uses `clip` alone. There is a predictor for each of the `directions`, named for what it predicts."""

    def __init__(self, settings: MatcherSettings, clip: Tails, directions: Collection[str]) -> None:
        super().__init__()
        self.settings, self.clip = settings, clip
        text_width, width = clip.text_projection.shape
        # It joins where the trained layers begin. When all are trained, that makes it an ordinary token embedding.
        self.mask_token = nn.Parameter(torch.zeros(text_width))
        self.predictors = nn.ModuleDict({name: Predictor(width) for name in DIRECTIONS if name in directions})

    def words(self, texts: Texts, masked: Tensor | None = None) -> Tensor:
        """(B, tokens, width), each with a root mean square of 1, so that shrinking gains the L1 losses nothing."""
        hidden = texts.hidden if masked is None else texts.hidden + masked[..., None] * self.mask_token
        return _scaled(self.clip.texts(hidden))

    def patches(self, hidden: Tensor) -> Tensor:
        """(B, 1 + patches, width), scaled like `words`."""
        return _scaled(self.clip.images(hidden))


def _scaled(features: Tensor) -> Tensor:
    return unit(features) * features.shape[-1] ** 0.5


def unit(features: Tensor) -> Tensor:
    return functional.normalize(features.float(), dim=-1)


def l1_errors(predicted: Tensor, wanted: Tensor) -> Tensor:
    """For each token or patch."""
    return (predicted - wanted).abs().mean(dim=-1)


def identity_contrast(logits: Tensor, same: Tensor) -> Tensor:
    """Cross-entropy both ways between texts and photos, with each one's target spread evenly over the `same`."""
    ways = [-((logits.log_softmax(dim) * same).sum(dim) / same.sum(dim)).mean() for dim in (0, 1)]
    return (ways[0] + ways[1]) / 2


def save_matcher(path: Path, model: Matcher) -> None:
    save_tensors(path, model.state_dict(), {"matcher": model.settings.model_dump(), "directions": [*model.predictors]})


def load_matcher(path: Path) -> Matcher:
    tensors, description = load_tensors(path)
    try:
        settings = MatcherSettings(**description["matcher"])
        tails = Tails(empty_clip(settings.clip), settings.clip_layers, up_to_all=True)
        model = Matcher(settings, tails, description["directions"])
        model.load_state_dict(tensors, assign=True)
    except (KeyError, ValueError, RuntimeError) as error:
        raise ModelError(f"{path} is not a model for photos, or is damaged. Train again.") from error
    return model.eval()
