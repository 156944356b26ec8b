"""How many segments get the right part. A base counts as a leg, as in the truth.

Usage: python tests/benchmarks/bench_mapping.py CHAIRS NAMED_PARTS [--split val]

CHAIRS holds segments/ and truth.csv. NAMED_PARTS holds OBJ files whose group names start with their part.
"""

import argparse
import csv
import random
import re
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
from plyfile import PlyData

from partlens.exchange.importing import ImportOptions, import_sources
from partlens.project import Project
from partlens.shapes.mapping import UNSURE, map_parts

DRAWS = 5


@contextmanager
def project_of(paths, category="chair", parts=()):
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "project") as project:
        import_sources(project, paths, ImportOptions(category, parts))
        yield project


def part_of(segment):
    return (segment.part or "").partition("/")[2].replace("base", "leg")


def score(project, truth):
    """Map the items in `truth`. Returns whether each segment is right, and whether it is called unsure."""
    items = [project.item(name) for name in truth]
    map_parts(project, items)
    segments = [(item, each) for item in items for each in project.segments(item)]
    return np.array([(part_of(each) == truth[item.name][each.id], each.confidence < UNSURE) for item, each in segments])


def show(title, result):
    right, unsure = result.T
    print(f"{title:<28}{right.mean():7.2%} of {len(right):,}   {unsure.mean():.1%} unsure,", end=" ")
    print(f"holding {unsure[~right].mean():.0%} of the wrong ones", flush=True)


def confirm(project, truth):
    with project.edit("Confirm") as edit:
        for name, parts in truth.items():
            item = project.item(name)
            for segment, part in parts.items():
                edit.label(item, [segment], f"{item.category}/{part}")


def after_a_few(project, train, held_out, shapes, title):
    draws = []
    for seed in range(DRAWS):
        confirm(project, dict(random.Random(seed).sample(sorted(train.items()), shapes)))
        draws.append(score(project, held_out))
        project.history.undo()
    show(f"{title}{shapes} confirmed", np.vstack(draws))
    print(f"{'':<28}each draw:", *(f"{draw[:, 0].mean():.2%}" for draw in draws))


def as_a_new_category(folder, train, held_out):
    """The same chairs, under a name that has no templates."""
    paths = [folder / f"{name}.ply" for name in (*held_out, *train)]
    with project_of(paths, "novelty", ("back", "seat", "leg", "arm")) as project:
        for shapes in (5, 20):
            after_a_few(project, train, held_out, shapes, "new category: ")


def learning(folder, train, held_out, title=""):
    with project_of([folder / f"{name}.ply" for name in (*held_out, *train)]) as project:
        show(f"{title}templates", score(project, held_out))
        after_a_few(project, train, held_out, 20, title)
        confirm(project, train)
        start = time.perf_counter()
        show(f"{title}{len(train):,} confirmed", score(project, held_out))
        print(f"{'':<28}in {time.perf_counter() - start:.0f} s")


def write_z_up_in_millimetres(source, target):
    ply = PlyData.read(source, mmap=False)
    points = ply["vertex"]
    points["x"], points["y"], points["z"] = points["x"] * 1000 + 5000, points["z"] * -1000, points["y"] * 1000 + 400
    ply.write(target)


def without_segments(folder, truth, scratch):
    """The share of points that get the right part, when the pieces are found automatically."""
    wanted = {}
    for name, parts in truth.items():
        points = PlyData.read(folder / f"{name}.ply")["vertex"]
        np.save(scratch / f"{name}.npy", np.column_stack([points[axis] for axis in "xyz"]))
        wanted[name] = np.array([parts[segment] for segment in points["segment"].tolist()])
    with project_of([scratch]) as project:
        map_parts(project)
        shares = []
        for item in project.items():
            parts = np.array([part_of(each) for each in project.segments(item)])
            shares.append(np.mean(parts[project.point_segments(item)] == wanted[item.name]))
    print(f"{'no segments given':<28}{np.mean(shares):7.2%} of the points")


def names_ignored(folder, scratch):
    names, numbers = {}, count()

    def hide(match):
        names[hidden := f"group{next(numbers)}"] = re.match("back|seat|leg|arm", match[1].lower())[0]
        return f"g {hidden}"

    for path in folder.glob("*.obj"):
        (scratch / path.name).write_text(re.sub(r"(?m)^g (\S+)", hide, path.read_text()))
    with project_of([scratch]) as project:
        truth = {item.name: {each.id: names[each.name] for each in project.segments(item)} for item in project.items()}
        show("mesh groups, names ignored", score(project, truth))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("chairs", type=Path)
    parser.add_argument("named_parts", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    truth = defaultdict(lambda: defaultdict(dict))
    with (arguments.chairs / "truth.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            truth[row["split"]][row["item"]][int(row["segment"])] = row["part"]
    folder, train, held_out = arguments.chairs / "segments", truth["train"], truth[arguments.split]

    learning(folder, train, held_out)
    as_a_new_category(folder, train, held_out)
    with tempfile.TemporaryDirectory() as scratch:
        for name in (*train, *held_out):
            write_z_up_in_millimetres(folder / f"{name}.ply", Path(scratch) / f"{name}.ply")
        learning(Path(scratch), train, held_out, "Z-up, mm: ")
    with tempfile.TemporaryDirectory() as scratch:
        without_segments(folder, held_out, Path(scratch))
    with tempfile.TemporaryDirectory() as scratch:
        names_ignored(arguments.named_parts, Path(scratch))


if __name__ == "__main__":
    main()
