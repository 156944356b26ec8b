"""What the training loop needs to learn concepts."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from partlens.landmarks.batches import Batch, Batches, Pixels
from partlens.landmarks.features import Features
from partlens.landmarks.grids import read_at
from partlens.landmarks.lessons import Lessons
from partlens.landmarks.metrics import average_precisions, mean_of
from partlens.landmarks.overlap import find_overlap
from partlens.models import concept_losses
from partlens.models.concept_head import ConceptHead, save_head
from partlens.models.device import best_device, mixed_precision
from partlens.progress import Progress, track
from partlens.project import Project
from partlens.project.photos import Photo
from partlens.training import ranks
from partlens.training.landmark_recipe import LandmarkRecipe

_ROWS_ROUNDED_TO = 512
_KEPT_BYTES = 1 << 30


class ConceptTask:
    def __init__(
        self, project: Project, recipe: LandmarkRecipe, train: Lessons, validation: Lessons, progress: Progress
    ) -> None:
        self._recipe, self._validation, self._device = recipe, validation, best_device()
        self._weights = dict(recipe.losses)
        if not train.labels:  # paint agrees between views already, and spreads less over descriptors of single places
            self._weights["contrastive"] *= recipe.contrast_with_paint
        self._features = features = Features(project, recipe.model.backbone, recipe.model.side)
        self._batches = Batches(train, find_overlap(project, progress).ious, lambda item: cells_of(item), recipe)
        self.photos: list[Photo] = [train.photos[item] for item in self._batches.photos()]
        self._checked = [validation.photos[item] for item in sorted({*validation.labels, *validation.paint})]
        features.prepare(self.photos + self._checked, progress)
        sample = features.of(self.photos[0]).features
        cells_of = lru_cache(_KEPT_BYTES // max(sample.size, 1 << 19))(lambda item: features.of(train.photos[item]))
        torch.manual_seed(recipe.seed)
        self.model = ConceptHead(recipe.model, sample.shape[-1], len(train.concepts)).to(self._device)
        self.underfitting: list[nn.Module] = []

    def losses(self, random: np.random.Generator, step: int) -> dict[str, Tensor]:
        """Under `torchrun`, each rank draws its share of the pairs."""
        recipe, own = self._recipe, random.spawn(ranks.count())[ranks.own()]
        batch = self._batches.draw(own, max(2, math.ceil(recipe.pairs / ranks.count())))
        # Each new number of rows costs a CPU new bfloat16 kernels.
        padded = functional.pad(self._tensor(batch.features), (0, 0, 0, -len(batch.features) % _ROWS_ROUNDED_TO))
        with mixed_precision(self._device):
            descriptors = self.model.descriptors(padded)
        scores = self.model.scores(descriptors)
        first, second = (functional.normalize(self._at(descriptors, each)) for each in (batch.first, batch.second))
        negatives = functional.embedding(self._tensor(batch.negatives), descriptors)
        whole = scores.index_select(0, self._tensor(batch.lattice))
        owners, labels = self._tensor(batch.owners), self._tensor(batch.labels)
        losses = {
            "image": concept_losses.image_loss(whole, owners, labels),
            "contrastive": concept_losses.contrastive_loss(first, second, negatives, recipe.temperature),
            "paint": concept_losses.paint_loss(self._at(scores, batch.dabs), self._tensor(batch.dab_concepts + 1)),
            "empty": concept_losses.background_loss(scores.index_select(0, self._tensor(batch.empty))),
            "occupied": concept_losses.foreground_loss(scores.index_select(0, self._tensor(batch.occupied))),
        }
        if recipe.losses.pixel and step >= recipe.opening_steps:
            losses["pixel"] = concept_losses.pixel_loss(whole, self._targets(whole, batch), owners, len(labels))
        return {name: weight * losses[name] for name, weight in self._weights.items() if weight and name in losses}

    @torch.no_grad()
    def _targets(self, scores: Tensor, batch: Batch) -> Tensor:
        masks = concept_losses.refined(
            scores.softmax(dim=1), self._tensor(batch.colours), self._tensor(batch.neighbours)
        )
        return concept_losses.confident_targets(masks, self._tensor(batch.owners), self._tensor(batch.labels))

    def _at(self, rows: Tensor, pixels: Pixels) -> Tensor:
        cells, weights = map(self._tensor, pixels)
        return (functional.embedding(cells, rows) * weights[..., None]).sum(dim=1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        lessons, chances, labels, agreeing = self._validation, [], [], []
        for photo in track(self._checked, "Validating", progress):
            grid = self.model.score_grid(self._features.of(photo).features)
            if photo.item.id in lessons.labels:
                chances.append(concept_losses.photo_chances(grid))
                labels.append(lessons.labels[photo.item.id])
            if dabs := lessons.paint.get(photo.item.id):
                agreeing.append(100 * np.mean(read_at(grid, dabs.xy).argmax(axis=1) - 1 == dabs.concepts))
        precision = mean_of(average_precisions(np.array(chances), np.array(labels)).values())
        metrics = {
            name: value for name, value in (("map", precision), ("paint", mean_of(agreeing))) if value is not None
        }
        return mean_of(metrics.values()) or 0, metrics

    def save(self, path: Path) -> None:
        save_head(path, self.model)
