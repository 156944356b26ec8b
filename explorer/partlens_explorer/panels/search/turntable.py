"""The open shape, turning: for an audience, or saved as an animation."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QElapsedTimer, QTimer

from partlens.cloud import per_point
from partlens.shapes.turntable import FORMATS
from partlens.worker.requests import SaveTurntable
from partlens_explorer.actions import Action
from partlens_explorer.panels.saving import save_as
from partlens_explorer.panels.search.presentation import Showcase
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.colouring import UNNAMED, part_swatch, rgb
from partlens_explorer.state.searching import Searching
from partlens_explorer.viewport import CloudView

_DEGREES_A_SECOND = 24
_FRAME_MS = 33


class Turntable(Showcase):
    view: CloudView

    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__(shell, searching)
        self.view, self._by_part = CloudView(), False
        self.view.set_background(shell.theme.colours.canvas)
        self._turning, self._clock = QTimer(self.view, interval=_FRAME_MS), QElapsedTimer()
        self._turning.timeout.connect(self._turn)
        self._toggle_turning()

    def keys(self) -> dict[str, tuple[str, Callable[[], object]]]:
        return {"F2": ("real or part colours", self._toggle_colours), "F3": ("stop or turn", self._toggle_turning)}

    def show_item(self) -> None:
        shape = self.shell.scene.shape
        self.view.show_cloud(shape.points if shape else np.empty((0, 3), np.float32), keep_camera=True)
        self._show_colours()

    def close(self) -> None:
        self._turning.stop()
        self.view.close()

    def _toggle_colours(self) -> None:
        self._by_part = not self._by_part
        self._show_colours()

    def _toggle_turning(self) -> None:
        self._clock.start()
        if self._turning.isActive():
            self._turning.stop()
        else:
            self._turning.start()

    def _turn(self) -> None:
        self.view.look_from(self.view.viewpoint.orbited(_DEGREES_A_SECOND * self._clock.restart() / 1000, 0))

    def _show_colours(self) -> None:
        shape, parts = self.shell.scene.shape, self.shell.document.parts
        if shape and shape.colours is not None and not self._by_part:
            self.view.set_colours(shape.colours)
        elif shape:
            table = {each.id: rgb(part_swatch(each.part, parts).colour) for each in shape.segments.values()}
            self.view.set_colours(per_point(shape.point_segments, table, rgb(UNNAMED), np.uint8))


def turntable_action(shell: Shell) -> Action:
    def save(path: Path) -> None:
        if item := shell.scene.item:
            request = SaveTurntable(shell.project.root, item.id, path)
            shell.jobs.start(request, "Drawing the turntable", lambda _: shell.notices.tell(f"Saved {path}"))

    return Action(
        "save-turntable",
        "Save a turntable animation…",
        "Model/search",
        "Shift+F11",
        "Save the open shape, turning, as GIF or WebP",
        lambda: save_as(shell, "Save the animation", list(FORMATS), save),
        enabled=lambda: shell.scene.item,
    )
