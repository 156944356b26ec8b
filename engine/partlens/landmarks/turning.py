"""Deciding how each camera's picture lies against its upright photo.

COLMAP works on a file's stored pixels, whatever its EXIF orientation. But a file may have been turned before the
model was made, or after it. The picture's proportions settle most cases, and the points' colours the rest.
"""

import math

import numpy as np

from partlens.formats.images import decode
from partlens.landmarks.cameras import TURNS, turned
from partlens.landmarks.reconstruction import Reconstruction, read_reconstruction
from partlens.progress import Progress, track
from partlens.project import Item, Project
from partlens.project.photos import Photo, photo_bytes, photo_of

_SAME_PROPORTIONS = 0.03
_LEAST_POINTS = 20
_CLEAR_LEAD = 0.15  # in correlation, by which another turn must beat the likeliest


def settle_turns(project: Project, item: Item, progress: Progress) -> list[str]:
    """Store each view's turn. Returns the names of the photos whose proportions fit their camera's in no way."""
    model = read_reconstruction(project, item)
    turns, misfits = model.turns.copy(), []
    for view in track(range(len(turns)), "Matching photos to cameras", progress):
        photo = photo_of(project, project.item(model.photos[view]))
        if not photo.missing:
            choices = _choices(photo, *model.cameras.sizes[view].tolist())
            misfits += [] if choices else [photo.item.name]
            turns[view] = _by_colour(project, photo, model, view, choices) if choices[1:] else [*choices, 1][0]
    if changed := [(int(turns[view]), item.id, view) for view in np.flatnonzero(turns != model.turns).tolist()]:
        with project.database.transaction() as revision:
            project.database.executemany("UPDATE views SET turn = ? WHERE reconstruction = ? AND position = ?", changed)
            project.database.touch([item.id], revision)
    return misfits


def _choices(photo: Photo, width: int, height: int) -> list[int]:
    """The turns that fit the proportions, likeliest first."""
    slack = _SAME_PROPORTIONS + 1 / min(photo.width, photo.height)
    ratios = {False: width / height, True: height / width}
    fits = {swaps: abs(math.log(ratio * photo.height / photo.width)) < slack for swaps, ratio in ratios.items()}
    turns = dict.fromkeys([photo.details.get("orientation", 1), 1, *(() if fits[False] else (6, 8))])
    return [turn for turn in turns if fits[turn > 4]]


def _by_colour(project: Project, photo: Photo, model: Reconstruction, view: int, choices: list[int]) -> int:
    seen = model.of_view(view)
    if len(seen.points) < _LEAST_POINTS or model.cloud.colours is None:
        return choices[0]
    pixels = np.asarray(decode(photo_bytes(project, photo), (400, 400)))
    xy = (seen.xy - 0.5) @ TURNS[model.turns[view]] + 0.5  # back in the camera's picture
    scores = np.array([agreement(pixels, turned(xy, turn), model.cloud.colours[seen.points]) for turn in choices])
    scores[0] += _CLEAR_LEAD
    return choices[scores.argmax()]


def agreement(pixels: np.ndarray, xy: np.ndarray, colours: np.ndarray) -> float:
    """The correlation of points' colours with those of an (H, W, 3) picture at their positions in 0..1."""
    size = np.array(pixels.shape[1::-1])
    x, y = (xy * size).astype(int).clip(0, size - 1).T
    there, own = (each - each.mean(axis=0) for each in (pixels[y, x], colours))
    return float((there * own).sum() / (np.linalg.norm(there) * np.linalg.norm(own) or 1))
