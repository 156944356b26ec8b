"""The model's inputs, computed once and kept in the project's cache under what they came from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from scipy.spatial import KDTree

from partlens.models.clip import clip_configs, load_clip
from partlens.progress import Progress, track_batches
from partlens.project import Item, Project
from partlens.shapes.views import MODEL_CAMERAS, MODEL_VIEW_SIZE, RENDERER_VERSION, render_views

T = TypeVar("T")
_CAMERAS = MODEL_CAMERAS[::2]  # front and back: CLIP's time on the views is most of the wait before training
SAMPLE_POINTS = 2048
NEIGHBOURS = 20
SAMPLE = np.dtype([("row", "<u4"), ("point", "<f4", 3), ("colour", "<f2", 3), ("neighbours", "<i2", NEIGHBOURS)])
"""One sampled point: its row in the cloud, upright position, colour in [-1, 1] (0 for none) and neighbours."""


def sample_cloud(points: np.ndarray, colours: np.ndarray | None) -> np.ndarray:
    """`SAMPLE_POINTS` of the upright points, in a fixed random order. A smaller cloud is repeated."""
    valid = np.flatnonzero(np.isfinite(points[:, 0]))
    rows = np.random.default_rng(0).choice(valid, min(SAMPLE_POINTS, len(valid)), replace=False)
    sample = np.zeros(len(rows), SAMPLE)
    sample["row"], sample["point"] = rows, points[rows]
    if colours is not None:
        sample["colour"] = colours[rows] / 127.5 - 1
    ranks = np.minimum(np.arange(2, NEIGHBOURS + 2), len(rows))  # the nearest is the point itself
    sample["neighbours"] = KDTree(sample["point"]).query(sample["point"], ranks.tolist())[1]
    return np.resize(sample, SAMPLE_POINTS)


class Features:
    """`prepare_…` computes what is missing, and resumes where it stopped. The other methods read."""

    def __init__(self, project: Project, clip: str) -> None:
        self._project = project
        self.clip = clip
        self.width: int = clip_configs(clip)[0]["embed_dim"]
        self._text_kind = f"text/{clip}"
        self._view_kind = f"view features/{clip}/{RENDERER_VERSION}"
        self._sample_kind = f"sample/{SAMPLE_POINTS}/{NEIGHBOURS}"

    def prepare_texts(self, texts: Sequence[str], progress: Progress) -> None:
        def encode(batch: Sequence[str]) -> Sequence[np.ndarray]:
            return load_clip(self.clip, progress).encode_texts(batch)

        by_length = sorted(texts, key=len)  # so that a batch holds little padding
        self._fill(self._text_kind, {_key(text): text for text in by_length}, encode, 128, "Reading captions", progress)

    def prepare_views(self, items: Sequence[Item], progress: Progress) -> None:
        def encode(batch: Sequence[Item]) -> Sequence[np.ndarray]:
            views = np.concatenate([render_views(*self._upright(item), _CAMERAS, MODEL_VIEW_SIZE) for item in batch])
            return np.split(load_clip(self.clip, progress).encode_images(views), len(batch))

        self._fill(self._view_kind, {item.appearance: item for item in items}, encode, 12, "Reading views", progress)

    def prepare_samples(self, items: Sequence[Item], progress: Progress) -> None:
        def sample(batch: Sequence[Item]) -> Sequence[np.ndarray]:
            return [sample_cloud(*self._upright(item)) for item in batch]

        self._fill(
            self._sample_kind, {item.appearance: item for item in items}, sample, 64, "Sampling points", progress
        )

    def text(self, text: str) -> np.ndarray:
        """(tokens, width), ending with the whole text's feature."""
        return self._read(self._text_kind, _key(text), np.dtype("<f2")).reshape(-1, self.width)

    def views(self, item: Item) -> np.ndarray:
        """(views, 1 + patches, width), each view starting with its whole feature."""
        return self._read(self._view_kind, item.appearance, np.dtype("<f2")).reshape(len(_CAMERAS), -1, self.width)

    def sample(self, item: Item) -> np.ndarray:
        return self._read(self._sample_kind, item.appearance, SAMPLE)

    def _upright(self, item: Item) -> tuple[np.ndarray, np.ndarray | None]:
        cloud = self._project.cloud(item)
        return cloud.upright(item.orientation), cloud.colours

    def _read(self, kind: str, key: str, dtype: np.dtype) -> np.ndarray:
        value = self._project.cache.get(kind, key)
        if value is None:
            raise KeyError(f"{kind} of {key} was not prepared")
        return np.frombuffer(value, dtype)

    def _fill(
        self,
        kind: str,
        inputs: Mapping[str, T],
        compute: Callable[[Sequence[T]], Sequence[np.ndarray]],
        batch_size: int,
        stage: str,
        progress: Progress,
    ) -> None:
        cache = self._project.cache
        for keys in track_batches(cache.missing(kind, inputs), batch_size, stage, progress):
            arrays = compute([inputs[key] for key in keys])
            cache.put(kind, {key: array.tobytes() for key, array in zip(keys, arrays, strict=True)})


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
