"""What places texts and shapes in one space: a trained run, or CLIP alone before there is one."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from scipy.spatial import KDTree

from partlens.models.checkpoints import MODEL_FILE, load_model
from partlens.models.device import best_device
from partlens.models.part_model import PartModel
from partlens.models.settings import ModelSettings
from partlens.progress import Progress
from partlens.project import Item, Project
from partlens.project.runs import Run, run_folder
from partlens.search.batches import point_batch, token_batch, view_batch
from partlens.search.features import Features, sample_cloud
from partlens.shapes.views import RENDERER_VERSION

WHOLE_SHAPE = "shape"


class ShapeCodes(NamedTuple):
    vectors: np.ndarray  # (B, D)
    priors: np.ndarray  # (B, K): what the views say of each slot, so that overlays need no CLIP


class Embedder(Protocol):
    features: Features
    identity: str  # differs whenever the vectors would
    blocks: dict[str, int]  # the named parts of a vector, with their lengths

    def prepare(self, items: Sequence[Item], progress: Progress) -> None: ...

    def shapes(self, items: Sequence[Item]) -> ShapeCodes: ...

    def texts(self, tokens: Sequence[np.ndarray]) -> np.ndarray: ...


def embedder_for(project: Project, run: Run | None) -> Embedder:
    return PartEmbedder.of_run(project, run) if run else ZeroShotEmbedder(project)


class ZeroShotEmbedder:
    """The cosine between CLIP's text feature and the mean of its view features."""

    def __init__(self, project: Project) -> None:
        self.features = Features(project, ModelSettings().clip)
        self.identity = f"{self.features.clip}/{RENDERER_VERSION}"
        self.blocks = {WHOLE_SHAPE: self.features.width}

    def prepare(self, items: Sequence[Item], progress: Progress) -> None:
        self.features.prepare_views(items, progress)

    def shapes(self, items: Sequence[Item]) -> ShapeCodes:
        views = _unit(np.stack([self.features.views(item)[:, 0] for item in items]))
        return ShapeCodes(_unit(views.mean(axis=1)), np.empty((len(items), 0), np.float32))

    def texts(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return _unit(np.stack([text[-1] for text in tokens]))


class PointReading(NamedTuple):
    """The model's slots on every point of a cloud, through the nearest point that it read."""

    nearest: np.ndarray  # (N,): a column of `attention`, or -1 for a row without a position
    attention: np.ndarray  # (K, sampled points)
    activation: np.ndarray  # (K,)
    assignment: np.ndarray  # (K, parts + 1)

    def spread(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.nearest >= 0, values[self.nearest], -1)


class PartEmbedder:
    def __init__(self, project: Project, model: PartModel, parts: Sequence[str], identity: str = "") -> None:
        self._project, self._model, self._device = project, model, model.absent.device
        self.features = Features(project, model.settings.clip)
        self.identity = identity
        self.parts = list(parts)
        self.blocks = dict(zip([WHOLE_SHAPE, *parts], model.block_sizes, strict=True))

    @classmethod
    def of_run(cls, project: Project, run: Run) -> "PartEmbedder":
        folder = run_folder(project, run.name)
        model = load_model(folder).to(best_device())
        weights = hashlib.sha256((folder / MODEL_FILE).read_bytes()).hexdigest()[:32]
        return cls(project, model, run.parts, f"{weights}/{RENDERER_VERSION}")

    def prepare(self, items: Sequence[Item], progress: Progress) -> None:
        self.features.prepare_views(items, progress)
        self.features.prepare_samples(items, progress)

    def shapes(self, items: Sequence[Item]) -> ShapeCodes:
        return self.shapes_and_parts(items)[0]

    @torch.inference_mode()
    def shapes_and_parts(self, items: Sequence[Item]) -> tuple[ShapeCodes, np.ndarray]:
        """The codes, and (B, sampled points, parts + 1) part probabilities."""
        views, priors = self._model.read_views(view_batch([self.features.views(item) for item in items], self._device))
        samples = np.stack([self.features.sample(item) for item in items])
        points = self._model.read_points(point_batch(samples, self._model.settings.neighbours, self._device), priors)
        codes = ShapeCodes(self._model.shape_vectors(points, views).cpu().numpy(), priors.cpu().numpy())
        return codes, points.part_probabilities().cpu().numpy()

    @torch.inference_mode()
    def texts(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return self._model.text_vectors(self._model.read_texts(token_batch(tokens, self._device))).cpu().numpy()

    @torch.inference_mode()
    def read_cloud(self, item: Item, prior: np.ndarray) -> PointReading:
        cloud = self._project.cloud(item)
        points = cloud.upright(item.orientation)
        sample = sample_cloud(points, cloud.colours)
        batch = point_batch(sample[None], self._model.settings.neighbours, self._device)
        reading = self._model.read_points(batch, torch.tensor(prior[None], device=self._device))
        arrays = (each[0].cpu().numpy() for each in (reading.attention, reading.activation, reading.assignment))
        return PointReading(nearest_sampled(points, sample), *arrays)


def nearest_sampled(points: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """(N,): each upright point's nearest row of the sample, or -1 if it has no position."""
    nearest = np.full(len(points), -1, np.int16)
    nearest[sample["row"]] = np.arange(len(sample))
    rest = (nearest < 0) & np.isfinite(points[:, 0])
    if rest.any():
        nearest[rest] = KDTree(sample["point"]).query(points[rest], workers=-1)[1]
    return nearest


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
