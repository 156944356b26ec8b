"""The parts with their keys, in two columns."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, repeat

from PySide6.QtWidgets import QGridLayout, QWidget

from partlens.project import Part
from partlens_explorer.actions.labelling import DIGITS
from partlens_explorer.panels.queue import Choice
from partlens_explorer.panels.widgets import clear
from partlens_explorer.state.colouring import UNNAMED, Swatch


class PartKeys(QWidget):
    def __init__(self, pick: Callable[[Part | None], object], none: str = "no part", keys: Sequence[str] = DIGITS):
        super().__init__()
        self._pick, self._none, self._keys = pick, none, [key.replace("Shift+", "⇧") for key in keys]
        self._parts: list[Part] = []
        self._grid = QGridLayout(self)
        self._grid.setSpacing(0)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def show_parts(self, parts: list[Part]) -> None:
        if parts != self._parts:
            self._parts = parts
            clear(self._grid)
            keyed = [*zip(parts, chain(self._keys, repeat("")), strict=False), (None, "0")]
            for place, (part, key) in enumerate(keyed):
                choice = Choice(key, partial(self._pick, part))
                choice.offer("", Swatch(part.name, part.colour) if part else Swatch(self._none, UNNAMED))
                self._grid.addWidget(choice, *divmod(place, 2))
