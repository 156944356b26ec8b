"""The tool in hand, and what each click or stroke does to the selection."""

from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QObject, Signal

from partlens.project import Part
from partlens.shapes.smart_click import SmartClick
from partlens.shapes.symmetry import mirror_twin
from partlens_explorer.state.arrangement import Arrangement
from partlens_explorer.state.notices import Notices
from partlens_explorer.state.scene import Scene, Shape

_BRUSH_RADII = (3.0, 200.0)  # pixels


class Tool(Enum):
    CLICK = auto()
    SMART = auto()
    BOX = auto()
    LASSO = auto()
    BRUSH = auto()


class Combine(Enum):
    REPLACE = auto()
    ADD = auto()
    SUBTRACT = auto()


class Selecting(QObject):
    """In each method, `held` is the way of combining that a held key asks for, if any."""

    changed = Signal()  # a setting, not the selection

    def __init__(self, scene: Scene, arrangement: Arrangement, notices: Notices) -> None:
        super().__init__(scene)
        self._scene, self._arrangement, self._notices = scene, arrangement, notices
        self.tool = Tool.CLICK
        self.mode = Combine.REPLACE
        self.through = False
        self.brush_radius = 24.0
        self._used = False  # an edit has used the selection as it is now
        self._stroke = Combine.ADD
        self._clicks: dict[int, bool] = {}  # row → whether it is inside the wanted part
        self._before_clicks: np.ndarray | None = None  # the selection that they add to, or take from
        self._smart: tuple[list[Part], SmartClick] | None = None  # with the parts that it was made for
        scene.opened.connect(self._forget_shape)
        scene.labels_changed.connect(self._notice_edit)
        scene.selection_changed.connect(self._notice_selection)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.changed.emit()

    def toggle_mode(self, mode: Combine) -> None:
        self.mode = Combine.REPLACE if mode is self.mode else mode
        self.changed.emit()

    def toggle_through(self) -> None:
        self.through = not self.through
        self.changed.emit()

    def scale_brush(self, factor: float) -> None:
        self.brush_radius = float(np.clip(self.brush_radius * factor, *_BRUSH_RADII))
        self.changed.emit()

    def click(self, row: int, held: Combine | None = None) -> None:
        """On a row, or with -1 on nothing."""
        shape, combine = self._scene.shape, held or self.mode
        if shape is None or row < 0:
            if combine is Combine.REPLACE:
                self._scene.select(None)
        elif not self._is_free(row):
            pass
        elif self.tool is Tool.SMART:
            self._smart_click(shape, row, combine)
        else:
            self._take_segments([int(shape.point_segments[row])], combine)

    def double_click(self, row: int, held: Combine | None = None) -> None:
        """With the click tool, take every segment that has the row's part."""
        if self.tool is Tool.CLICK and self._scene.shape and row >= 0 and self._is_free(row):
            self._take_segments(self._of_same_parts([int(self._scene.shape.point_segments[row])]), held or self.mode)

    def take(self, rows: np.ndarray, held: Combine | None = None, goes_on: bool = False) -> None:
        """The rows under a box, a lasso or a step of the brush. `goes_on` marks the later steps of one stroke."""
        combine = self._stroke if goes_on else held or self.mode
        # Painting takes many strokes, so they add up, but never onto points that have just been labelled.
        if self.tool is Tool.BRUSH and combine is Combine.REPLACE and not self._used:
            combine = Combine.ADD
        self._stroke = Combine.SUBTRACT if combine is Combine.SUBTRACT else Combine.ADD
        self._take(rows, combine)

    def select_all(self) -> None:
        self._scene.select(self._arrangement.free_points())

    def invert(self) -> None:
        free, selection = self._arrangement.free_points(), self._scene.selection
        self._scene.select(free if selection is None else free & ~selection)

    def grow_to_parts(self) -> None:
        self._take_segments(self._of_same_parts(self._scene.selected_segments), Combine.REPLACE)

    def add_twin(self) -> None:
        shape, selection = self._scene.shape, self._scene.selection
        if shape is None or selection is None:
            return
        twin = self._arrangement.without_protected(mirror_twin(shape.points, selection)) & ~selection
        if self._whole_segments() is not None:  # a twin's ragged edge must not cut up segments
            segments, counts = np.unique(shape.point_segments[twin], return_counts=True)
            most = [int(each) for each, n in zip(segments, counts, strict=True) if n > shape.segments[each].size / 2]
            if most:
                self._take_segments(most, Combine.ADD)
                return
        if twin.any():
            self._take(twin, Combine.ADD)
        else:
            self._notices.tell("There is nothing more to select at the mirror image of the selection.")

    def _smart_click(self, shape: Shape, row: int, combine: Combine) -> None:
        """Later clicks refine the first. On a selection made in another way, they add or take away a whole part."""
        if self._smart is None or self._smart[0] != self._scene.parts:
            self._smart = self._scene.parts, SmartClick(shape.points, shape.item.category, self._scene.parts)
        clicks = {} if combine is Combine.REPLACE else self._clicks
        if not clicks:
            self._before_clicks = None if combine is Combine.REPLACE else self._scene.selection
            if combine is Combine.SUBTRACT:
                self._take(self._smart[1].select({row: True}), combine)
                return
        clicks = clicks | {row: combine is not Combine.SUBTRACT}
        mask = self._smart[1].select(clicks)
        if self._before_clicks is not None:
            mask |= self._before_clicks
        self._take(mask, Combine.REPLACE)
        self._clicks = clicks

    def _forget_shape(self) -> None:
        self._smart = self._before_clicks = None

    def _is_free(self, row: int) -> bool:
        protected = self._arrangement.protected
        if protected is not None and protected[row]:
            self._notices.tell("That is locked. Alt+K unlocks everything.")
            return False
        return True

    def _of_same_parts(self, segments: list[int]) -> list[int]:
        assert self._scene.shape is not None
        every = self._scene.shape.segments
        parts = {every[segment].part for segment in segments} - {None}
        return [*segments, *(segment.id for segment in every.values() if segment.part in parts)]

    def _whole_segments(self) -> list[int] | None:
        """The selected segments, unless one of them is selected only in part."""
        assert self._scene.shape is not None
        touched, every = self._scene.selected_segments, self._scene.shape.segments
        return touched if sum(every[segment].size for segment in touched) == self._scene.selected_count else None

    def _take_segments(self, segments: list[int], combine: Combine) -> None:
        assert self._scene.shape is not None
        whole = [] if combine is Combine.REPLACE else self._whole_segments()
        if whole is None:
            self._take(self._scene.shape.mask_of(segments), combine)
        else:
            self._scene.select_segments({*whole} - {*segments} if combine is Combine.SUBTRACT else {*whole, *segments})

    def _take(self, rows_or_mask: np.ndarray, combine: Combine) -> None:
        selection = self._scene.selection
        if selection is None or combine is Combine.REPLACE:
            mask = np.zeros(len(self._arrangement.positions), bool)
        else:
            mask = selection.copy()
        mask[rows_or_mask] = combine is not Combine.SUBTRACT
        self._scene.select(self._arrangement.without_protected(mask))

    def _notice_edit(self) -> None:
        self._used = True

    def _notice_selection(self) -> None:
        self._used, self._clicks = False, {}
