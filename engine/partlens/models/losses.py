"""The part model's losses."""

import torch
from torch import Tensor
from torch.nn import functional

from partlens.models.part_model import Reading

_MASK_SOFTNESS = 0.1
_SMALLEST_PART = 0.01  # a slot with a smaller share of the points is not in use


def info_nce(logits: Tensor, owners: Tensor) -> Tensor:
    """Symmetric InfoNCE where row r belongs to column `owners[r]`.

    Rows with the same owner, such as the captions of one shape, are not each other's negatives.
    """
    positive = logits.gather(1, owners[:, None])[:, 0]
    own = functional.one_hot(owners, logits.shape[1]).bool()
    rivals = logits.masked_fill(own, -1e4).logsumexp(dim=0)[owners]
    return (functional.cross_entropy(logits, owners) + functional.softplus(rivals - positive).mean()) / 2


def pooled_parts(reading: Reading) -> Tensor:
    """(B, width) unit vectors: the part embeddings, pooled by activation and a soft mask."""
    weights = reading.activation * ((reading.activation - 0.5) / _MASK_SOFTNESS).sigmoid()
    return functional.normalize((weights[..., None] * reading.embeddings).sum(dim=1), dim=-1)


def within_sample_loss(points: Reading, text: Reading, owners: Tensor) -> Tensor:
    """One minus the cosine between a shape's slots and its caption's, weighted by how they correspond."""
    correspondence = points.assignment[owners, :, :-1] @ text.assignment[..., :-1].mT
    cosines = functional.normalize(points.embeddings, dim=-1)[owners] @ functional.normalize(text.embeddings, dim=-1).mT
    return 1 - ((correspondence * cosines).sum(dim=(1, 2)) / (correspondence.sum(dim=(1, 2)) + 1e-6)).mean()


def label_loss(points: Reading, labels: Tensor) -> Tensor:
    """Cross-entropy of `attention · assignment` on the (B, N) labels; -1 is no label."""
    likelihood = points.part_probabilities().gather(2, labels.clamp_min(0)[..., None])[..., 0]
    known = labels >= 0
    return -((likelihood + 1e-6).log() * known).sum() / known.sum().clamp_min(1)


def presence_loss(points: Reading) -> Tensor:
    """Ties a slot's activation to whether it holds any points, so that empty slots fall into the dustbin."""
    in_use = points.attention.mean(dim=-1) > _SMALLEST_PART
    return -(torch.where(in_use, points.activation, 1 - points.activation) + 1e-6).log().mean()
