"""The legend under a view."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QLabel
from superqt import QFlowLayout

from partlens_explorer.panels.widgets import chip, clear, label
from partlens_explorer.state.colouring import Swatch


class Legend(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.flow = QFlowLayout()
        self.flow.setHorizontalSpacing(10)
        self.flow.setVerticalSpacing(2)
        self.flow.setContentsMargins(4, 0, 0, 0)
        self.setLayout(self.flow)
        self.set_lines(2)
        self._colours: list[str] = []
        self._remark = ""
        self._texts: list[QLabel] = []

    def set_lines(self, lines: int) -> None:
        """A fixed height, so that the picture does not jump as the legend changes."""
        self.setFixedHeight(lines * (self.fontMetrics().height() + 3))

    def explain(self, swatches: Sequence[Swatch], remark: str = "") -> None:
        colours = [swatch.colour for swatch in swatches]
        if (colours, remark) != (self._colours, self._remark):
            self._colours, self._remark, self._texts = colours, remark, []
            clear(self.flow)
            if remark:
                self.flow.addWidget(label(remark, "muted"))
            for swatch in swatches:
                self.flow.addWidget(entry := chip(*swatch))
                self._texts.append(entry.findChildren(QLabel)[-1])
        for text, swatch in zip(self._texts, swatches, strict=True):
            text.setText(swatch.text)
