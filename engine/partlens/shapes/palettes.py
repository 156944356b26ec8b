"""The colours of parts, and the words for colours. An object's real colours are never changed by these."""

import colorsys
import hashlib
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from PIL import ImageColor

from partlens.geometry.render import GREY
from partlens.project import Item, Part

Palette = Literal["fixed", "seeded", "real"]
PALETTES = get_args(Palette)
NAMED_COLOURS = {
    "red": (214, 40, 40),
    "orange": (245, 130, 32),
    "yellow": (245, 215, 50),
    "green": (50, 160, 70),
    "teal": (0, 160, 160),
    "blue": (40, 100, 220),
    "purple": (130, 60, 180),
    "pink": (245, 150, 190),
    "brown": (125, 78, 40),
    "black": (35, 35, 35),
}
_HUES = {15: "red", 42: "orange", 68: "yellow", 165: "green", 190: "teal", 255: "blue", 300: "purple", 345: "pink"}


def fixed_colours(parts: Sequence[Part]) -> np.ndarray:
    """(P, 3) uint8: each part's own colour, the same on every item."""
    return np.array([ImageColor.getrgb(part.colour) for part in parts], np.uint8).reshape(-1, 3)


def seeded_names(item: Item, parts: Sequence[Part]) -> list[str]:
    """A different colour name for each of up to ten parts, shuffled by the item's geometry."""
    names = sorted(NAMED_COLOURS, key=lambda name: hashlib.sha256(f"{item.geometry}/{name}".encode()).digest())
    return [names[part.position % len(names)] for part in parts]


def seeded_colours(item: Item, parts: Sequence[Part]) -> np.ndarray:
    """(P, 3) uint8: the colours that `seeded_names` names."""
    return np.array([NAMED_COLOURS[name] for name in seeded_names(item, parts)], np.uint8).reshape(-1, 3)


def paint(point_parts: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """(N, 3) uint8 from each point's row in (P, 3) `colours`. A point with no part, -1, is grey."""
    return np.vstack([colours, np.array(GREY, np.uint8)]).take(point_parts, axis=0)


def colour_name(rgb: Sequence[int]) -> str:
    """The everyday word for a colour.

    >>> colour_name((104, 66, 42)), colour_name((42, 60, 116))
    ('brown', 'blue')
    """
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in rgb))
    if value < 0.16 or saturation * value < 0.09:
        return "black" if value < 0.27 else "white" if value > 0.79 else "grey"
    name = next((name for limit, name in _HUES.items() if hue * 360 < limit), "red")
    if name in ("orange", "yellow") and saturation < 0.36 and value > 0.6:
        return "beige"
    if name == "orange" and (value < 0.78 or saturation < 0.58):
        return "brown"
    if name == "red" and saturation < 0.45 and value > 0.7:
        return "pink"
    if name == "red" and 8 < hue * 360 < 15 and value < 0.6:
        return "brown"
    return {"pink": "purple" if hue < 0.92 else "red", "yellow": "brown"}.get(name, name) if value < 0.6 else name
