"""The crops of the photos that see the clicked point."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from partlens.project import Item
from partlens_explorer.panels.grid import Card, Grid, draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, count, eliding, heading, label
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.landmark_crops import Crop
from partlens_explorer.state.landmark_tour import Tour
from partlens_explorer.viewport.overlay import paint_ring


class CropCard(Card):
    footer_lines = 0.9

    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__(shell)
        self._crops = tour.crops

    def picture(self, item: Item) -> QImage | None:
        crop = self._crop(item)
        return crop.image if crop else None

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        if (crop := self._crop(item)) and not crop.image.isNull():
            at = QPointF(crop.place[0] * picture.width(), crop.place[1] * picture.height()) + picture.topLeft()
            paint_ring(painter, at, QColor(self.shell.theme.colours.accent), QColor("white"), 8)
        font = painter.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        draw_text(painter, footer.adjusted(-3, 0, 3, 3), item.name, self.shell.theme.colours.muted, place)

    def _crop(self, item: Item) -> Crop | None:
        width = round(self.size.width() * self.shell.devicePixelRatioF())
        return self._crops.get(item.name, (width, round(width * self.shell.thumbnails.tallness)))


class PointPanel(QWidget):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__()
        self._shell, self._tour = shell, tour
        self.title, self.concept = heading(""), eliding()
        self._advice = label("Click a point to see crops of the photos that see it.", "muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.grid = Grid(shell, CropCard(shell, tour), least_width=94)
        self.grid.setMinimumHeight(110)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        text = column(self.title, self.concept, self._advice, spacing=3)
        text.setContentsMargins(12, 0, 12, 0)
        layout = column(text, self.grid, spacing=2)
        layout.setStretch(1, 1)
        layout.addStretch(0)
        self.grid.setViewportMargins(7, 0, 0, 0)
        self.setLayout(layout)
        self.grid.clicked.connect(lambda: tour.site.look_through())
        tour.crops.listed.connect(self._list)
        tour.crops.ready.connect(self.grid.viewport().update)
        tour.looks.changed.connect(self._describe)
        tour.site.changed.connect(self._mark)
        self._list()

    def _list(self) -> None:
        self.grid.show_names(list(self._tour.crops.sightings))
        self.grid.scrollToTop()
        self._mark()
        self._describe()

    def _mark(self) -> None:
        names, photo = list(self._tour.crops.sightings), self._shell.photo.item
        is_shown = photo and self._tour.site.through and photo.name in names
        self.grid.mark(names.index(photo.name) if photo and is_shown else None, reveal=False)

    def _describe(self) -> None:
        point, found, photos = self._tour.site.point, self._tour.segmenting.points, len(self._tour.crops.sightings)
        self.title.setText(("A point's photos" if point is None else f"The point, in {count(photos, 'photo')}").upper())
        self._advice.setVisible(point is None)
        self.grid.setVisible(point is not None)
        text = ""
        if point is not None and found and (found.source or found.painted[point]):
            place = found.labels[point]
            name = part_swatch(found.concepts[place], self._shell.document.parts).text if place >= 0 else "no concept"
            sure = f", {found.confidence[point]:.0%} sure" * int(place >= 0)
            sure += " (under φ)" * bool(sure and found.confidence[point] <= self._tour.looks.phi)
            text = (
                f"Painted as {name}"
                if found.painted[point]
                else f"{found.source[0].upper()}{found.source[1:]} says {name}{sure}"
            )
        self.concept.setText(text)
        self.concept.setVisible(bool(text))
