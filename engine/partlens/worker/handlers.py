"""Answers each request by calling the same functions as the command line.

Handlers import what they need when they run, so that a job without torch does not wait for it.
"""

from functools import lru_cache, singledispatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partlens.progress import Progress
from partlens.project import Project
from partlens.worker import requests

if TYPE_CHECKING:
    from partlens.search.searcher import Searcher


@singledispatch
def handle(request: requests.Request, progress: Progress) -> Any:
    raise TypeError(f"No handler for {type(request).__name__}")


@handle.register
def _create_demo(request: requests.CreateDemo, progress: Progress) -> Any:
    from partlens.demo.create import create_demo

    return create_demo(request.project, progress)


@handle.register
def _train(request: requests.Train, progress: Progress) -> Any:
    from partlens.training.recipes import load_recipe
    from partlens.training.shapes import train

    with Project(request.project) as project:
        return train(project, load_recipe(request.recipe, steps=request.steps), request.resume, progress)


@handle.register
def _evaluate(request: requests.Evaluate, progress: Progress) -> Any:
    from partlens.search.evaluation import evaluate

    with Project(request.project) as project:
        return evaluate(project, request.split, progress)


@handle.register
def _prepare_search(request: requests.PrepareSearch, progress: Progress) -> Any:
    return _searcher(request.project).prepare(progress)


@handle.register
def _search(request: requests.Search, progress: Progress) -> Any:
    return _searcher(request.project).search(request.text, request.count, progress)


@handle.register
def _slots(request: requests.Slots, progress: Progress) -> Any:
    searcher = _searcher(request.project)
    return searcher.overlay(searcher.project.item(request.item), progress)


@lru_cache(maxsize=1)  # keeps the models and the index loaded between requests
def _searcher(root: Path) -> "Searcher":
    from partlens.search.searcher import Searcher

    return Searcher(Project(root))
