"""The open cloud in several colourings at once, all turning with the 3D view."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from partlens.geometry.render import Scene
from partlens.project.runs import LAST_MODEL_FILE, list_runs, run_folder
from partlens.search.readings import SlotOverlay
from partlens.worker.requests import OtherSlots
from partlens_explorer.panels.grid import draw_text
from partlens_explorer.panels.inspect.base import ReadingPage
from partlens_explorer.panels.inspect.slots import pick_slot
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, choices, column, fill, label, row
from partlens_explorer.state.colouring import ColourMode, numbered_colour, rgb
from partlens_explorer.state.heat import heat
from partlens_explorer.state.inspecting import Inspecting

_DEGREES_A_PIXEL = 0.6
_MOST_POINTS = 30_000
_SIZE = 224


class Multiples(QWidget):
    """The cloud is drawn once, in white. Each picture then only looks up the colour of the point at each pixel."""

    clicked = Signal(int)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._shell = shell
        self._overlay: SlotOverlay | None = None
        self.pictures: Sequence[tuple[str, np.ndarray]] = []
        self._last = self._pressed = QPointF()
        shell.view.moved.connect(self.update)

    def show_pictures(self, overlay: SlotOverlay, pictures: Sequence[tuple[str, np.ndarray]]) -> None:
        """A title and the (sampled points, 3) uint8 colours of each."""
        shape = self._shell.scene.shape
        if overlay is not self._overlay and shape:
            rows = slice(None, None, len(shape.points) // _MOST_POINTS + 1)
            points = shape.points[rows]
            self._overlay, self._nearest = overlay, overlay.nearest[rows]
            self._scene = Scene(points, np.full(points.shape, 230, np.uint8), _SIZE)
        self.pictures = pictures
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 100)

    def cells(self) -> list[QRect]:
        count, footer = len(self.pictures), self.fontMetrics().height()

        def side(columns: int) -> int:
            return min(self.width() // columns, self.height() // ceil(count / columns) - footer)

        columns = max(range(1, count + 1), key=side, default=1)
        width, height = self.width() // columns, side(columns) + footer if count else 0
        return [QRect(n % columns * width, n // columns * height, width, height) for n in range(count)]

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.pictures or self._overlay is None:
            return
        rendering = self._scene.render(self._shell.view.viewpoint.camera)
        white, points = np.asarray(rendering.rgba()), rendering.index()
        covered = points >= 0
        light, sampled = white[covered][:, :1] / np.float32(250), self._nearest[points[covered]]
        pixels = np.zeros_like(white)
        pixels[covered, 3] = white[covered, 3]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for (title, colours), cell in zip(self.pictures, self.cells(), strict=True):
                pixels[covered, :3] = np.minimum(colours[sampled] * light, 255)
                side = cell.height() - self.fontMetrics().height()
                image = QImage(pixels.data, _SIZE, _SIZE, QImage.Format.Format_RGBA8888)
                painter.drawImage(QRect(cell.center().x() - side // 2, cell.top(), side, side), image)
                below = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
                draw_text(painter, cell, title, self._shell.theme.colours.muted, below)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view, turn, self._last = self._shell.view, (event.position() - self._last) * _DEGREES_A_PIXEL, event.position()
        view.look_from(view.viewpoint.orbited(turn.x(), turn.y()), moving=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for number, cell in enumerate(self.cells()):
            if cell.contains(event.position().toPoint()) and (event.position() - self._pressed).manhattanLength() < 4:
                self.clicked.emit(number)


class AllSlots(ReadingPage):
    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell, inspecting)
        self.multiples = Multiples(shell)
        self.multiples.clicked.connect(self._open_slot)
        self.set_contents(column(self.multiples, margin=8))

    def draw(self, overlay: SlotOverlay) -> None:
        swatches, arrays = self.shell.colouring.prototype_swatches(overlay), overlay.points
        titles = [f"{slot + 1}: {swatches[weights.argmax()].text}" for slot, weights in enumerate(arrays.assignment)]
        maps = heat(arrays.attention[self.shell.colouring.iteration])
        self.multiples.show_pictures(overlay, list(zip(titles, maps, strict=True)))

    def _open_slot(self, slot: int) -> None:
        self.shell.colouring.set_mode(ColourMode.ATTENTION)
        pick_slot(self.shell, self.inspecting, slot)


class Comparison(ReadingPage):
    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__(shell, inspecting)
        self.multiples, self.other_run = Multiples(shell), choices("The run to compare with", {})
        self.other_run.setMinimumWidth(220)
        self.verdict = label(role="muted")
        self.other: SlotOverlay | None = None
        self._asked: tuple[SlotOverlay, str] | None = None
        top = row(label("With", "muted"), self.other_run, self.verdict, STRETCH)
        self.set_contents(column(top, self.multiples, margin=8, spacing=4))
        self.other_run.activated.connect(self.refresh)

    def draw(self, overlay: SlotOverlay) -> None:
        if self._asked and self._asked[0].run != overlay.run:
            self.other_run.clear()  # another run is active, so the choice starts afresh
        fill(self.other_run, self._others(overlay.run))
        chosen, item = self.other_run.currentData(), self.shell.scene.item
        self.other_run.setEnabled(bool(chosen))
        if chosen and item and self._asked != (overlay, chosen):
            self.other, self._asked = None, (overlay, chosen)
            name, weights = chosen.rsplit("/", 1)
            self.verdict.setText("Reading…")
            request = OtherSlots(self.shell.project.root, item.id, name, weights == "last")
            self.shell.jobs.ask(request, "Reading slots", self._take, self._fail)
        pictures = self._pictures(overlay, f"Run {overlay.run}")
        if not chosen:
            self.verdict.setText("Train another run to compare with.")
        elif self.other:
            pictures += self._pictures(self.other, f"Run {self.other.run}{' at its end' * chosen.endswith('last')}")
            names = [
                np.array([*each.parts, ""])[each.points.chances().argmax(axis=1)] for each in (overlay, self.other)
            ]
            self.verdict.setText(f"They name {np.mean(names[0] == names[1]):.1%} of the points alike.")
        self.multiples.show_pictures(overlay, pictures)

    def _others(self, active: str) -> dict[str, str]:
        options = {}
        with self.shell.notices.reporting():
            for run in reversed(list_runs(self.shell.project)):
                if run.name != active and run.finished:
                    options[f"{run.name} {run.recipe}, best weights"] = f"{run.name}/best"
                if (run_folder(self.shell.project, run.name) / LAST_MODEL_FILE).exists():
                    options[f"{run.name} {run.recipe}, last weights"] = f"{run.name}/last"
        return dict(sorted(options.items(), key=lambda option: option[1].endswith("last")))

    def _pictures(self, overlay: SlotOverlay, title: str) -> list[tuple[str, np.ndarray]]:
        slots = np.array([rgb(numbered_colour(slot)) for slot in range(len(overlay.points.activation))])
        parts = np.array([rgb(swatch.colour) for swatch in self.shell.colouring.prototype_swatches(overlay)])
        return [
            (f"{title}: slots", slots[overlay.points.attention[-1].argmax(axis=0)]),
            (f"{title}: parts", parts[overlay.points.chances().argmax(axis=1)]),
        ]

    def _take(self, other: SlotOverlay) -> None:
        self.other = other
        self.refresh()

    def _fail(self, reason: str) -> None:
        self.verdict.setText("")
        self.shell.notices.warn(reason)
