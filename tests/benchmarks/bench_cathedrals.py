"""Scores on unseen generated cathedrals, with and without the 3D loss and the caption augmentation. Synthetic.

python tests/benchmarks/bench_cathedrals.py SCRATCH_FOLDER [--seeds 3] [--caption-seeds 2]

It trains on 8 cathedrals of the generator's seed 1, on which the settings were chosen, and scores 4 of seed 0.
"""

import argparse
import time
from pathlib import Path
from unittest import mock

import numpy as np

from partlens.demo import cathedrals
from partlens.landmarks.evaluation import evaluate
from partlens.landmarks.mining import mine
from partlens.landmarks.splits import make_splits
from partlens.landmarks.training import train
from partlens.project import Project
from partlens.project.photos import CONCEPTS, WHOLE, photos_in
from partlens.project.runs import named_run
from partlens.training.recipes import load_recipe

CONCEPT_SCORES = ("map", "map_by_photo", "iou", "theta", "theta_75", "delta", "delta_75", "point_accuracy")
CAPTION_SCORES = ("recall@1", "recall@5", "recall@10", "s@1", "s@5", "s@10")


def opened(root):
    if not Project.exists(root):
        with Project.create(root, "landmarks") as project:
            cathedrals.add_cathedrals(project, 8, seed=1)
            seen = len(photos_in(project))
            with mock.patch.object(cathedrals, "describe", wraps=cathedrals.describe) as describe:
                cathedrals.add_cathedrals(project, 4, seed=0)
            project.database.set_setting("subjects", [call.args[2] for call in describe.call_args_list])
            with project.edit("Hold out") as edit:
                for photo in photos_in(project)[seen:]:
                    edit.set_split(photo.item, "test")
            make_splits(project)
            mine(project, nouns=cathedrals.NOUNS)
    return Project(root)


def map_on_true_subjects(project, scores):
    """The captions are sometimes wrong, which caps the usual mAP."""
    with project.edit("Confirm the true subjects") as edit:
        for photo, subject in zip(photos_in(project, "test"), project.database.setting("subjects"), strict=True):
            edit.label(photo.item, [WHOLE], f"{CONCEPTS}/{subject}")
    try:
        return evaluate(project, run=named_run(project, scores["run"]))["unseen"]["map"]
    finally:
        project.history.undo()


def show(title, results, names):
    for group in ("unseen", "seen"):
        table = np.array([[each[group][name] for each in results] for name in names], float)
        cells = (
            f"{name} {own.mean():.1f} ({own.min():.1f}-{own.max():.1f})" for name, own in zip(names, table, strict=True)
        )
        print(f"{title}, {group}:", "  ".join(cells), flush=True)


def scored(project, recipe, changes):
    start = time.process_time()
    run = train(project, load_recipe(recipe, changes, "landmarks"))
    seconds, scores = time.process_time() - start, evaluate(project)
    unseen = {name: round(scores["unseen"][name], 2) for name in ("map", "theta", "recall@5", "labelled", "queries")}
    print(f"  {recipe} {changes}: {seconds:.0f} CPU s, step {run.best_step}, {unseen}", *run.notes, flush=True)
    return scores


def main(scratch, seeds, caption_seeds):
    project = opened(scratch)
    for recipe in ("no-3d-loss", "default") if seeds else ():
        results = [scored(project, recipe, {"seed": seed, "captions.train": False}) for seed in range(seeds)]
        show(recipe, results, CONCEPT_SCORES)
        print(f"{recipe}, seed 0: mAP on the true subjects {map_on_true_subjects(project, results[0]):.1f}")
    results = [scored(project, "concepts", {"losses.empty": 0})]
    show("without the loss on empty places", results, CONCEPT_SCORES)
    show("captions, zero-shot", results, CAPTION_SCORES)
    for recipe in ("no-augmentation", "default") if caption_seeds else ():
        results = [scored(project, recipe, {"seed": seed, "steps": 1}) for seed in range(caption_seeds)]
        show(f"captions, {recipe}", results, CAPTION_SCORES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a project, which keeps the features for the next time")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--caption-seeds", type=int, default=2)
    main(**vars(parser.parse_args()))
