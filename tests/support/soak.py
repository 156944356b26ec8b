"""A tireless annotator, who browses, corrects, searches and inspects through real events, and what the window holds."""

import gc
import random
import re
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

from partlens_explorer.panels.photo_view import PhotoView
from partlens_explorer.viewport import CloudView
from support.strokes import drag
from support.window import click, press, type_text

WORDS = "a red blue wooden tall round chair table with arms legs back tower portal woman man coat bag".split()  # noqa: SIM905


def pause(seconds):
    """Idle in a real event loop, where Qt deletes what it was told to delete later."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def chores(window, seed=0, with_models=True):
    """Does one thing for each `next`, and yields the number of the round. Rounds do the same to different items."""
    chance = random.Random(seed)

    def shown_view():
        return next(
            (each for kind in (CloudView, PhotoView) for each in window.findChildren(kind) if each.isVisible()), None
        )

    def keys(*names):
        for name in names:
            press(name)
            yield

    def stroke(tool, corners):
        if view := shown_view():
            middle = np.array([view.width(), view.height()]) / 2
            press(*tool)
            drag(view, [tuple(middle + chance.uniform(40, 120) * np.array(corner)) for corner in corners])
        yield

    def write(key):
        press(key)
        type_text(" ".join(chance.sample(WORDS, 4)))
        press("Return")
        window.setFocus()
        yield

    def one_round():
        press("Ctrl+1")
        window.setFocus()
        for _ in range(3):
            window.current.open(chance.choice(window.catalogue.names))
            yield from keys("D", "N", str(chance.randint(1, 3)), "A")
        yield from stroke([], [(-2, -2), (-1, -2), (0, -2)])
        yield from stroke("L", [(-1, -1), (1, -1), (1, 1), (-1, 1)])
        yield from keys(str(chance.randint(1, 3)), "Ctrl+Z", "Ctrl+Shift+Z")
        yield from stroke("P", [(0, 0), (0.2, 0.2), (0.4, 0)])
        yield from keys(str(chance.randint(1, 3)), "V", "Q")
        if view := shown_view():
            click(view)
        yield from keys("H", "Alt+H", "Esc")
        yield from write("Ctrl+T")
        if with_models:
            yield from keys("C")
            yield from write("Ctrl+L")
            yield from keys("PgDown", "PgDown", "Ctrl+Tab", "Ctrl+2", "Alt+5", "D", "G", "Ctrl+Tab")

    for number in count():
        for _ in one_round():
            yield number


def resident_megabytes(pid="self"):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def holdings(window):
    """Everything that a leak would pile up. Linux only."""
    gc.collect()
    engines = {
        f"{lane.name.lower()} MB": resident_megabytes(engine.pid) for lane, engine in window.jobs.engines.items()
    }
    return {
        "window MB": resident_megabytes(),
        "Python objects": len(gc.get_objects()),
        "widgets": len(QApplication.allWidgets()),
        "Qt objects": len(window.findChildren(QObject)),
        "files": len(list(Path("/proc/self/fd").iterdir())),
        **engines,
    }
