"""Zero-shot CLIP and five recipes on a benchmark's test split: bench_photo_models.py DATA_SET NEW_PROJECT [SEED]

Each row has its difference in Rank-1 from `default`, with a 95% interval from resampling the photos in pairs.
"""

import csv
import sys
import time

import numpy as np

from partlens.photos.evaluation import evaluate
from partlens.photos.importing import import_photos
from partlens.photos.training import train
from partlens.project import Project
from partlens.search.metrics import bootstrap_interval
from partlens.training.recipes import load_recipe

ROWS = {
    "default": ("default", {}),
    "zero-shot": None,
    "contrastive": ("contrastive", {}),
    "base": ("base", {}),
    "text predictor alone": ("default", {"losses.image": 0}),
    "image predictor alone": ("default", {"losses.text": 0}),
}


def scored(project, run):
    project.database.set_setting("active_run", None)
    scores = evaluate(project, "test", run=run, per_query=project.root / "ranks.csv")
    with (project.root / "ranks.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return scores, np.array([100.0 * (row["rank"] == "1") for row in rows]), np.array([row["item"] for row in rows])


def main(data, folder, seed=0):
    with Project.create(folder) as project:
        import_photos(project, [data])
        default = None
        for title, recipe in ROWS.items():
            start = time.process_time()
            run = recipe and train(project, load_recipe(recipe[0], recipe[1] | {"seed": seed}, "photos"))
            seconds = time.process_time() - start
            scores, firsts, owners = scored(project, run)
            default = firsts if default is None else default
            figures = " / ".join(f"{scores[name]:.1f}" for name in ("rank1", "rank5", "rank10", "map", "minp"))
            low, high = bootstrap_interval(firsts - default, owners)
            own = " to ".join(f"{each:.1f}" for each in scores["intervals"]["rank1"])
            print(f"{title}: {figures} (Rank-1 {own}); from default {low:+.1f} to {high:+.1f}; {seconds:.0f} CPU s")
            if run:
                print(f"    step {run.best_step} of {run.settings['steps']}", run.validation, *run.notes, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
