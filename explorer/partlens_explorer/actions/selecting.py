"""The selection tools, and what can be done with a selection besides labelling it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from partlens.shapes.regrouping import merge, split_automatically, split_off
from partlens_explorer.actions.registry import Action
from partlens_explorer.state.arrangement import Arrangement
from partlens_explorer.state.document import Document
from partlens_explorer.state.scene import Scene
from partlens_explorer.state.selecting import Combine, Selecting, Tool

_TOOLS = {
    Tool.CLICK: ("Click", "V", "Click a segment, or double-click its whole part", "cursor-default-outline"),
    Tool.SMART: ("Smart click", "S", "Click a whole part, whatever its segments are", "creation-outline"),
    Tool.BOX: ("Box", "B", "Drag a box around points", "select"),
    Tool.LASSO: ("Lasso", "L", "Draw a line around points", "lasso"),
    Tool.BRUSH: ("Brush", "P", "Paint over points", "brush"),
}
_MODES = {
    Combine.ADD: ("Add", "+ | =", "Keep adding to the selection, as when Shift is held", "plus-box-outline"),
    Combine.SUBTRACT: ("Subtract", "-", "Keep taking from the selection, as when Ctrl is held", "minus-box-outline"),
}


def tool_actions(scene: Scene, selecting: Selecting) -> list[Action]:
    def has_shape() -> bool:
        return scene.shape is not None

    def has_selection() -> bool:
        return scene.selection is not None

    return [
        *(
            Action(
                f"tool-{tool.name.lower()}",
                title,
                "Select/tools",
                keys,
                tip,
                partial(selecting.set_tool, tool),
                icon,
                checked=partial(lambda tool: selecting.tool is tool, tool),
            )
            for tool, (title, keys, tip, icon) in _TOOLS.items()
        ),
        *(
            Action(
                f"select-{mode.name.lower()}",
                title,
                "Select/modes",
                keys,
                tip,
                partial(selecting.toggle_mode, mode),
                icon,
                checked=partial(lambda mode: selecting.mode is mode, mode),
            )
            for mode, (title, keys, tip, icon) in _MODES.items()
        ),
        Action(
            "select-through",
            "All the way through",
            "Select/modes",
            "X",
            "Let the box, lasso and brush take covered points too",
            selecting.toggle_through,
            "layers-triple-outline",
            checked=lambda: selecting.through,
        ),
        *(
            Action(
                f"brush-{word}",
                f"{word.capitalize()} brush",
                "Select/modes",
                keys,
                f"Make the brush {word}",
                partial(selecting.scale_brush, factor),
                enabled=lambda: selecting.tool is Tool.BRUSH,
            )
            for word, keys, factor in (("smaller", "[", 0.8), ("larger", "]", 1.25))
        ),
        Action(
            "select-all",
            "Select all",
            "Select/more",
            "Ctrl+A",
            "Select every point that is not hidden or locked",
            selecting.select_all,
            enabled=has_shape,
        ),
        Action(
            "invert",
            "Invert selection",
            "Select/more",
            "Ctrl+I",
            "Select the points that are not selected",
            selecting.invert,
            "select-inverse",
            has_shape,
        ),
        Action(
            "whole-part",
            "Select the whole part",
            "Select/more",
            "Shift+V",
            "Select every segment that has the selection's part",
            selecting.grow_to_parts,
            enabled=has_selection,
        ),
        Action(
            "mirror-twin",
            "Add the mirror twin",
            "Select/more",
            "M",
            "Also select the same piece on the shape's other side",
            selecting.add_twin,
            "flip-horizontal",
            has_selection,
        ),
    ]


def arrangement_actions(scene: Scene, arrangement: Arrangement, frame_all: Callable[[], None]) -> list[Action]:
    def has_selection() -> bool:
        return scene.selection is not None

    def explode() -> None:
        arrangement.toggle_exploded()
        frame_all()

    return [
        Action(
            "hide",
            "Hide the selection",
            "View/hiding",
            "H",
            "Hide the selected points, which also keeps them from changing",
            arrangement.hide_selection,
            "eye-off-outline",
            has_selection,
        ),
        Action(
            "isolate",
            "Isolate the selection",
            "View/hiding",
            "Shift+H",
            "Hide everything but the selected points",
            arrangement.isolate_selection,
            "image-filter-center-focus",
            has_selection,
        ),
        Action(
            "show-all",
            "Show everything",
            "View/hiding",
            "Alt+H",
            "Bring back the hidden points",
            arrangement.show_all,
            "eye-outline",
            lambda: arrangement.hidden is not None,
        ),
        Action(
            "lock",
            "Lock the selection",
            "View/hiding",
            "K",
            "Keep the selected points from being selected or changed",
            arrangement.lock_selection,
            "lock-outline",
            has_selection,
        ),
        Action(
            "unlock-all",
            "Unlock everything",
            "View/hiding",
            "Alt+K",
            "Let the locked points be selected again",
            arrangement.unlock_all,
            "lock-open-variant-outline",
            lambda: arrangement.locked is not None,
        ),
        Action(
            "explode",
            "Exploded view",
            "View/hiding",
            "E",
            "Pull the segments apart, to reach what they cover",
            explode,
            "arrow-expand-all",
            lambda: scene.shape and (arrangement.exploded or len(scene.shape.segments) > 1),
            lambda: arrangement.exploded,
        ),
    ]


def regrouping_actions(document: Document, scene: Scene, arrangement: Arrangement) -> list[Action]:
    def regroup(summary: str, change: Callable[..., None]) -> None:
        if shape := scene.shape:
            rows = np.flatnonzero(arrangement.free_points() if scene.selection is None else scene.selection)
            document.edit(
                f"{summary} of {shape.item.name}", lambda edit: change(edit, shape.item, shape.point_segments, rows)
            )

    def split_by_form() -> None:
        if shape := scene.shape:
            regroup("Split the segments", partial(split_automatically, upright_points=shape.points))

    return [
        Action(
            "split-segment",
            "Split off the selection",
            "Edit/segments",
            "Ctrl+D",
            "Cut the selected points out of their segments, keeping their labels",
            partial(regroup, "Split off points", split_off),
            "content-cut",
            lambda: scene.selection is not None,
        ),
        Action(
            "split-automatically",
            "Split automatically",
            "Edit/segments",
            "Ctrl+Shift+D",
            "Cut the selection, or the whole item, into bars, panels and blocks",
            split_by_form,
            "puzzle-outline",
            lambda: scene.shape,
        ),
        Action(
            "merge-segments",
            "Merge segments",
            "Edit/segments",
            "Ctrl+J",
            "Move the selected points into the segment that holds most of them, and give them its label",
            partial(regroup, "Merge segments", merge),
            "call-merge",
            lambda: scene.selection is not None,
        ),
    ]
