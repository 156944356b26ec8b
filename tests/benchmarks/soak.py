"""Browses, edits, searches and inspects a copy of a project, and prints the memory of the window and its engines.

Usage: xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/soak.py PROJECT [MINUTES] [SECONDS_A_STEP]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from real_window import real_window

from support.soak import chores, holdings, pause

READINGS = 30


def soak(window, minutes, pace):
    start, readings = time.monotonic(), 0
    for step, _ in enumerate(chores(window), 1):
        pause(pace)
        while window.jobs.running:
            pause(0.1)
        elapsed = (time.monotonic() - start) / 60
        if elapsed >= minutes * readings / READINGS:
            readings += 1
            held = ", ".join(f"{name} {value:.0f}" for name, value in holdings(window).items())
            print(f"{elapsed:5.1f} min, step {step}, revision {window.project.revision}: {held}", flush=True)
            if elapsed >= minutes:
                return


def main(source, minutes="60", pace="1.5"):
    with tempfile.TemporaryDirectory() as folder, real_window(shutil.copytree(source, Path(folder, "p"))) as window:
        window.notices.warned.connect(lambda text: print("The window warned:", text, flush=True))
        soak(window, float(minutes), float(pace))


if __name__ == "__main__":
    main(*sys.argv[1:])
