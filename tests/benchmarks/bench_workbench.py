"""In the real window: the time from a review decision to the next card, and scrolling through 100,000 items.

xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_workbench.py cards CHAIRS
xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_workbench.py browser
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from big_projects import many_shapes
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from real_window import finish_drawing, pause, press, real_window

from partlens.exchange.importing import import_sources
from partlens.exchange.options import ImportOptions
from partlens.project import Project
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.workbench.review import ReviewTab


def report(name, window, step, repeats, between=0):
    times = []
    for number in range(repeats):
        start = time.perf_counter()
        step(number)
        finish_drawing(window)
        times.append(1000 * (time.perf_counter() - start))
        pause(between)
    print(
        "{:<26}median {:4.0f} ms, 95% within {:4.0f}, longest {:4.0f}".format(
            name, *np.percentile(times, [50, 95, 100])
        )
    )


def cards(root, chairs):
    with Project.create(root) as project:
        options = ImportOptions(category="chair", parts=("back", "seat", "leg", "arm"))
        import_sources(project, [Path(chairs, "noisy")], options)
    with real_window(root) as window:
        press("R")
        while window.jobs.running:
            pause(100)
        queue, keys = window.findChild(ReviewTab).queue, ("Return", "Return", "Backspace", "Return", "1", "Space")
        report("decision to next card", window, lambda number: press(keys[number % len(keys)]), 60, between=500)
        assert queue.done + queue.skipped == 60 and window.scene.item.id == queue.card.item


def browser(root):
    many_shapes(root)
    with real_window(root) as window:
        panel = window.findChild(Browser)
        bar, viewport = panel.grid.verticalScrollBar(), panel.grid.viewport()
        pause(1000)

        def wheel(_):
            at, nothing = QPointF(50, 50), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
            event = QWheelEvent(at, at, QPoint(), QPoint(0, -120), *nothing, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(viewport, event)

        report("wheel, a frame", window, wheel, 200, between=10)
        assert bar.value() > 10_000
        report("scroll bar, a frame", window, lambda number: bar.setValue(bar.maximum() * number // 200), 200, 10)
        report("next item", window, lambda _: press("D"), 10, 200)
        press("N")
        report("relabel", window, lambda number: press("12"[number % 2]), 10, 200)
        press("Ctrl+Shift+F")
        for name, box in {"status": panel.status, "part": panel.facets["Part"], "order": panel.order}.items():

            def change(number, box=box):
                box.setCurrentIndex((number + 1) % box.count())
                window.background.finish(window.catalogue)

            report(f"list by another {name}", window, change, box.count())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"cards": cards, "browser": browser}[sys.argv[1]](Path(folder, "project"), *sys.argv[2:])
