"""Part IoU after each of five scripted smart clicks, on the PartNet box chairs without their segments.

    python tests/benchmarks/bench_smart_click.py CHAIRS [--split test] [--limit N] [--jitter 0.002]

A "deepest" click falls on the wrong point that is furthest from any point that is not wrong in the same way, so the
first is in the middle of the part. A "random" click falls on any wrong point.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from box_chairs import PARTS, read_chairs
from scipy.spatial import KDTree

from partlens.project.taxonomy import built_in_parts
from partlens.shapes.smart_click import SmartClick

CLICKS = 5
random = np.random.default_rng(0)


def deepest(points, wanted, selected):
    depths = np.zeros(len(points))
    for wrong in (wanted & ~selected, selected & ~wanted):
        depths[wrong] = KDTree(points[~wrong]).query(points[wrong])[0]
    return int(depths.argmax())


def anywhere(points, wanted, selected):
    return int(random.choice(np.flatnonzero(wanted != selected)))


def overlaps(smart, points, wanted, aim):
    clicks, selected = {}, np.zeros(len(points), bool)
    for _ in range(CLICKS):
        if (selected != wanted).any():
            row = aim(points, wanted, selected)
            clicks[row] = bool(wanted[row])
            selected = smart.select(clicks)
        yield (selected & wanted).sum() / (selected | wanted).sum()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("chairs", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--jitter", type=float, default=0, help="noise on each coordinate, in diagonals")
    arguments = parser.parse_args()
    parts, aims = built_in_parts("chair"), {"deepest": deepest, "random": anywhere}
    results, names, seconds = {name: [] for name in aims}, [], []
    for chair in read_chairs(arguments.chairs, arguments.split, arguments.limit):
        points = (chair.points + random.normal(0, arguments.jitter, chair.points.shape)).astype(np.float32)
        start = time.perf_counter()
        smart = SmartClick(points, "chair", parts)
        seconds.append(time.perf_counter() - start)
        for part in sorted(set(chair.parts.values())):
            wanted = np.isin(chair.segments, [segment for segment, its in chair.parts.items() if its == part])
            names.append(PARTS[part])
            for name, aim in aims.items():
                results[name].append(list(overlaps(smart, points, wanted, aim)))
    print(f"{len(names):,} parts of {len(seconds):,} chairs; {1000 * np.median(seconds):.0f} ms to prepare a chair")
    for name, rows in results.items():
        print(f"{name:<10}", np.mean(rows, axis=0).round(3))
    for part in PARTS:
        print(f"  {part:<8}", np.array(results["deepest"])[np.array(names) == part].mean(axis=0).round(3))


if __name__ == "__main__":
    main()
