"""A text as words that carry their parts' colours."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from partlens_explorer.panels.pointable import Pointable
from partlens_explorer.theme import Theme

_PADDING, _GAP = 4, 3


class WordLine(Pointable):
    slack = _GAP

    def __init__(self, theme: Theme, pixels: int = 14) -> None:
        super().__init__()
        self._theme = theme
        self.words: Sequence[tuple[str, str | None]] = []
        self.strengths: Sequence[float] | None = None
        font, policy = self.font(), QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        font.setPixelSize(pixels)
        policy.setHeightForWidth(True)
        self.setFont(font)
        self.setSizePolicy(policy)

    def show_words(self, words: Sequence[tuple[str, str | None]], strengths: Sequence[float] | None = None) -> None:
        """Each word has its part's colour, or None. With `strengths`, the weak ones fade."""
        self.words, self.strengths = words, strengths
        self.setAccessibleName(" ".join(word for word, _ in words))
        self.updateGeometry()
        self.update()

    def line_height(self) -> int:
        return self.fontMetrics().height() + 2 * _PADDING + _GAP

    def boxes(self, width: int | None = None) -> list[QRectF]:
        metrics, boxes, x, y = self.fontMetrics(), [], 0.0, 0.0
        height = metrics.height() + 2 * _PADDING
        for word, _ in self.words:
            length = metrics.horizontalAdvance(word) + 2 * _PADDING
            if x and x + length > (width or self.width()):
                x, y = 0, y + height + _GAP
            boxes.append(QRectF(x, y, length, height))
            x += length + _GAP
        return boxes

    def heightForWidth(self, width: int) -> int:
        return round(max((box.bottom() for box in self.boxes(width)), default=0))

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, ((word, colour), box) in enumerate(zip(self.words, self.boxes(), strict=True)):
                painter.setOpacity(1 if self.strengths is None else 0.22 + 0.78 * self.strengths[number])
                if colour:
                    tint = QColor(colour)
                    painter.fillRect(QRectF(box.left(), box.bottom() - 3, box.width(), 3), tint)
                    tint.setAlpha(56)
                    painter.fillRect(box, tint)
                painter.setPen(QColor(self._theme.colours.text if colour else self._theme.colours.muted))
                painter.drawText(box.translated(0, -1), Qt.AlignmentFlag.AlignCenter, word)
