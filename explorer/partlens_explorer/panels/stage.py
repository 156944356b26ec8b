"""The middle of the window: the 3D view between its tools and its legend."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget

from partlens_explorer.actions import Action
from partlens_explorer.panels.legend import Legend
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.welcome import Welcome
from partlens_explorer.panels.widgets import STRETCH, column, frame, row, tool_button
from partlens_explorer.state.colouring import ColourMode

_TIPS = {
    ColourMode.REAL: "Show the object's own colours",
    ColourMode.SEGMENT: "Give each segment a colour",
    ColourMode.PART: "Colour by part; suggestions are paler",
    ColourMode.SLOT: "Colour by the model's slot that wins each point",
    ColourMode.PROTOTYPE: "Colour by the part that the model sees",
}


class Stage(QStackedWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._with_mesh = False
        self._add_actions()
        commands = shell.commands
        shell.tool_bar.setIconSize(QSize(18, 18))
        top = row(
            frame(row(shell.tool_bar)),
            *(tool_button(commands[name]) for name in ("mesh", "frame")),
            spacing=1,
            margin=3,
        )
        top.setStretch(0, 1)
        for mode in _TIPS:
            shell.colour_switch.addWidget(tool_button(commands[f"colour-{mode.name.lower()}"]))
        self.legend = Legend()
        bottom = column(row(frame(shell.colour_switch, "switch"), STRETCH), self.legend, spacing=4)
        bottom.setContentsMargins(10, 6, 10, 0)
        self._viewer = frame(column(frame(top, "topbar"), shell.view, frame(bottom, "bottombar"), spacing=0))

        self._empty = Welcome(
            shell,
            "cube-scan",
            "Drop shapes or photos here",
            "Meshes, scans, photos, reconstructions and whole data sets, as files or folders.",
        )
        self.addWidget(self._viewer)
        self.addWidget(self._empty)

        shell.scene.opened.connect(self._show_shape)
        shell.scene.selection_changed.connect(lambda: shell.view.set_selection(shell.scene.selection))
        shell.colouring.changed.connect(self._show_colours)
        shell.theme.changed.connect(self._show_theme)
        self._show_theme()
        self._show_shape()

    def _add_actions(self) -> None:
        shell = self._shell
        shell.commands.add(
            *(
                Action(
                    f"colour-{mode.name.lower()}",
                    f"Colour by {mode.value.lower()}" if mode is not ColourMode.REAL else "Real colours",
                    "View/colours",
                    f"Alt+{number}",
                    tip,
                    partial(shell.colouring.set_mode, mode),
                    checked=partial(lambda mode: shell.colouring.mode is mode, mode),
                )
                for number, (mode, tip) in enumerate(_TIPS.items(), 1)
            ),
            Action("next-colours", "Next colouring", "View/colours", "C", "Go through the colourings", self._next_mode),
            Action(
                "frame",
                "Frame the selection",
                "View/picture",
                "F",
                "Fill the view with the selection, or with the whole item",
                lambda: shell.view.frame(shell.scene.selection),
                "fit-to-screen-outline",
                enabled=lambda: shell.scene.shape,
            ),
            Action(
                "mesh",
                "Source mesh",
                "View/picture",
                "W",
                "Show the mesh that the points were sampled from",
                self._toggle_mesh,
                "vector-triangle",
                enabled=lambda: shell.scene.item and shell.scene.item.has_mesh,
                checked=lambda: self._with_mesh,
            ),
        )
        for mode in _TIPS:
            shell.commands[f"colour-{mode.name.lower()}"].setIconText(mode.value)

    def _next_mode(self) -> None:
        modes, colouring = list(_TIPS), self._shell.colouring
        colouring.set_mode(dict(pairwise(modes)).get(colouring.mode, modes[0]))

    def _toggle_mesh(self) -> None:
        self._with_mesh = not self._with_mesh
        self._show_mesh()

    def _show_mesh(self) -> None:
        shell, item = self._shell, self._shell.scene.item
        with shell.notices.reporting():
            mesh = shell.project.mesh(item) if item and self._with_mesh else None
            if item and mesh:
                shell.view.set_mesh(shell.project.cloud(item).upright(item.orientation, mesh.vertices), mesh.faces)
            else:
                shell.view.set_mesh(None)

    def _show_shape(self) -> None:
        shape = self._shell.scene.shape
        self.setCurrentWidget(self._viewer if shape else self._empty)
        self._shell.view.show_cloud(shape.points if shape else np.empty((0, 3), np.float32))
        self._show_colours()
        self._show_mesh()

    def _show_colours(self) -> None:
        colouring = self._shell.colouring
        if self._shell.scene.shape is None:
            return
        self._shell.view.set_colours(colouring.colours())
        self.legend.explain(colouring.legend(), colouring.remark)

    def _show_theme(self) -> None:
        self._shell.view.set_background(self._shell.theme.colours.canvas)
