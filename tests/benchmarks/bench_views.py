"""Views per second at 224 px, beside PyVista's off-screen screenshots.

Usage: xvfb-run -a python tests/benchmarks/bench_views.py CHAIRS
"""

import sys
import time
from pathlib import Path

import numpy as np
import pyvista

from partlens.cloud import Cloud, Orientation
from partlens.shapes.views import MODEL_CAMERAS, MODEL_VIEW_SIZE, render_views

ROUNDS = 5


def views(points, colours):
    render_views(points, colours, MODEL_CAMERAS, MODEL_VIEW_SIZE)


def screenshots(plotter, points, colours):
    """One plotter serves every shape, which is PyVista's quickest way."""
    paint = {"color": "grey"} if colours is None else {"scalars": colours, "rgb": True}
    actor = plotter.add_points(points, point_size=7, render_points_as_spheres=True, render=False, **paint)
    for camera in MODEL_CAMERAS:
        plotter.camera_position = [camera.axes[2] * 2, (0, 0, 0), (0, 1, 0)]
        plotter.render()
        plotter.screenshot(return_img=True)
    plotter.remove_actor(actor, render=False)


def rate(draw, shapes):
    start = time.perf_counter()
    for points, colours in shapes:
        draw(points, colours)
    return len(shapes) * len(MODEL_CAMERAS) / (time.perf_counter() - start)


def main(chairs):
    tables = [np.loadtxt(path) for path in sorted(chairs.glob("shapenetpart/0*/*.txt"))[:30]]
    clouds = [Cloud(table[:, :3]).upright(Orientation()) for table in tables]
    random = np.random.default_rng(0)
    palette = random.integers(256, size=(16, 3), dtype=np.uint8)
    dense = [np.repeat(points, 50, axis=0) + random.normal(0, 0.004, (102_400, 3)) for points in clouds[:3]]
    cases = {
        "2,048 points, grey": [(points, None) for points in clouds],
        "2,048 points, coloured": [(p, palette[t[:, -1].astype(int)]) for p, t in zip(clouds, tables, strict=True)],
        "102,400 points, grey": [(points.astype(np.float32), None) for points in dense],
    }
    plotter = pyvista.Plotter(off_screen=True, window_size=[MODEL_VIEW_SIZE] * 2)
    plotter.show(auto_close=False)
    for name, shapes in cases.items():
        rounds = [
            (rate(views, shapes), rate(lambda *shape: screenshots(plotter, *shape), shapes)) for _ in range(ROUNDS)
        ]
        ours, peer = np.median(rounds, axis=0)
        print(f"{name:<24} Partlens {ours:5.0f} views/s   PyVista {peer:4.0f} views/s   {ours / peer:.1f}×")
    plotter.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
