"""Training steps beside a plain PyTorch version of the same model: bench_training.py PROJECT

The plain step is in float32, runs stock CLIP on a batch's views and captions, and finds neighbours with `cdist`.
It is spared the rendering, and the counting of each point's surroundings.
"""

import sys
import time

import numpy as np
import open_clip
import torch

from partlens.models import device
from partlens.progress import silent
from partlens.project import Project
from partlens.search.features import Features
from partlens.search.scored_parts import parts_told_apart
from partlens.training.optimiser import Optimiser
from partlens.training.recipes import load_recipe
from partlens.training.shape_task import ShapeTask


def main(project):
    recipe, random = load_recipe(), np.random.default_rng(0)
    task = ShapeTask(project, recipe, parts_told_apart(project), silent)
    optimiser = Optimiser(task.model, task.underfitting, recipe)
    features, items = Features(project, recipe.model), task.items[: recipe.shapes]
    images = torch.tensor(np.concatenate([features.images(item) for item in items])).permute(0, 3, 1, 2) / 255
    clouds = torch.tensor(np.array([features.sample(item)["point"] for item in items]))
    texts = [caption.text for caption in project.captions()[: recipe.shapes * recipe.captions]]
    stock = open_clip.create_model("ViT-B-32-quickgelu", pretrained="openai").eval()

    def learn():
        task.model.zero_grad()
        sum(task.losses(random, recipe.steps - 1).values()).backward()
        optimiser.step(0)

    @torch.no_grad()
    def run_clip():
        stock.encode_image(images)
        stock.encode_text(open_clip.tokenize(texts))

    def find_neighbours():
        torch.cdist(clouds[:, : recipe.points], clouds).topk(recipe.model.neighbours + 1, largest=False)

    def seconds(repeats, *stages):
        for _ in range(3):
            learn()
        start = time.perf_counter()
        for stage in stages * repeats:
            stage()
        return (time.perf_counter() - start) / repeats

    ours = seconds(20, learn)
    device.has_bfloat16 = lambda _: False
    plain = seconds(1, run_clip, find_neighbours, learn)
    for name, each in {
        "plain": plain,
        "CLIP's features cached": seconds(4, find_neighbours, learn),
        "neighbours cached too": seconds(8, learn),
        "Partlens, in bfloat16 where the hardware has it": ours,
    }.items():
        print(f"{name:<48}{each:7.3f} s a step {plain / each:7.1f}×")


if __name__ == "__main__":
    with Project(sys.argv[1]) as opened:
        main(opened)
