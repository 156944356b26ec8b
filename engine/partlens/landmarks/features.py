"""Each photo's frozen features and colours, cell by cell, in the cache."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from partlens.formats.images import decode
from partlens.landmarks.grids import packed, unpacked
from partlens.models.backbones import load_backbone
from partlens.progress import Progress, silent, track
from partlens.project import Project
from partlens.project.photos import Photo, photo_bytes

_SAVED_TOGETHER = 16


class Cells(NamedTuple):
    features: np.ndarray  # (rows, columns, width) int8. Only a feature's direction is kept
    colours: np.ndarray  # (rows, columns, 3) uint8


class Features:
    """The backbone is loaded only if the cache lacks a photo."""

    def __init__(self, project: Project, backbone: str, side: int) -> None:
        self._project, self._backbone, self._side = project, backbone, side
        self._kind = f"cells/{backbone}/{side}"

    def prepare(self, photos: Sequence[Photo], progress: Progress = silent) -> None:
        by_content = {photo.item.content: photo for photo in photos}
        if not (missing := self._project.cache.missing(self._kind, by_content)):
            return
        backbone, done = load_backbone(self._backbone, progress), {}
        try:
            for content in track(missing, "Computing the photos' features", progress):
                image = decode(photo_bytes(self._project, by_content[content]), (self._side, self._side))
                features = backbone.features(image, self._side)
                features *= 127 / np.abs(features).max(axis=-1, keepdims=True).clip(1e-12)
                colours = np.array(image.resize(features.shape[1::-1], Image.Resampling.BOX)).view(np.int8)
                done[content] = packed(np.dstack([features.round().astype(np.int8), colours]))
                if len(done) == _SAVED_TOGETHER:
                    self._project.cache.put(self._kind, done)
                    done = {}
        finally:
            self._project.cache.put(self._kind, done)

    def of(self, photo: Photo) -> Cells:
        """Of a photo that has been prepared."""
        both = unpacked(self._project.cache.get(self._kind, photo.item.content) or b"")
        return Cells(both[..., :-3], both[..., -3:].view(np.uint8))
