"""How the part model learns from a project of shapes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from partlens.errors import InputError
from partlens.models import losses
from partlens.models.checkpoints import save_model
from partlens.models.device import best_device
from partlens.models.part_model import PartModel
from partlens.progress import Progress, track
from partlens.project import Part, Project
from partlens.search.batches import point_batch, token_batch, view_batch
from partlens.search.embedding import PartEmbedder
from partlens.search.evaluation import Benchmark
from partlens.search.features import SAMPLE_POINTS, Features
from partlens.training.recipes import Recipe

_LONGEST_CAPTION = 40  # tokens; one long caption would pad a whole batch


class ShapeTask:
    def __init__(self, project: Project, recipe: Recipe, parts: Sequence[Part], progress: Progress) -> None:
        self._recipe, self._device = recipe, best_device()
        self.items = project.items("train")
        captions = defaultdict(list)
        for caption in project.captions():
            captions[caption.item].append(caption.text)
        self._captions = [captions[item.id] for item in self.items]
        if sum(map(bool, self._captions)) < 2:
            raise InputError(
                "Training needs at least two shapes with captions in the train split. "
                "Import captions, or let 'partlens build' describe the shapes."
            )
        chances = np.sqrt([1.0 + len(texts) for texts in self._captions])
        self._chances = chances / chances.sum()  # a shape with many captions has more to teach

        descriptions = [part.description or f"the {part.name} of a {part.category}" for part in parts]
        self._features = features = Features(project, recipe.model.clip)
        features.prepare_texts([*descriptions, *(text for texts in self._captions for text in texts)], progress)
        features.prepare_views(self.items, progress)
        features.prepare_samples(self.items, progress)
        self._labels = np.stack(
            [
                project.point_parts(item, parts)[features.sample(item)["row"]]
                for item in track(self.items, "Reading labels", progress)
            ]
        )

        torch.manual_seed(recipe.seed)
        self.model = PartModel(recipe.model, len(parts), features.views(self.items[0]).shape).to(self._device)
        for row, description in zip(self.model.prototypes.descriptions, descriptions, strict=True):
            row.copy_(torch.tensor(features.text(description)[-1]))
        some = self.items[:: len(self.items) // 512 + 1]
        self.model.image_encoder.standardise_on(
            view_batch([features.views(item)[:, :1] for item in some], self._device)
        )

        self._embedder = PartEmbedder(project, self.model, [part.id for part in parts])
        self._validation = Benchmark(project, held_out) if (held_out := project.items("val")) else None
        if self._validation:
            self._validation.prepare(self._embedder, progress)

    def losses(self, random: np.random.Generator) -> dict[str, Tensor]:
        recipe, model, device = self._recipe, self.model, self._device
        rows = random.choice(len(self.items), min(recipe.shapes, len(self.items)), replace=False, p=self._chances)
        items = [self.items[row] for row in rows]
        chosen = random.choice(SAMPLE_POINTS, recipe.points, replace=False)
        cloud = point_batch(
            np.stack([self._features.sample(item) for item in items]), recipe.model.neighbours, device, chosen
        )
        if recipe.mirror:
            sides = torch.tensor(random.choice([-1.0, 1.0], len(rows)), dtype=torch.float32, device=device)
            cloud.positions[..., 0] *= sides[:, None]
            cloud.offsets[..., 0] *= sides[:, None, None]
        views, prior = model.read_views(view_batch([self._features.views(item) for item in items], device))
        points = model.read_points(cloud, prior)

        texts, owner_list = self._draw_captions(rows, random)
        owners = torch.tensor(owner_list, device=device)
        text, query = model.read_captions(token_batch(texts, device), prior[owners])

        def contrast(first: Tensor, second: Tensor, owners: Tensor) -> Tensor:
            return losses.info_nce(first @ second.T / recipe.temperature, owners)

        def across_modalities(of_text: Tensor, of_views: Tensor, of_points: Tensor) -> Tensor:
            same = torch.arange(len(rows), device=device)
            pairs = [(of_text, of_views, owners), (of_text, of_points, owners), (of_views, of_points, same)]
            return torch.stack([contrast(*pair) for pair in pairs]).mean()

        terms = {
            "whole": across_modalities(text.whole, views.whole, points.whole),
            "between": across_modalities(*map(losses.pooled_parts, (text, views, points))),
            "within": losses.within_sample_loss(points, text, owners),
            "score": contrast(model.text_vectors(query), model.shape_vectors(points, views), owners),
            "labels": losses.label_loss(points, torch.tensor(self._labels[rows][:, chosen], device=device).long()),
            "presence": losses.presence_loss(points),
        }
        return {name: weight * terms[name] for name, weight in recipe.losses if weight}

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        result = self._validation.score(self._embedder, progress) if self._validation else {}
        metrics = {f"{way}_rr@5": result[way]["rr@5"] for way in ("text_to_shape", "shape_to_text") if result.get(way)}
        if result.get("part_miou") is not None:
            metrics["part_miou"] = result["part_miou"]
        # Shape to text has few queries, and is too noisy to choose by.
        return metrics.get("text_to_shape_rr@5", 0) + metrics.get("part_miou", 0) / 4, metrics

    def save(self, folder: Path) -> None:
        save_model(folder, self.model)

    def _draw_captions(self, rows: np.ndarray, random: np.random.Generator) -> tuple[list[np.ndarray], list[int]]:
        texts, owners = [], []
        for owner, row in enumerate(rows):
            for number in random.permutation(len(self._captions[row]))[: self._recipe.captions]:
                texts.append(self._features.text(self._captions[row][number])[-_LONGEST_CAPTION:])
                owners.append(owner)
        return texts, owners
