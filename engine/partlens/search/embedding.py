"""What places texts and shapes in one space: a trained run, or CLIP alone before there is one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from partlens.errors import ModelError
from partlens.models.checkpoints import load_model
from partlens.models.device import best_device
from partlens.models.part_model import PartModel, Reading
from partlens.models.settings import ModelSettings
from partlens.progress import Progress, silent
from partlens.project import Item, Project
from partlens.project.runs import LAST_MODEL_FILE, MODEL_FILE, Run, run_folder, weights_identity
from partlens.search.batches import array, point_batch, sample_tensors, tensor, token_batch, view_batch
from partlens.search.features import Features
from partlens.search.results import WHOLE_SHAPE
from partlens.shapes.views import RENDERER_VERSION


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

    def image(self, features: np.ndarray) -> np.ndarray:
        """A query from one picture's (1 + patches, width) features."""


def embedder_for(project: Project, run: Run | None) -> Embedder:
    return PartEmbedder.of_run(project, run) if run else ZeroShotEmbedder(project)


class ZeroShotEmbedder:
    """The cosine between CLIP's text feature and the mean of its view features."""

    def __init__(self, project: Project) -> None:
        self.features = Features(project, ModelSettings())
        self.identity = f"{self.features.clip}/{RENDERER_VERSION}"
        self.blocks = {WHOLE_SHAPE: self.features.width}

    def prepare(self, items: Sequence[Item], progress: Progress) -> None:
        self.features.prepare_views(items, progress)

    def shapes(self, items: Sequence[Item]) -> ShapeCodes:
        views = _unit(np.stack([self.features.views(item)[:, 0] for item in items]))
        return ShapeCodes(_unit(views.mean(axis=1)), np.empty((len(items), 0), np.float32))

    def texts(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return _unit(np.stack([text[-1, 0] for text in tokens]))

    def image(self, features: np.ndarray) -> np.ndarray:
        return _unit(features[0])


class ShapeReadings(NamedTuple):
    points: Reading
    views: Reading
    priors: Tensor


class CloudReading(NamedTuple):
    reading: Reading  # of one shape's sampled points
    rows: np.ndarray  # their rows in the cloud
    nearest: np.ndarray  # from `nearest_sampled`


class PartEmbedder:
    def __init__(self, project: Project, model: PartModel, parts: Sequence[str], identity: str = "") -> None:
        self.model, self._device = model, model.absent.device
        self.features = Features(project, model.settings)
        self.identity = identity
        self.parts = list(parts)
        self.blocks = dict(zip([WHOLE_SHAPE, *parts], model.block_sizes, strict=True))

    @classmethod
    def of_run(cls, project: Project, run: Run, last: bool = False) -> "PartEmbedder":
        """With the run's best weights or, if asked, its last."""
        path = run_folder(project, run.name) / (LAST_MODEL_FILE if last else MODEL_FILE)
        if not run.finished and not path.exists():
            raise ModelError(f"Run {run.name} has not saved such weights yet.")
        model = load_model(path).to(best_device())
        return cls(project, model, run.parts, f"{weights_identity(path)}/{RENDERER_VERSION}")

    def prepare(self, items: Sequence[Item], progress: Progress) -> None:
        self.features.prepare_views(items, progress)
        self.features.prepare_samples(items, progress)

    def shapes(self, items: Sequence[Item]) -> ShapeCodes:
        return self.codes(self.read_shapes(items))

    def texts(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return self.text_vectors(self.read_texts(tokens))

    @torch.inference_mode()
    def text_vectors(self, reading: Reading) -> np.ndarray:
        return array(self.model.text_vectors(reading))

    @torch.inference_mode()
    def image(self, features: np.ndarray) -> np.ndarray:
        """The picture stands in for every view."""
        views = self.read_views([np.repeat(features[None], self.model.view_shape[0], axis=0)])[0]
        return np.pad(array(views.whole[0]), (0, sum(self.model.block_sizes[1:])))

    @torch.inference_mode()
    def codes(self, readings: ShapeReadings) -> ShapeCodes:
        return ShapeCodes(array(self.model.shape_vectors(readings.points, readings.views)), array(readings.priors))

    def read_shapes(self, items: Sequence[Item]) -> ShapeReadings:
        views, priors = self.read_views([self.features.views(item) for item in items])
        return ShapeReadings(self.read_samples([self.features.sample(item) for item in items], priors), views, priors)

    def read_points(self, items: Sequence[Item], priors: np.ndarray) -> Reading:
        """With the (B, K) `priors` of the items' codes, which make their views unnecessary."""
        return self.read_samples(list(map(self.features.sample, items)), tensor(priors, self._device))

    def read_cloud(self, item: Item, priors: np.ndarray) -> CloudReading:
        self.features.prepare_samples([item], silent)
        sample, reading = self.features.sample(item), self.read_points([item], priors)
        return CloudReading(reading, sample["row"], nearest_sampled(self.features.upright(item)[0], sample))

    @torch.inference_mode()
    def read_views(self, views: Sequence[np.ndarray]) -> tuple[Reading, Tensor]:
        return self.model.read_views(view_batch([tensor(each, self._device) for each in views]))

    @torch.inference_mode()
    def read_samples(self, samples: Sequence[np.ndarray], priors: Tensor) -> Reading:
        tensors = [sample_tensors(sample, self.model.settings.neighbours, self._device) for sample in samples]
        return self.model.read_points(point_batch(tensors), priors)

    @torch.inference_mode()
    def read_texts(self, tokens: Sequence[np.ndarray]) -> Reading:
        return self.model.read_texts(token_batch([tensor(each, self._device) for each in tokens]))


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
