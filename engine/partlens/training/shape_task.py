"""How the part model learns from a project of shapes."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from partlens.models import losses
from partlens.models.checkpoints import save_model
from partlens.models.clip import Tails, pretrained_clip
from partlens.models.device import best_device
from partlens.models.part_model import PartModel, Reading
from partlens.models.settings import ModelSettings
from partlens.progress import Progress
from partlens.project import Part, Project
from partlens.search.batches import tensor, view_batch
from partlens.search.benchmark import Benchmark
from partlens.search.embedding import PartEmbedder
from partlens.search.features import Features
from partlens.training import ranks
from partlens.training.examples import Clouds, Company, Examples
from partlens.training.shape_recipe import ShapeRecipe

_SHAPES_FOR_STATISTICS = 256
_STEPS_TO_FIND_PARTS = 120
_RESCUE_WEIGHT = 0.1
Terms = dict[str, Callable[[], Tensor]]  # lazy, so that a loss with no weight costs nothing


class ShapeTask:
    def __init__(
        self,
        project: Project,
        recipe: ShapeRecipe,
        parts: Sequence[Part],
        progress: Progress,
        corrected: Collection[int] = (),
    ) -> None:
        """The shapes with the ids in `corrected` are drawn more often."""
        self._recipe, device = recipe, best_device()
        features = Features(project, recipe.model)
        self._examples = Examples(project, features, recipe, parts, corrected, device, progress)
        self.items, self.has_targets = self._examples.items, self._examples.has_targets

        descriptions = [part.description or f"the {part.name} of a {part.category}" for part in parts]
        frozen = Features(project, ModelSettings(clip=recipe.model.clip))
        frozen.prepare_texts(descriptions, progress)
        layers = recipe.model.clip_layers
        tails = Tails(pretrained_clip(recipe.model.clip, progress), layers) if layers else None
        torch.manual_seed(recipe.seed)
        view_count, rows, _ = features.views(self.items[0]).shape
        view_shape = view_count, rows, features.width
        self.model = PartModel(recipe.model, len(parts), view_shape, tails).to(device, torch.float32)
        encoder = self.model.point_encoder
        self.underfitting = [module for module in encoder.children() if module is not encoder.whole]
        with torch.no_grad():
            for row, description in zip(self.model.prototypes.descriptions, descriptions, strict=True):
                row.copy_(tensor(frozen.text(description)[-1, 0], device))
            some = self.items[:: len(self.items) // _SHAPES_FOR_STATISTICS + 1]
            views = view_batch([tensor(features.views(item), device) for item in some])
            self.model.image_encoder.standardise_on(self.model.view_features(views))

        self._embedder = PartEmbedder(project, self.model, [part.id for part in parts])
        held_out = project.items("val")
        self._validation = Benchmark(project, held_out, described=recipe.described) if held_out else None
        if self._validation:
            self._validation.prepare(self._embedder, progress)

    def losses(self, random: np.random.Generator, step: int) -> dict[str, Tensor]:
        """The opening steps teach the points' parts alone. Those need many steps, and captions overfit in few."""
        clouds = self._examples.draw_clouds(random)
        rescuing = step >= _STEPS_TO_FIND_PARTS or self._recipe.fine_tune
        if step < self._recipe.opening_steps:
            terms = _point_terms(self.model.read_points(clouds.points, None), clouds, rescuing)
        else:
            terms = self._all_terms(clouds, self._examples.draw_company(clouds, random), rescuing)
        return {name: weight * terms[name]() for name, weight in self._recipe.active_losses.items() if name in terms}

    def _all_terms(self, clouds: Clouds, batch: Company, rescuing: bool) -> Terms:
        recipe, model = self._recipe, self.model
        views, prior = model.read_views(batch.views)
        points = model.read_points(clouds.points, prior)
        text, query = model.read_captions(batch.tokens, prior[batch.owners])

        def contrast(first: Tensor, second: Tensor, owners: Tensor) -> Tensor:
            first, second = ranks.gathered(first, batch.own_shapes[owners]), ranks.gathered(second, batch.own_shapes)
            return losses.info_nce(first @ second.T / recipe.temperature, owners)

        def across_modalities(of_text: Tensor, of_views: Tensor, of_points: Tensor) -> Tensor:
            owners, same = batch.all_owners, torch.arange(len(batch.own_shapes), device=prior.device)
            pairs = [(of_text, of_views, owners), (of_text, of_points, owners), (of_views, of_points, same)]
            return torch.stack([contrast(*pair) for pair in pairs]).mean()

        texts, shapes, first = model.text_vectors(query), model.shape_vectors(points, views), model.block_sizes[0]
        return _point_terms(points, clouds, rescuing) | {
            "whole": lambda: across_modalities(text.whole, views.whole, points.whole),
            "between": lambda: across_modalities(*map(losses.pooled_parts, (text, views, points))),
            "within": lambda: ranks.mean(losses.within_sample_losses(points, text, batch.owners)),
            "score": lambda: contrast(texts, shapes, batch.all_owners),
            "parts": lambda: contrast(texts[:, first:] / recipe.model.part_share, shapes[:, first:], batch.all_owners),
            "patches": lambda: ranks.mean(losses.target_losses(views, batch.patch_targets)),
            "words": lambda: ranks.mean(losses.target_losses(query, batch.word_targets)),
        }

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        result = self._validation.run(self._embedder, progress).summary() if self._validation else {}
        metrics = {f"{way}_rr@5": result[way]["rr@5"] for way in ("text_to_shape", "shape_to_text") if result.get(way)}
        metrics |= {name: result[name] for name in ("part_miou",) if result.get(name) is not None}
        metrics |= result.get("slots") or {}
        # Shape to text has few queries, and is too noisy to choose by. Only a run that may read labels chooses by them.
        parts = metrics.get("part_miou", 0) if self._recipe.teacher == "labels" else 0
        return metrics.get("text_to_shape_rr@5", 0) + parts / 4, metrics

    def save(self, path: Path) -> None:
        save_model(path, self.model)


def _point_terms(points: Reading, clouds: Clouds, rescuing: bool) -> Terms:
    def rescue() -> Tensor | float:
        return _RESCUE_WEIGHT * ranks.mean(losses.rescue_losses(points, clouds.targets, ranks.total)) if rescuing else 0

    return {
        "points": lambda: ranks.mean(losses.target_losses(points, clouds.targets)) + rescue(),
        "overlap": lambda: ranks.mean(losses.overlap_losses(points, clouds.targets)),
        "presence": lambda: ranks.mean(losses.presence_losses(points, clouds.real)),
    }
