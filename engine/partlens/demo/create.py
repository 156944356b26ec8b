"""Creates the demo: the shapes are generated on the spot, and their model and embeddings are shipped."""

import shutil
from itertools import islice
from pathlib import Path

import numpy as np

import partlens_resources
from partlens.demo.furniture import generate
from partlens.errors import InputError, ProjectError
from partlens.files import written_whole
from partlens.progress import Progress, Update, silent
from partlens.project import Project
from partlens.project.database import FILE_NAME
from partlens.project.photos import photos_in
from partlens.project.runs import Run, activate_run, active_run, read_run, run_folder
from partlens.project.taxonomy import built_in_parts
from partlens.search.results import SAVED_QUERIES

SHAPES, CATHEDRALS = 1200, 6
_PROJECT_FILES = ("cache.sqlite", "cache.sqlite-journal", "runs", "shards", f"{FILE_NAME}-journal", FILE_NAME)
SHIPPED_RUN = partlens_resources.ROOT / "demo" / "run"
SHIPPED_LANDMARK_RUN = partlens_resources.ROOT / "demo" / "landmark-run"
SHIPPED_INDEX = partlens_resources.ROOT / "demo" / "index.npz"


def create_demo(root: Path, progress: Progress = silent, kind: str | None = None) -> int:
    """Make a demo in a new folder or an empty project, or finish one that was interrupted. Count its shapes or photos.

    Without a `kind`, it is the project's own.
    """
    if kind not in (None, *_MAKERS):
        raise InputError(f"There is no demo of {kind}. There are demos of {' and '.join(_MAKERS)}.")
    with Project(root) if Project.exists(root) else Project.create(root) as project:
        if project.items_changed_since(0) and not project.database.setting("demo"):
            raise ProjectError(f"{root} already holds a project. Choose a new folder for the demo.")
        project.become(kind or (project.kind if project.kind in _MAKERS else "shapes"))
        project.database.set_setting("demo", True)
        return _MAKERS[project.kind](project, progress)


def _make_shapes(project: Project, progress: Progress) -> int:
    add_shapes(project, progress)
    if not active_run(project):
        _add_model(project)
    return len(project.items())


def _make_landmarks(project: Project, progress: Progress) -> int:
    from partlens.demo.cathedrals import NOUNS, add_cathedrals
    from partlens.landmarks.concepts import stored_candidates
    from partlens.landmarks.mining import mine
    from partlens.landmarks.splits import make_splits

    add_cathedrals(project, CATHEDRALS, progress=progress)
    if not stored_candidates(project):
        make_splits(project)
        mine(project, progress, NOUNS)
    if not active_run(project):
        activate_run(project, _add_run(project, SHIPPED_LANDMARK_RUN))
    return len(photos_in(project))


_MAKERS = {"shapes": _make_shapes, "landmarks": _make_landmarks}


def reset_demo(root: Path, progress: Progress = silent, kind: str | None = None) -> int:
    """Make the demo afresh, dropping its edits and runs. Its saved queries stay."""
    queries = None
    if Project.exists(root):
        with Project(root) as project:
            if not project.database.setting("demo") or any(item.source != "demo" for item in project.items()):
                raise ProjectError(f"{root} holds {project.kind} that are not the demo's, so it was left as it is.")
            if others := sorted(path.name for path in root.glob("[!.]*") if path.name not in _PROJECT_FILES):
                raise ProjectError(f"{root} also holds {others[0]}. Move it elsewhere, then reset the demo.")
            if kind not in (None, project.kind):
                raise ProjectError(f"{root} holds the demo of {project.kind}. Choose a new folder for that of {kind}.")
            queries, kind = project.database.setting(SAVED_QUERIES), project.kind
        for path in map(root.joinpath, _PROJECT_FILES):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
    count = create_demo(root, progress, kind)
    with Project(root) as project:
        project.database.set_setting(SAVED_QUERIES, queries)
    return count


def add_shapes(project: Project, progress: Progress) -> None:
    project.add_parts([*built_in_parts("chair"), *built_in_parts("table")])
    present = {item.name for item in project.items_changed_since(0)}
    shapes, done = iter(generate(SHAPES)), 0
    while batch := list(islice(shapes, 100 if done else 24)):  # a small first batch, for the window to show
        progress(Update("Making the demo's shapes", done, SHAPES))
        if new := [shape for shape in batch if shape.name not in present]:
            project.add_items(new)
        done += len(batch)


def _add_run(project: Project, shipped: Path) -> Run:
    run = read_run(shipped)
    for path in shipped.iterdir():
        with written_whole(run_folder(project, run.name) / path.name) as partial:
            shutil.copyfile(path, partial)
    return run


def _add_model(project: Project) -> None:
    run = _add_run(project, SHIPPED_RUN)
    with np.load(SHIPPED_INDEX) as index:
        rows = zip(index["keys"].tolist(), index["rows"].astype("<f4"), strict=True)
        project.cache.put(str(index["kind"]), {key: row.tobytes() for key, row in rows})
    activate_run(project, run)
