"""Where the person is in a landmark: which reconstruction is open, and whether they look at it or through a camera."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.landmarks.reconstruction import (
    Listed,
    Observations,
    Reconstruction,
    read_reconstruction,
    reconstructions_in,
    reconstructions_of,
    turns_of,
)
from partlens.landmarks.splits import set_unseen
from partlens.project import Item, Project
from partlens_explorer.state.background import Background
from partlens_explorer.state.document import Document
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene, Shape
from partlens_explorer.state.setting import Setting, setting_of


class Loaded(NamedTuple):
    reconstruction: Reconstruction
    setting: Setting
    shape: Shape


class Site(QObject):
    """It reads the scene's reconstructions on another thread, and keeps the open photo's own one open."""

    listed = Signal()
    changed = Signal()  # `chosen`, `through`, `view` or `placed`
    about_to_show = Signal()  # `loaded` is another, and the scene has not heard yet
    located = Signal()  # the 3D view should turn to what the open photo sees
    point_picked = Signal()

    def __init__(self, document: Document, scene: Scene, photo: OpenPhoto, background: Background) -> None:
        super().__init__()
        self._project, self._scene, self._photo, self._background = document.project, scene, photo, background
        self._document = document
        self.reconstructions: list[Listed] = []
        self.unseen: set[str] = set()  # the landmarks that training leaves out
        self.chosen: Listed | None = None  # open, or being read
        self.loaded: Loaded | None = None
        self.view: int | None = None  # the open photo's, in the open reconstruction
        self.point: int | None = None  # the row that was clicked
        self.placed = False  # the open photo's points stand out from the rest
        self.guided = False  # they do so whenever the 3D view is shown
        self._through = False
        scene.load = self.choose
        photo.opened.connect(self._follow_photo)
        document.items_changed.connect(self._notice_items)

    @property
    def through(self) -> bool:
        """Whether the photo is shown, and not the 3D view."""
        return self._through or not self.reconstructions

    @property
    def is_reading(self) -> bool:
        return self._background.is_reading(self)

    @property
    def seen(self) -> Observations | None:
        """The points in the open photo."""
        return None if self.loaded is None or self.view is None else self.loaded.reconstruction.of_view(self.view)

    @property
    def photo_has_place(self) -> bool:
        return self._photo.item is not None and bool(reconstructions_of(self._project, self._photo.item))

    @property
    def has_photos(self) -> bool:
        """Whether any of the reconstruction's photos came with its file."""
        query = "SELECT 1 FROM views JOIN photos ON photos.item = photo WHERE reconstruction = ? AND length LIMIT 1"
        return bool(self.chosen and self._project.database.execute(query, (self.chosen.item.id,)).fetchone())

    @property
    def landmark(self) -> str | None:
        """Of what is shown."""
        shown = self._photo.photo if self.through else self.chosen
        return shown.landmark if shown else None

    def toggle_unseen(self) -> None:
        if (landmark := self.landmark) is not None:
            set_unseen(self._project, landmark, landmark not in self.unseen)
            self._document.refresh()

    def list_again(self) -> None:
        self._background.ask((self, "unseen"), _unseen, self._take_unseen)
        self.reconstructions = reconstructions_in(self._project)
        self.listed.emit()
        if self.chosen is None or all(each.item.id != self.chosen.item.id for each in self.reconstructions):
            self._follow_photo()
            if self.chosen not in self.reconstructions:
                self._load(self.reconstructions[0].item.id if self.reconstructions else None)

    def choose(self, name_or_id: int | str | None) -> None:
        """Show a reconstruction, and open one of its photos, so that the two belong together."""
        item_id = None if name_or_id is None else self._project.item(name_or_id).id
        if all(each.item.id != item_id for each in self.reconstructions):
            return
        if self.loaded is None or self.loaded.shape.item.id != item_id:
            self._load(item_id)
        query = """SELECT photo FROM views JOIN items ON id = photo WHERE reconstruction = ? AND NOT removed
                   ORDER BY photo != ?, position LIMIT 1"""
        own = self._project.database.execute(query, (item_id, self._photo.item.id if self._photo.item else 0))
        for (photo,) in own.fetchall():
            self._photo.open(photo)
        self.leave_photo()

    def step(self, step: int) -> None:
        ids = [each.item.id for each in self.reconstructions]
        if self.chosen and self.chosen.item.id in ids:
            self.choose(ids[(ids.index(self.chosen.item.id) + step) % len(ids)])

    def remove(self) -> None:
        if chosen := self.chosen:
            summary = f"Remove the reconstruction {chosen.item.name}"
            self._document.edit(summary, lambda edit: edit.set_removed(chosen.item, True))

    def look_through(self, view: int | None = None) -> None:
        """One of the open reconstruction's cameras, or else the open photo's."""
        self._through, self.placed = True, False
        if view is not None and self.loaded:
            self._photo.open(int(self.loaded.reconstruction.photos[view]))
        self.changed.emit()

    def leave_photo(self) -> None:
        self._through, self.placed = False, self.guided and self.photo_has_place
        self._notice_view()

    def guide(self, guided: bool) -> None:
        if guided != self.guided:
            self.guided = self.placed = guided
            self._notice_view()

    def show_place(self) -> None:
        """From now on, show in 3D what each opened photo sees. One that has no place there is shown itself."""
        self.placed = True
        self._notice_view()

    def pick(self, row: int | None) -> None:
        self.point = row
        self.point_picked.emit()

    def _load(self, item_id: int | None) -> None:
        chosen = next((each for each in self.reconstructions if each.item.id == item_id), None)
        if self.is_reading and chosen == self.chosen:
            return
        self.chosen = chosen
        self._take(None)
        self._background.ask(self, lambda project: chosen and _read(project, chosen.item), self._take)
        self.changed.emit()

    def _take(self, loaded: Loaded | None) -> None:
        self.loaded, self.view, self.point = loaded, None, None
        self.about_to_show.emit()
        self._scene.show(loaded.shape if loaded else None)
        self._scene.catch_up()
        self.point_picked.emit()
        self._notice_view()

    def _follow_photo(self) -> None:
        photo = self._photo.item
        owners = [each.item.id for each in reconstructions_of(self._project, photo)] if photo else []
        if owners and (self.chosen is None or self.chosen.item.id not in owners):
            self._load(owners[0])
        else:
            self._notice_view()

    def _notice_view(self) -> None:
        photo = self._photo.item
        self.view = self.loaded.reconstruction.view_of(photo.id) if self.loaded and photo else None
        if self.placed:
            self._through = not self.photo_has_place
        self.changed.emit()
        if self.placed and self.view is not None:
            self.located.emit()

    def _take_unseen(self, unseen: set[str]) -> None:
        if unseen != self.unseen:
            self.unseen = unseen
            self.listed.emit()

    def _notice_items(self, items: list[Item]) -> None:
        if not all(item.points for item in items):
            self._background.ask((self, "unseen"), _unseen, self._take_unseen)
        known = {each.item.id for each in self.reconstructions}
        if any(item.points and (item.id in known) == item.removed for item in items):
            self.list_again()
        elif self.loaded and any(item.id == self.loaded.shape.item.id for item in items):
            model = self.loaded.reconstruction
            if not np.array_equal(turns_of(self._project, model.item), model.turns):  # a missing photo came sideways
                self._load(model.item.id)


def _unseen(project: Project) -> set[str]:
    """As `unseen_landmarks` has it, without reading every photo after each edit."""
    query = """SELECT landmark FROM photos JOIN items ON id = item WHERE NOT removed
               GROUP BY landmark HAVING min(split IS 'test')"""
    return {landmark for (landmark,) in project.database.execute(query)}


def _read(project: Project, item: Item) -> Loaded:
    reconstruction = read_reconstruction(project, item)
    setting = setting_of(reconstruction)
    _ = reconstruction.seen, setting.visibility.plates  # or the first click would wait for them
    shape = Shape.of(project, reconstruction.item, setting.visibility.points, reconstruction.cloud.colours)
    return Loaded(reconstruction, setting, shape)
