"""Generated cathedrals: photos, tracks and noisy captions, with the true concept of each pixel and point."""

import io
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from partlens.cloud import Cloud
from partlens.demo.cathedrals.buildings import Scene, Subject, exterior, interior
from partlens.demo.cathedrals.ornaments import Ornaments, pick
from partlens.demo.cathedrals.photography import photograph, triangulate
from partlens.demo.cathedrals.wording import PLANTED, describe, site
from partlens.files import digest_of
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.concepts import SIDES
from partlens.landmarks.reconstruction import Observations, add_reconstruction
from partlens.landmarks.truth import MASK_CONCEPTS, store_masks
from partlens.progress import Progress, Update, silent
from partlens.project import Project
from partlens.project.photos import NewPhoto, add_photos, photos_in

NOUNS = (*MASK_CONCEPTS, *PLANTED, *SIDES)
"""The common nouns of the categories, for mining without the taggers."""

PHOTOS_EACH = 11  # of a concept in a landmark
_PLANTED_SHARE = 0.36
_STAGE = "Making cathedrals"


class Side(NamedTuple):
    """A cathedral's exterior or interior."""

    name: str
    photos: list[NewPhoto]
    masks: list[np.ndarray]
    model: tuple[Cloud, Cameras, Observations]


def add_cathedrals(
    project: Project, count: int = 12, seed: int = 0, progress: Progress = silent, photos_each: int = PHOTOS_EACH
) -> None:
    """Add those that the project lacks, each whole or not at all. They depend on their number and the seed alone."""
    project.become("landmarks")
    present = {photo.landmark for photo in photos_in(project, removed=True)}
    for number in range(count):
        if (landmark := site(number, seed).name) not in present:
            sides = generate(number, seed, photos_each, partial(progress, Update(_STAGE, number, count)))
            with project.database.transaction():
                for name, photos, masks, (cloud, cameras, seen) in sides:
                    items = add_photos(project, photos)
                    store_masks(project, dict(zip(items, masks, strict=True)))
                    add_reconstruction(project, name, landmark, cloud, cameras, items, seen, "demo")
    progress(Update(_STAGE, count, count))


def generate(
    number: int, seed: int = 0, photos_each: int = PHOTOS_EACH, tick: Callable[[], None] = lambda: None
) -> list[Side]:
    """`tick` is called before each photo."""
    random, where = np.random.default_rng([seed, number]), site(number, seed)
    ornaments = Ornaments(random)
    scenes = [exterior(ornaments), interior(ornaments)]
    plan = [each for concept in MASK_CONCEPTS for each in _subjects(scenes, concept, photos_each, random)]
    numbered, sides = list(enumerate((plan[row] for row in random.permutation(len(plan))), 1)), []
    for scene in scenes:
        shots, photos = [], []
        for count, subject in ((count, subject) for count, (own, subject) in numbered if own is scene):
            tick()
            planted = pick(random, list(PLANTED)) if random.random() < _PLANTED_SHARE else None
            light = "evening" if planted == "evening" else pick(random, ("sunny", "sunny", "cloudy"))
            shots.append(shot := photograph(scene, subject, light, planted == "postcard", random))
            words = ornaments.words | {"light": light}
            caption, categories = describe(where, scene.side, subject.concept, words, planted, random)
            shot.image.save(file := io.BytesIO(), "JPEG", quality=88)
            name, data = f"{where.town}_{count:03}".lower(), file.getvalue()
            new = NewPhoto(
                name, data, digest_of(data), *shot.image.size, [caption], None, where.name, categories, source="demo"
            )
            photos.append(new)
        masks, model = [shot.mask for shot in shots], triangulate(scene, shots, random)
        sides.append(Side(f"{where.town}_{scene.side}".lower(), photos, masks, model))
    return sides


def _subjects(
    scenes: list[Scene], concept: str, count: int, random: np.random.Generator
) -> list[tuple[Scene, Subject]]:
    choices = [(scene, subject) for scene in scenes for subject in scene.subjects if subject.concept == concept]
    fames = np.array([subject.fame for _, subject in choices])
    return [choices[row] for row in random.choice(len(choices), count, p=fames / fames.sum())]
