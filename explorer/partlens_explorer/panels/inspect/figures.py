"""Saves what Inspect shows: the picture as PNG, and the numbers as NPZ."""

from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QTabWidget, QWidget
from superqt import QFlowLayout

from partlens.files import written_whole
from partlens.search.readings import save_arrays
from partlens_explorer.actions import Action
from partlens_explorer.panels.inspect.slots import WORKSPACE
from partlens_explorer.panels.saving import save_as
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import chip, frame
from partlens_explorer.state.inspecting import Inspecting


def figure(shell: Shell, page: QWidget) -> QImage:
    """The 3D view, its legend and the page under it, without the controls between them."""
    swatches = QFlowLayout()
    for swatch in shell.colouring.legend():
        swatches.addWidget(chip(*swatch))
    legend = frame(swatches, "canvas")
    legend.setFixedSize(shell.view.width(), swatches.heightForWidth(shell.view.width()))
    pieces = [widget.grab() for widget in (shell.view, legend, page)]
    image = QImage(pieces[0].width(), sum(piece.height() for piece in pieces), QImage.Format.Format_RGB32)
    image.fill(QColor(shell.theme.colours.panel))
    with QPainter(image) as painter:
        for piece in pieces:
            piece.setDevicePixelRatio(1)
            painter.drawPixmap(QPoint(), piece)
            painter.translate(0, piece.height())
    return image


def install(shell: Shell, inspecting: Inspecting, pages: QTabWidget) -> None:
    def save_figure(path: Path) -> None:
        with written_whole(path) as partial:
            if not figure(shell, pages.currentWidget()).save(str(partial), "PNG"):
                raise OSError(f"{path} could not be written.")
        shell.notices.tell(f"Saved {path}")

    def save_numbers(path: Path) -> None:
        if inspecting.overlay:
            save_arrays(path, inspecting.overlay, inspecting.counterparts)
            shell.notices.tell(f"Saved {path}")

    shell.commands.add(
        Action(
            "save-figure",
            "Save the figure…",
            "Model/inspect",
            "Ctrl+G",
            "Save the 3D view and the page under it as PNG",
            lambda: save_as(shell, "Save the figure", [".png"], save_figure),
            enabled=lambda: shell.workspace == WORKSPACE and shell.scene.item,
        ),
        Action(
            "save-numbers",
            "Save the numbers…",
            "Model/inspect",
            "Ctrl+Shift+G",
            "Save the attention, activations and assignments as NPZ",
            lambda: save_as(shell, "Save the numbers", [".npz"], save_numbers),
            enabled=lambda: shell.workspace == WORKSPACE and shell.colouring.overlay,
        ),
    )
