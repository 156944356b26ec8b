"""Landmarks that a model learns in seconds: a wall with a stretch for each concept, and photos cut from it."""

import io

import numpy as np
from PIL import Image

from partlens.cloud import Cloud
from partlens.formats.images import picture_of
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.reconstruction import Observations, add_reconstruction
from partlens.landmarks.truth import MASK_CONCEPTS, TRUE_FIELD, store_masks
from partlens.project.photos import NewPhoto, add_photos
from partlens.training.recipes import load_recipe

NAMES = ("portal", "nave", "buttress")
IDS = tuple(f"landmark/{name}" for name in NAMES)
STRETCH, WIDTH, HEIGHT = 140, 84, 56
QUICK = load_recipe("concepts", {"steps": 60, "pairs": 4, "validations": 1, "model.hidden": 32}, "landmarks")


def add_wall(project, name, seed, splits=("train",), captioned=True):
    """Returns the reconstruction and its 15 photos, which take the `splits` in turn."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:HEIGHT, : 3 * STRETCH]
    patterns = np.choose(x // STRETCH, [x // 4 % 2, y // 4 % 2, (x // 7 + y // 7) % 2])
    colours = np.array([(200, 40, 40), (40, 190, 60), (50, 70, 210)])[x // STRETCH]
    wall = (colours * (0.5 + 0.5 * patterns[..., None]) + random.integers(0, 30, colours.shape)).astype(np.uint8)
    numbers = np.array([MASK_CONCEPTS.index(each) + 1 if each in MASK_CONCEPTS else 0 for each in NAMES], np.uint8)
    places = random.uniform((0, 0), (3 * STRETCH, HEIGHT), (400, 2))
    lefts, new, seen = range(0, 3 * STRETCH - WIDTH + 1, 24), [], []
    for view, left in enumerate(lefts):
        Image.fromarray(wall[:, left : left + WIDTH]).save(file := io.BytesIO(), "PNG")
        picture, concept = picture_of(file.getvalue()), NAMES[(left + WIDTH // 2) // STRETCH]
        facts = {"landmark": name, "split": splits[view % len(splits)]}
        captions = [f"A photo of the {concept}, number {view}"] * captioned
        new.append(NewPhoto(f"{name}-{view}", picture.data, picture.digest, WIDTH, HEIGHT, captions, **facts))
        rows = np.flatnonzero((left <= places[:, 0]) & (places[:, 0] < left + WIDTH))
        seen.append((rows, np.full(len(rows), view), (places[rows] - (left, 0)) / (WIDTH, HEIGHT)))
    photos, count = add_photos(project, new), len(new)
    masks = (numbers[x[:, left : left + WIDTH] // STRETCH] for left in lefts)
    store_masks(project, dict(zip(photos, masks, strict=True)))
    truth = numbers[places[:, 0].astype(int) // STRETCH]
    cloud = Cloud(np.pad(places, ((0, 0), (0, 1))), fields={TRUE_FIELD: truth})
    poses, pinholes = np.tile(np.eye(3, 4), (count, 1, 1)), np.tile([80.0, 80, WIDTH / 2, HEIGHT / 2], (count, 1))
    cameras = Cameras.without_distortion(poses, np.tile([WIDTH, HEIGHT], (count, 1)), pinholes)
    observations = Observations(*map(np.concatenate, zip(*seen, strict=True)))
    return add_reconstruction(project, name, name, cloud, cameras, photos, observations), photos


def true_places(project, item):
    """Each point's place in NAMES."""
    return project.cloud(item).points[:, 0].astype(int) // STRETCH


def paint(project, item, rows, concept):
    with project.edit("Paint") as edit:
        edit.label_points(item, np.asarray(rows), concept)
