"""Small building blocks in the theme's look. Text given to them is always shown as plain text."""

import html
from collections.abc import Mapping
from typing import TypeVar

import qtawesome
from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QElidingLabel

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)
STRETCH = None
Child = QWidget | QLayout | None


def styled(widget: W, role: str) -> W:
    """Give a widget one of the roles in theme.qss."""
    widget.setProperty("role", role)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), role)


def eliding(role: str = "") -> QElidingLabel:
    """A one-line label that shortens its text rather than widen its panel."""
    made = styled(QElidingLabel(), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return made


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading")


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so a person's text goes in escaped."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(text: str, role: str = "") -> QPushButton:
    return styled(QPushButton(text.replace("&", "&&"), autoDefault=False), role)


def action_button(action: QAction, role: str = "", text: str = "") -> QPushButton:
    """A push button that follows an action."""
    made = button(text or action.text(), role)
    made.setToolTip(action.toolTip())
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    made.clicked.connect(action.trigger)
    return made


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton(iconSize=QSize(18, 18), focusPolicy=Qt.FocusPolicy.NoFocus)
    made.setDefaultAction(action)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def choices(name: str, options: Mapping[str, object]) -> QComboBox:
    """A drop-down whose `currentData()` is the chosen option's value. `name` is for screen readers."""
    box = QComboBox(accessibleName=name, minimumContentsLength=6, maxVisibleItems=16)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    fill(box, options)
    return box


def fill(box: QComboBox, options: Mapping[str, object]) -> None:
    """Replace a drop-down's options, keeping the choice if it is still among them."""
    chosen = box.currentData()
    if list(options.items()) == [(box.itemText(place), box.itemData(place)) for place in range(box.count())]:
        return
    with QSignalBlocker(box):
        box.clear()
        for text, value in options.items():
            box.addItem(text, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))
    if box.currentData() != chosen:
        box.currentIndexChanged.emit(box.currentIndex())


def row(*children: Child, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), children, spacing, margin)


def column(*children: Child, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), children, spacing, margin)


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        title = label(name, "muted")
        title.setMinimumHeight(title.fontMetrics().height() + 14)  # level with the text in a field
        layout.addRow(title, field)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = styled(QFrame(), role)
    made.setLayout(layout)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    """A panel that scrolls up and down when its contents do not fit."""
    area = QScrollArea(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    contents = frame(layout)
    contents.setMinimumWidth(1)  # or one long word would push the rest out of sight
    area.setWidget(contents)
    contents.setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Delete the layout's widgets."""
    while taken := layout.takeAt(0):
        if widget := taken.widget():
            widget.hide()
            widget.deleteLater()


def dot(colour: str) -> QIcon:
    """A round swatch, which keeps its colour in a selected row."""
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(5, 5, 22, 22)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def chip(text: str, colour: str) -> QWidget:
    """An entry of a legend."""
    mark = QLabel()
    if colour:
        mark.setPixmap(dot(colour).pixmap(14))
    return frame(row(mark, label(text), STRETCH, spacing=4))


def count(number: int, noun: str) -> str:
    """
    >>> count(1, "item"), count(1200, "item")
    ('1 item', '1,200 items')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Bar(QWidget):
    """A bar from zero to `value`, on a scale from `low` to `high`."""

    def __init__(self, value: float, low: float, high: float, colour: str) -> None:
        super().__init__()
        self._ends = sorted((end - low) / (high - low or 1) for end in (0, value))
        self._colour = QColor(colour)

    def sizeHint(self) -> QSize:
        return QSize(60, 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right = (end * (self.width() - 1) for end in self._ends)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._colour)
            painter.drawRoundedRect(QRectF(left, self.height() / 2 - 5, max(right - left, 1), 10), 3, 3)


class EmptyState(QWidget):
    """Stands in for an empty panel, and says what to do next."""

    def __init__(self, icon: str, title: str, text: str, *below: Child) -> None:
        super().__init__()
        picture = qtawesome.IconWidget(f"mdi6.{icon}", size=QSize(44, 44))
        picture.setEnabled(False)
        self.title, self.text = label(title, "title", wrap=True), label(text, "muted", wrap=True)
        for each in (picture, self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(STRETCH, picture, self.title, self.text, *below, STRETCH, spacing=10, margin=24))

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)


def _filled(layout: B, children: tuple[Child, ...], spacing: int, margin: int) -> B:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for child in children:
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QLayout):
            layout.addLayout(child)
        else:
            layout.addWidget(child)
    return layout
