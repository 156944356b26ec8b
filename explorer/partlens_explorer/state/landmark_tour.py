"""The state that a landmark window's panels share."""

import numpy as np

from partlens.project import Part
from partlens.project.photos import CONCEPTS
from partlens_explorer.state.arrangement import Arrangement
from partlens_explorer.state.background import Background
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.landmark_crops import Crops
from partlens_explorer.state.landmark_labels import Labelling
from partlens_explorer.state.landmark_looks import Looks
from partlens_explorer.state.landmark_segmenting import Segmenting
from partlens_explorer.state.landmark_site import Site
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene
from partlens_explorer.state.selecting import Combine, Selecting


class Tour:
    def __init__(self, document: Document, scene: Scene, photo: OpenPhoto, jobs: Jobs, background: Background) -> None:
        self._document, self._scene = document, scene
        self.site = Site(document, scene, photo, background)
        self.segmenting = Segmenting(document, scene, photo, self.site, jobs, background)
        self.looks = Looks(document, scene, self.site, self.segmenting)
        self.labelling = Labelling(document, scene, photo, self.site)
        self.crops = Crops(document, self.site, background)
        self.arrangement = Arrangement(document, scene)
        self.selecting = Selecting(scene, self.arrangement, document.notices)
        scene.labels_changed.connect(self.looks.show_concepts)

    def concepts(self) -> list[Part]:
        """In the order of their keys."""
        return self._document.parts_of(CONCEPTS)

    def segment(self) -> None:
        self.segmenting.start()
        self.looks.show_concepts()

    def click(self, row: int, held: Combine | None) -> None:
        """On a point, or with -1 on nothing. A plain click asks for its photos, and a held key selects it."""
        if held and row >= 0:
            self.selecting.take(np.array([row]), held)
        elif row >= 0:
            self.site.pick(row)
        elif not held:
            self.selecting.click(row)
            self.site.pick(None)

    def escape(self) -> bool:
        """Let go of one thing, the most recent kind first, and say whether there was one."""
        if self._scene.selection is not None:
            self._scene.select(None)
        elif self.site.reconstructions and (self.site.through or self.site.placed > self.site.guided):
            self.site.leave_photo()
        elif self.site.point is not None:
            self.site.pick(None)
        else:
            return False
        return True
