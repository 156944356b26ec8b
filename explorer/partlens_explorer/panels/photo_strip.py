"""A few thumbnails in rows. A click opens one."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from partlens.project import Item
from partlens_explorer.panels.grid import draw_fitted
from partlens_explorer.panels.pointable import Pointable
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import tooltip

_GAP = 5


class PhotoStrip(Pointable):
    def __init__(self, shell: Shell, columns: int = 4) -> None:
        super().__init__()
        self._shell, self._columns = shell, columns
        self.items: list[Item] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)
        self.hovered.connect(lambda place: self.setToolTip(tooltip(self.items[place].name) if place >= 0 else ""))
        for signal in (shell.thumbnails.ready, shell.photo.opened):
            signal.connect(self.update)

    def show_items(self, ids: Sequence[int]) -> None:
        self.items = list(map(self._shell.project.item, ids))
        self.updateGeometry()
        self.update()

    def boxes(self, width: int | None = None) -> list[QRectF]:
        step = ((width or self.width()) + _GAP) / self._columns
        size = step - _GAP, (step - _GAP) * self._shell.thumbnails.tallness
        places = (divmod(place, self._columns) for place in range(len(self.items)))
        return [QRectF(across * step, down * (size[1] + _GAP), *size) for down, across in places]

    def heightForWidth(self, width: int) -> int:
        return round(max((box.bottom() for box in self.boxes(width)), default=0))

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, opened = self._shell.theme.colours, self._shell.photo.item
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setBrush(QColor(colours.field))
            for item, box in zip(self.items, self.boxes(), strict=True):
                is_open = opened is not None and item.id == opened.id
                painter.setPen(QPen(QColor(colours.accent), 1.5) if is_open else Qt.PenStyle.NoPen)
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 6, 6)
                draw_fitted(painter, box.adjusted(4, 4, -4, -4), self._shell.thumbnails.get(item))

    def _open(self, place: int) -> None:
        if place >= 0:
            self._shell.pick_item(self.items[place].name)
