"""Runs every enabled action in every tab of a large project, and times how long it holds the window.

A hold is the time until the window next handles events, or paints that it is working. Jobs are stopped once started.

xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_actions.py shapes|photos|PROJECT [ACTION...]
"""

import gc
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from big_projects import many_photos, many_shapes
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QTabWidget
from real_window import pause, real_window

from partlens_explorer.panels.browser import Browser

LIMIT_MS = 100
WATCHED_MS = 150
LEAVING = {"quit", "demo", "reveal", "undo", "redo"}  # the last two follow each edit


class Watch:
    def __init__(self, window):
        self.window, self.holds, self.announced = window, {}, {}
        self._beats = []
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._beats.append((time.perf_counter(), False)))
        window.notices.working.connect(lambda update: self._beats.append((time.perf_counter(), update is not None)))
        self._timer.start()

    def time(self, name, act):
        window, last_edit = self.window, self.window.project.history.next_undo()
        self._beats = [(time.perf_counter(), False)]
        act()
        pause(WATCHED_MS)
        while window.background.is_busy:
            pause(WATCHED_MS)
        times, working = map(np.array, zip(*self._beats, strict=True))
        gaps = 1000 * np.diff(times)
        self.holds[name] = max(gaps[~working[:-1]].max(), self.holds.get(name, 0))
        if working.any():
            self.announced[name] = gaps[working[:-1]].sum() / 1000
        self._tidy()
        is_undone = "undo" not in name and name != "turn"  # which leaves "orient-all" something to do
        if is_undone and window.project.history.next_undo() != last_edit:
            self.time(f"undo {name}", window.commands["undo"].trigger)

    def _tidy(self):
        for job in self.window.jobs.running:
            job.cancel()
        self.window.jobs.close()
        for other in QApplication.topLevelWidgets():
            if other is not self.window and other.isVisible():
                other.close()
        pause(20)


def run_all(watch, wanted):
    window = watch.window
    for workspace in [record for record in window.commands if record.id.startswith("workspace-")]:
        watch.time(workspace.id, window.commands[workspace.id].trigger)
        pages = [(tabs, place) for tabs in window.findChildren(QTabWidget) for place in range(tabs.count())]
        for tabs, place in [page for page in pages if page[0].isVisible()] or [(None, 0)]:
            for record in window.commands:
                action = window.commands[record.id]
                is_due = record.id not in {*watch.holds, *LEAVING} and not record.id.startswith("workspace-")
                window.show_workspace(workspace.title)
                if tabs and tabs.currentIndex() != place:
                    watch.time(f"tab {tabs.tabText(place)}", lambda tabs=tabs, place=place: tabs.setCurrentIndex(place))
                if window.scene.selection is None and window.scene.item:
                    window.scene.step_segment(1)
                if is_due and action.isEnabled() and (not wanted or record.id in wanted):
                    watch.time(record.id, action.trigger)
    window.show_workspace("Annotate")
    browser = window.findChild(Browser)
    if browser.filters.isHidden():
        window.commands["filters"].trigger()
    for box in browser.filters.findChildren(QComboBox):
        for place in (*range(1, min(box.count(), 9)), 0):
            watch.time(f"filter {box.accessibleName()}", lambda box=box, place=place: box.setCurrentIndex(place))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make = {"shapes": many_shapes, "photos": many_photos}.get(sys.argv[1])
        root = Path(folder, "project")
        with real_window(make(root) if make else shutil.copytree(sys.argv[1], root)) as window:
            gc.freeze()  # as the launcher does
            pause(1000)
            watch = Watch(window)
            run_all(watch, sys.argv[2:])
    holds = sorted(watch.holds.items(), key=lambda pair: -pair[1])
    over = sum(hold > LIMIT_MS for _, hold in holds)
    print(
        f"{len(holds)} actions: median hold {np.median(list(watch.holds.values())):.0f} ms, {over} over {LIMIT_MS} ms"
    )
    print("Longest:", ", ".join(f"{name} {hold:.0f} ms" for name, hold in holds[: over + 5]))
    print("Behind a progress bar:", ", ".join(f"{name} {time:.1f} s" for name, time in watch.announced.items()))
