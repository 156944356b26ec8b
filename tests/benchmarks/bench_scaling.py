"""Each feature through the API, the command line and the window, on generated data of one size and of ten times that.

    xvfb-run -a python tests/benchmarks/bench_scaling.py [COLLECTION...] [--through api,command,window] [--scale 1]

Each way in starts from an empty project, so nothing is cached. The API has its libraries and models loaded, a command
loads them every time, and the window's engines load them once. "held" is the longest that the window did not answer.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import scaling_sources as sources

from partlens.exchange.options import ImportOptions
from partlens.progress import silent
from partlens.project import Project
from partlens.search.results import Query
from partlens.training.recipes import load_recipe
from partlens.worker import requests
from partlens.worker.concept_requests import MineConcepts, RankPhotos
from partlens.worker.photo_requests import RankCaptions

TEXT = "a tall red one"


class Feature(NamedTuple):
    name: str
    request: Callable  # of the project's folder, beside which lies `source`
    arguments: str  # of the command, after the project
    command: str = ""


def importing():
    return Feature("import", lambda root: requests.Import(root, (root.parents[1] / "source",), ImportOptions()), "{}")


def exporting(format):
    return Feature(
        f"export {format}",
        lambda root: requests.Export(root, root.with_name(format), format),
        f"{format} --format {format}",
        "export",
    )


def searching(name):
    return Feature(name, lambda root: requests.Search(root, Query(TEXT), 10), "red", "search")


def training(kind, recipe="default", **changes):
    settings = f"--recipe {recipe} " + " ".join(f"--set {name}={value}" for name, value in changes.items())
    return Feature("train", lambda root: requests.Train(root, load_recipe(recipe, changes, kind)), settings)


BACK_UP = Feature("backup", lambda root: requests.BackUp(root, root.with_name("copy")), "copy")
EVALUATE = Feature("eval", requests.Evaluate, "")
SEARCHES = [searching("first search"), searching("next search")]
# The kind, what makes the source files, the usual size, and the features in order.
COLLECTIONS = {
    "shapes": (
        *("shapes", sources.furniture, 100),
        [
            *(importing(), Feature("map", requests.MapParts, ""), Feature("review", requests.RankSegments, "")),
            *(Feature("build", requests.Build, ""), exporting("ply"), exporting("hdf5"), BACK_UP),
        ],
    ),
    "shape-model": (
        *("shapes", sources.furniture, 12),
        [importing(), *SEARCHES, training("shapes", steps=10, validations=1, shapes=8), EVALUATE],
    ),
    "photos": (
        *("photos", sources.pictures, 30),
        [
            *(importing(), *SEARCHES, Feature("review", RankCaptions, "")),
            *(training("photos", steps=2, validations=1), EVALUATE, exporting("cuhk-pedes"), BACK_UP),
        ],
    ),
    "landmarks": (
        *("landmarks", sources.wall, 120),
        [
            *(importing(), Feature("concepts", MineConcepts, ""), Feature("review", RankPhotos, "")),
            *(
                training("landmarks", "concepts", steps=10, validations=1, **{"model.side": 112}),
                EVALUATE,
                exporting("ply"),
                exporting("masks"),
                BACK_UP,
            ),
        ],
    ),
}


@contextmanager
def api(root):
    from partlens.worker.handlers import handle

    yield lambda feature: handle(feature.request(root), silent) and None


@contextmanager
def command(root):
    def run(feature):
        arguments = [each.format(root.parents[1] / "source") for each in feature.arguments.split()]
        line = [Path(sys.executable).with_name("partlens"), feature.command or feature.name, root, *arguments]
        subprocess.run(line, cwd=root.parent, check=True, stdout=subprocess.DEVNULL)

    yield run


@contextmanager
def window(root):
    from PySide6.QtCore import QEventLoop, QTimer
    from real_window import real_window

    with real_window(root) as shell:

        def run(feature):
            loop, ticks, failures = QEventLoop(), [time.perf_counter()], []
            timer = QTimer(interval=5)
            timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
            timer.start()
            shell.jobs.start(feature.request(root), feature.name, failed=failures.append).ended.connect(loop.quit)
            loop.exec()
            assert not failures, failures
            ticks.append(time.perf_counter())
            return max(later - earlier for earlier, later in pairwise(ticks))

        yield run


def measure(way, kind, features, folder):
    root = folder / "project"
    Project.create(root, kind).close()
    with way(root) as run:
        for feature in features:
            start = time.perf_counter()
            held = run(feature)
            yield time.perf_counter() - start, held


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("collections", nargs="*", default=list(COLLECTIONS))
    parser.add_argument("--through", default="api,command,window")
    parser.add_argument("--scale", type=int, default=1, help="multiplies both sizes")
    options = parser.parse_args()
    ways = {name: globals()[name] for name in options.through.split(",")}
    for name in options.collections:
        kind, make, usual, features = COLLECTIONS[name]
        sizes, results = (usual * options.scale, 10 * usual * options.scale), {}
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                make(Path(scratch, "source"), size)
                if "api" in ways and size == sizes[0]:
                    list(measure(api, kind, features, Path(scratch, "warm-up")))
                for title, way in ways.items():
                    results[title, size] = list(measure(way, kind, features, Path(scratch, title)))
        print(f"\n{name}: seconds for {sizes[0]:,} and {sizes[1]:,}\n{'':<18}" + "".join(f"{way:>24}" for way in ways))
        for place, feature in enumerate(features):
            pairs = [[results[way, size][place][0] for size in sizes] for way in ways]
            cells = "".join(f"{small:8.2f}{large:8.2f}{large / small:7.1f}×" for small, large in pairs)
            held = f"   held {1000 * results['window', sizes[1]][place][1]:.0f} ms" if "window" in ways else ""
            print(f"{feature.name:<18}{cells}{held}", flush=True)


if __name__ == "__main__":
    main()
