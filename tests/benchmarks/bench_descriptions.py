"""How often descriptions are right about arms, on the test chairs, from mapped labels and from true ones.

Usage: python tests/benchmarks/bench_descriptions.py CHAIRS
"""

import csv
import re
import sys
import tempfile
import time
from pathlib import Path

from partlens.exchange.importing import ImportOptions, import_sources
from partlens.project import Project
from partlens.shapes.build import build
from partlens.shapes.built import current_captions
from partlens.shapes.mapping import map_parts


def says_arms(text):
    """True or False as the sentence claims, or None if it is silent."""
    return False if "no arms" in text else True if re.search(r"\barms?\b", text) else None


def score(project, armed, title):
    start = time.process_time()
    built = build(project).described
    rate = built / (time.process_time() - start)
    items = project.items()
    right = sum(
        {says_arms(each.text) for each in current_captions(project, item)} == {item.name in armed} for item in items
    )
    print(f"{title:<14} {right} of {len(items)} right about arms, {right / len(items):.1%}", end="   ")
    print(f"built {built} at {rate:.0f} a CPU-second")


def main(chairs):
    with (chairs / "truth.csv").open(newline="") as file:
        truth = [row for row in csv.DictReader(file) if row["split"] == "test"]
    names, armed = {row["item"] for row in truth}, {row["item"] for row in truth if row["part"] == "arm"}
    print(f"{'always no arms':<14} {1 - len(armed) / len(names):.1%}")
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "project") as project:
        import_sources(
            project, [chairs / "segments" / f"{name}.ply" for name in sorted(names)], ImportOptions(category="chair")
        )
        map_parts(project)
        score(project, armed, "mapped labels")
        with project.edit("True labels") as edit:
            for row in truth:
                edit.label(project.item(row["item"]), [int(row["segment"])], f"chair/{row['part']}")
        score(project, armed, "true labels")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
