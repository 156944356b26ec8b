"""A small project that a model can learn in seconds: boxes on legs, in four colours, with or without a back."""

import numpy as np

from partlens.cloud import Cloud
from partlens.project import NewItem
from partlens.project.taxonomy import built_in_parts
from partlens.training.shape_recipe import ShapeRecipe

COLOURS = {"red": (210, 30, 30), "green": (30, 170, 50), "blue": (30, 60, 210), "yellow": (235, 220, 40)}
TINY = ShapeRecipe(
    name="tiny", steps=12, opening=0, validations=2, shapes=6, points=64, model={"width": 16, "global_width": 16}
)


def seat(name, colour, tall, split, seed):
    random = np.random.default_rng(seed)
    boxes = [((-1, 0, -1), (1, 0.2, 1)), ((-0.2, -1.5, -0.2), (0.2, 0, 0.2))]
    boxes += [((-1, 0.2, -1), (1, 2.4, -0.8))] if tall else []
    points = np.vstack([random.uniform(low, high, (200, 3)) for low, high in boxes])
    cloud = Cloud(points, np.tile(np.uint8(COLOURS[colour]), (len(points), 1)))
    labels = {0: "chair/seat", 1: "chair/leg", 2: "chair/back"}
    kind = "chair with a tall back" if tall else "stool"
    captions = [(f"a {colour} {kind}", None), (f"{kind} in {colour}", None)]
    return NewItem(name, "chair", cloud, np.arange(len(points)) // 200, labels, captions=captions, split=split)


def add_seats(project):
    project.add_parts(built_in_parts("chair"))
    kinds = [
        (colour, tall, split) for split in ("train", "val", "test") for colour in COLOURS for tall in (True, False)
    ]
    project.add_items(
        [
            seat(f"{split}-{colour}-{'chair' if tall else 'stool'}", colour, tall, split, seed)
            for seed, (colour, tall, split) in enumerate(kinds)
        ]
    )
