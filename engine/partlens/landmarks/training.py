"""Training a project of landmarks: concepts first, then caption search, and then every point is lifted."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.files import written_whole
from partlens.landmarks.batches import example_pools
from partlens.landmarks.captions import borrowed_pairs, english_pairs
from partlens.landmarks.concepts import concepts_in, terms_of
from partlens.landmarks.lessons import Lessons
from partlens.landmarks.lifting import lift_points
from partlens.landmarks.overlap import find_overlap
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.sources import source_of
from partlens.landmarks.splits import corrected_landmarks, make_splits, unseen_landmarks
from partlens.landmarks.task import ConceptTask
from partlens.photos.embedding import CAPTIONS_FOLDER, embedder_for
from partlens.photos.training import train_matcher
from partlens.progress import Progress, Update, silent
from partlens.project import Project, runs
from partlens.project.photos import CONCEPTS, Photo, photos_in
from partlens.project.runs import MODEL_FILE, Run
from partlens.project.taxonomy import find_part, new_part, successor
from partlens.training import ranks
from partlens.training.landmark_recipe import LandmarkRecipe
from partlens.training.lifecycle import copy_run, finish, run_to_borrow, running, stopped_run
from partlens.training.loop import STAGE, explaining_lack_of_memory, fit
from partlens.training.photo_recipe import PhotoRecipe
from partlens.training.recipes import load_recipe

_LEAST_CAPTIONED = 5  # photos in each of train and val, to tell whether fine-tuning helps


@explaining_lack_of_memory()
def train(project: Project, recipe: LandmarkRecipe, resume: bool = False, progress: Progress = silent) -> Run:
    """Train a new run, lift every reconstruction with it and make it the active one.

    With `resume`, the last run goes on from its checkpoint instead, with its own recipe.
    """
    stopped = stopped_run(project) if resume else None
    recipe = LandmarkRecipe.model_validate(stopped.settings) if stopped else recipe
    search = load_recipe(recipe.captions.recipe, {"seed": recipe.seed}, "photos")
    search = search.changed({"steps": recipe.captions.steps or search.steps})
    ranks.from_first(lambda: _prepare(project, progress))
    labels = runs.labels_now(project)  # before they are read, so that a later edit counts as new
    photos = {split: [each for each in photos_in(project, split) if not each.missing] for split in ("train", "val")}
    lessons = _lessons(project, photos["train"], recipe, stopped)
    with ranks.in_turn():  # the first rank fills the cache for the others
        task = ConceptTask(project, recipe, lessons, Lessons(project, photos["val"], lessons.concepts), progress)

    learned_from = [photo.item.geometry for photo in task.photos]
    with running(project, recipe, lessons.concepts, labels, learned_from, stopped) as run:
        outcome = fit(task, recipe, runs.run_folder(project, run.name), progress)
        run.best_step, run.validation = outcome.best_step, outcome.validation
        del task, lessons  # the second stage needs their memory
        if untaught := [each.name for each in concepts_in(project) if each.id not in run.parts]:
            run.notes = [f"No training photo shows these concepts, so they were not learned: {', '.join(untaught)}."]
        run.notes = run.notes + _held_out_corrections(project)
        if recipe.captions.train:
            run.notes += _train_search(project, run, recipe, search, photos, progress)
        else:
            run.notes += ranks.from_first(lambda: _keep_search(project, run))
        return ranks.from_first(lambda: _put_to_use(project, run, progress))


def apply_run(project: Project, source: Project, run: Run | None = None, progress: Progress = silent) -> Run:
    """Copy a run of another project, or else its active one. Concepts are matched by name, and missing ones added."""
    run = run_to_borrow(project, source, run)
    theirs, ids = {part.id: part for part in source.parts(retired=True)}, []
    for part in run.parts:
        if part not in theirs:  # adding it was undone
            ids.append(part)
            continue
        concept, ours = theirs[successor(theirs, part)], project.parts(CONCEPTS, retired=True)
        ours.sort(key=lambda each: each.retired)
        match = next(filter(None, (find_part(ours, term) for term in terms_of(concept))), None)
        if not match:
            details = {"aliases": concept.aliases, "template": concept.template, "retired": concept.retired}
            project.add_parts([match := new_part(CONCEPTS, concept.name, ours, **details)])
        ids.append(match.id)
    return _put_to_use(project, copy_run(project, source, run.model_copy(update={"parts": ids})), progress)


def _prepare(project: Project, progress: Progress) -> None:
    if all(photo.missing for photo in photos_in(project)):
        raise InputError("There are no photos to learn from. Import the landmark again with its photos' files.")
    make_splits(project)
    if not concepts_in(project):
        from partlens.landmarks.mining import mine

        mine(project, progress)


def _lessons(project: Project, photos: Sequence[Photo], recipe: LandmarkRecipe, stopped: Run | None) -> Lessons:
    """Of the concepts that have examples."""
    concepts = [concept.id for concept in concepts_in(project)]
    taught = sorted(example_pools(lessons := Lessons(project, photos, concepts), recipe))
    learned = [concepts[place] for place in taught if place >= 0]
    if stopped and set(learned) != set(stopped.parts):
        raise InputError(f"The concepts have changed since run {stopped.name} began, so it cannot go on. Train afresh.")
    if len(learned) < 2 and not (len(taught) == 2 and taught[1] in lessons.painted_photos()):
        raise InputError(
            f"Training needs examples of two concepts, and the training photos show {len(learned)}. Paint concepts on "
            "the points, give photos a concept, or keep more concepts that the captions name."
            + "".join(f" {note}" for note in _held_out_corrections(project))
        )
    learned = stopped.parts if stopped else learned
    return lessons if learned == concepts else Lessons(project, photos, learned)


def _held_out_corrections(project: Project) -> list[str]:
    names = ", ".join(sorted(corrected_landmarks(project) & unseen_landmarks(photos_in(project))))
    advice = "To learn from them, give the landmark the split train with 'partlens split', or in the window."
    return [f"The paint and labels of these unseen landmarks teach nothing: {names}. {advice}"] * bool(names)


def _keep_search(project: Project, run: Run) -> list[str]:
    """Take over the active run's model for search, which would otherwise fall back on zero-shot CLIP."""
    active = runs.active_run(project)
    if not active or not _search_model(project, active).exists():
        return []
    runs.add_trained_on(project, run, runs.trained_on(project, active))
    with written_whole(_search_model(project, run)) as partial:
        shutil.copyfile(_search_model(project, active), partial)
    return [f"Search keeps the model of run {active.name}."]


def _search_model(project: Project, run: Run) -> Path:
    return runs.run_folder(project, run.name) / CAPTIONS_FOLDER / MODEL_FILE


def _train_search(
    project: Project,
    run: Run,
    recipe: LandmarkRecipe,
    search: PhotoRecipe,
    photos: dict[str, list[Photo]],
    progress: Progress,
) -> list[str]:
    """Returns what to tell the user."""
    pairs, validation = (english_pairs(project, photos[split]) for split in ("train", "val"))
    if min(len({pair.photo.item.id for pair in each}) for each in (pairs, validation)) < _LEAST_CAPTIONED:
        return [
            f"Search stays zero-shot: it needs {_LEAST_CAPTIONED} photos with English captions in train and in val."
        ]
    borrowed = []
    if recipe.captions.augment:
        borrowed = borrowed_pairs(pairs, photos["train"], find_overlap(project, progress).ious, recipe.captions.overlap)
    ranks.from_first(lambda: runs.add_trained_on(project, run, (pair.photo.item.geometry for pair in pairs + borrowed)))

    def apart(update: Update) -> None:  # the charts are the concepts'
        progress(replace(update, stage="Training caption search", metrics={}) if update.stage == STAGE else update)

    folder = _search_model(project, run).parent
    verdict = train_matcher(project, search, folder, pairs + borrowed, validation, apart)
    run.validation = run.validation | {f"captions_{name}": value for name, value in verdict.outcome.validation.items()}
    if not verdict.useful:
        return [f"Caption search: {note}" for note in verdict.notes]
    return [f"Search learned from {counted(len(pairs), 'English caption')}, and {len(borrowed):,} more pairs from 3D."]


def _put_to_use(project: Project, run: Run, progress: Progress) -> Run:
    fill_cache(project, run, progress)
    return finish(project, run)


def fill_cache(project: Project, run: Run, progress: Progress) -> None:
    """Lift every reconstruction, and index the photos if the run has a model for search."""
    source = source_of(project, run)
    for item, _ in reconstructions_in(project) if source.concepts else ():
        lift_points(project, item, progress, source)
    if _search_model(project, run).exists():
        photos = [photo for photo in photos_in(project) if not photo.missing]
        embedder_for(project, run, CAPTIONS_FOLDER).photos(photos, progress)
