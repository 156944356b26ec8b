"""What demo furniture is made of, with the words that people use for each colour and material."""

from typing import NamedTuple


class Material(NamedTuple):
    rgb: tuple[int, int, int]
    colours: tuple[str, ...]  # the most usual word first
    stuff: tuple[str, ...]


_COLOURS = {
    ("red", "red", "bright red", "crimson"): (196, 48, 52),
    ("dark red", "burgundy", "maroon", "red"): (128, 34, 52),
    ("orange",): (230, 122, 46),
    ("yellow", "yellow", "mustard"): (232, 188, 58),
    ("green", "green", "dark green"): (58, 128, 82),
    ("light green", "green", "lime green"): (148, 192, 96),
    ("teal", "turquoise"): (40, 150, 152),
    ("blue",): (52, 106, 196),
    ("dark blue", "navy", "navy blue", "blue"): (42, 60, 116),
    ("light blue", "sky blue", "blue"): (134, 184, 224),
    ("purple", "purple", "violet"): (120, 76, 160),
    ("pink",): (232, 144, 168),
    ("grey", "gray"): (134, 138, 144),
    ("black",): (44, 44, 48),
    ("white",): (238, 236, 230),
    ("beige", "cream"): (220, 202, 168),
}


def _in_every_colour(*stuff: str) -> tuple[Material, ...]:
    return tuple(Material(rgb, words, stuff) for words, rgb in _COLOURS.items())


_WOOD = ("wooden", "wooden", "wood")
WOODS = (
    Material((214, 174, 120), ("light brown", "tan", "light"), (*_WOOD, "oak", "pine")),
    Material((166, 110, 62), ("brown",), (*_WOOD, "teak")),
    Material((104, 66, 42), ("dark brown", "brown", "dark"), (*_WOOD, "walnut")),
    Material((140, 68, 44), ("reddish brown", "brown"), (*_WOOD, "mahogany")),
)
CHROME = Material((178, 184, 192), ("silver", "grey"), ("metal", "steel", "chrome"))
BLACK_METAL = Material((48, 50, 54), ("black",), ("metal", "steel", "iron"))
BRASS = Material((204, 164, 76), ("gold", "golden"), ("metal", "brass"))
METALS = (CHROME, CHROME, CHROME, BLACK_METAL, BLACK_METAL, BRASS)  # repeats set how often each is drawn
LEATHERS = (
    Material((40, 38, 40), ("black",), ("leather",)),
    Material((128, 74, 42), ("brown",), ("leather",)),
)
BLACK_AND_WHITE = tuple(each for each in _in_every_colour("painted") if each.colours[0] in ("black", "white"))
PAINTS = _in_every_colour("painted")
PLASTICS = _in_every_colour("plastic")
UPHOLSTERY = _in_every_colour("fabric", "upholstered") + LEATHERS * 2
TIMBER = WOODS * 6 + BLACK_AND_WHITE * 3 + PAINTS
GLASS = Material((176, 218, 222), ("clear", "transparent"), ("glass",))
MARBLE = Material((228, 226, 222), ("white",), ("marble", "stone"))
