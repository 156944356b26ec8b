"""From starting the program to the first item on the screen, beside a bare pyvistaqt window with as many points.

xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/bench_opening.py [REPEATS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from big_projects import ITEMS, many_photos, many_shapes

# Each program prints a line once the X server has what it drew.
FINISH = """
def finish(window):
    from PySide6.QtGui import QOpenGLContext
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    QApplication.processEvents()
    if context := QOpenGLContext.currentContext():
        context.functions().glFinish()
    QApplication.sync()
"""
BARE = f"""
import os, numpy, pyvistaqt
from PySide6.QtWidgets import QApplication
{FINISH}
plotter = pyvistaqt.BackgroundPlotter(window_size=(1366, 820), toolbar=False, menu_bar=False, editor=False)
plotter.add_points(numpy.random.default_rng(0).random((2048, 3)), render_points_as_spheres=True)
finish(plotter.app_window)
print(flush=True)
os._exit(0)
"""
PARTLENS = f"""
import os
from partlens_explorer.main import main
from PySide6.QtWidgets import QApplication, QMainWindow
{FINISH}
def instead_of_the_loop(*_):
    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow))
    finish(window)
    assert window.current.item and window.stage.isVisible()
    print(flush=True)
    os._exit(0)
QApplication.exec = instead_of_the_loop
main()
"""


def seconds_to_show(script, *arguments):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE) as program:
        assert program.stdout.readline()
        return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
        programs = {
            "bare pyvistaqt": (BARE,),
            f"{ITEMS:,} shapes": (PARTLENS, many_shapes(Path(folder, "shapes"))),
            f"{ITEMS:,} photos": (PARTLENS, many_photos(Path(folder, "photos"))),
        }
        repeats = int(sys.argv[1]) if sys.argv[1:] else 5
        _, *rounds = [[seconds_to_show(*each) for each in programs.values()] for _ in range(repeats + 1)]
        times = dict(zip(programs, zip(*rounds, strict=True), strict=True))
        bare = statistics.median(times["bare pyvistaqt"])
        for name, each in times.items():
            median = statistics.median(each)
            print(
                f"{name:<16}{median:5.2f} s ({min(each):.2f} to {max(each):.2f}), {median / bare:.2f}× the bare window"
            )
