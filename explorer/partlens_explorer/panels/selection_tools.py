"""Joins the 3D view's clicks and strokes to the selection, and fills the tool bar above it."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolBar

from partlens.geometry.selection import Region
from partlens_explorer.actions import Action
from partlens_explorer.actions.selecting import arrangement_actions, regrouping_actions, tool_actions
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import count
from partlens_explorer.state.arrangement import Arrangement
from partlens_explorer.state.selecting import Combine, Selecting, Tool
from partlens_explorer.viewport import CloudView, Drag

DRAGS = {Tool.BOX: Drag.BOX, Tool.LASSO: Drag.LASSO, Tool.BRUSH: Drag.BRUSH}
HINTS = {
    Tool.SMART: "Shift-click what is missing · Ctrl-click what is too much",
    Tool.BOX: "Shift adds · Ctrl subtracts · right-drag turns",
    Tool.LASSO: "Shift adds · Ctrl subtracts · right-drag turns",
    Tool.BRUSH: "Ctrl erases · [ and ] set the size · right-drag turns",
}
_TOOL_BAR = (
    ("tool-click", "tool-smart", "tool-box", "tool-lasso", "tool-brush"),
    ("select-add", "select-subtract", "select-through"),
    ("invert", "mirror-twin"),
    ("split-segment", "merge-segments"),
    ("hide", "isolate", "lock", "explode"),
)
_TURNS = {"left": (-15, 0), "right": (15, 0), "up": (0, -15), "down": (0, 15)}  # degrees


def install(shell: Shell) -> None:
    scene, view = shell.scene, shell.view
    arrangement = Arrangement(shell.document, scene)
    selecting = Selecting(scene, arrangement, shell.notices)
    shell.commands.add(
        *tool_actions(scene, selecting),
        *arrangement_actions(scene, arrangement, view.frame),
        *regrouping_actions(shell.document, scene, arrangement),
        *camera_actions(view),
    )
    fill_tool_bar(shell, shell.tool_bar, _TOOL_BAR)
    view.clicked.connect(lambda row, modifiers: selecting.click(row, held(modifiers)))
    view.double_clicked.connect(lambda row, modifiers: selecting.double_click(row, held(modifiers)))
    join_strokes(shell, selecting, arrangement, HINTS)


def fill_tool_bar(shell: Shell, bar: QToolBar, groups: Sequence[Sequence[str]]) -> None:
    for group in groups:
        if bar.actions():
            bar.addSeparator()
        bar.addActions([shell.commands[name] for name in group])


def join_strokes(shell: Shell, selecting: Selecting, arrangement: Arrangement, hints: Mapping[Tool, str]) -> None:
    view = shell.view

    def take(region: Region, modifiers: Qt.KeyboardModifier, goes_on: bool) -> None:
        selecting.take(view.picker.rows_in(region, selecting.through), held(modifiers), goes_on)

    def show_tool() -> None:
        view.set_drag(DRAGS.get(selecting.tool, Drag.ORBIT), selecting.brush_radius)
        view.set_hint(_hint(selecting, arrangement, hints))

    def show_arrangement() -> None:
        view.arrange(arrangement.positions)
        view.set_locked(arrangement.locked)
        show_tool()

    view.drawn.connect(take)
    shell.escape_handlers.append(view.cancel_drag)
    selecting.changed.connect(show_tool)
    arrangement.changed.connect(show_arrangement)


def held(modifiers: Qt.KeyboardModifier) -> Combine | None:
    if modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
        return Combine.SUBTRACT
    return Combine.ADD if modifiers & Qt.KeyboardModifier.ShiftModifier else None


def _hint(selecting: Selecting, arrangement: Arrangement, hints: Mapping[Tool, str]) -> str:
    """Whatever would make a click or a stroke do something unexpected comes first."""
    states = [
        f"{count(int(np.count_nonzero(mask)), 'point')} {state} ({keys} {remedy})"
        for mask, state, keys, remedy in (
            (arrangement.hidden, "hidden", "Alt+H", "shows"),
            (arrangement.locked, "locked", "Alt+K", "unlocks"),
        )
        if mask is not None
    ]
    if selecting.through and selecting.tool in DRAGS:
        states.append("Selecting all the way through")
    return "\n".join(filter(None, (" · ".join(states), hints.get(selecting.tool))))


def camera_actions(view: CloudView) -> list[Action]:
    def zoom(factor: float) -> None:
        view.look_from(view.viewpoint.zoomed(factor, view.width() / 2, view.height() / 2), moving=True)

    def turn(across: float, down: float) -> None:
        view.look_from(view.viewpoint.orbited(across, down), moving=True)

    return [
        Action("view-home", "Reset the view", "View/camera", "Home", "Look from the front again", view.reset_camera),
        *(
            Action(
                f"turn-{way}", f"Turn {way}", "View/camera", f"Shift+{way}", f"Turn the shape {way}", partial(turn, *by)
            )
            for way, by in _TURNS.items()
        ),
        Action("closer", "Zoom in", "View/camera", "Ctrl++ | Ctrl+=", "Move closer", partial(zoom, 1.25)),
        Action("farther", "Zoom out", "View/camera", "Ctrl+-", "Move away", partial(zoom, 0.8)),
    ]
