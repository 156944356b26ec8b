"""The open photo."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from partlens.errors import PartlensError
from partlens.project import Item
from partlens.project.photos import Photo, photo_bytes, photo_of
from partlens_explorer.state.document import Document
from partlens_explorer.state.pictures import photo_image


class OpenPhoto(QObject):
    opened = Signal()  # `image` has other pixels, or none
    item_changed = Signal()  # anything about the photo, such as a caption; also follows `opened`

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.photo: Photo | None = None
        self.image: QImage | None = None
        self.problem = ""  # why an open photo has no image
        document.items_changed.connect(self._notice)

    @property
    def item(self) -> Item | None:
        return self.photo.item if self.photo else None

    def open(self, item: int | str | None) -> None:
        """Show the photo with this id or name. Asking for the one that is shown does nothing."""
        if item not in ((self.photo.item.id, self.photo.item.name) if self.photo else (None,)):
            project = self._document.project
            with self._document.notices.reporting():
                self._load(None if item is None else photo_of(project, project.item(item)))

    def _load(self, photo: Photo | None) -> None:
        self.photo, self.image, self.problem = photo, None, ""
        try:
            self.image = photo_image(photo_bytes(self._document.project, photo)) if photo else None
        except PartlensError as error:  # its captions can still be worked on
            self.problem = str(error)
        self.opened.emit()
        self.item_changed.emit()

    def _notice(self, items: list[Item]) -> None:
        before = self.item
        if before and (item := next((item for item in items if item.id == before.id), None)):
            self.photo = photo_of(self._document.project, item)
            if item.content == before.content:
                self.item_changed.emit()
            else:
                self._load(self.photo)
