"""Where in the open photo each word of a text finds its match."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal

from partlens.photos.readings import WordMaps
from partlens.worker.photo_requests import LocateWords
from partlens_explorer.state.document import Document
from partlens_explorer.state.heat import heat
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.photo import OpenPhoto

_SETTLING_MS = 60  # so that a held key does not queue a question for each photo
_FINER = 16


def heat_overlay(values: np.ndarray, smooth: bool = True) -> np.ndarray:
    """(H, W, 4) uint8 for a grid from 0 to 1. The cold places are veiled most, so that the warm ones can be seen."""
    if smooth:
        size = _FINER * values.shape[1], _FINER * values.shape[0]
        values = np.asarray(Image.fromarray(values.astype(np.float32)).resize(size, Image.Resampling.BICUBIC))
    return np.dstack([heat(values), (180 - 90 * np.clip(values, 0, 1)).astype(np.uint8)])


class WordHeat(QObject):
    changed = Signal()  # the text, or its maps
    pointed = Signal()  # `word` is another

    def __init__(self, document: Document, jobs: Jobs, photo: OpenPhoto) -> None:
        super().__init__()
        self._document, self._jobs, self._photo = document, jobs, photo
        self.text = self.problem = ""
        self.maps: WordMaps | None = None
        self._hovered: int | None = None
        self._pinned: str | None = None  # outlasts the photo, to compare one word among the hits
        self._pinned_place = 0
        self._run = self._active_run()
        self._asking = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._asking.timeout.connect(self._ask)
        photo.opened.connect(self._forget)
        document.changed.connect(self._notice_run)

    @property
    def pinned(self) -> int | None:
        words = self.maps.words if self.maps else []
        places = [place for place, word in enumerate(words) if word == self._pinned]
        return min(places, key=lambda place: abs(place - self._pinned_place), default=None)

    @property
    def word(self) -> int | None:
        """The place of the word that is pointed at, or else of the one that was clicked."""
        return self.pinned if self._hovered is None else self._hovered

    def overlay(self) -> np.ndarray | None:
        return None if self.maps is None or self.word is None else heat_overlay(self.maps.maps[self.word])

    def read(self, text: str) -> None:
        """With no text, the model is not asked, and so is never loaded."""
        if text != self.text:
            self.text = text
            self._forget()

    def hover(self, place: int) -> None:
        if self._hovered != (hovered := place if self.maps and place >= 0 else None):
            self._hovered = hovered
            self.pointed.emit()

    def pin(self, place: int = -1) -> bool:
        """Keep a word's map in sight, or let go. The answer is whether anything changed."""
        before = self.pinned
        self._pinned = self.maps.words[place] if self.maps and place >= 0 and place != before else None
        self._pinned_place = place
        self.pointed.emit()
        return self.pinned != before

    def step(self, step: int) -> None:
        """Pin the next or the previous word; after the last comes none."""
        if self.maps:
            self._hovered, count = None, len(self.maps.words)
            place = ((count if self.pinned is None else self.pinned) + step) % (count + 1)
            self.pin(place if place < count else -1)

    def _active_run(self) -> str | None:
        return self._document.project.database.setting("active_run")

    def _notice_run(self) -> None:
        if self._run != self._active_run():
            self._run = self._active_run()
            self._forget()

    def _forget(self) -> None:
        self._jobs.withdraw(LocateWords)
        self._asking.start()
        self._take(None)

    def _ask(self) -> None:
        if self.text and self._photo.item and self._photo.image:
            request = LocateWords(self._document.project.root, self._photo.item.id, self.text)
            self._jobs.ask(request, "Finding the words", self._take, lambda reason: self._take(None, reason))

    def _take(self, maps: WordMaps | None, problem: str = "") -> None:
        self.maps, self.problem, self._hovered = maps, problem, None
        self.changed.emit()
        self.pointed.emit()
