"""The train split's shapes and captions, and the batches drawn from them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from partlens.errors import InputError
from partlens.models.encoders import Points, Tokens, padded
from partlens.progress import Progress, track
from partlens.project import Part, Project
from partlens.search.batches import Sample, point_batch, sample_tensors, tensor, token_batch, view_batch
from partlens.search.features import SAMPLE_POINTS, Features, nearest_others
from partlens.shapes.built import current_captions
from partlens.training import ranks
from partlens.training.anchors import Anchors
from partlens.training.shape_recipe import ShapeRecipe
from partlens.training.teachers import patch_targets, point_targets

_LONGEST_CAPTION = 40  # tokens; one long caption would pad a whole batch
_KEPT_BYTES = 5 << 29  # without CUDA; the rest is read from the project's cache at each step
_CLUTTER_SHARES = (0.02, 0.15)  # of a cluttered shape's points
_CLEAR_OF_SURFACE = 0.02
_CORRECTED_ODDS = 1 / 3  # of drawing a corrected shape in a fine-tune
_NOT_DESCRIBED = "Import captions: this recipe leaves out those from 'partlens build', as they are made from labels."


@dataclass
class Clouds:
    """This rank's share of a batch of shapes."""

    rows: np.ndarray  # of the shapes of all ranks
    mine: np.ndarray  # marks this rank's among them
    points: Points
    targets: Tensor  # (shapes, points): a prototype, or -1
    real: Tensor  # (shapes, points): false on clutter


@dataclass
class Company:
    """The views and captions of those shapes."""

    views: Tensor
    tokens: Tokens
    owners: Tensor  # each caption's place among this rank's shapes
    patch_targets: Tensor  # (shapes, patches)
    word_targets: Tensor  # (captions, tokens)
    own_shapes: Tensor  # `Clouds.mine`
    all_owners: Tensor  # for the captions of all ranks


class _Shape(NamedTuple):
    sample: Sample
    views: Tensor
    point_targets: Tensor
    patch_targets: Tensor


class Examples:
    def __init__(
        self,
        project: Project,
        features: Features,
        recipe: ShapeRecipe,
        parts: Sequence[Part],
        corrected: Collection[int],
        device: torch.device,
        progress: Progress,
    ) -> None:
        self._features, self._recipe, self._device, self._dustbin = features, recipe, device, len(parts)
        self.items = project.items("train")
        captions = defaultdict(list)
        for caption in current_captions(project, described=recipe.described):
            captions[caption.item].append(caption.text)
        self._captions = [captions[item.id] for item in self.items]
        if sum(map(bool, self._captions)) < max(2, ranks.count()):
            raise InputError(
                "Training needs at least two shapes with captions in the train split, and one for each process. "
                + (
                    "Import captions, or let 'partlens build' describe the shapes."
                    if recipe.described
                    else _NOT_DESCRIBED
                )
            )
        chances = np.sqrt([1.0 + len(texts) for texts in self._captions])  # many captions have more to teach
        if (favoured := np.isin([item.id for item in self.items], list(corrected))).any():
            chances[favoured] *= max(1, _CORRECTED_ODDS * chances[~favoured].sum() / chances[favoured].sum())
        self._chances = chances / chances.sum()
        self._has_captions = np.array([bool(texts) for texts in self._captions])
        self._anchors = {category: Anchors(parts, category) for category in {item.category for item in self.items}}

        features.prepare_texts([text for texts in self._captions for text in texts], progress)
        features.prepare_views(self.items, progress)
        features.prepare_samples(self.items, progress)
        self._targets = point_targets(
            project, features, self.items, parts, recipe.teacher if parts else "none", progress
        )
        self._patch_targets = patch_targets(project, features, self.items, self._targets, self._dustbin, progress)
        self.has_targets = bool((self._targets >= 0).any())
        if not self.has_targets:  # taught nothing but clutter and blank patches, every slot would go to the dustbin
            self._patch_targets[:] = -1
        self._shapes: list[_Shape] = []
        self._texts: list[list[Sequence[Tensor]]] = []
        self._keep_on_device(progress)

    def draw_clouds(self, random: np.random.Generator) -> Clouds:
        recipe, rows = self._recipe, self._draw_rows(random)
        start = int(random.integers(SAMPLE_POINTS - recipe.points + 1))
        chosen = slice(start, start + recipe.points)  # a sample's points are in random order
        mine = np.arange(len(rows)) % ranks.count() == ranks.own()
        factors = random.uniform(1 - recipe.stretch, 1 + recipe.stretch, (len(rows), 3)).astype(np.float32)
        factors[random.random(len(rows)) < recipe.mirror / 2, 0] *= -1
        shapes = [self._shape(row) for row in rows[mine]]
        points = point_batch([shape.sample for shape in shapes], chosen).scaled(tensor(factors[mine], self._device))
        targets = torch.stack([shape.point_targets[chosen] for shape in shapes]).long()
        return Clouds(rows, mine, points, self._possible(targets), targets != self._dustbin)

    def draw_company(self, clouds: Clouds, random: np.random.Generator) -> Company:
        turns = [
            (turn, owner, number)
            for owner, row in enumerate(clouds.rows)
            for turn, number in enumerate(random.permutation(len(self._captions[row])).tolist())
        ]
        drawn = [(owner, number) for _, owner, number in sorted(turns)[: self._recipe.captions * len(clouds.rows)]]
        shapes = [self._shape(row) for row in clouds.rows[clouds.mine]]
        texts = [self._caption(clouds.rows[owner], number) for owner, number in drawn if clouds.mine[owner]]
        tokens = token_batch([features for features, _ in texts])
        all_owners = torch.tensor([owner for owner, _ in drawn], device=self._device)
        own_shapes = tensor(clouds.mine, self._device)
        word_targets = padded(torch.cat([targets for _, targets in texts]), tokens.mask, -1)
        return Company(
            views=view_batch([shape.views for shape in shapes]),
            tokens=tokens,
            owners=all_owners[own_shapes[all_owners]] // ranks.count(),
            patch_targets=self._possible(torch.stack([shape.patch_targets for shape in shapes]).long()),
            word_targets=self._possible(word_targets[:, 1:] if self._recipe.model.clip_layers else word_targets),
            own_shapes=own_shapes,
            all_owners=all_owners,
        )

    def _draw_rows(self, random: np.random.Generator) -> np.ndarray:
        """The first have captions, so that every rank gets some."""
        size = min(max(self._recipe.shapes, ranks.count()), len(self.items))
        rows = random.choice(len(self.items), size, replace=False, p=self._chances)
        rows = rows[np.argsort(~self._has_captions[rows], kind="stable")]
        if (lacking := ranks.count() - self._has_captions[rows].sum()) > 0:
            extra = random.choice(np.setdiff1d(np.flatnonzero(self._has_captions), rows), lacking, replace=False)
            rows = np.concatenate([extra, rows])[:size]
        return rows

    def _possible(self, targets: Tensor) -> Tensor:
        return targets if self._recipe.model.dustbin else targets.masked_fill(targets == self._dustbin, -1)

    def _keep_on_device(self, progress: Progress) -> None:
        room = torch.cuda.mem_get_info(self._device)[0] // 2 if self._device.type == "cuda" else _KEPT_BYTES
        for row in track(range(len(self.items)), "Loading features", progress):
            if room > 0:
                self._shapes.append(self._shape(row))
                self._texts.append([self._caption(row, number) for number in range(len(self._captions[row]))])
                sample, *others = self._shapes[row]
                room -= sum(each.nbytes for tensors in (sample, others, *self._texts[row]) for each in tensors)

    def _shape(self, row: int) -> _Shape:
        if row < len(self._shapes):
            return self._shapes[row]
        item, targets, random = (
            self.items[row],
            self._targets[row].copy(),
            np.random.default_rng([self._recipe.seed, row]),
        )
        sample = clean = self._features.sample(item)
        if self.has_targets and random.random() < self._recipe.clutter:
            sample, strays = _with_clutter(clean, random)
            gaps = KDTree(clean["point"]).query(sample["point"][strays])[0]
            targets[strays] = np.where(gaps > _CLEAR_OF_SURFACE, self._dustbin, -1)
        arrays = self._features.views(item), targets, self._patch_targets[row]
        points = sample_tensors(sample, self._recipe.model.neighbours, self._device)
        return _Shape(points, *(tensor(each, self._device) for each in arrays))

    def _caption(self, row: int, number: int) -> Sequence[Tensor]:
        """Its tokens' features and targets."""
        if row < len(self._texts):
            return self._texts[row][number]
        text = self._captions[row][number]
        features, targets = self._features.text(text), self._anchors[self.items[row].category].targets(text)
        if self._recipe.model.clip_layers:  # CLIP's own layers need the whole text, with its start token
            targets = np.insert(targets, 0, -1)
        else:
            features, targets = features[-_LONGEST_CAPTION:], targets[-_LONGEST_CAPTION:]
        return tensor(features, self._device), tensor(targets, self._device)


def _with_clutter(sample: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The sample with some of its points scattered through its box, and the rows of those."""
    sample, points = sample.copy(), sample["point"]
    rows = random.choice(len(sample), round(random.uniform(*_CLUTTER_SHARES) * len(sample)), replace=False)
    sample["point"][rows] = random.uniform(points.min(axis=0), points.max(axis=0), (len(rows), 3))
    sample["neighbours"] = nearest_others(sample["point"])
    return sample, rows
