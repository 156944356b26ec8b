"""Unit vectors for photos and texts, from a trained run or from zero-shot CLIP."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from partlens.models.clip import Tails, load_clip
from partlens.models.device import QuickFloat32, quickest_precision
from partlens.models.matcher import Matcher, load_matcher, unit
from partlens.models.matcher_settings import MatcherSettings
from partlens.photos.stems import PHOTOS_AT_ONCE, TEXTS_AT_ONCE, Stems, fitted, suited_frame, text_key
from partlens.progress import Progress, silent, track_batches
from partlens.project import Item, Project
from partlens.project.photos import Photo
from partlens.project.runs import MODEL_FILE, Run, run_folder, weights_identity
from partlens.search.index import cached_rows, index_kind

T = TypeVar("T")
CAPTIONS_FOLDER = "captions"  # where a run on landmarks keeps this model


class PhotoEmbedder:
    """Without a model it is zero-shot CLIP. Without an `identity`, as in training, nothing is cached."""

    def __init__(self, project: Project, settings: MatcherSettings, model: Matcher | None, identity: str = "") -> None:
        self.project, self.settings, self.model, self._identity = project, settings, model, identity
        self.stems = Stems(project, settings)

    @property
    def trained(self) -> bool:
        return self.model is not None

    @property
    def tails(self) -> Tails:
        return self.model.clip if self.model else self.stems.clip.last_layer

    def load(self, progress: Progress) -> None:
        load_clip(self.settings.clip, progress)

    def photos(self, photos: Sequence[Photo], progress: Progress = silent) -> np.ndarray:
        return self.items([photo.item for photo in photos], progress)

    def items(self, items: Sequence[Item], progress: Progress = silent) -> np.ndarray:
        def encode(batch: Sequence[Item]) -> torch.Tensor:
            return self.tails.whole_images(self.stems.photos(batch))

        compute = partial(self._encoded, encode, PHOTOS_AT_ONCE, "Indexing", progress)
        return self._rows(f"photos/{self.settings.frame}", [item.content for item in items], items, compute)

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        def encode(batch: Sequence[str]) -> torch.Tensor:
            return self.tails.whole_texts(*self.stems.texts(batch))

        order = np.argsort([len(text) for text in texts], kind="stable")  # a batch then has little padding
        by_length = [texts[row] for row in order]
        compute = partial(self._encoded, encode, TEXTS_AT_ONCE, "Indexing captions", progress)
        return self._rows("texts", list(map(text_key, by_length)), by_length, compute)[np.argsort(order)]

    @torch.no_grad()
    def queries(self, texts: Sequence[str]) -> np.ndarray:
        """Like `texts`, but in full precision and without the cache."""
        tokens, real = self.stems.tokens(texts)
        with QuickFloat32():
            hidden = self.stems.clip.text_stem(tokens, self.settings.clip_layers)
            return unit(self.tails.whole_texts(hidden, real)).cpu().numpy()

    def picture(self, data: bytes) -> np.ndarray:
        """Of a working copy that is not in the project."""

        def encode(batch: Sequence[bytes]) -> torch.Tensor:
            return self.tails.whole_images(self.stems.of_pixels(fitted(batch[0], self.stems.size)[None]))

        return next(self._encoded(encode, 1, "", silent, [data]))[0]

    def _encoded(
        self, encode: Callable[[Sequence[T]], torch.Tensor], size: int, stage: str, progress: Progress, things: list[T]
    ) -> Iterator[np.ndarray]:
        self.load(progress)
        for batch in track_batches(things, size, stage, progress):
            with torch.no_grad(), quickest_precision(self.stems.device):
                vectors = unit(encode(batch))
            yield vectors.cpu().numpy()

    def _rows(
        self, what: str, keys: list[str], things: Sequence[T], compute: Callable[[list[T]], Iterator[np.ndarray]]
    ) -> np.ndarray:
        if not self._identity:
            return np.vstack(list(compute(list(things))))
        kind = index_kind(f"{self._identity}/{what}")
        return cached_rows(self.project, kind, keys, things, compute).reshape(len(keys), self.stems.width)


def embedder_for(project: Project, run: Run | None, subfolder: str = "") -> PhotoEmbedder:
    """The run's model. It is zero-shot CLIP without a run, or if the run has no model in the `subfolder`."""
    path = run and run_folder(project, run.name) / subfolder / MODEL_FILE
    if not path or (subfolder and not path.exists()):
        settings = MatcherSettings(clip_layers=1, frame=suited_frame(project))
        return PhotoEmbedder(project, settings, None, settings.clip)
    model = load_matcher(path)
    embedder = PhotoEmbedder(project, model.settings, model, weights_identity(path))
    model.to(embedder.stems.device)
    return embedder
