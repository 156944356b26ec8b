"""The losses of the landmark model. The cells of a batch's photos lie end to end, and `photos` says whose each is."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

IGNORED = -100
_ROUNDS = 3
_NEAR_THE_PEAK = 0.6
_BACKGROUND_NEAR_THE_PEAK = 0.7
_LEAST_CHANCE = 0.2


def contrastive_loss(first: Tensor, second: Tensor, negatives: Tensor, temperature: float) -> Tensor:
    """InfoNCE in both directions between (n, width) descriptors of the same points, against (n, k, width) others."""
    pair = torch.stack([first, second], dim=1)
    same = (first * second).sum(dim=-1)[:, None, None].expand(-1, 2, 1)
    logits = torch.cat([same, pair @ negatives.mT], dim=-1) / temperature
    return -logits.log_softmax(dim=-1)[..., 0].sum() / max(1, 2 * len(first))


def photo_scores(scores: Tensor, photos: Tensor, count: int) -> Tensor:
    """(cells, 1 + concepts) → (count, concepts): weighted pooling, with a penalty on small masks.

    After Araslanov and Roth (2020).
    """
    masks = scores.softmax(dim=-1)[:, 1:]
    zeros = scores.new_zeros(count, masks.shape[1])
    areas, weighted = zeros.index_add(0, photos, masks), zeros.index_add(0, photos, masks * scores[:, 1:])
    shares = areas / photos.bincount(minlength=count)[:, None]
    return weighted / (1 + areas) + (1 - shares) ** 3 * (0.01 + shares).log()


def photo_chances(grid: np.ndarray) -> np.ndarray:
    """One photo's (rows, columns, 1 + concepts) scores → the logarithm of each concept's chance."""
    scores = torch.tensor(grid, dtype=torch.float64).flatten(0, 1)
    return photo_scores(scores, torch.zeros(len(scores), dtype=torch.long), 1)[0].log_softmax(dim=0).numpy()


def image_loss(scores: Tensor, photos: Tensor, labels: Tensor) -> Tensor:
    losses = functional.cross_entropy(photo_scores(scores, photos, len(labels)), labels, reduction="none")
    return losses.sum() / max(1, len(labels))


def refined(masks: Tensor, colours: Tensor, neighbours: Tensor) -> Tensor:
    """Each cell takes the masks of its (cells, k) neighbours, the more the closer their colour is to its own."""
    around = colours[neighbours]
    spread = (around - around.mean(dim=1, keepdim=True)).square().mean(dim=1, keepdim=True).sqrt()
    affinity = (-(around - colours[:, None]).abs() / (1e-6 + 0.1 * spread)).mean(dim=-1).softmax(dim=1)
    for _ in range(_ROUNDS):
        masks = functional.embedding_bag(neighbours, masks, mode="sum", per_sample_weights=affinity)
    return masks


def confident_targets(masks: Tensor, photos: Tensor, labels: Tensor) -> Tensor:
    """(cells,): the background or the photo's own concept, where just one is near its peak in the photo."""
    own = labels[photos] + 1
    two = torch.stack([masks[:, 0], masks.gather(1, own[:, None])[:, 0]], dim=1)
    peaks = two.new_zeros(len(labels), 2).scatter_reduce(0, photos[:, None].expand(-1, 2), two, "amax")
    bars = (peaks * two.new_tensor([_BACKGROUND_NEAR_THE_PEAK, _NEAR_THE_PEAK])).clamp_min(_LEAST_CHANCE)
    background, concept = (two > bars[photos]).T
    return torch.where(background == concept, IGNORED, own * concept)


def pixel_loss(scores: Tensor, targets: Tensor, photos: Tensor, count: int) -> Tensor:
    """Cross-entropy in which a photo's rarer class weighs more. A photo in which its concept is not found gives 0."""
    zeros = scores.new_zeros(count)
    concept, known = (zeros.index_add(0, photos, each.float()) for each in (targets > 0, targets >= 0))
    others = torch.where(targets > 0, (known - concept)[photos], concept[photos])
    weights = others / (1 + known[photos]) / photos.bincount(minlength=count)[photos]
    return (weights * functional.cross_entropy(scores, targets, reduction="none")).sum() / max(1, count)


def paint_loss(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(scores, targets, reduction="sum") / max(1, len(targets))


def background_loss(scores: Tensor) -> Tensor:
    return paint_loss(scores, scores.new_zeros(len(scores), dtype=torch.long))


def foreground_loss(scores: Tensor) -> Tensor:
    """Any concept is right."""
    return background_loss(torch.stack([scores[:, 1:].logsumexp(dim=1), scores[:, 0]], dim=1))
