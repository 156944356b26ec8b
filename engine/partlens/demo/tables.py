"""Designs tables. A style says which tops, sizes and supports go together."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from partlens.demo import supports
from partlens.demo.design import Design
from partlens.demo.materials import GLASS, MARBLE, METALS, TIMBER
from partlens.demo.solids import ROUND, SQUARE, Rod, Slab
from partlens.demo.supports import ALONG_X, SIDES, Stance, Support


@dataclass(frozen=True)
class Style:
    names: str
    weight: float
    tops: str
    width: tuple[float, float]  # of a round or square top
    height: tuple[float, float]
    looks: str = ""
    stretch: tuple[float, float] = (1.5, 2.0)  # the length of any other top, in widths


STYLES = (
    Style(
        "dining table|kitchen table|dinner table",
        30,
        "rectangular rectangular round round square oval",
        (0.8, 1.05),
        (0.72, 0.78),
    ),
    Style("coffee table", 26, "rectangular round square oval", (0.58, 0.85), (0.33, 0.43), "low|short"),
    Style("side table|end table|bedside table", 18, "round square", (0.42, 0.56), (0.5, 0.64), "small|little"),
    Style("desk|desk|writing desk|office desk", 12, "rectangular", (0.58, 0.7), (0.72, 0.76), stretch=(1.8, 2.2)),
    Style("console table|hall table", 7, "rectangular", (0.3, 0.38), (0.76, 0.86), "narrow|long narrow", (3.0, 3.8)),
    Style("bar table|pub table|bistro table", 7, "round square", (0.56, 0.7), (1.0, 1.1), "tall|high"),
)
_TOP_WORDS = {
    "rectangular": "rectangular|rectangular|rectangle|long",
    "square": "square",
    "round": "round|round|circular",
    "oval": "oval|oval|elliptical",
}
_FOUR_LEGS = (
    supports.square_legs,
    supports.splayed_legs,
    supports.turned_legs,
    supports.metal_legs,
    supports.curved_legs,
)
_SUPPORTS: dict[str, Sequence[Support]] = {
    "rectangular": (
        *_FOUR_LEGS,
        supports.square_legs,
        supports.sled,
        supports.trestle,
        supports.panels,
        supports.crossed_legs,
    ),
    "square": (*_FOUR_LEGS, supports.square_legs, supports.pedestal, supports.sled, supports.crossed_legs),
    "round": (*_FOUR_LEGS, *[supports.pedestal, supports.three_legs] * 2, supports.pedestal, supports.footed_column),
    "oval": (*_FOUR_LEGS, supports.pedestal, supports.trestle),
}


def design_table(dice: random.Random) -> Design:
    style = dice.choices(STYLES, [each.weight for each in STYLES])[0]
    design = Design("table", dice, names=style.names.split("|"))
    shape = design.pick(style.tops)
    add_support = supports.drawers if "desk" in design.names and design.chance(0.5) else dice.choice(_SUPPORTS[shape])
    wood, metal = dice.choice(TIMBER), dice.choice(METALS)
    top = dice.choice([wood] * 6 + [dice.choice(TIMBER), MARBLE, GLASS, GLASS])
    design.main_materials = [top]

    depth, height = dice.uniform(*style.width), dice.uniform(*style.height)
    width = depth * (dice.uniform(*style.stretch) if shape in ("rectangular", "oval") else 1)
    thick = top is not GLASS and design.chance(0.25)
    thickness = dice.uniform(0.065, 0.09) if thick else dice.uniform(0.015, 0.035)
    is_round = shape in ("round", "oval")
    outline = ROUND if is_round else 3 * SQUARE
    design.add("top", top, Slab((0, height - thickness / 2, 0), width, depth, thickness, outline))
    words = _TOP_WORDS[shape].split("|")
    shaped = f"a {words[0]} * top|a {words[0]} * tabletop|a {words[-1]} * top"
    design.has(f"a * top|{shaped}|a {'thick' if thick else 'thin'} * top", top)
    design.looks(_TOP_WORDS[shape])
    if style.looks:
        design.looks(style.looks)

    x, z = (side * 0.31 if is_round else side / 2 - 0.055 for side in (width, depth))
    stance = Stance(x, z, height - thickness, dice.uniform(0.018, 0.022) + 0.007 * width, wood, metal)
    add_support(design, stance)
    if add_support in (supports.square_legs, supports.turned_legs, supports.curved_legs) and top is wood and not thick:
        _apron(design, stance)
    takes_shelf = add_support in (supports.square_legs, supports.panels, supports.turned_legs) and style.looks
    braced = any("stretchers" in feature.phrases for feature in design.features)
    if takes_shelf and not braced and design.chance(0.6):
        design.add("base", wood, Slab((0, 0.3 * height, 0), 2 * x, 2 * z, 0.02, 3 * SQUARE))
        design.has("a * shelf|a lower * shelf|a * shelf underneath|a * bottom shelf for storage", wood)
        design.looks("two-tier")
    return design


def _apron(design: Design, at: Stance) -> None:
    y = at.height - 0.035
    for side in SIDES:
        design.add("top", at.wood, Rod([(-at.x, y, side * at.z), (at.x, y, side * at.z)], 0.009, SQUARE, 3.8, ALONG_X))
        design.add("top", at.wood, Rod([(side * at.x, y, -at.z), (side * at.x, y, at.z)], 0.009, SQUARE, 3.8))
