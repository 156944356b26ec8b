"""How long edits take on a very large item and on very many segments, each saved to disk.

The peer is the simplest safe alternative: rewriting and syncing the whole label array, with no history.

    python tests/benchmarks/bench_edits.py
"""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from partlens.cloud import Cloud
from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.files import written_whole
from partlens.project import NewItem, Project
from partlens.project.copies import cut_batch
from partlens.project.taxonomy import built_in_parts
from partlens.project.taxonomy_edits import merge_parts

POINTS, ITEMS, SEGMENTS = 10_000_000, 4_000, 10
random = np.random.default_rng(0)


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {name:<52}{1000 * (time.perf_counter() - wall):8.0f} ms{1000 * (time.process_time() - cpu):8.0f} ms CPU")


def chair(name, points):
    segments = np.repeat(np.arange(SEGMENTS, dtype=np.int32), points // SEGMENTS)
    return NewItem(name, "chair", Cloud(random.random((points, 3), np.float32)), segments)


def large_item(project):
    print(f"One item of {POINTS:,} points")
    (item,) = project.add_items([chair("large", POINTS)])
    labels = project.point_segments(item)
    for share in (0.001, 0.001, 0.1, 0.5):
        rows = np.flatnonzero(random.random(POINTS, np.float32) < share)
        with timed(f"label {len(rows):,} scattered points"), project.edit("Label") as edit:
            edit.label_points(item, rows, "chair/arm")
        with timed("    peer"), written_whole(project.root / "peer") as file:
            labels[rows] = 3
            labels.tofile(file)
    with timed("label a segment"), project.edit("Label") as edit:
        edit.label(item, [0], "chair/leg")
    project.history.undo()
    with timed("undo the largest selection"):
        project.history.undo()
    with timed("read every point's segment after that"):
        project.point_segments(item)


def many_segments(project):
    print(f"{ITEMS * SEGMENTS:,} segments in {ITEMS:,} items")
    items = project.add_items([chair(str(number), 2000) for number in range(ITEMS)])
    with timed("cut a batch of all"):
        cut_batch(project, items, project.root.with_name("batch"))
    with Project(project.root.with_name("batch"), "alice") as batch:
        items = batch.items()
        with timed("label all as one step"), batch.edit("Label") as edit:
            for item in items:
                edit.label(item, range(SEGMENTS), "chair/leg")
        file = project.root.with_name("alice.edits")
        with timed("export the edits"):
            size = export_edits(batch, file).bytes
        with timed("undo"):
            batch.history.undo()
        with timed("redo"):
            batch.history.redo()
        with timed("merge the part into another"), batch.edit("Merge") as edit:
            merge_parts(edit, "chair/leg", "chair/base")
    with timed(f"merge the edits file ({size // 1000:,} kB)"):
        merge_edits(project, [file])


if __name__ == "__main__":
    for measure in (large_item, many_segments):
        with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "project") as project:
            project.add_parts(built_in_parts("chair"))
            measure(project)
