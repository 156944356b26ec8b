"""Small collections of drawn photos, in the layouts that people have."""

import json
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from partlens.training.recipes import load_recipe

COLOURS = ("red", "green", "blue", "yellow", "purple", "orange")
FORMS = ("circle", "square", "triangle")


def drawing(colour="red", form="circle", seed=0, size=(96, 96), box=None):
    """One form on pale grey. The seed moves it a little."""
    image = Image.new("RGB", size, (235, 235, 235))
    shift = np.random.default_rng(seed).integers(-12, 13, 2)
    left, top, right, bottom = box or (np.array([20, 20, 76, 76]) + np.tile(shift, 2)).tolist()
    draw = ImageDraw.Draw(image)
    if form == "triangle":
        draw.polygon([(left, bottom), (right, bottom), ((left + right) / 2, top)], fill=colour)
    else:
        (draw.ellipse if form == "circle" else draw.rectangle)((left, top, right, bottom), fill=colour)
    return image


def save_photo(path, *arguments, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    drawing(*arguments, **options).save(path)
    return path


def write_benchmark(folder, list_name="reid_raw.json", path_key="file_path", views=2):
    """18 identities, a colour and a form each: 10 to train on, 4 to validate and 4 to test."""
    rows = []
    for identity, (colour, form) in enumerate(product(COLOURS, FORMS)):
        split = "val" if identity in (0, 4, 8, 9) else "test" if identity in (2, 7, 12, 16) else "train"
        for view in range(views):
            name = f"cam{view}/{colour}-{form}-{view}.png"
            save_photo(folder / "imgs" / name, colour, form, seed=identity * 10 + view)
            captions = [f"a {colour} {form}", f"one {form} that is painted {colour}"]
            rows.append({"id": identity, path_key: name, "captions": captions, "split": split})
    (folder / list_name).write_text(json.dumps(rows))
    return folder


def tiny_recipe(name="default", **changes):
    """A run of a second or two. Two underscores in a setting's name stand for a dot."""
    settings = {"steps": 2, "photos": 10, "masked": 1, "validations": 1, "model.clip_layers": 1}
    return load_recipe(name, settings | {key.replace("__", "."): value for key, value in changes.items()}, "photos")
