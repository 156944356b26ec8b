"""Charts of a run's metrics against its steps."""

from collections.abc import Mapping
from functools import cached_property
from math import log10
from typing import Any

from PySide6.QtWidgets import QFrame
from superqt import QFlowLayout

from partlens.project.taxonomy import PALETTE
from partlens_explorer.panels.widgets import STRETCH, Child, chip, clear, column, frame, label, row, styled
from partlens_explorer.theme import Theme

_LEAST_LOSS = 0.008
Series = list[tuple[float, float]]  # steps and values


class Curves(QFrame):
    def __init__(self, theme: Theme, title: str, marked: bool = False, *controls: Child) -> None:
        super().__init__()
        styled(self, "card")
        self._theme, self._marked = theme, marked
        self.series: dict[str, Series] = {}
        self._metric = label(role="muted")
        self._legend = QFlowLayout()
        self._legend.setHorizontalSpacing(12)
        self._legend.setContentsMargins(0, 0, 0, 0)
        self._layout = column(
            row(label(title, "title"), self._metric, STRETCH, *controls), frame(self._legend), margin=14, spacing=6
        )
        self.setLayout(self._layout)
        self._steps = 1
        theme.changed.connect(self._draw)

    def show_series(self, series: Mapping[str, Series], steps: int, metric: str = "") -> None:
        """`metric` names what the series are, if they are all the same one."""
        self._metric.setText(metric)
        self.series, self._steps = {name: pairs for name, pairs in series.items() if pairs}, steps
        self._draw()

    @cached_property
    def _plot(self) -> Any:
        """Made when it is first seen, so that the window opens sooner."""
        from pyqtgraph import PlotWidget

        plot = PlotWidget(background=None, enableMenu=False)
        plot.setMouseEnabled(x=False, y=False)
        plot.hideButtons()
        plot.setLogMode(y=not self._marked)  # the losses differ a hundredfold
        plot.showGrid(y=True, alpha=0.12)
        plot.setMinimumHeight(110)
        plot.getAxis("left").setWidth(36)
        self._layout.addWidget(plot, 1)
        return plot

    def _draw(self) -> None:
        if not self.isVisible():
            return
        colours = self._theme.colours
        for side in ("left", "bottom"):
            axis = self._plot.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.setStyle(maxTickLevel=0)
        self._plot.clear()
        clear(self._legend)
        for number, (name, pairs) in enumerate(self.series.items()):
            colour = PALETTE[number % len(PALETTE)]
            marks = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None} if self._marked else {}
            steps, values = zip(*pairs, strict=True)
            self._plot.plot(
                steps, values, pen={"color": colour, "width": 2 * self.devicePixelRatioF()}, antialias=True, **marks
            )
            self._legend.addWidget(chip(f"{name}  {values[-1]:.{1 if self._marked else 2}f}", colour))
        if not self.series:
            self._legend.addWidget(label("Drawn while a model trains.", "muted"))
        highest = max((value for pairs in self.series.values() for _, value in pairs), default=1)
        heights = (0, 1.08 * highest or 1) if self._marked else (log10(_LEAST_LOSS), log10(max(1.2 * highest, 1)))
        self._plot.setRange(xRange=(0, 1.01 * self._steps), yRange=heights, padding=0)
