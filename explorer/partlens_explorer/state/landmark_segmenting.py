"""The concepts of the open reconstruction's points and of the open photo's pixels, kept up with every edit."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from partlens.errors import ModelError
from partlens.landmarks.segmentation import Segmentation, cached_photo, cached_points, lifted_entries, painted_points
from partlens.landmarks.sources import Source, source_of
from partlens.project import Item, Project
from partlens.worker.landmark_requests import LiftPoints, SegmentPhoto
from partlens_explorer.state.background import Background
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Job, Jobs
from partlens_explorer.state.landmark_site import Site
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene


class Inputs(NamedTuple):
    """What the model's answers depend on."""

    source: Source | None = None
    problem: str = ""  # why there is none
    key: object = None


class Segmenting(QObject):
    """No model is run unasked. Once one has segmented anything, it follows the person until they cancel it."""

    points_changed = Signal()
    photo_changed = Signal()

    def __init__(
        self, document: Document, scene: Scene, photo: OpenPhoto, site: Site, jobs: Jobs, background: Background
    ) -> None:
        super().__init__()
        self._document, self._scene, self._photo, self._site = document, scene, photo, site
        self._jobs, self._background = jobs, background
        self.points: Segmentation | None = None  # without a `source`, only the paint
        self.pixels: Segmentation | None = None
        self.inputs = Inputs()
        self._lifting: Job | None = None
        self._wanted: bool | None = None  # None until the person has shown what they want
        self._asked: dict[type, object] = {}
        self._shown: Item | None = None
        self._check_afterwards = False
        scene.opened.connect(self._forget_points)
        scene.labels_changed.connect(self._read_again)
        site.changed.connect(self._follow_photo)
        site.changed.connect(self._lift_if_due)
        document.changed.connect(self._check_inputs)

    @property
    def is_busy(self) -> bool:
        """With what is shown."""
        return self._jobs.busy_with(SegmentPhoto) if self._site.through else self._lifting is not None

    @property
    def can_start(self) -> bool:
        """Whether what is shown could be segmented, and is neither that nor on its way."""
        if not self._has_concepts or self.is_busy:
            return False
        if self._site.through:
            return self._shown is not None and self.pixels is None
        return self.points is not None and not self.points.source and self._site.has_photos

    def start(self) -> None:
        self._wanted, self._asked = True, {}
        self._read_again()

    @property
    def _has_concepts(self) -> bool:
        return bool(self.inputs.source and self.inputs.source.concepts)

    def _forget_points(self) -> None:
        self.points = None
        self._read_points()

    def _check_inputs(self) -> None:
        def take(inputs: Inputs) -> None:
            if inputs.key != self.inputs.key:
                self._read_again()

        if self._background.is_reading((self, LiftPoints)):  # asking now would only wait behind that
            self._check_afterwards = True
        else:
            self._background.ask(self, partial(_inputs, item=self._scene.item), take)

    def _read_again(self) -> None:
        self._read_points()
        self._read_photo()

    def _follow_photo(self) -> None:
        shown = self._photo.item if self._site.through and self._photo.image else None
        if (shown and (shown.id, shown.content)) != (self._shown and (self._shown.id, self._shown.content)):
            self._shown, self.pixels = shown, None
            self._jobs.withdraw(SegmentPhoto)
            self._asked.pop(SegmentPhoto, None)
            self._read_photo()

    def _read_points(self) -> None:
        self._background.ask((self, LiftPoints), partial(_points, item=self._scene.item), self._take_points)

    def _read_photo(self) -> None:
        item, known = self._shown, [self._site.loaded.reconstruction] if self._site.loaded else []

        if item is None:
            self._background.withdraw((self, SegmentPhoto))
            return

        def read(project: Project) -> Segmentation | None:
            return cached_photo(project, item, known) if _inputs(project, None).source else None

        self._background.ask((self, SegmentPhoto), read, self._take_photo)

    def _take_points(self, answer: tuple[Inputs, Segmentation | None]) -> None:
        self.inputs, self.points = answer
        if self.points and self.points.source and self._wanted is None:
            self._wanted = True
        self._lift_if_due()
        self.points_changed.emit()
        if self._check_afterwards:
            self._check_afterwards = False
            self._check_inputs()

    def _take_photo(self, pixels: Segmentation | None) -> None:
        self.pixels, item = pixels, self._shown
        if item and pixels is None and self._is_due(SegmentPhoto, item):
            request = SegmentPhoto(self._document.project.root, item.id)
            self._jobs.ask(request, "Segmenting the photo", lambda _: self._read_photo(), self._give_up)
        self.photo_changed.emit()

    def _is_due(self, kind: type, item: Item) -> bool:
        """Each question is put once, whatever becomes of it."""
        question = item.id, self.inputs.key
        if not self._wanted or not self._has_concepts or self._asked.get(kind) == question:
            return False
        self._asked[kind] = question
        return True

    def _lift_if_due(self) -> None:
        """Only while the points are in sight, since a review passes through many reconstructions."""
        item, site = self._scene.item, self._site
        if not (item and self.points) or self.points.source or site.through or not site.has_photos:
            return
        if not self._is_due(LiftPoints, item):
            return
        if self._lifting:
            self._lifting.cancel()
        request = LiftPoints(self._document.project.root, item.id)
        self._lifting = self._jobs.start(request, "Segmenting the reconstruction", failed=self._give_up)
        self._lifting.ended.connect(partial(self._end_lifting, self._lifting))

    def _end_lifting(self, job: Job) -> None:
        if job is self._lifting:
            self._lifting, self._wanted = None, self._wanted and not job.cancelled
            self._read_again()

    def _give_up(self, reason: str) -> None:
        self._wanted = False
        self._document.notices.warn(reason)
        self.photo_changed.emit()


def _inputs(project: Project, item: Item | None) -> Inputs:
    try:
        source = source_of(project)
    except ModelError as error:  # painting goes on without it
        return Inputs(None, str(error), tuple(part.id for part in project.parts()))
    return Inputs(source, "", (source.key, source.title, item and lifted_entries(project, item, source)))


def _points(project: Project, item: Item | None) -> tuple[Inputs, Segmentation | None]:
    inputs = _inputs(project, item)
    lifted = cached_points(project, item, inputs.source) if item and inputs.source else None
    return inputs, lifted or (painted_points(project, item) if item else None)
