"""Retrains the demo's model and embeddings into the resources: `python -m partlens.demo.rebuild FOLDER`.

FOLDER is a scratch project. It keeps the CLIP features, which makes a second rebuild quicker.
"""

import shutil
import sys
from pathlib import Path

import numpy as np

from partlens.demo.create import SHIPPED_INDEX, SHIPPED_RUN, add_shapes
from partlens.progress import Progress, Update
from partlens.project import Project
from partlens.project.runs import LAST_MODEL_FILE, Run, run_folder
from partlens.search.embedding import PartEmbedder
from partlens.search.index import index_kind, shape_codes
from partlens.training.recipes import load_recipe
from partlens.training.shapes import train

_CHANGES = {"steps": 1900, "opening": 0.3, "stretch": 0.04}  # clean parts are learned sooner, and clean captions later


def rebuild(scratch: Path, progress: Progress) -> None:
    with Project(scratch) if Project.exists(scratch) else Project.create(scratch) as project:
        add_shapes(project, progress)
        run = train(project, load_recipe("default", _CHANGES), progress=progress)
        embedder, items = PartEmbedder.of_run(project, run), project.items()
        rows = np.hstack(shape_codes(project, embedder, items, progress)).astype(np.float16)
        ship(project, run, SHIPPED_RUN)
    keys = [item.appearance for item in items]
    np.savez_compressed(SHIPPED_INDEX, kind=index_kind(embedder.identity), keys=keys, rows=rows)


def ship(project: Project, run: Run, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(run_folder(project, run.name), folder, ignore=shutil.ignore_patterns(LAST_MODEL_FILE, ".*"))
    (folder / "run.json").write_text(run.model_copy(update={"name": "demo"}).model_dump_json(indent=2) + "\n")


def print_validation(update: Update) -> None:
    if "val/score" in update.metrics:
        print(f"step {update.done}:", {name: round(value, 1) for name, value in update.metrics.items()}, flush=True)


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), print_validation)
