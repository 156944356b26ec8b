"""Turns cached features into the model's input tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from partlens.geometry.surroundings import surroundings
from partlens.models.encoders import Points, Tokens


class Sample(NamedTuple):
    positions: Tensor  # (N, 3)
    colours: Tensor
    neighbours: Tensor  # (N, k) rows
    surroundings: Tensor


def array(values: Tensor) -> np.ndarray:
    return values.cpu().numpy()


def tensor(values: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(values.copy()).to(device)  # the cache's arrays are read-only


def sample_tensors(sample: np.ndarray, neighbours: int, device: torch.device) -> Sample:
    """From an array of `features.SAMPLE`."""
    arrays = sample["point"], sample["colour"], sample["neighbours"][:, :neighbours], surroundings(sample["point"])
    return Sample(*(tensor(each, device) for each in arrays))


def point_batch(samples: Sequence[Sample], chosen: slice = slice(None)) -> Points:
    """With `chosen` rows, only those points are read.

    Their geometry still comes from all N, so training on few points and searching on all see the same surfaces.
    """
    every = torch.stack([sample.positions for sample in samples])
    positions, colours, neighbours, around = (
        torch.stack([each[chosen] for each in field]) for field in zip(*samples, strict=True)
    )
    rows = neighbours + every.shape[1] * torch.arange(len(samples), device=every.device)[:, None, None]
    offsets = every.flatten(0, 1).index_select(0, rows.flatten()).view(*rows.shape, 3) - positions[:, :, None]
    return Points(positions, colours.float(), offsets, around, every.mT.contiguous().abs().amax(dim=2))


def view_batch(views: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(views)).float()


def token_batch(texts: Sequence[Tensor]) -> Tokens:
    return Tokens(torch.cat(list(texts)).float(), torch.tensor([len(text) for text in texts], device=texts[0].device))
