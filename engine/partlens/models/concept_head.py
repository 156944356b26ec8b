"""The trained part of the landmark model: a unit descriptor for each cell, and its concepts' scores."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.models.checkpoints import load_tensors, save_tensors
from partlens.models.settings import ConceptSettings

BACKGROUND_SCORE = 1.0
_GAIN = 10  # a descriptor is short, and the weights would need many steps to make up for that


class ConceptHead(nn.Module):
    """Both steps treat each cell by itself, as 1×1 convolutions do, so cells may come in any shape."""

    def __init__(self, settings: ConceptSettings, features: int, concepts: int) -> None:
        super().__init__()
        self.settings = settings
        self.hidden = nn.Linear(features, settings.hidden)
        self.descriptor = nn.Linear(settings.hidden, settings.width)
        self.classifier = nn.Linear(settings.width, concepts)

    def descriptors(self, features: Tensor) -> Tensor:
        """(..., features) of any length → (..., width) of length 1."""
        features = features.float()
        features = features * (features.shape[-1] ** 0.5 / features.norm(dim=-1, keepdim=True).clamp_min(1e-6))
        kept = functional.dropout(features.new_ones(features.shape[-1]), self.settings.dropout, self.training)
        hidden = functional.linear(features, self.hidden.weight * kept, self.hidden.bias)
        return functional.normalize(self.descriptor(hidden.relu()).float(), dim=-1)

    def scores(self, descriptors: Tensor) -> Tensor:
        """(..., 1 + concepts), with the background first. It is linear: a mean descriptor has the mean scores."""
        return functional.pad(_GAIN * self.classifier(descriptors), (1, 0), value=BACKGROUND_SCORE)

    @torch.inference_mode()
    def score_grid(self, features: np.ndarray) -> np.ndarray:
        return self.scores(self.descriptors(torch.tensor(features, device=self.hidden.weight.device))).cpu().numpy()


def save_head(path: Path, head: ConceptHead) -> None:
    save_tensors(path, head.state_dict(), {"settings": head.settings.model_dump()})


def load_head(path: Path) -> ConceptHead:
    tensors, description = load_tensors(path)
    features, concepts = tensors["hidden.weight"].shape[1], len(tensors["classifier.weight"])
    head = ConceptHead(ConceptSettings(**description["settings"]), features, concepts)
    head.load_state_dict(tensors)
    return head.eval()
