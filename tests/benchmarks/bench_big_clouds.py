"""Orbiting and box selection at 1 million points, beside PyVista's add_mesh and vtkExtractGeometry.

Usage: xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_big_clouds.py
"""

import time

import numpy as np
import pyvista
from big_chair import big_chair
from PySide6.QtWidgets import QApplication
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonDataModel import vtkBox
from vtkmodules.vtkFiltersExtraction import vtkExtractGeometry

from partlens.cloud import Cloud, Orientation
from partlens.geometry import detail
from partlens.geometry.selection import Box, Picker
from partlens_explorer.graphics import prepare_gl
from partlens_explorer.viewport import CloudView

SIZE = (1024, 768)


def timed(step, repeats):
    """The median wall and CPU milliseconds, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter(), time.process_time()
        step()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return 1000 * np.median(times[1:], axis=0)


def report(name, ours, peer):
    wall, cpu = peer / ours
    print(f"{name:<58}{ours[0]:6.1f} ms, peer {peer[0]:6.0f} ms: {wall:5.1f}x ({cpu:.1f}x in CPU time)")


def shown(widget):
    widget.resize(*SIZE)
    widget.show()
    while not widget.windowHandle().isExposed():
        QApplication.processEvents()
    return widget


def peer_orbit(points, **options):
    plotter = shown(QtInteractor(**options))
    plotter.add_mesh(points)
    frames = []
    renders = []
    plotter.renderer.AddObserver("EndEvent", lambda *_: renders.append(len(frames)))

    def step():
        frames.append(None)
        plotter.camera.Azimuth(2)
        plotter.update()
        QApplication.processEvents()

    result = timed(step, 3)
    assert [frame for frame in renders if frame > 1] == [2, 3, 4], "each timed step must render once"
    plotter.close()
    return result


def orbit(view, points):
    def step():
        view.look_from(view.viewpoint.orbited(2, 0), moving=True)
        QApplication.processEvents()

    ours = timed(step, 20)
    name = f"orbit, {len(detail.layer_rows(len(points), 0)):,}+ points drawn"
    report(f"{name}, beside add_mesh", ours, peer_orbit(points))
    report(f"{name}, peer without multisampling", ours, peer_orbit(points, multi_samples=0))


def box(view, points):
    view.reset_camera()
    region, cloud = Box((400, 250), (620, 450)), pyvista.PolyData(points)
    share = len(view.picker.rows_in(region, through=True)) / len(points)
    bounds = vtkBox()
    bounds.SetBounds(-1, 1, -1, float(np.quantile(points[:, 1], share)), -1, 1)

    def extract():
        extraction = vtkExtractGeometry()
        extraction.SetInputData(cloud)
        extraction.SetImplicitFunction(bounds)
        extraction.Update()

    def from_a_new_viewpoint(through):
        Picker(view.picker.visibility, view.viewpoint).rows_in(region, through)

    peer = timed(extract, 5)
    print(f"The box holds {share:.0%} of the points, and so does the peer's.")
    for through, kind in ((False, "visible only"), (True, "all the way through")):
        report(f"box, {kind}, first after a camera move", timed(lambda t=through: from_a_new_viewpoint(t), 15), peer)
        report(f"box, {kind}, same camera", timed(lambda t=through: view.picker.rows_in(region, t), 15), peer)


def main():
    prepare_gl()
    application = QApplication([])
    points = Cloud(big_chair(1_000_000)[0]).upright(Orientation())
    view = shown(CloudView())
    view.show_cloud(points)
    orbit(view, points)
    box(view, points)
    view.close()
    application.quit()


if __name__ == "__main__":
    main()
