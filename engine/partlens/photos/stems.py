"""Photos and texts on their way through CLIP's frozen layers, whose output training keeps in the cache."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from partlens.files import digest_of
from partlens.formats.images import decode
from partlens.models.clip import Clip, clip_configs, load_clip
from partlens.models.device import best_device, has_bfloat16, quickest_precision
from partlens.models.matcher import Texts
from partlens.models.matcher_settings import Frame, MatcherSettings
from partlens.models.words import MOST_TOKENS, token_ids
from partlens.progress import Progress, track_batches
from partlens.project import Item, Project
from partlens.project.photos import photo_bytes, photo_of

PHOTOS_AT_ONCE = 32
TEXTS_AT_ONCE = 128
_PERSON = 384, 128
_TOKEN_STEP = 4  # each new length costs the compiling of a kernel


def suited_frame(project: Project) -> Frame:
    """That for people, if most photos are at least twice as high as wide."""
    query = "SELECT avg(height >= 2 * width) > 0.5 FROM photos WHERE length"
    return "person" if project.database.execute(query).fetchone()[0] else "square"


def text_key(text: str) -> str:
    return digest_of(text.encode(errors="replace"))


def fitted(data: bytes, size: tuple[int, int]) -> np.ndarray:
    """A working copy stretched to a height and width. Nothing is cropped, so that all of it can be found."""
    return np.asarray(decode(data, size[::-1]).resize(size[::-1], Image.Resampling.BICUBIC))


class Stems:
    def __init__(self, project: Project, settings: MatcherSettings) -> None:
        self._project, self._name, self._leave = project, settings.clip, settings.clip_layers
        config = clip_configs(settings.clip)[0]
        vision, self.device = config["vision_cfg"], best_device()
        self.width: int = config["embed_dim"]
        self.patch: int = vision["patch_size"]
        height, width = _PERSON if settings.frame == "person" else (vision["image_size"],) * 2
        self.size = height - height % self.patch, width - width % self.patch
        self._widths = config["text_cfg"]["width"], vision["width"]
        self._text_kind = f"text stem/{self._name}/-{self._leave}"
        self._photo_kind = f"photo stem/{self._name}/-{self._leave}/{settings.frame}"
        self._worth_keeping = self._leave < vision["layers"] and self.device.type == "cpu"

    @property
    def clip(self) -> Clip:
        return load_clip(self._name)

    def pixels(self, items: Sequence[Item], zoom: int = 1) -> np.ndarray:
        """(B, H, W, 3) uint8."""
        files = [photo_bytes(self._project, photo_of(self._project, item)) for item in items]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 16)) as pool:
            return np.stack(list(pool.map(partial(fitted, size=(zoom * self.size[0], zoom * self.size[1])), files)))

    def tokens(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """(B, tokens) ids, and which of them are not padding."""
        return self._padded([np.array(token_ids(text)) for text in texts])

    @torch.no_grad()
    def of_pixels(self, pixels: np.ndarray) -> Tensor:
        with quickest_precision(self.device):
            return self.clip.image_stem(pixels, self._leave)

    @torch.no_grad()
    def of_tokens(self, tokens: Tensor, real: Tensor, masked: Tensor | None = None) -> Texts:
        with quickest_precision(self.device):
            return Texts(self.clip.text_stem(tokens, self._leave, masked), real)

    def photos(self, items: Sequence[Item]) -> Tensor:
        """From the cache, as far as `prepare` has put them there."""
        kept = [self._read(self._photo_kind, item.content, self._widths[1]) for item in items]
        missing = [item for item, rows in zip(items, kept, strict=True) if rows is None]
        if len(missing) == len(items):
            return self.of_pixels(self.pixels(items))
        new = iter(_stored(self.of_pixels(self.pixels(missing))) if missing else ())
        stems = torch.from_numpy(np.stack([next(new) if rows is None else rows for rows in kept]))
        return stems.to(self.device, torch.bfloat16 if has_bfloat16(self.device) else torch.float32)

    def texts(self, texts: Sequence[str]) -> Texts:
        kept = [
            rows for text in texts if (rows := self._read(self._text_kind, text_key(text), self._widths[0])) is not None
        ]
        if len(kept) < len(texts):
            return self.of_tokens(*self.tokens(texts))
        hidden, real = self._padded(kept)
        return Texts(hidden.float(), real)

    def prepare(self, items: Sequence[Item], texts: Sequence[str], progress: Progress) -> None:
        """Fill the cache, resuming where it stopped. A GPU computes the stems about as quickly as it reads them."""
        load_clip(self._name, progress)
        if not self._worth_keeping:
            return
        cache, photos = self._project.cache, {item.content: item for item in items}
        for keys in track_batches(cache.missing(self._photo_kind, photos), PHOTOS_AT_ONCE, "Reading photos", progress):
            stems = _stored(self.of_pixels(self.pixels([photos[key] for key in keys])))
            cache.put(self._photo_kind, {key: rows.tobytes() for key, rows in zip(keys, stems, strict=True)})
        by_length = {text_key(text): text for text in sorted(texts, key=lambda text: len(token_ids(text)))}
        missing = cache.missing(self._text_kind, by_length)
        for keys in track_batches(missing, TEXTS_AT_ONCE, "Reading captions", progress):
            hidden, real = self.of_tokens(*self.tokens([by_length[key] for key in keys]))
            rows = zip(keys, _stored(hidden), real.cpu().numpy(), strict=True)
            cache.put(self._text_kind, {key: stem[own].tobytes() for key, stem, own in rows})

    def _read(self, kind: str, key: str, width: int) -> np.ndarray | None:
        value = self._project.cache.get(kind, key)
        return np.frombuffer(value, "<f2").reshape(-1, width) if value else None

    def _padded(self, sequences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        lengths = np.array(list(map(len, sequences)))
        longest = min(lengths.max() + -lengths.max() % _TOKEN_STEP, MOST_TOKENS) if len(lengths) > 1 else lengths[0]
        real = np.arange(longest) < lengths[:, None]
        padded = np.zeros((*real.shape, *sequences[0].shape[1:]), sequences[0].dtype)
        padded[real] = np.concatenate(sequences)
        return torch.from_numpy(padded).to(self.device), torch.from_numpy(real).to(self.device)


def _stored(hidden: Tensor) -> np.ndarray:
    return hidden.half().cpu().numpy()
