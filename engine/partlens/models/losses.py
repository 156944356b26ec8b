"""The part model's losses. Those that return a value for each point, token or sample are averaged by the caller."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from partlens.models.part_model import Reading

_MASK_SOFTNESS = 0.1
_LOST_BELOW = 0.05  # of a part's points in a batch
_SHAPES_THAT_SHOW_A_LOSS = 4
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


def correspondence(points: Reading, text: Reading, owners: Tensor) -> Tensor:
    """(captions, point slots, text slots): how far two slots go to the same parts."""
    return points.assignment[owners, :, :-1] @ text.assignment[..., :-1].mT


def within_sample_losses(points: Reading, text: Reading, owners: Tensor) -> Tensor:
    """One minus the cosine between a shape's slots and its caption's, weighted by how they correspond."""
    weights = correspondence(points, text, owners)
    cosines = functional.normalize(points.embeddings, dim=-1)[owners] @ functional.normalize(text.embeddings, dim=-1).mT
    return 1 - (weights * cosines).sum(dim=(1, 2)) / (weights.sum(dim=(1, 2)) + 1e-6)


def target_losses(reading: Reading, targets: Tensor) -> Tensor:
    """Cross-entropy of `attention · assignment` at each of the (B, N) targets that is not -1."""
    likelihood = reading.part_probabilities().gather(2, targets.clamp_min(0)[..., None])[..., 0]
    return -(likelihood[targets >= 0] + 1e-20).log()  # a larger floor would leave a lost part no gradient


def overlap_losses(points: Reading, targets: Tensor) -> Tensor:
    """One minus a soft IoU, for each part of each shape that has targets. Small parts count as much as large ones."""
    known = (targets >= 0)[..., None]
    chances = points.part_probabilities() * known
    wanted = functional.one_hot(targets.clamp_min(0), chances.shape[-1]) * known
    both = (chances * wanted).sum(dim=1)
    return 1 - ((both + 1) / ((chances + wanted).sum(dim=1) - both + 1))[known.any(dim=1)[:, 0], :-1]


def rescue_losses(points: Reading, targets: Tensor, total: Callable[[Tensor], Tensor] = torch.clone) -> Tensor:
    """`target_losses` through the spare slots alone, for the points of any part that the model never finds.

    Once two parts share a slot, no other slot gets enough attention to take one over. `total` sums over processes.
    """
    attention, parts = points.attentions[-1], points.assignment.shape[-1] - 1
    with torch.no_grad():
        wanted = (targets[..., None] == torch.arange(parts, device=targets.device)).float()
        found = wanted * (points.part_probabilities().argmax(dim=-1) == targets)[..., None]
        sizes, shapes = total(wanted.sum(dim=(0, 1))), total(wanted.amax(dim=1).sum(dim=0))
        lost = (shapes >= _SHAPES_THAT_SHOW_A_LOSS) & (total(found.sum(dim=(0, 1))) < _LOST_BELOW * sizes)
        spare = total((attention @ wanted).sum(dim=0))[:, ~lost].sum(dim=1) < _SMALLEST_PART * sizes[~lost].sum()
        rescued = wanted[..., lost].any(dim=-1) & spare.any()
    through_spare = replace(points, attentions=[attention * spare[:, None]])
    return target_losses(through_spare, targets.masked_fill(~rescued, -1))


def presence_losses(points: Reading, real: Tensor) -> Tensor:
    """Ties a slot's activation to whether it holds any of the (B, N) `real` points, which are not clutter."""
    in_use = (points.attentions[-1] * real[:, None]).mean(dim=-1) > _SMALLEST_PART
    return -(torch.where(in_use, points.activation, 1 - points.activation) + 1e-6).log()
