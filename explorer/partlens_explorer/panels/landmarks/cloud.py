"""The reconstruction in the 3D view, with its cameras and its tools."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from partlens.geometry.viewpoint import Viewpoint
from partlens_explorer.actions import Action
from partlens_explorer.panels.selection_tools import HINTS, camera_actions, fill_tool_bar, held, join_strokes
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, frame, row, tool_button, tooltip
from partlens_explorer.state.landmark_colours import Coloured
from partlens_explorer.state.landmark_tour import Tour
from partlens_explorer.state.selecting import Tool
from partlens_explorer.state.setting import camera_along

TOOLS = ("tool-click", "tool-box", "tool-lasso", "tool-brush")
_TOOL_BAR = (
    TOOLS,
    ("select-add", "select-subtract", "select-through"),
    ("invert", "take-back"),
    ("hide", "isolate", "lock"),
)
_HINTS = HINTS | {Tool.CLICK: "Click a point for its photos · click a camera to look through it"}
_STEP_BACK = 1.25  # from a photo's points, to show what is around them


class CloudPane(QWidget):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__()
        self._shell, self._tour, self._site, view = shell, tour, tour.site, shell.view
        self._add_actions()
        shell.tool_bar.setIconSize(QSize(18, 18))
        fill_tool_bar(shell, shell.tool_bar, _TOOL_BAR)
        buttons = (tool_button(shell.commands[name]) for name in ("cut", "cameras", "frame"))
        through = tool_button(shell.commands["look-through"], with_text=True)
        shell.commands["look-through"].setIconText("Photo")
        top = row(frame(row(shell.tool_bar)), through, *buttons, spacing=1, margin=3)
        top.setStretch(0, 1)
        self.setLayout(column(frame(top, "topbar"), view, spacing=0))

        # Before the arrangement hears of it, which would prepare the points all over again.
        tour.site.about_to_show.connect(self._show_cloud)
        join_strokes(shell, tour.selecting, tour.arrangement, _HINTS)
        shell.scene.selection_changed.connect(lambda: view.set_selection(shell.scene.selection))
        shell.theme.changed.connect(self._show_theme)
        tour.site.changed.connect(lambda: view.mark_camera(tour.site.view))
        tour.site.point_picked.connect(self._mark_point)
        tour.site.located.connect(self._show_place)
        view.clicked.connect(self._click)
        view.double_clicked.connect(self._take_concept)
        view.camera_clicked.connect(tour.site.look_through)
        view.camera_hovered.connect(self._name_camera)
        self._show_theme()

    def show_colours(self) -> Coloured | None:
        shown, seen = self._tour.looks.points(), self._site.seen if self._site.placed else None
        if shown and seen and len(seen.points) and self._site.loaded:
            paper = QColor(self._shell.theme.colours.canvas).lightness()
            colours = shown.colours // 4 + np.uint8(0.75 * paper)
            rows = np.flatnonzero(self._site.loaded.setting.around(seen.points))
            colours[rows] = shown.colours[rows]
            self._shell.view.set_colours(colours)
        elif shown:
            self._shell.view.set_colours(shown.colours)
        return shown

    def _add_actions(self) -> None:
        view = self._shell.view
        records = [
            *camera_actions(view),
            Action(
                "frame",
                "Frame the selection",
                "View/picture",
                "F",
                "Fill the view with the selection or the clicked point, or else with the whole reconstruction",
                self._frame,
                "fit-to-screen-outline",
            ),
            Action(
                "cut",
                "Cut open",
                "View/picture",
                "O",
                "Leave out the near side, to look into an interior",
                lambda: view.set_cut(not view.is_cut),
                "box-cutter",
                checked=lambda: view.is_cut,
            ),
            Action(
                "cameras",
                "Cameras",
                "View/picture",
                "Shift+C",
                "Show or hide the cameras",
                lambda: view.show_cameras(not view.frusta.shown),
                "pyramid",
                checked=lambda: view.frusta.shown,
            ),
        ]
        self._shell.commands.add(*(replace(each, enabled=lambda: not self._site.through) for each in records))

    def _show_cloud(self) -> None:
        if loaded := self._site.loaded:
            self._shell.view.show_cloud(loaded.shape.points, setting=loaded.setting)
        else:
            self._shell.view.show_cloud(np.empty((0, 3), np.float32))

    def _show_theme(self) -> None:
        self._shell.view.set_background(self._shell.theme.colours.canvas)

    def _frame(self) -> None:
        mask = self._shell.scene.selection
        if mask is None and self._site.loaded and self._site.point is not None:
            mask = np.arange(len(self._site.loaded.shape.points)) == self._site.point
        self._shell.view.frame(mask)

    def _show_place(self) -> None:
        view, loaded, seen = self._shell.view, self._site.loaded, self._site.seen
        if loaded and seen and self._site.view is not None:
            mask = np.zeros(len(loaded.shape.points), bool)
            mask[seen.points] = True
            view.look_from(Viewpoint(camera=camera_along(loaded.reconstruction, self._site.view)).orbited(-12, 14))
            view.frame(mask if mask.any() else None, _STEP_BACK)

    def _mark_point(self) -> None:
        loaded, point = self._site.loaded, self._site.point
        views = loaded.reconstruction.of_point(point).views if loaded and point is not None else np.empty(0, np.int32)
        self._shell.view.mark_point(point, views)

    def _click(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        self._tour.click(row, held(modifiers))

    def _take_concept(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        found = self._tour.segmenting.points
        if found and row >= 0 and (labels := found.at(self._tour.looks.phi))[row] >= 0:
            self._tour.selecting.take(np.flatnonzero(labels == labels[row]), held(modifiers))

    def _name_camera(self, view: int | None) -> None:
        loaded = self._site.loaded
        photo = self._shell.project.item(loaded.reconstruction.photos[view]) if loaded and view is not None else None
        self._shell.view.setToolTip(tooltip(photo.name) if photo else "")
