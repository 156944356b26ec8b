"""Turns cached features into the model's input tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from partlens.models.encoders import Points, Tokens


def point_batch(samples: np.ndarray, neighbours: int, device: torch.device, chosen: np.ndarray | None = None) -> Points:
    """`samples` is (B, N) of `features.SAMPLE`. With `chosen` columns, only those points are read.

    Their neighbours still come from all N, so training on few points and searching on all see the same surfaces.
    """
    picked = samples if chosen is None else samples.take(chosen, axis=1)
    rows = picked["neighbours"][..., :neighbours] + samples.shape[1] * np.arange(len(samples))[:, None, None]
    around = np.ascontiguousarray(samples["point"]).reshape(-1, 3).take(rows, axis=0)
    positions = _floats(picked["point"], device)
    return Points(positions, _floats(picked["colour"], device), _floats(around, device) - positions[:, :, None])


def view_batch(views: Sequence[np.ndarray], device: torch.device) -> Tensor:
    return _floats(np.stack(views), device)


def token_batch(texts: Sequence[np.ndarray], device: torch.device) -> Tokens:
    return Tokens(_floats(np.concatenate(texts), device), torch.tensor([len(text) for text in texts], device=device))


def _floats(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device).float()
