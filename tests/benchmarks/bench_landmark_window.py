"""Clicks, strokes and keys in the window of a large landmark, each timed until its answer is on the screen.

Usage: xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_landmark_window.py PROJECT [--landmark NAME]
Import the folder that big_landmark.py writes to get a project. It is copied first, as painting changes it.
"""

import argparse
import io
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication
from real_window import click, drag, finish_drawing, press, real_window

from partlens.landmarks.concepts import add_concepts
from partlens.project import Project
from partlens_explorer.panels.landmarks.label_tab import LabelTab
from support.landmark_window import lift_by_height

REPEATS = 30


def wait_until(done):
    QApplication.processEvents()
    while not done():
        time.sleep(0.001)
        QApplication.processEvents()


def rest(window):
    wait_until(lambda: window.view.canvas.complete and not window.background.is_busy)


def report(name, seconds):
    median, high, worst = 1000 * np.percentile(seconds, [50, 95, 100])
    print(f"{name:<72}median {median:5.0f} ms, 95% within {high:5.0f}, worst {worst:5.0f} ({len(seconds)} times)")


def timed(window, step):
    started = time.perf_counter()
    step()
    wait_until(lambda: not window.background.is_busy)
    QApplication.processEvents()
    finish_drawing(window)
    return time.perf_counter() - started


def large_photo(random):
    """As large as a working copy gets. 5,000 of them would fill gigabytes, so the crops are all cut from this one."""
    noise = Image.fromarray(random.integers(0, 256, (240, 320, 3), np.uint8))
    noise.resize((1600, 1200), Image.Resampling.BILINEAR).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def click_points(window, random, how, turning):
    """With `turning`, each click is the first from a new viewpoint, which has to project every point."""
    tour, grid = window.stage.tour, window.findChild(LabelTab).point.grid
    listed, cut = [], []
    while len(cut) < REPEATS:
        if turning:
            press("Shift+Left" if len(cut) % 2 else "Shift+Right")
            rest(window)
        at = window.view.position_of(int(random.choice(np.flatnonzero(tour.site.loaded.setting.body))))
        if not window.view.rect().contains(at) or window.view.frusta.at(window.view.picker, at.toTuple()) is not None:
            continue
        started = time.perf_counter()
        click(window.view, at)
        answered = time.perf_counter()
        wait_until(lambda: not tour.crops.is_busy)
        QApplication.processEvents()
        finish_drawing(window)
        if tour.site.point is not None:
            cut.append(time.perf_counter() - started)
            listed.append(answered - started)
            first = grid.model().index(0).data()
            assert not tour.crops.get(first, (1, 1)).image.isNull()
    report(f"click on a point, {how}: its photos are listed", listed)
    report(f"click on a point, {how}: every crop in sight is drawn", cut)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--landmark")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(arguments.project, Path(scratch) / "project")
        with Project(root) as project:
            add_concepts(project, ["portal", "window"])
        with real_window(root) as window:
            site = window.stage.tour.site
            site.choose(
                next(each.item.id for each in site.reconstructions if arguments.landmark in (None, each.landmark))
            )
            rest(window)
            model, photo = site.loaded.reconstruction, window.photo.image
            print(f"{len(model.photos):,} photos of {photo.width()} × {photo.height()}, {len(model.cloud):,} points")
            click_points(window, random, "same viewpoint", False)
            click_points(window, random, "after turning", True)
            large = large_photo(random)
            with patch("partlens_explorer.state.landmark_crops.photo_bytes", lambda *_: large):
                click_points(window, random, f"turned, {len(large) // 1000} kB photos", True)

            report("a frame of turning", [timed(window, lambda: press("Shift+Left")) for _ in range(24)])
            press("Home", "B")
            boxes, paints = [], []
            for step in range(10):
                rest(window)
                corners = [(200 + 25 * step, 200), (240 + 25 * step, 250), (300 + 25 * step, 360)]
                boxes.append(timed(window, lambda corners=corners: drag(window.view, corners)))
                paints.append(timed(window, lambda step=step: press("12"[step % 2])))
            report("a box around points", boxes)
            report("painting them", paints)
            report("another colouring", [timed(window, lambda: press("C")) for _ in range(12)])
            report("looking through a camera, and back", [timed(window, lambda: press("T")) for _ in range(12)])
            lift_by_height(window.project, model.item)
            press("G")
            rest(window)
            assert window.stage.tour.segmenting.points.source and not window.jobs.running
            report("a step of φ", [timed(window, lambda step=step: press(",."[step % 2])) for step in range(12)])


if __name__ == "__main__":
    main()
