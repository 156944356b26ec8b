"""The demo's chairs and tables. The demo's model and embeddings are made from them, so any change needs a rebuild."""

import random
from collections.abc import Iterator

import numpy as np

from partlens.cloud import Cloud
from partlens.demo.captions import write_captions
from partlens.demo.chairs import design_chair
from partlens.demo.design import Design
from partlens.demo.tables import design_table
from partlens.project import SPLITS, NewItem

CAPTION_MODEL = "demo generator"
POINTS = 4096  # roughly; each piece gets its share by area
_STEPS_PER_METRE = 8192  # rounding to this grid hides the last bits, in which platforms' sines differ
_MISTAKE_CHANCE = 0.04
_MISTAKEN_FOR = {
    "chair": {"back": "arm seat", "seat": "back leg", "leg": "arm back", "arm": "back leg", "base": "seat arm"},
    "table": {"top": "base leg", "leg": "top", "base": "top"},
}


def generate(count: int = 1200, seed: int = 0, mistakes: bool = True) -> Iterator[NewItem]:
    """Three chairs to every two tables. Without `mistakes`, the same shapes come with every label right."""
    return (_shape(number, seed, mistakes) for number in range(1, count + 1))


def _shape(number: int, seed: int, mistakes: bool) -> NewItem:
    dice = random.Random(f"{seed}/{number}")
    design = design_table(dice) if number % 5 in (0, 3) else design_chair(dice)
    cloud, sizes = _sample(design)
    captions = [(text, CAPTION_MODEL) for text in write_captions(design)]
    split = dice.choices(SPLITS, [8, 1, 1])[0]
    parts = [piece.part for piece in design.pieces]
    if mistakes and split == "train" and design.chance(_MISTAKE_CHANCE):
        noticeable = [segment for segment, size in enumerate(sizes) if 40 <= size <= POINTS // 2]
        wrong = dice.choice(noticeable)
        parts[wrong] = design.pick(_MISTAKEN_FOR[design.category][parts[wrong]])
    return NewItem(
        name=f"{design.category}-{number:04}",
        category=design.category,
        cloud=cloud,
        segments=np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
        labels={segment: f"{design.category}/{part}" for segment, part in enumerate(parts)},
        captions=captions,
        split=split,
        source="demo",
    )


def _sample(design: Design) -> tuple[Cloud, list[int]]:
    """The cloud, and how many of its points each piece has."""
    spacing = (sum(piece.solid.area for piece in design.pieces) / POINTS) ** 0.5
    pieces = [piece.solid.sample(spacing) for piece in design.pieces]
    sizes = [len(points) for points in pieces]
    steps = np.rint(np.vstack(pieces) * _STEPS_PER_METRE).astype(np.int32)  # as integers, so that no zero has a sign
    colours = np.repeat(np.array([piece.material.rgb for piece in design.pieces], np.uint8), sizes, axis=0)
    return Cloud((steps / _STEPS_PER_METRE).astype(np.float32), colours), sizes
