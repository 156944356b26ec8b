"""Switching overlay, slot and iteration on 10,000 points, each with its redraw: bench_overlays.py DEMO_PROJECT"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from partlens.cloud import Cloud
from partlens.project import NewItem, Project
from partlens.training.shapes import apply_run
from partlens_explorer.graphics import prepare_gl
from partlens_explorer.panels.inspect.slots import SlotsTab
from partlens_explorer.state.home import Home
from partlens_explorer.window import make_window


def dense_copy(demo, folder):
    item, random = demo.items()[0], np.random.default_rng(0)
    rows, cloud = random.integers(item.points, size=10_000), demo.cloud(item)
    points = cloud.points[rows] + random.normal(0, 0.003, (len(rows), 3))
    labels = {segment.id: segment.label for segment in demo.segments(item)}
    captions = [(caption.text, None) for caption in demo.captions(item)]
    project = Project.create(folder)
    project.add_parts(demo.parts())
    segments = demo.point_segments(item)[rows]
    project.add_items(
        [NewItem("dense", item.category, Cloud(points, cloud.colours[rows]), segments, labels, captions=captions)]
    )
    apply_run(project, demo)
    return project


def main(folder):
    prepare_gl()
    application = QApplication([])
    with Project(sys.argv[1]) as demo:
        window = make_window(dense_copy(demo, folder / "project"), Home(folder / "home"))
    window.show()
    window.activateWindow()
    window.show_workspace("Inspect")
    while window.jobs.running:
        QTest.qWait(100)
    slider = window.findChild(SlotsTab).iteration
    switches = {
        "overlay": lambda n: QTest.keySequence(window.view, QKeySequence(f"Alt+{4 + n % 6}")),
        "slot": lambda n: QTest.keyClick(window.view, Qt.Key.Key_J),
        "iteration": lambda n: QTest.keyClick(slider, Qt.Key.Key_End if n % 2 else Qt.Key.Key_Home),
    }
    for name, switch in switches.items():
        times = []
        for number in range(15):
            QTest.qWait(400)
            start = time.perf_counter()
            switch(number)
            application.processEvents()
            window.view.canvas.GetRenderWindow().WaitForCompletion()
            times.append(1000 * (time.perf_counter() - start))
        print(f"{name:<10} median {np.median(times):.0f} ms, worst {max(times):.0f} ms")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
