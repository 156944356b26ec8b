"""The tab that says what a search hit shows, and where in 3D."""

from PySide6.QtWidgets import QWidget

from partlens_explorer.panels.landmarks.crops import PointPanel
from partlens_explorer.panels.landmarks.words import LabelWords
from partlens_explorer.panels.photo_strip import PhotoStrip
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, column, count, eliding, label, scrolling
from partlens_explorer.state.landmark_tour import Tour


class PlaceTab(QWidget):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__()
        self._shell, self._site = shell, tour.site
        self._title, self.where = eliding("title"), label(role="muted", wrap=True)
        self.picture, self.point = PhotoStrip(shell, 1), PointPanel(shell, tour)
        upper = scrolling(column(self._title, self.where, self.picture, LabelWords(shell, tour), STRETCH, margin=12))
        self.setLayout(column(upper, self.point, spacing=0))
        self.picture.clicked.connect(lambda: tour.site.look_through())
        for signal in (tour.site.changed, tour.site.point_picked):
            signal.connect(self._show)

    def _show(self) -> None:
        site, photo, seen = self._site, self._shell.photo.item, self._site.seen
        self._title.setText(photo.name if photo else "No photo is open")
        if site.chosen and seen:
            self.where.setText(f"It sees {count(len(seen.points), 'point')} of {site.chosen.item.name}.")
        else:
            self.where.setText("" if site.is_reading or not photo else "It is in no reconstruction.")
        self.picture.show_items([photo.id] if photo and not site.through else [])
        self.point.setVisible(site.point is not None)
