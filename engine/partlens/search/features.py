"""The model's inputs, computed once and kept in the project's cache under what they came from."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.spatial import KDTree

from partlens.files import digest_of
from partlens.models.clip import clip_configs, load_clip
from partlens.models.settings import ModelSettings
from partlens.progress import Progress, silent, track_batches
from partlens.project import Item, Project
from partlens.shapes.palettes import fixed_colours, paint
from partlens.shapes.views import MODEL_CAMERAS, MODEL_VIEW_SIZE, RENDERER_VERSION, render_views

T = TypeVar("T")
CAMERAS = MODEL_CAMERAS[::2]  # front and back: CLIP's time on the views is most of the wait before training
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
    sample["neighbours"] = nearest_others(sample["point"])
    return np.resize(sample, SAMPLE_POINTS)


def nearest_others(points: np.ndarray) -> np.ndarray:
    ranks = np.minimum(np.arange(2, NEIGHBOURS + 2), len(points))  # the nearest is the point itself
    return KDTree(points).query(points, ranks.tolist())[1]


class Features:
    """`prepare_…` computes what is missing, and resumes where it stopped. The other methods read."""

    def __init__(self, project: Project, settings: ModelSettings) -> None:
        self._project, self._leave, self._part_colours = project, settings.clip_layers, settings.part_colours
        self.clip = settings.clip
        config = clip_configs(self.clip)[0]
        self.width: int = config["embed_dim"]
        self._view_width = config["vision_cfg"]["width"] if self._leave else self.width
        source = f"{self.clip}/-{self._leave}" if self._leave else self.clip
        self._text_kind = f"text/{source}"
        self._view_kind = f"view features/{source}/{RENDERER_VERSION}"
        self._sample_kind = f"sample/{SAMPLE_POINTS}/{NEIGHBOURS}"

    def key(self, item: Item) -> str:
        """Differs whenever what the model sees of the item does."""
        if not self._part_colours:
            return item.appearance
        return f"{item.appearance}/{digest_of(self._painted(item).tobytes())}"

    def upright(self, item: Item) -> tuple[np.ndarray, np.ndarray | None]:
        """All of the item's points, and the colours that the model sees."""
        cloud = self._project.cloud(item)
        return cloud.upright(item.orientation), self._painted(item) if self._part_colours else cloud.colours

    def images(self, item: Item) -> np.ndarray:
        """(views, size, size, 3) uint8: what CLIP is shown."""
        return render_views(*self.upright(item), CAMERAS, MODEL_VIEW_SIZE)

    def encode_texts(self, texts: Sequence[str], progress: Progress = silent) -> Sequence[np.ndarray]:
        """Like `text`, for queries: in full precision, and without the cache."""
        return list(
            map(
                self._with_embeddings,
                texts,
                load_clip(self.clip, progress).encode_texts(texts, self._leave, exact=True),
            )
        )

    def encode_images(self, images: np.ndarray, progress: Progress = silent) -> np.ndarray:
        return load_clip(self.clip, progress).encode_images(images, self._leave)

    def prepare_texts(self, texts: Sequence[str], progress: Progress) -> None:
        # A batch then has little padding.
        by_length = {digest_of(text.encode()): text for text in sorted(texts, key=len)}
        encode = partial(load_clip(self.clip, progress).encode_texts, leave=self._leave)
        self._fill(self._text_kind, by_length, encode, 128, "Reading captions", progress)

    def prepare_views(self, items: Sequence[Item], progress: Progress) -> None:
        def encode(batch: Sequence[Item]) -> Sequence[np.ndarray]:
            return np.split(self.encode_images(np.concatenate(list(map(self.images, batch))), progress), len(batch))

        self._fill(self._view_kind, {self.key(item): item for item in items}, encode, 12, "Reading views", progress)

    def prepare_samples(self, items: Sequence[Item], progress: Progress) -> None:
        def sample(batch: Sequence[Item]) -> Sequence[np.ndarray]:
            return [sample_cloud(*self.upright(item)) for item in batch]

        self._fill(self._sample_kind, {self.key(item): item for item in items}, sample, 64, "Sampling points", progress)

    def text(self, text: str) -> np.ndarray:
        """(tokens, 2, width): each token in its context, and out of it. [-1, 0] is the whole text's feature."""
        features = self._read(self._text_kind, digest_of(text.encode()), np.dtype("<f2")).reshape(-1, self.width)
        return self._with_embeddings(text, features)

    def views(self, item: Item) -> np.ndarray:
        """(views, 1 + patches, width), each view starting with its whole feature."""
        return self._read(self._view_kind, self.key(item), np.dtype("<f2")).reshape(len(CAMERAS), -1, self._view_width)

    def sample(self, item: Item) -> np.ndarray:
        return self._read(self._sample_kind, self.key(item), SAMPLE)

    def _with_embeddings(self, text: str, features: np.ndarray) -> np.ndarray:
        return np.stack([features, load_clip(self.clip).token_embeddings(text)[-len(features) :]], axis=1)

    def _painted(self, item: Item) -> np.ndarray:
        parts = self._project.parts(item.category)
        return paint(self._project.point_parts(item, parts, suggested=True), fixed_colours(parts))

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
