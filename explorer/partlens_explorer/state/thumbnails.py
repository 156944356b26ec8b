"""Thumbnails, drawn on a thread of their own for whichever items are being looked at."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from partlens.cloud import Cloud, per_point
from partlens.errors import PartlensError
from partlens.geometry.render import Camera
from partlens.geometry.visibility import clearest_camera
from partlens.project import Item, Project
from partlens.project.photos import photo_bytes, photo_of
from partlens.shapes.views import thumbnail
from partlens_explorer.state.colouring import UNNAMED, rgb, segment_swatch
from partlens_explorer.state.document import Document
from partlens_explorer.state.pictures import image_of, photo_image

SIZE, PHOTO_SIZE = 192, 320
_HIGHLIGHT, _PALE = (225, 60, 70), (205, 208, 214)
_KEPT = 600
_TALLNESS = 0.75, 1.7
_MOST_POINTS = 150_000


class _Key(NamedTuple):
    item: int
    real: bool
    highlight: frozenset[int] | None


class _Sample(NamedTuple):
    rows: np.ndarray | slice
    points: np.ndarray
    colours: np.ndarray | None


class Thumbnails(QObject):
    ready = Signal()  # repaint, and `get` has more to give
    _drawn = Signal(object, object, object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._project = document.project
        self._parts_version = 0
        self._tallness: float | None = None
        self._images: OrderedDict[_Key, tuple[object, QImage]] = OrderedDict()
        self._wanted: dict[_Key, tuple[Item, object]] = {}
        self._drawing: _Key | None = None
        self._closing = False
        self._wake = threading.Condition()
        self._drawn.connect(self._keep)
        document.parts_changed.connect(self._recolour)
        self._thread = threading.Thread(target=self._work, args=(document.project.root,), daemon=True)
        self._thread.start()

    @property
    def tallness(self) -> float:
        """A card's height for its width, which suits most of the project's photos. Shapes are square."""
        if self._tallness is None:
            query = "SELECT 1.0 * height / width FROM photos WHERE width LIMIT 200"
            if ratios := self._project.database.execute(query).fetchall():
                self._tallness = float(np.clip(np.median(ratios), *_TALLNESS))
        return self._tallness or 1

    def get(self, item: Item, real: bool = False, highlight: frozenset[int] | None = None) -> QImage | None:
        """A photo, or a shape in its parts' colours or, if asked and it has any, its real ones.

        With `highlight`, only those segments have their colour, and they are turned into sight.
        Until the picture is drawn, the answer is the item's previous one, or None. Call this while painting.
        """
        key = _Key(item.id, real and bool(item.points), highlight)
        version = (item.revision, self._parts_version) if item.points else item.content
        drawn_version, image = self._images.get(key, (None, None))
        if image is not None:
            self._images.move_to_end(key)
        if drawn_version != version:
            with self._wake:
                if key != self._drawing:
                    self._wanted[key] = item, version
                    self._wake.notify()
        return image

    def forget_wanted(self) -> None:
        """Drop what has been asked for and not drawn, since it may have scrolled away. The rest is asked again."""
        with self._wake:
            self._wanted.clear()
        self.ready.emit()

    def close(self) -> None:
        with self._wake:
            self._closing = True
            self._wake.notify()
        self._thread.join()

    def _recolour(self) -> None:
        self._parts_version += 1
        self.ready.emit()

    def _keep(self, key: _Key, version: object, image: QImage) -> None:
        self._images[key] = version, image
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        with self._wake:
            self._wanted.pop(key, None)
            if self._drawing == key:
                self._drawing = None
        self.ready.emit()

    def _work(self, root: Path) -> None:
        with Project(root) as project:
            # A large cloud is read once, and not again after each edit.
            sample = lru_cache(maxsize=4)(partial(_sample, project))
            while True:
                with self._wake:
                    self._wake.wait_for(lambda: self._wanted or self._closing)
                    if self._closing:
                        return
                    key = self._drawing = next(iter(self._wanted))
                    item, version = self._wanted.pop(key)
                self._drawn.emit(key, version, _draw(project, item, key, sample))


def _sample(project: Project, item: Item) -> _Sample:
    cloud = project.cloud(item)
    rows: np.ndarray | slice = slice(None)
    if len(cloud) > _MOST_POINTS:
        drawn = np.random.default_rng(0).integers(len(cloud), size=_MOST_POINTS)
        rows = np.union1d(drawn, [cloud.valid.argmax()])  # with at least one row that has a position
    colours = None if cloud.colours is None else cloud.colours[rows]
    return _Sample(rows, Cloud(cloud.points[rows]).upright(item.orientation), colours)


def _draw(project: Project, item: Item, key: _Key, sample: Callable[[Item], _Sample]) -> QImage:
    try:
        if not item.points:
            return photo_image(photo_bytes(project, photo_of(project, item)), PHOTO_SIZE)
        rows, points, colours = sample(item._replace(revision=0))
        if not key.real or colours is None:
            parts = {part.id: part for part in project.parts(retired=True)}
            table = {each.id: rgb(segment_swatch(each, parts).colour) for each in project.segments(item)}
            segments = project.point_segments(item)[rows]
            if key.highlight is not None:
                camera = clearest_camera(points, np.isin(segments, list(key.highlight)))
                points = points @ (camera.axes.T @ Camera().axes).astype(np.float32)
                strong = {rgb(UNNAMED): _HIGHLIGHT}
                table = {each: strong.get(colour, colour) for each, colour in table.items() if each in key.highlight}
            colours = per_point(segments, table, _PALE, np.uint8)
    except PartlensError:
        return QImage()  # opening the item says what is wrong
    return picture(points, colours)


def picture(points: np.ndarray, colours: np.ndarray | None) -> QImage:
    return image_of(thumbnail(points, colours, SIZE))
