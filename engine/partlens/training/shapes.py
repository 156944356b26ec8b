"""Training a project of shapes, from its captions and labels to an index."""

from partlens.errors import InputError
from partlens.exchange.splits import make_stable_splits
from partlens.files import written_whole
from partlens.progress import Progress, silent
from partlens.project import Part, Project
from partlens.project.runs import Run, activate_run, list_runs, run_folder, save_run, start_run
from partlens.search.embedding import PartEmbedder
from partlens.search.evaluation import TRAINED_ON_FILE
from partlens.search.index import shape_codes
from partlens.training.loop import fit, forget_checkpoint
from partlens.training.recipes import Recipe
from partlens.training.shape_task import ShapeTask


def train(project: Project, recipe: Recipe, resume: bool = False, progress: Progress = silent) -> Run:
    """Train a new run, index the project with it and make it the active one.

    With `resume`, the last run goes on from its checkpoint instead, with its own recipe.
    """
    make_stable_splits(project)
    if resume:
        run = _stopped_run(project)
        recipe = Recipe.model_validate(run.settings)
        known = {part.id: part for part in project.parts(retired=True)}
        if set(run.parts) - set(known):
            raise InputError(f"The parts have changed since run {run.name} began, so it cannot go on. Train afresh.")
        task = ShapeTask(project, recipe, [known[part] for part in run.parts], progress)
    else:
        parts = prototype_parts(project)
        task = ShapeTask(project, recipe, parts, progress)
        run = start_run(project, recipe.name, recipe.model_dump(), [part.id for part in parts])
    folder = run_folder(project, run.name)
    record = folder / TRAINED_ON_FILE
    earlier = record.read_text(encoding="ascii").split() if record.exists() else []
    with written_whole(record) as partial:
        partial.write_text("\n".join(sorted({*earlier, *(item.geometry for item in task.items)})), encoding="ascii")

    outcome = fit(task, recipe, folder, progress)
    shape_codes(project, PartEmbedder.of_run(project, run), project.items(), progress)
    run = run.model_copy(update={"finished": True, "best_step": outcome.best_step, "validation": outcome.validation})
    save_run(project, run)
    activate_run(project, run)
    forget_checkpoint(folder)
    return run


def prototype_parts(project: Project) -> list[Part]:
    """The parts that get a prototype. One with a fallback is left out if the labels never tell it apart."""
    segments, items = project.all_segments(), project.items()
    used = {segment.label for item in items for segment in segments[item.id]}
    categories = {item.category for item in items}
    parts = [part for part in project.parts() if part.category in categories]
    return [part for part in parts if part.id in used or part.fallback is None or part.fallback not in used]


def _stopped_run(project: Project) -> Run:
    runs = list_runs(project)
    if not runs or runs[-1].finished:
        raise InputError("There is no stopped run to resume. Start a new one.")
    return runs[-1]
