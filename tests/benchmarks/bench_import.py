"""Importing the ShapeNetPart layout, beside a loop of np.loadtxt and h5py.

Usage: python tests/benchmarks/bench_import.py CHAIRS_FOLDER

Ours also reads the split lists, hashes each shape, syncs to disk and looks for near-duplicates across the splits.
"""

import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

from partlens.exchange.importing import import_sources
from partlens.project import Project

ROUNDS = 5


def loop(root, out):
    paths = sorted(root.glob("*/*.txt"))
    with h5py.File(out / "loop.h5", "w") as file:
        for path in paths:
            table = np.loadtxt(path)
            group = file.create_group(path.stem)
            group["points"] = table[:, :6].astype(np.float32)
            group["labels"] = table[:, 6].astype(np.int32)
    return len(paths)


def shapes_only(root, out):
    with Project.create(out / "shapes") as project:
        return import_sources(project, sorted(root.glob("[0-9]*"))).imported


def with_captions(root, out):
    with Project.create(out / "captioned") as project:
        return import_sources(project, [root]).imported


def rate(run, root):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        return run(root, Path(folder)) / (time.perf_counter() - start)


def main():
    root = Path(sys.argv[1]) / "shapenetpart"
    for path in root.glob("*/*.txt"):
        path.read_bytes()  # so that nobody pays for a cold disk
    runs = {"np.loadtxt and h5py": loop, "Partlens": shapes_only, "with captions": with_captions}
    rates = np.array([[rate(run, root) for run in runs.values()] for _ in range(ROUNDS)])
    medians = np.median(rates, axis=0)
    for name, median, rounds in zip(runs, medians, rates.T, strict=True):
        print(f"{name:<20}{median:6.0f} shapes/s ({median / medians[0]:.2f}×)   rounds:", *rounds.round().astype(int))


if __name__ == "__main__":
    main()
