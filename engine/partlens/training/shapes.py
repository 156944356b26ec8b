"""Training a project of shapes, from its captions and labels to an index and new suggestions."""

from dataclasses import dataclass

from partlens.errors import InputError
from partlens.exchange.splits import make_stable_splits
from partlens.models.captioner import load_captioner
from partlens.models.checkpoints import load_model
from partlens.progress import Progress, silent
from partlens.project import Part, Project, runs
from partlens.project.runs import MODEL_FILE, Run
from partlens.search.embedding import PartEmbedder
from partlens.search.index import shape_codes
from partlens.search.naming import suggest_parts
from partlens.search.scored_parts import parts_in_use, parts_told_apart
from partlens.shapes.build import build
from partlens.training import ranks
from partlens.training.lifecycle import copy_run, finish, run_to_borrow, running, stopped_run
from partlens.training.loop import explaining_lack_of_memory, fit
from partlens.training.shape_recipe import ShapeRecipe
from partlens.training.shape_task import ShapeTask


@dataclass
class _Plan:
    recipe: ShapeRecipe
    parts: list[Part]
    parent: Run | None = None  # of a fine-tune
    stopped: Run | None = None  # the run to resume


@explaining_lack_of_memory()
def train(project: Project, recipe: ShapeRecipe, resume: bool = False, progress: Progress = silent) -> Run:
    """Train a new run, index the project with it, refresh the suggestions and make it the active one.

    With `resume`, the last run goes on from its checkpoint instead, with its own recipe.
    """
    ranks.from_first(lambda: make_stable_splits(project))
    plan = _resumed(project) if resume else _planned(project, recipe)
    recipe, parent, part_ids = plan.recipe, plan.parent, [part.id for part in plan.parts]
    ranks.from_first(lambda: describe_again(project, progress))
    labels = runs.labels_now(project)  # before the task reads them, so that a later edit counts as new
    corrected = {item.id for item in runs.relabelled_since(project, parent, project.items(), True)} if parent else set()
    with ranks.in_turn():  # the first rank fills the cache for the others
        task = ShapeTask(project, recipe, plan.parts, progress, corrected)
    if recipe.opening_steps and not task.has_targets:
        recipe = recipe.changed({"opening": 0, "steps": recipe.steps - recipe.opening_steps})
    if parent:
        rows = [parent.parts.index(part) if part in parent.parts else None for part in part_ids]
        task.model.start_from(load_model(runs.run_folder(project, parent.name) / MODEL_FILE), rows)

    learned_from = [item.geometry for item in task.items]
    with running(project, recipe, part_ids, labels, learned_from, plan.stopped, parent) as run:
        outcome = fit(task, recipe, runs.run_folder(project, run.name), progress)
        run.best_step, run.validation = outcome.best_step, outcome.validation
        if held_out := len(corrected - {item.id for item in task.items}):
            run.notes = [
                f"The model did not learn the corrections outside the train split, on {held_out:,} of the items."
            ]
        return ranks.from_first(lambda: _put_to_use(project, run, progress))


def apply_run(project: Project, source: Project, run: Run | None = None, progress: Progress = silent) -> Run:
    """Copy a run of another project, or else its active one. Index with it, and let it name unlabelled segments."""
    run = run_to_borrow(project, source, run)
    categories = {item.category for item in project.items()}
    parts = [part for part in source.parts(retired=True) if part.category in categories]
    if run.parts and not {part.id for part in parts} & set(run.parts):
        known = sorted({part.category for part in source.parts() if part.id in run.parts})
        raise InputError(
            f"Run {run.name} knows the parts of: {', '.join(known)}. This project has no item of such a category. "
            f"Import the shapes with --category {known[0]}."
        )
    taken = {(part.category, part.name) for part in project.parts(retired=True)}
    project.add_parts(part for part in parts if (part.category, part.name) not in taken)
    return _put_to_use(project, copy_run(project, source, run), progress)


def _planned(project: Project, recipe: ShapeRecipe) -> _Plan:
    parent = runs.active_run(project) if recipe.fine_tune else None
    if recipe.fine_tune and not parent:
        raise InputError("There is no model to fine-tune yet. Train one with the default recipe.")
    if parent:
        recipe = recipe.changed({"model": parent.settings["model"]})
    parts = parts_told_apart(project, "train") if recipe.teacher == "labels" else parts_in_use(project)
    return _Plan(recipe, parts if recipe.model.slots else [], parent)


def _resumed(project: Project) -> _Plan:
    run, known = stopped_run(project), {part.id: part for part in project.parts(retired=True)}
    if set(run.parts) - set(known):
        raise InputError(f"The parts have changed since run {run.name} began, so it cannot go on. Train afresh.")
    parent = runs.named_run(project, run.parent) if run.parent else None
    return _Plan(ShapeRecipe.model_validate(run.settings), [known[part] for part in run.parts], parent, run)


def _put_to_use(project: Project, run: Run, progress: Progress) -> Run:
    embedder = PartEmbedder.of_run(project, run)
    shape_codes(project, embedder, project.items(), progress)
    if (report := suggest_parts(project, embedder, progress)).segments:
        run.notes = [*run.notes, report.summary]
        describe_again(project, progress)
    return finish(project, run)


def describe_again(project: Project, progress: Progress) -> None:
    """A new label or suggestion outdates its item's generated captions, which would then be left out."""
    items = [item for item in project.items() if project.stored_description(item)]
    if items:
        build(project, None, progress, items, load_captioner)
