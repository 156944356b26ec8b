"""Crops of the photos that see the clicked point."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from partlens.errors import PartlensError
from partlens.formats.images import decode
from partlens.project import Project
from partlens.project.photos import photo_bytes, photo_of
from partlens_explorer.state.background import Background
from partlens_explorer.state.document import Document
from partlens_explorer.state.landmark_site import Site
from partlens_explorer.state.pictures import image_of

_SURROUNDINGS = 0.1  # of the reconstruction's diagonal, so that near and far photos show much the same
_WIDTHS = (0.12, 0.45)  # of the photo's
_DECODERS = 3


class Sighting(NamedTuple):
    photo: int
    place: tuple[float, float]  # in fractions of the photo
    width: float  # of its crop, likewise


class Crop(NamedTuple):
    image: QImage  # null if the photo cannot be read
    place: tuple[float, float]  # of the point, in fractions of the crop


class Crops(QObject):
    listed = Signal()
    ready = Signal()  # repaint, and `get` has more to give

    def __init__(self, document: Document, site: Site, background: Background) -> None:
        super().__init__()
        self._project, self._site, self._background = document.project, site, background
        self.sightings: dict[str, Sighting] = {}  # by the photo's name, the closest look first
        self._crops: dict[str, Crop] = {}
        self._wanted: dict[str, tuple[int, int]] = {}
        self._asking = QTimer(self, singleShot=True)
        self._asking.timeout.connect(self._ask)
        site.point_picked.connect(self._list)
        document.items_changed.connect(self._notice_photos)

    @property
    def is_busy(self) -> bool:
        return bool(self._wanted) or self._background.is_reading(self)

    def get(self, name: str, size: tuple[int, int]) -> Crop | None:
        """None until it has been cut. Call this while painting."""
        if name not in self._crops and name in self.sightings:
            self._wanted[name] = size
            self._asking.start()
        return self._crops.get(name)

    def close(self) -> None:
        self._asking.stop()

    def _notice_photos(self) -> None:
        if self._sight() != self.sightings or any(crop.image.isNull() for crop in self._crops.values()):
            self._list()

    def _list(self) -> None:
        self.sightings, self._crops, self._wanted = self._sight(), {}, {}
        self.listed.emit()

    def _sight(self) -> dict[str, Sighting]:
        if self._site.loaded is None or self._site.point is None:
            return {}
        model = self._site.loaded.reconstruction
        _, views, places = model.of_point(self._site.point)
        distances = np.linalg.norm(model.centres[views] - model.cloud.points[self._site.point], axis=1)
        widths = _SURROUNDINGS * model.pinholes[views, 0] / np.maximum(distances * model.frame.scale, 1e-9)
        photos = model.photos[views].tolist()
        query = """SELECT id, name, length = 0 FROM items JOIN photos ON item = id
                   WHERE NOT removed AND id IN (SELECT value FROM json_each(?))"""
        known = {row[0]: row[1:] for row in self._project.database.execute(query, (json.dumps(photos),))}
        order = sorted((at for at in np.argsort(-widths) if photos[at] in known), key=lambda at: known[photos[at]][1])
        widths = np.clip(widths, *_WIDTHS)
        return {
            known[photos[at]][0]: Sighting(photos[at], tuple(places[at].tolist()), float(widths[at])) for at in order
        }

    def _ask(self) -> None:
        if self._wanted and not self._background.is_reading(self):
            orders = {name: (self.sightings[name], size) for name, size in self._wanted.items()}
            self._wanted = {}
            self._background.ask(self, partial(_cut_all, orders=orders), partial(self._take, self.sightings))

    def _take(self, asked_of: dict[str, Sighting], crops: dict[str, Crop]) -> None:
        if asked_of is self.sightings:
            self._crops |= crops
        self._wanted = {}  # whatever is still in sight is asked for again
        self.ready.emit()


def _cut_all(project: Project, orders: Mapping[str, tuple[Sighting, tuple[int, int]]]) -> dict[str, Crop]:
    """Decoding is most of the work, and leaves Python's lock free."""
    crops, cutting = dict.fromkeys(orders, Crop(QImage(), (0.5, 0.5))), {}
    with ThreadPoolExecutor(_DECODERS) as pool:
        for name, (sighting, size) in orders.items():
            with suppress(PartlensError):  # looking through it says what is wrong
                data = photo_bytes(project, photo_of(project, project.item(sighting.photo)))
                cutting[name] = pool.submit(cut, data, sighting, size)
    return crops | {name: each.result() for name, each in cutting.items()}


def cut(data: bytes, sighting: Sighting, size: tuple[int, int]) -> Crop:
    """With the point in its middle, unless that is near the photo's edge."""
    picture = decode(data, (round(size[0] / sighting.width), 1))
    whole, shape = np.array(picture.size), np.array([1, size[1] / size[0]])
    extent = shape * min(sighting.width * whole[0], whole[1] / shape[1])
    point = whole * sighting.place
    corner = np.clip(point - extent / 2, 0, np.maximum(whole - extent, 0))
    box = (*corner.tolist(), *np.minimum(corner + extent, whole).tolist())
    x, y = ((point - corner) / extent).tolist()
    return Crop(image_of(np.asarray(picture.resize(size, Image.Resampling.BILINEAR, box))), (x, y))
