"""A photo's card in the browser, with its label."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from partlens.project import Item
from partlens_explorer.panels.browser import ItemCard
from partlens_explorer.panels.grid import draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.landmark_tour import Tour

_DOT = 8


class LabelledCard(ItemCard):
    footer_lines = 2.3

    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__(shell)
        self._tour, self._labelling = tour, tour.labelling

    def badges(self, item: Item) -> list[tuple[str, str, object]]:
        return [
            *super().badges(item),
            ("check", self.shell.theme.colours.accent, self._labelling.label_of(item).confirmed),
        ]

    def paint_details(self, painter: QPainter, picture: QRect, footer: QRect, row: int, item: Item) -> None:
        super().paint_details(painter, picture, footer, row, item)
        colours, metrics = self.shell.theme.colours, painter.fontMetrics()
        swatches = [
            part_swatch(each, self.shell.document.parts) for each in self._labelling.label_of(item).concepts[:4]
        ]
        text = ", ".join(swatch.text for swatch in swatches) or "no concept" * bool(self._tour.concepts())
        dots = len(swatches) * (_DOT + 3)
        line = QRect(footer.left(), footer.top() + 4, footer.width(), metrics.height())
        line.adjust(max(line.width() - dots - metrics.horizontalAdvance(text) - 2, 0) // 2, 0, 0, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        for place, swatch in enumerate(swatches):
            painter.setBrush(QColor(swatch.colour))
            painter.drawEllipse(QRectF(line.left() + place * (_DOT + 3), line.center().y() + 1 - _DOT / 2, _DOT, _DOT))
        ink = colours.text if swatches else colours.faint
        draw_text(painter, line.adjusted(dots, 0, 0, 0), text, ink, Qt.AlignmentFlag.AlignLeft)
