"""Answers the requests that concern models: training, search and inspection."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.errors import ModelError
from partlens.kinds import kind_of
from partlens.progress import Progress
from partlens.project import Project
from partlens.project.runs import chosen_run, named_run
from partlens.worker import requests
from partlens.worker.dispatch import handle
from partlens.worker.kept import finder_of, project_at

if TYPE_CHECKING:
    from partlens.search.inspector import Inspector


@handle.register
def _create_demo(request: requests.CreateDemo, progress: Progress) -> Any:
    from partlens.demo.create import create_demo

    return create_demo(request.project, progress, request.kind)


@handle.register
def _train(request: requests.Train, progress: Progress) -> Any:
    with Project(request.project) as project:
        return kind_of(project).train(project, request.recipe, request.resume, progress)


@handle.register
def _apply_run(request: requests.ApplyRun, progress: Progress) -> Any:
    with Project(request.project) as project, Project(request.source) as source:
        return kind_of(project).apply_run(project, source, None, progress)


@handle.register
def _evaluate(request: requests.Evaluate, progress: Progress) -> Any:
    with Project(request.project) as project:
        return kind_of(project).evaluate(project, request.split, progress, None, None)


@handle.register
def _prepare_search(request: requests.PrepareSearch, progress: Progress) -> Any:
    return finder_of(request.project).prepare(progress)


@handle.register
def _search(request: requests.Search, progress: Progress) -> Any:
    return finder_of(request.project).search(request.query, request.count, progress)


@handle.register
def _captions_for(request: requests.CaptionsFor, progress: Progress) -> Any:
    return finder_of(request.project).captions_for(project_at(request.project).item(request.item), progress=progress)


@handle.register
def _slots(request: requests.Slots, progress: Progress) -> Any:
    inspector = _inspector(request.project, request.run, request.last)
    return inspector.overlay(inspector.project.item(request.item), progress)


@handle.register
def _read_counterparts(request: requests.ReadCounterparts, progress: Progress) -> Any:
    inspector = _inspector(request.project)
    return inspector.counterparts(inspector.project.item(request.item), request.text, progress)


@handle.register
def _what_if(request: requests.WhatIf, progress: Progress) -> Any:
    searcher, item = finder_of(request.project), project_at(request.project).item(request.item)
    altered = _inspector(request.project).altered_vector(item, request.muted, request.forced, progress)
    return tuple(searcher.standing(item, request.text, vector, progress) for vector in (None, altered))


@handle.register
def _check_health(request: requests.CheckHealth, progress: Progress) -> Any:
    from partlens.search.health import check_health

    return check_health(_inspector(request.project), progress)


@handle.register
def _draw_atlas(request: requests.DrawAtlas, progress: Progress) -> Any:
    from partlens.search.atlas import draw_atlas

    return draw_atlas(finder_of(request.project), request.part, progress)


@handle.register
def _save_turntable(request: requests.SaveTurntable, progress: Progress) -> Any:
    from partlens.shapes.turntable import save_turntable

    with Project(request.project) as project:
        return save_turntable(project, project.item(request.item), request.out, progress)


def _inspector(root: Path, name: str | None = None, last: bool = False) -> "Inspector":
    run = chosen_run(project_at(root), name)
    if run is None:
        raise ModelError("Train a model to see its slots and prototypes.")
    load = _loaded_inspector if run.finished else _loaded_inspector.__wrapped__  # its weights may still change
    return load(root, run.name, run.started, last)


@lru_cache(maxsize=3)
def _loaded_inspector(root: Path, name: str, started: str, last: bool) -> "Inspector":
    """`started` tells a run from a deleted one of the same name."""
    from partlens.search.inspector import Inspector

    return Inspector(project_at(root), named_run(project_at(root), name), last)
