"""The open photo and one text, masked as in training, with what the predictors make of them."""

from PySide6.QtCore import QObject, QTimer, Signal

from partlens.photos.readings import MaskedPair
from partlens.worker.photo_requests import MaskPair
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.photo import OpenPhoto

_SETTLING_MS = 60


class Masking(QObject):
    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs, photo: OpenPhoto) -> None:
        super().__init__()
        self._project, self._jobs, self._photo = document.project, jobs, photo
        self.pair: MaskedPair | None = None
        self.problem = ""
        self._typed: str | None = None
        self._seed = self._place = 0
        self._active = False
        self._asked: tuple[MaskPair | None, str | None] = None, None  # with the run in use
        self._asking = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._asking.timeout.connect(self._ask)
        photo.opened.connect(self._start_over)
        document.changed.connect(self._follow)

    @property
    def captions(self) -> list[str]:
        return [each.text for each in self._project.captions(self._photo.item)] if self._photo.item else []

    @property
    def text(self) -> str:
        captions = self.captions
        return self._typed or (captions[self._place % len(captions)] if captions else "")

    def set_active(self, active: bool) -> None:
        self._active = active
        self._follow()

    def use_text(self, text: str) -> None:
        self._typed = text.strip()
        self._follow()

    def next_caption(self) -> None:
        self._place, self._typed = self._place + (not self._typed), None
        self._follow()

    def mask_again(self) -> None:
        self._seed += 1
        self._follow()

    def _start_over(self) -> None:
        self._place, self._typed = 0, None
        self._follow()

    def _follow(self) -> None:
        item = self._photo.item if self._active else None
        request = MaskPair(self._project.root, item.id, self.text, self._seed) if item and self.text else None
        wanted = request, self._project.database.setting("active_run")
        if wanted != self._asked or (self._active and request is None):
            self._asked = wanted
            self._jobs.withdraw(MaskPair)
            self._asking.start()
            self._take(None)

    def _ask(self) -> None:
        if request := self._asked[0]:
            self._jobs.ask(request, "Masking the pair", self._take, lambda reason: self._take(None, reason))

    def _take(self, pair: MaskedPair | None, problem: str = "") -> None:
        self.pair, self.problem = pair, problem
        self.changed.emit()
