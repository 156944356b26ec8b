"""Selecting, relabelling and undoing in the real window, each with its redraw, and the window's peak memory.

Usage: xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_editing.py [POINTS]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from big_chair import BOXES, big_chair
from PySide6.QtWidgets import QApplication
from real_window import click, drag, finish_drawing, press, real_window

from partlens.cloud import Cloud
from partlens.project import NewItem, Project
from partlens.project.taxonomy import built_in_parts


def create(root, count):
    """As a scan would come: float64 positions with colours."""
    points, boxes = big_chair(count)
    cloud = Cloud(points.astype(float), np.random.default_rng(0).integers(256, size=(count, 3), dtype=np.uint8))
    with Project.create(root) as project:
        project.add_parts(built_in_parts("chair"))
        labels = {number: f"chair/{box[0]}" for number, box in enumerate(BOXES)}
        project.add_items([NewItem("big", "chair", cloud, boxes, labels)])


def measure(window):
    view, scene = window.view, window.scene

    def settle():
        """Wait for full detail, and give the longest time for which the window did not answer."""
        longest = 0
        while not view.canvas.complete:
            start = time.perf_counter()
            QApplication.processEvents()
            longest = max(longest, time.perf_counter() - start)
            time.sleep(0.002)
        return longest

    def report(name, step, repeats=1):
        start = time.perf_counter(), time.process_time()
        for number in range(repeats):
            step(number)
            finish_drawing(window)
        wall, cpu = (time.perf_counter() - start[0]) / repeats, (time.process_time() - start[1]) / repeats
        pause = settle()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6 * 1.024
        print(
            f"{name:<26}{1000 * wall:7.0f} ms ({1000 * cpu:5.0f} CPU), longest pause after {1000 * pause:4.0f} ms, "
            f"{scene.selected_count:>10,} selected, peak {peak:.2f} GB"
        )

    settle()
    x, y = view.width() / 2, view.height() / 2
    circle = [(x + 110 * np.cos(angle), y + 110 * np.sin(angle)) for angle in np.linspace(0, 6.2, 120)]
    report("orbit, a frame", lambda _: drag(view, [(20, 20), (26, 20)]), 10)
    report("first click", lambda _: click(view))
    press("S")
    report("first smart click", lambda _: click(view))
    report("smart click", lambda _: click(view))
    press("B")
    report("box", lambda n: drag(view, [(x - 110 - n, y - 100), (x + 110, y + 100)]), 3)
    press("L")
    report("lasso", lambda _: drag(view, circle), 3)
    report("relabel", lambda _: press("4"))
    report("undo", lambda _: press("Ctrl+Z"))
    report("redo", lambda _: press("Ctrl+Shift+Z"))
    press("P")
    report("brush, a step", lambda n: drag(view, [(x - 50 + 10 * n, y)]), 10)
    report("mirror twin", lambda _: press("M"))
    report("split off", lambda _: press("Ctrl+D"))
    report("hide", lambda _: press("H"))
    report("explode", lambda _: press("E"))
    report("select all", lambda _: press("Ctrl+A"))
    report("relabel all", lambda _: press("2"))
    report("undo", lambda _: press("Ctrl+Z"))
    print(f"The history holds {len(window.project.history.entries())} edits of {len(scene.shape.points):,} points.")


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        maker = multiprocessing.get_context("spawn").Process(target=create, args=(root, count))  # apart from our peak
        maker.start()
        maker.join()
        with real_window(root) as window:
            measure(window)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
