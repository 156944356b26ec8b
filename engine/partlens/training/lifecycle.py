"""What every kind's training does before and after the loop."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from partlens.errors import InputError
from partlens.files import written_whole
from partlens.project import Project, runs
from partlens.project.runs import MODEL_FILE, Run
from partlens.training import ranks
from partlens.training.loop import forget_checkpoint
from partlens.training.recipe import Recipe


def stopped_run(project: Project) -> Run:
    """The run that `--resume` goes on with."""
    every = runs.list_runs(project)
    if not every or every[-1].finished:
        raise InputError("There is no stopped run to resume. Start a new one.")
    return every[-1]


@contextmanager
def running(
    project: Project,
    recipe: Recipe,
    parts: list[str],
    labels: runs.Labels,
    learned_from: Iterable[str],
    stopped: Run | None = None,
    parent: Run | None = None,
) -> Iterator[Run]:
    """A new run, or the `stopped` one, held against other processes. `learned_from` are geometry hashes."""
    with ExitStack() as held:

        def begin() -> Run:
            run = stopped or runs.start_run(project, recipe.model_dump(), parts, labels, parent)
            held.enter_context(runs.in_training(project, run))
            inherited = runs.trained_on(project, parent) if parent else set()
            runs.add_trained_on(project, run, inherited.union(learned_from))
            return run

        yield ranks.from_first(begin)


def finish(project: Project, run: Run, activate: bool = True) -> Run:
    run.finished = True
    runs.save_run(project, run)
    if activate:
        runs.activate_run(project, run)
    forget_checkpoint(runs.run_folder(project, run.name))
    return run


def run_to_borrow(project: Project, source: Project, run: Run | None) -> Run:
    """A finished run of another project of the same kind; by default its active one."""
    if source.kind != project.kind:
        raise InputError(f"{source.root} holds {source.kind}, so its model is of no use for {project.kind}.")
    run = run or runs.active_run(source)
    if not run or not run.finished:
        raise InputError(f"{source.root} has no such finished run to apply. Train a model there first.")
    return run


def copy_run(project: Project, source: Project, run: Run) -> Run:
    """Bring in a run's best weights as a finished run of this project."""
    copy = runs.start_run(project, run.settings, run.parts, runs.labels_now(project))
    folder = runs.run_folder(source, run.name)
    for path in folder.rglob(MODEL_FILE):
        with written_whole(runs.run_folder(project, copy.name) / path.relative_to(folder)) as partial:
            shutil.copyfile(path, partial)
    runs.add_trained_on(project, copy, runs.trained_on(source, run))
    copy.best_step, copy.notes = run.best_step, [f"Trained as run {run.name} of {source.root.name}."]
    copy.finished = True  # there is nothing to resume, even if the indexing is cancelled
    runs.save_run(project, copy)
    return copy
