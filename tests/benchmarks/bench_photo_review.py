"""How well the review finds 5% of swapped captions: bench_photo_review.py DATA_SET NEW_PROJECT [--train]

The swaps are made as edits, and undone after each of three draws. With --train, one draw is also trained on.
"""

import sys

import numpy as np
from sklearn.metrics import average_precision_score

from partlens.photos.doubts import WORTH_LISTING
from partlens.photos.importing import import_photos
from partlens.photos.review import rank_captions
from partlens.photos.training import train
from partlens.project import Project
from partlens.training.recipes import load_recipe


def swap(project, seed, whole_sets):
    """Returns the photo that each wrong caption came from."""
    random, captions, origins = np.random.default_rng(seed), project.captions(), {}
    units = [project.captions(item) for item in project.items()] if whole_sets else [[each] for each in captions]
    chosen = [units[row] for row in random.choice(len(units), len(units) // 20, replace=False)]
    with project.edit("Swap") as edit:
        for own, other in zip(chosen, chosen[1:] + chosen[:1], strict=True):
            for caption, stranger in zip(own, other, strict=False):
                if caption.item != stranger.item:
                    edit.change_caption(caption, stranger.text)
                    origins[caption[:2]] = stranger.item
    return origins


def report(title, project, origins):
    doubts = rank_captions(project, count=len(project.captions()))
    wrong, scores = np.array([each.caption[:2] in origins for each in doubts]), np.array([d.score for d in doubts])
    listed = scores >= WORTH_LISTING
    home = [
        each.better_photo == origins[each.caption[:2]]
        for each in doubts
        if each.better_photo and each.caption[:2] in origins
    ]
    print(
        f"{title}: AP {average_precision_score(wrong, -np.arange(len(wrong))):.3f} for {wrong.sum()} of {len(wrong)}; "
        f"listed: precision {wrong[listed].mean():.2f}, recall {listed[wrong].mean():.2f}; "
        f"a photo suggested for {len(home)}, and the right one for {sum(home)}",
        flush=True,
    )


if __name__ == "__main__":
    with Project.create(sys.argv[2]) as project:
        import_photos(project, [sys.argv[1]])
        print(f"listed before any swap: {sum(each.score >= WORTH_LISTING for each in rank_captions(project))}")
        for whole_sets in (False, True):
            for seed in range(3):
                report(f"{'whole sets' if whole_sets else 'single'}, {seed}", project, swap(project, seed, whole_sets))
                project.history.undo()
        if "--train" in sys.argv:
            origins = swap(project, 0, False)
            train(project, load_recipe("contrastive", kind="photos"))
            report("single, 0, after training on it", project, origins)
