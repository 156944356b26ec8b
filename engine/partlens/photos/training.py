"""Training on a project of photos, from its captions to an index."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pydantic

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.files import written_whole
from partlens.photos.embedding import embedder_for
from partlens.photos.pairs import Pair, pairs_in
from partlens.photos.splits import grouped, make_splits, stable_digest
from partlens.photos.stems import suited_frame
from partlens.photos.task import MatchTask, validate
from partlens.progress import Progress, silent
from partlens.project import Project, runs
from partlens.project.photos import Photo, photos_in
from partlens.project.runs import LAST_MODEL_FILE, MODEL_FILE, Run
from partlens.training import ranks
from partlens.training.lifecycle import copy_run, finish, run_to_borrow, running, stopped_run
from partlens.training.loop import Outcome, explaining_lack_of_memory, fit, forget_checkpoint
from partlens.training.photo_recipe import PhotoRecipe

_FEWEST_IDENTITIES = 8
_ENOUGH_TO_VALIDATE = 20  # identities
_MOST_TO_VALIDATE = 1000  # photos
_COLLAPSED_BELOW = 1 / 5  # of the spread before training
_VERDICT_FILE = "verdict.json"


@dataclass
class Verdict:
    outcome: Outcome
    useful: bool  # neither collapsed nor worse than zero-shot CLIP on validation
    notes: list[str]


@explaining_lack_of_memory()
def train(project: Project, recipe: PhotoRecipe, resume: bool = False, progress: Progress = silent) -> Run:
    """Train a new run and, unless it is worse than zero-shot CLIP, index with it and make it the active one.

    With `resume`, the last run goes on from its checkpoint instead, with its own recipe.
    """
    stopped = stopped_run(project) if resume else None
    recipe = PhotoRecipe.model_validate(stopped.settings) if stopped else recipe
    notes = ranks.from_first(lambda: make_splits(project)[1])
    labels = runs.labels_now(project)
    learning, held_out = _divided(project, runs.trained_on(project, stopped) if stopped else set(), notes)
    pairs, validation = pairs_in(project, learning), pairs_in(project, held_out)
    recipe = recipe.settled(len(learning), suited_frame(project))
    with ranks.in_turn():  # the first rank fills the cache for the others
        task = MatchTask(project, recipe, pairs, validation, progress)
    with running(project, recipe, [], labels, (photo.item.geometry for photo in learning), stopped) as run:
        verdict = _fit(project, task, recipe, runs.run_folder(project, run.name), validation, progress)
        run.best_step, run.validation = verdict.outcome.best_step, verdict.outcome.validation
        run.notes = verdict.notes + notes
        if not verdict.useful:
            run.notes.insert(len(verdict.notes), f"'partlens runs --use {run.name}' makes it active all the same.")
        return ranks.from_first(lambda: _put_to_use(project, run, verdict.useful, progress))


def train_matcher(
    project: Project,
    recipe: PhotoRecipe,
    folder: Path,
    pairs: Sequence[Pair],
    validation: Sequence[Pair],
    progress: Progress = silent,
) -> Verdict:
    """Train into a subfolder of another kind's run, resuming from it. A model stays there only if it is useful."""
    records, path = pydantic.TypeAdapter(Verdict), folder / _VERDICT_FILE
    if ranks.from_first(path.exists):
        return records.validate_json(path.read_bytes())
    if min(len({pair.photo.item.id for pair in each}) for each in (pairs, validation)) < 2:
        return Verdict(Outcome(), False, ["Too few photos have captions to train and validate caption search."])
    recipe = recipe.settled(len({pair.photo.item.id for pair in pairs}), suited_frame(project))
    with ranks.in_turn():
        task = MatchTask(project, recipe, pairs, validation, progress)
    verdict = _fit(project, task, recipe, folder, validation, progress)

    def tidy_up() -> None:
        (folder / LAST_MODEL_FILE).unlink(missing_ok=True)
        if not verdict.useful:
            (folder / MODEL_FILE).unlink(missing_ok=True)
        with written_whole(path) as partial:
            partial.write_bytes(records.dump_json(verdict))
        forget_checkpoint(folder)

    ranks.from_first(tidy_up)
    return verdict


def apply_run(project: Project, source: Project, run: Run | None = None, progress: Progress = silent) -> Run:
    """Copy a run of another project, or else its active one, and index with it."""
    return _put_to_use(project, copy_run(project, source, run_to_borrow(project, source, run)), True, progress)


def judge(outcome: Outcome, zero_shot: dict[str, float]) -> Verdict:
    """Set the best weights against zero-shot CLIP on the same validation pairs."""
    best, notes = outcome.validation, []
    floor = _COLLAPSED_BELOW * zero_shot["spread"]
    if fallen := [point for point in outcome.curves if point.get("val/spread", floor) < floor]:
        notes.append(
            f"The features collapsed, from step {fallen[0]['step']:,.0f} on: their spread fell from "
            f"{zero_shot['spread']:.1f} to {fallen[-1]['val/spread']:.1f}, so different photos or texts look alike to "
            "the model. Keep the contrastive loss and `detach` on, or lower `clip_learning_rate`."
        )
    worse = any(best[name] < zero_shot[name] for name in ("rank1", "map"))
    scores = f"Rank-1 {zero_shot['rank1']:.1f}, mAP {zero_shot['map']:.1f}"
    if worse:
        notes.append(f"The model is worse on validation than zero-shot CLIP ({scores}), so search does not use it.")
    elif best["spread"] < floor:
        notes.append("Search does not use a collapsed model.")
    else:
        notes.append(f"Zero-shot CLIP has {scores} on validation.")
    outcome.validation = best | {f"zero_shot_{name}": value for name, value in zero_shot.items()}
    return Verdict(outcome, not worse and best["spread"] >= floor, notes)


def _fit(
    project: Project, task: MatchTask, recipe: PhotoRecipe, folder: Path, validation: Sequence[Pair], progress: Progress
) -> Verdict:
    """The rival is what search falls back on, whichever CLIP and frame the recipe has."""
    zero_shot = ranks.from_first(lambda: validate(embedder_for(project, None), validation, progress))
    outcome = fit(task, recipe, folder, progress)
    return ranks.from_first(lambda: judge(outcome, zero_shot))


def _divided(project: Project, learned: set[str], notes: list[str]) -> tuple[list[Photo], list[Photo]]:
    """The captioned photos to learn from and to validate on. A val split that is too small borrows from train."""
    captioned = {caption.item for caption in project.captions()}

    def identities(split: str) -> list[list[Photo]]:
        photos = [photo for photo in photos_in(project, split) if photo.item.id in captioned]
        return sorted(grouped(photos), key=stable_digest)

    learning = identities("train")
    held_out = [group for group in identities("val") if not any(each.item.geometry in learned for each in group)]
    total = len(learning) + len(held_out)
    if total < _FEWEST_IDENTITIES or len(learning) < _FEWEST_IDENTITIES // 2:
        raise InputError(
            f"Training needs captioned photos of at least {_FEWEST_IDENTITIES} identities in train and val, most of "
            f"them in train, and there are {len(learning)} and {len(held_out)}. Add captions. Search works without."
        )
    if len(held_out) < min(_ENOUGH_TO_VALIDATE, total // 4):
        wanted = min(max(_ENOUGH_TO_VALIDATE, total // 20), total // 4) - len(held_out)
        learning.sort(key=lambda group: any(each.item.geometry in learned for each in group))
        borrowed, learning = learning[:wanted], learning[wanted:]
        held_out += borrowed
        notes.append(
            f"The val split is small, so {counted(sum(map(len, borrowed)), 'photo')} of train helped validate."
        )
    if len(held_out) < _ENOUGH_TO_VALIDATE:
        notes.append(f"Only {len(held_out)} identities validated it, which says little about whether training helped.")
    validation = [photo for group in held_out for photo in group[: _MOST_TO_VALIDATE // _ENOUGH_TO_VALIDATE]]
    return [photo for group in learning for photo in group], validation[:_MOST_TO_VALIDATE]


def _put_to_use(project: Project, run: Run, activate: bool, progress: Progress) -> Run:
    if activate:
        embedder_for(project, run).photos(photos_in(project), progress)
    (runs.run_folder(project, run.name) / LAST_MODEL_FILE).unlink(missing_ok=True)  # it is large, and nothing shows it
    return finish(project, run, activate)
