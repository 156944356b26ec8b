"""Paints one end of herz-jesu, trains, and scores the other end. Then matches descriptors on unseen landmarks.

python tests/benchmarks/bench_painting.py LANDMARKS_FOLDER SCRATCH_FOLDER [--gap 0.25] [--seeds 3]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from herz_jesu import CONCEPTS, MIDDLE, labels_of, on_the_wall

from partlens.exchange.options import ImportOptions
from partlens.landmarks.concepts import add_concepts
from partlens.landmarks.features import Features
from partlens.landmarks.grids import read_at
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.lessons import Lessons
from partlens.landmarks.lifting import lift_points
from partlens.landmarks.overlap import find_overlap
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.sources import clip_source
from partlens.landmarks.training import train
from partlens.models.concept_head import load_head
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import photos_in
from partlens.project.runs import MODEL_FILE, run_folder
from partlens.training.recipes import load_recipe

UNSEEN = ("sacre-coeur", "sceaux", "statue")
PAIRS, POINTS = 30, 100


def opened(source, root):
    if not Project.exists(root):
        with Project.create(root, "landmarks") as project:
            import_landmarks(project, [source], ImportOptions(), silent)
    return Project(root)


def agreement(found, truth):
    recalls = ", ".join(f"{name} {np.mean(found[truth == place] == place):.1%}" for place, name in enumerate(CONCEPTS))
    return f"{np.mean(found == truth):.1%} agree ({recalls}); {np.mean(found < 0):.1%} unlabelled"


def matching(project, settings, describe):
    """How often a point's most similar cell in another photo is the one that shows it, or next to that."""
    photos, random, hits = photos_in(project), np.random.default_rng(0), []
    features, lessons = Features(project, settings.backbone, settings.side), Lessons(project, photos, [])
    features.prepare(photos)
    with torch.no_grad():
        grids = {each.item.id: describe(torch.tensor(features.of(each).features)).numpy() for each in photos}
    for first, second in random.permutation(np.transpose(find_overlap(project).ious.nonzero()))[:PAIRS].tolist():
        here, there = lessons.shared_places(first, second)
        chosen, (rows, columns, width) = random.permutation(len(here))[:POINTS], grids[second].shape
        best = (read_at(grids[first], here[chosen]) @ grids[second].reshape(-1, width).T).argmax(axis=1)
        errors = np.stack(np.divmod(best, columns)[::-1], axis=1) + 0.5 - there[chosen] * (columns, rows)
        hits.append(np.mean(np.linalg.norm(errors, axis=1) <= 1.5))
    return 100 * float(np.mean(hits))


def main(landmarks, scratch, gap, seeds):
    project = opened(landmarks / "herz-jesu", scratch / "herz")
    others = {name: opened(landmarks / name, scratch / name) for name in UNSEEN}
    ((item, _),) = reconstructions_in(project)
    points = project.cloud(item).points
    truth, across = labels_of(points), on_the_wall(points)[:, 0] - MIDDLE
    painted, scored = (truth >= 0) & (across < -gap), (truth >= 0) & (across > gap)
    concepts = add_concepts(project, CONCEPTS)
    majority = np.bincount(truth[scored]).max() / scored.sum()
    print(f"{painted.sum()} points painted and {scored.sum()} scored, of which the largest class has {majority:.1%}")
    print("CLIP:", agreement(lift_points(project, item, source=clip_source(project)).at()[scored], truth[scored]))
    with project.edit("Paint the left end") as edit:
        for place, concept in enumerate(concepts):
            edit.label_points(item, np.flatnonzero(painted & (truth == place)), concept.id)
    for name in ("no-3d-loss", "default"):
        for seed in reversed(range(seeds)):
            recipe, start = load_recipe(name, {"seed": seed}, "landmarks"), time.process_time()
            run, seconds = train(project, recipe), time.process_time() - start
            found = lift_points(project, item)
            assert not found.painted[scored].any()
            print(f"{name}, seed {seed}, {seconds:.0f} CPU s:", agreement(found.at()[scored], truth[scored]))
            head = load_head(run_folder(project, run.name) / MODEL_FILE)
            print(
                "  matching:",
                {key: round(matching(each, recipe.model, head.descriptors), 1) for key, each in others.items()},
                flush=True,
            )

    def frozen(features):
        return torch.nn.functional.normalize(features.float(), dim=-1)

    print("frozen features:", {key: round(matching(each, recipe.model, frozen), 1) for key, each in others.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("landmarks", type=Path)
    parser.add_argument("scratch", type=Path, help="keeps the projects; use a new one for another gap")
    parser.add_argument("--gap", type=float, default=0.25, help="on each side of the middle; the front is 8 wide")
    parser.add_argument("--seeds", type=int, default=1)
    main(**vars(parser.parse_args()))
