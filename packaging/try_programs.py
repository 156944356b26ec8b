"""Runs the demo with the two programs in a folder, as someone who has just installed them. Needs an X display.

Usage: try_programs.py FOLDER SCREENSHOT
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageGrab

QUERY = "a round table on one leg"
PATIENCE = 600  # seconds; the first search downloads CLIP
MIDDLE_OF_THE_VIEW = (500, 250, 900, 650)


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def wait_until(what: str, happened: Callable[[], object], window: subprocess.Popen) -> None:
    deadline = time.monotonic() + PATIENCE
    while not happened():
        if window.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"Not so: {what}.")
        time.sleep(4)
    print(f"Yes: {what}.", flush=True)


def shows_a_shape() -> bool:
    """The background is grey, and parts have colours."""
    pixels = np.asarray(ImageGrab.grab(MIDDLE_OF_THE_VIEW).convert("RGB"))
    return np.mean(np.ptp(pixels, axis=2) > 60) > 0.03


def try_programs(folder: Path, screenshot: Path, home: Path) -> None:
    demo = home / "Partlens" / "Demo"

    def partlens(*arguments: object) -> Any:
        return json.loads(output(folder / "partlens", *arguments, "--json"))

    def opened_the_best_hit() -> bool:
        """Flags whichever item is open, and looks in the history for which that was."""
        output("xdotool", "key", "Escape", "q")
        return partlens("history", demo, "--item", best)

    faults = [each for each in partlens("doctor") if not each["ok"] and "partlens fetch" not in each["advice"]]
    if faults:
        sys.exit(f"The doctor finds: {faults}")
    print("Yes: the doctor finds OpenGL, PyTorch and COLMAP.", flush=True)
    with subprocess.Popen([folder / "partlens-explorer"]) as window:
        try:
            wait_until("the window makes the demo and draws a shape", shows_a_shape, window)
            wait_until("the demo has its model", lambda: partlens("runs", demo), window)
            best = partlens("search", demo, QUERY)[0]["item"]
            print(f"Yes: the command line finds {best}.", flush=True)
            output("xdotool", "search", "--onlyvisible", "--name", "Demo.*Partlens", "windowfocus", "--sync")
            output("xdotool", "sleep", 1, "key", "ctrl+l", "type", f"{QUERY}\n")
            wait_until("the window finds the same shape", opened_the_best_hit, window)
            wait_until("it draws that shape", shows_a_shape, window)
        finally:
            screenshot.parent.mkdir(exist_ok=True)
            ImageGrab.grab().save(screenshot)
            window.terminate()


if __name__ == "__main__":
    paths = [Path(each).resolve() for each in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_DATA_HOME"] = scratch
        try_programs(paths[0], paths[1], Path(scratch))
