"""The colouring that the person has chosen for a landmark, and why it shows what it does."""

from PySide6.QtCore import QObject, Signal

from partlens.landmarks.segmentation import PHI
from partlens.project.photos import CONCEPTS
from partlens_explorer.state.document import Document
from partlens_explorer.state.landmark_colours import Coloured, Look, Palette, veil
from partlens_explorer.state.landmark_segmenting import Segmenting
from partlens_explorer.state.landmark_site import Site
from partlens_explorer.state.scene import Scene


class Looks(QObject):
    changed = Signal()  # `points()`, `pixels()` or `remark` may differ

    def __init__(self, document: Document, scene: Scene, site: Site, segmenting: Segmenting) -> None:
        super().__init__()
        self._document, self._scene, self._site, self._segmenting = document, scene, site, segmenting
        self.phi = PHI
        self._palette: Palette | None = None
        self._chosen: Look | None = None
        for signal in (segmenting.points_changed, segmenting.photo_changed, document.parts_changed):
            signal.connect(self.changed)

    @property
    def look(self) -> Look:
        """Until the person chooses, the concepts if there are any to see."""
        points = self._segmenting.points
        has_any = self._segmenting.pixels or (points and (points.source or self._is_painted))
        return self._chosen or (Look.CONCEPT if has_any else Look.PHOTO)

    @property
    def has_confidence(self) -> bool:
        """Whether φ makes a difference to what is shown."""
        return any(found and found.source for found in (self._segmenting.points, self._segmenting.pixels))

    def choose(self, look: Look) -> None:
        self._chosen = look
        self.changed.emit()

    def show_concepts(self) -> None:
        if self._chosen not in (None, Look.CONCEPT):
            self.choose(Look.CONCEPT)

    def set_phi(self, phi: float) -> None:
        self.phi = round(min(max(phi, 0), 1), 2)
        if not self.look.uses_phi:
            self._chosen = Look.CONCEPT
        self.changed.emit()

    def palette(self) -> Palette | None:
        loaded = self._site.loaded
        if loaded is None or self._palette is None or self._palette.reconstruction is not loaded.reconstruction:
            self._palette = Palette(loaded.reconstruction) if loaded else None
        return self._palette

    def points(self) -> Coloured | None:
        palette = self.palette()
        return palette.points(self.look, self._segmenting.points, self.phi, self._document.parts) if palette else None

    def pixels(self) -> Coloured | None:
        found = self._segmenting.pixels
        return veil(self.look, found, self.phi, self._document.parts) if found and self.look.uses_phi else None

    @property
    def remark(self) -> str:
        """Whose the concepts are, or what to do to get some."""
        segmenting, site, source = self._segmenting, self._site, self._segmenting.inputs.source
        found = segmenting.pixels if site.through else segmenting.points
        if found and found.source:
            if not self.look.uses_phi:
                return ""
            whose = ", and darker where painted" * (self._is_painted and self.look is Look.CONCEPT and not site.through)
            names = (
                [part.name for each in source.unlearned if (part := self._document.parts.get(each))] if source else []
            )
            return f"From {found.source}{whose}." + (f" Train again for {', '.join(names)}." if names else "")
        if segmenting.is_busy:
            return "Segmenting…"
        if not self._document.parts_of(CONCEPTS):
            return "No concepts yet. Type their names on the Label tab (Ctrl+G)."
        if segmenting.can_start and source:
            return f"Press G to segment it with {source.title}."
        if site.loaded and not site.has_photos:
            return "Its photos are missing, so only paint gives it concepts."
        return segmenting.inputs.problem

    @property
    def _is_painted(self) -> bool:
        return self._scene.shape is not None and any(each.status for each in self._scene.shape.segments.values())
