"""The item's views and a caption, whose patches and words light up with the cloud."""

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QCompleter

from partlens.search.readings import SlotOverlay
from partlens_explorer.panels.inspect.base import ReadingPage
from partlens_explorer.panels.pointable import Pointable
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, choices, column, label, row, scrolling
from partlens_explorer.panels.words import WordLine
from partlens_explorer.state.inspecting import Focus, Inspecting, Modality

_GAP = 6


class Views(Pointable):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The views that the model sees")
        self._images: list[QImage] = []
        self.colours: list[str | None] = []
        self.strengths: np.ndarray | None = None

    def show_views(self, images: np.ndarray, colours: list[str | None], strengths: np.ndarray | None) -> None:
        """Each patch has its prototype's colour, or None."""
        self._images = [
            QImage(each.data, *each.shape[:2], each.strides[0], QImage.Format.Format_RGB888).copy() for each in images
        ]
        self.colours, self.strengths = colours, strengths
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 100)

    def frames(self) -> list[QRectF]:
        count = len(self._images)
        side = min(self.height(), (self.width() + _GAP) // max(count, 1) - _GAP)
        return [QRectF(number * (side + _GAP), 0, side, side) for number in range(count)]

    def boxes(self) -> list[QRectF]:
        side = round((len(self.colours) / max(len(self._images), 1)) ** 0.5)
        return [
            QRectF(
                frame.left() + across * frame.width() / side, down * frame.width() / side, *[frame.width() / side] * 2
            )
            for frame in self.frames()
            for down in range(side)
            for across in range(side)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for image, frame in zip(self._images, self.frames(), strict=True):
                painter.drawImage(frame, image)
            for number, (colour, box) in enumerate(zip(self.colours, self.boxes(), strict=True)):
                strength = None if self.strengths is None else float(self.strengths[number])
                if strength is not None:
                    painter.fillRect(box, QColor(255, 255, 255, round(170 * (1 - strength))))
                if colour or strength is not None:
                    tint = QColor(colour or "#9aa1ab")
                    tint.setAlpha(52 if strength is None else round(120 * strength))
                    painter.fillRect(box.adjusted(0.5, 0.5, -0.5, -0.5), tint)


class CounterpartsPanel(ReadingPage):
    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell, inspecting)
        self.views, self.words = Views(), WordLine(shell.theme)
        self.caption = choices("Caption", {})
        self.caption.setEditable(True)
        self.caption.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.caption.setCompleter(QCompleter(self))  # an empty one, so that typing is never completed
        field = self.caption.lineEdit()
        assert field is not None
        field.setPlaceholderText("Type a caption, then Enter")
        self._note = label(role="small", wrap=True)
        text = column(self.caption, scrolling(column(self.words, STRETCH)), self._note)
        layout = row(self.views, text, margin=10, spacing=12)
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.set_contents(layout)
        self._shown: tuple[list[str], str] | None = None

        field.returnPressed.connect(lambda: inspecting.set_text(field.text()))
        self.caption.textActivated.connect(inspecting.set_text)
        inspecting.focused.connect(self.refresh)
        self._connect(self.views, "views")
        self._connect(self.words, "text")

    def draw(self, overlay: SlotOverlay) -> None:
        inspecting, counterparts = self.inspecting, self.inspecting.counterparts
        if self._shown != (shown := (inspecting.captions, inspecting.text)):
            self._shown = shown
            with QSignalBlocker(self.caption):
                self.caption.clear()
                self.caption.addItems(inspecting.captions)
                self.caption.setEditText(inspecting.text)
            if field := self.caption.lineEdit():
                field.home(False)
        hint = "Point at a slot, point, patch or word to light up its counterparts. Click to keep it."
        self._note.setText(inspecting.problem or (hint if counterparts else "Reading the views and the caption…"))
        if counterparts is None:
            self.views.show_views(np.empty(0), [], None)
            self.words.show_words([])
            return
        colours = [*(swatch.colour for swatch in self.shell.colouring.prototype_swatches(overlay)[:-1]), None]
        iteration = self.shell.colouring.iteration
        of_patches, of_words = (
            [colours[place] for place in arrays.chances(iteration).argmax(axis=1)]
            for arrays in (counterparts.views, counterparts.text)
        )
        self.views.show_views(counterparts.images, of_patches, inspecting.strengths("views"))
        strengths = inspecting.strengths("text")
        self.words.show_words(
            list(zip(counterparts.words, of_words, strict=True)), None if strengths is None else strengths.tolist()
        )

    def _connect(self, widget: Pointable, modality: Modality) -> None:
        widget.hovered.connect(lambda number: self.inspecting.hover(Focus(modality, number) if number >= 0 else None))
        widget.clicked.connect(lambda number: self.inspecting.pick(Focus(modality, number) if number >= 0 else None))
