"""The photos' labels, what a digit would label, and the browser's filters by them."""

from collections import defaultdict
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from partlens.landmarks.concepts import concepts_in
from partlens.landmarks.labelling import PhotoLabel, photo_labels
from partlens.project import Item, Part, Project
from partlens.project.photos import WHOLE, photo_of
from partlens_explorer.state import listings
from partlens_explorer.state.catalogue import Condition, Facet, with_ids
from partlens_explorer.state.document import Document
from partlens_explorer.state.landmark_site import Site
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene

NO_CONCEPT, SEVERAL = "none", "several"  # a concept's id has a slash
_KEPT = 5000


class Target(Enum):
    NOTHING = auto()
    PHOTO = auto()
    SELECTION = auto()


class Labelling:
    def __init__(self, document: Document, scene: Scene, photo: OpenPhoto, site: Site) -> None:
        self._document, self._scene, self._photo, self._site = document, scene, photo, site
        self._labels: dict[Item, PhotoLabel] = {}
        self._parts = document.parts

    @property
    def target(self) -> Target:
        """Selected points come first. A photo is labelled only while it is in sight."""
        if self._scene.selection is not None:
            return Target.SELECTION
        return Target.PHOTO if self._site.through and self._photo.item else Target.NOTHING

    def label_of(self, item: Item) -> PhotoLabel:
        """Quick enough to call while painting."""
        if self._parts is not self._document.parts or len(self._labels) > _KEPT:
            self._labels, self._parts = {}, self._document.parts
        if item not in self._labels:  # an item's revision is part of it
            project = self._document.project
            self._labels[item] = photo_labels(project, [photo_of(project, item)])[item.id]
        return self._labels[item]

    def texts_of(self, item: Item) -> list[tuple[str, str]]:
        """Those that its label is read from, each with its source."""
        project = self._document.project
        captions = [(caption.text, "caption") for caption in project.captions(item)]
        return [*captions, *((text, "category") for text in photo_of(project, item).categories[-1:])]

    def give(self, concept: Part | None) -> bool:
        """Paint lets go of the selection, so that the next digit cannot land on it by surprise."""
        concept_id, name = (concept.id, concept.name) if concept else (None, "no concept")
        item, photo = self._scene.item, self._photo.item
        if item and self._scene.selection is not None:
            rows = np.flatnonzero(self._scene.selection)
            summary = f"Paint {len(rows):,} points of {item.name} as {name}"
            if self._document.edit(summary, lambda edit: edit.label_points(item, rows, concept_id)):
                self._scene.select(None)
        elif self.target is Target.PHOTO and photo:
            self._document.edit(f"Label {photo.name} as {name}", lambda edit: edit.label(photo, [WHOLE], concept_id))
        else:
            self._document.notices.tell("Select points first (B, L or P), or press T to label the open photo.")
        return True

    @property
    def can_take_back(self) -> bool:
        photo = self._photo.item
        if self.target is Target.PHOTO and photo:
            return self.label_of(photo).confirmed
        return self.target is Target.SELECTION

    def take_back(self) -> None:
        """Erase the selection's paint, or let the photo's words decide again."""
        shape, photo = self._scene.shape, self._photo.item
        if shape and self._scene.selection is not None:
            painted = shape.mask_of(each.id for each in shape.segments.values() if each.status)
            rows = np.flatnonzero(self._scene.selection & painted)
            if not len(rows):
                self._document.notices.tell("None of the selected points is painted.")
            elif self._document.edit(
                f"Erase the paint of {len(rows):,} points of {shape.item.name}",
                lambda edit: edit.unlabel(shape.item, [edit.move_points(shape.item, rows)]),
            ):
                self._scene.select(None)
        elif photo:
            self._document.edit(f"Label {photo.name} by its words again", lambda edit: edit.unlabel(photo, [WHOLE]))


def photos_by_concept(project: Project) -> dict[str, list[int]]:
    """Also under NO_CONCEPT and SEVERAL."""
    photos = defaultdict(list)
    for item, label in photo_labels(project).items():
        for key in label.concepts or [NO_CONCEPT]:
            photos[key].append(item)
        if len(label.concepts) > 1:
            photos[SEVERAL].append(item)
    return photos


def _concepts(project: Project) -> dict[str, object]:
    named = {concept.name: concept.id for concept in concepts_in(project)}
    return {**named, "No concept": NO_CONCEPT, "Several concepts": SEVERAL}


def _landmarks(project: Project) -> dict[str, object]:
    query = "SELECT DISTINCT landmark FROM photos ORDER BY length(landmark) * (landmark GLOB '[0-9]*'), landmark"
    return {name or "(none)": name for (name,) in project.database.execute(query)}


def _of_landmark(project: Project, landmark: str) -> Condition:
    return "id IN (SELECT item FROM photos WHERE landmark = ?)", [landmark]


_IN_3D = "EXISTS (SELECT 1 FROM views WHERE photo = items.id)"
LISTING = replace(
    listings.PHOTOS,
    statuses={
        "Confirmed label": "EXISTS (SELECT 1 FROM segments WHERE segments.item = items.id AND status IS NOT NULL)",
        "In a reconstruction": _IN_3D,
        "In no reconstruction": f"NOT {_IN_3D}",
        **listings.PHOTOS.statuses,
    },
    facets=(
        Facet("Concept", _concepts, lambda project, concept: with_ids(photos_by_concept(project)[concept])),
        Facet("Landmark", _landmarks, _of_landmark),
    ),
)
