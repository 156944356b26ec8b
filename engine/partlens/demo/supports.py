"""What chairs and tables stand on. Each support adds its pieces to a design, and the words for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from partlens.demo.design import Design
from partlens.demo.materials import BLACK_METAL, Material
from partlens.demo.solids import ROUND, SQUARE, Rod, Slab, curve, ring, spokes, turned

SIDES = (-1, 1)
ALONG_X = (0, 0, 1)  # the `side` of a rod that runs from left to right
_TURNED = ((0, 0.5), (0.1, 0.8), (0.16, 0.5), (0.4, 0.8), (0.62, 1.35), (0.7, 0.6), (0.76, 1.25), (0.82, 0.8), (1, 1))


@dataclass(frozen=True)
class Stance:
    """The corners under a seat or a top are at (±x, height, ±z)."""

    x: float
    z: float
    height: float
    girth: float  # the radius of an ordinary leg
    wood: Material
    metal: Material

    @property
    def corners(self) -> list[tuple[float, float]]:
        return [(left * self.x, front * self.z) for left in SIDES for front in SIDES]


def square_legs(design: Design, at: Stance) -> None:
    thick = design.chance(0.3)
    radius = at.girth * (1.55 if thick else 0.95)
    _legs(design, at, at.corners, 0.0, [(0, radius), (1, radius)], at.wood, SQUARE)
    words = (
        "thick * legs|four chunky * legs|four thick square * legs" if thick else "straight * legs|four square * legs"
    )
    design.has(f"four * legs|{words}", at.wood)
    design.looks("four-legged")


def splayed_legs(design: Design, at: Stance) -> None:
    _legs(design, at, at.corners, design.dice.uniform(0.14, 0.24), [(0, at.girth / 2), (1, at.girth)], at.wood)
    design.has("four * legs|splayed * legs|angled * legs|four tapered * legs|slanted * legs", at.wood)


def turned_legs(design: Design, at: Stance) -> None:
    _legs(design, at, at.corners, 0.02, [(share, radius * at.girth * 1.2) for share, radius in _TURNED], at.wood)
    design.has("four * legs|turned * legs|carved * legs|four ornate * legs", at.wood)
    design.looks("traditional|old-fashioned|antique")


def metal_legs(design: Design, at: Stance) -> None:
    _legs(design, at, at.corners, design.dice.uniform(0, 0.12), [(0, at.girth * 0.45), (1, at.girth * 0.45)], at.metal)
    design.has("four * legs|thin * legs|four skinny * legs|slim * legs", at.metal)


def three_legs(design: Design, at: Stance) -> None:
    _legs(design, at, spokes(3, 1.15 * at.x, 0.25), 0.18, [(0, at.girth * 0.55), (1, at.girth)], at.wood)
    design.has("three * legs|3 * legs|three splayed * legs", at.wood)
    design.looks("three-legged|tripod")


def curved_legs(design: Design, at: Stance) -> None:
    shares = np.linspace(0, 1, 14)
    bulge = 0.07 * at.height * -np.sin(2 * np.pi * (shares * 0.9 + 0.1))
    for x, z in at.corners:
        path = np.column_stack([x + np.sign(x) * bulge, shares * at.height, z + np.sign(z) * bulge])
        design.add("leg", at.wood, Rod(path, (at.girth * (0.6 + 0.8 * shares**2)).tolist()))
    design.has("four * legs|curved * legs|four curvy * legs|* cabriole legs", at.wood)
    design.looks("elegant|antique|classic")


def stubby_legs(design: Design, at: Stance) -> None:
    for x, z in at.corners:
        design.add("leg", at.wood, Rod([(x * 1.06, 0, z * 1.06), (x, at.height, z)], [0.018, 0.032]))
    design.has("short * legs|four stubby * legs|small * feet", at.wood)


def crossed_legs(design: Design, at: Stance) -> None:
    for x, z in at.corners:
        design.add("leg", at.wood, Rod([(x, 0, z), (x, at.height, -z)], at.girth * 0.7, SQUARE, 1.4))
    middle = at.height / 2
    design.add("leg", at.wood, Rod([(-at.x, middle, 0), (at.x, middle, 0)], at.girth * 0.6, side=ALONG_X))
    design.has("crossed * legs|X-shaped * legs|* legs that cross", at.wood)


def rockers(design: Design, at: Stance) -> None:
    z = np.linspace(-2.3, 1.7, 14) * at.z
    for left in SIDES:
        runner = np.column_stack([np.full(len(z), left * at.x), 0.45 * z * z, z])
        design.add("base", at.wood, Rod(runner, 0.014, SQUARE, 1.4))
    for x, front in at.corners:
        design.add("leg", at.wood, Rod([(x, 0.45 * front * front, front), (x, at.height, front)], at.girth))
    design.has("* rockers|curved * runners|a * rocking base", at.wood)


def swivel(design: Design, at: Stance) -> None:
    wheels = design.chance(0.75)
    hub, tip = (0.13, 0.07) if wheels else (0.07, 0.015)
    column = [(0, 0.03), (0.55, 0.03), (0.56, 0.018), (0.92, 0.018), (1, 0.06)]
    design.add("base", at.metal, turned((0, hub - 0.03, 0), (0, at.height, 0), column))
    for x, z in spokes(5 if wheels else 4, design.dice.uniform(0.28, 0.34), design.dice.random()):
        design.add("base", at.metal, Rod([(0, hub, 0), (x, tip, z)], [0.022, 0.013], side=(0, 1, 0)))
        if wheels:
            ball = [(0, 0.008), (0.2, 0.024), (0.5, 0.03), (0.8, 0.024), (1, 0.008)]
            design.add("base", BLACK_METAL, turned((x, 0, z), (x, 0.06, z), ball))
    words = "wheels|a * base on wheels|five * legs on casters|a five-star * base" if wheels else "a four-star * base"
    design.has(f"a * swivel base|{words}", at.metal)
    design.looks("swivel|rolling|wheeled" if wheels else "swivel|revolving")


def pedestal(design: Design, at: Stance) -> None:
    material = design.dice.choice([at.metal, at.wood] if design.category == "table" else [at.metal])
    foot, stem = min(at.x, at.z) * design.dice.uniform(1.0, 1.25), at.girth * design.dice.uniform(1.1, 1.9)
    design.add("base", material, turned((0, 0, 0), (0, 0.05, 0), [(0, 0), (0, foot), (0.3, foot), (1, 2.2 * stem)]))
    flared = [(0, 2.2 * stem), (0.1, 1.3 * stem), (0.4, stem), (0.85, 1.1 * stem), (1, 2.2 * stem)]
    design.add("base", material, turned((0, 0.05, 0), (0, at.height, 0), flared))
    design.has("a * pedestal base|a round * base|a single * leg|one central * column on a disc", material)
    design.looks("pedestal")


def footed_column(design: Design, at: Stance) -> None:
    hub = 0.3 * at.height
    profile = [(share, radius * at.girth * 2) for share, radius in _TURNED]
    design.add("base", at.wood, turned((0, 0.6 * hub, 0), (0, at.height, 0), profile))
    for x, z in spokes(design.dice.choice([3, 4]), 1.3 * min(at.x, at.z), 0.5):
        foot = curve((0, hub, 0), (0.55 * x, hub, 0.55 * z), (0.75 * x, 0.02, 0.75 * z), (x, 0.02, z), rounding=0.1)
        design.add("base", at.wood, Rod(foot, at.girth * 0.8, side=(z, 0, -x)))
    design.has("a * pedestal base|a central * column with curved feet|a carved * pedestal", at.wood)
    design.looks("pedestal|traditional")


def sled(design: Design, at: Stance) -> None:
    section = ROUND if design.category == "chair" else SQUARE
    for x in (-at.x, at.x):
        path = curve((x, at.height, at.z), (x, 0, at.z * 1.15), (x, 0, -at.z * 1.15), (x, at.height, -at.z))
        design.add("base", at.metal, Rod(path, at.girth * 0.55, section))
    design.has("a * sled base|* sled legs|two * runners|U-shaped * legs", at.metal)
    design.looks("modern|sled-base")


def cantilever(design: Design, at: Stance) -> None:
    for x in (-at.x, at.x):
        path = curve((x, at.height, -at.z), (x, at.height, at.z), (x, 0, at.z), (x, 0, -at.z * 1.3), rounding=0.08)
        design.add("base", at.metal, Rod(path, 0.012))
    design.add("base", at.metal, Rod([(-at.x, 0, -at.z * 1.3), (at.x, 0, -at.z * 1.3)], 0.012, side=ALONG_X))
    design.has("a * cantilever base|a bent * tube frame|a * sled base and no back legs", at.metal)
    design.looks("cantilever|modern")


def trestle(design: Design, at: Stance) -> None:
    for x in (-0.85 * at.x, 0.85 * at.x):
        design.add("base", at.wood, Rod([(x, 0.04, 0), (x, at.height, 0)], at.girth, SQUARE, 2.2))
        design.add("base", at.wood, Rod([(x, 0.025, -at.z), (x, 0.025, at.z)], at.girth, SQUARE, 0.9))
    beam = [(x, 0.35 * at.height, 0) for x in (-0.85 * at.x, 0.85 * at.x)]
    design.add("base", at.wood, Rod(beam, at.girth * 0.6, SQUARE, 2, ALONG_X))
    design.has("a * trestle base|two * posts joined by a beam|two T-shaped * supports", at.wood)
    design.looks("trestle|farmhouse")


def panels(design: Design, at: Stance) -> None:
    design.add("base", at.wood, *(_side_panel(at, left) for left in SIDES))
    design.has("solid * sides|two * side panels|* panels instead of legs", at.wood)


def drawers(design: Design, at: Stance) -> None:
    left, count = design.dice.choice(SIDES), design.dice.randint(2, 3)
    design.add("base", at.wood, _side_panel(at, -left))
    x, pitch = left * (at.x - 0.15), at.height / count
    for level in range(count):
        y = (level + 0.5) * pitch
        design.add("base", at.wood, Slab((x, y, 0), 0.38, pitch - 0.03, 2 * at.z, pitch=np.pi / 2))
        handle = [(x + end, y, at.z + 0.03) for end in (-0.08, 0.08)]
        design.add("base", at.metal, Rod(handle, 0.012, side=ALONG_X))
    design.has("* drawers|* drawers on one side|a * cabinet underneath|* storage drawers", at.wood)


def footrest(design: Design, at: Stance) -> None:
    design.add("base", at.metal, ring(0.38 * at.height, 0.16, 0.01))
    design.add("base", at.metal, Rod([(x, 0.38 * at.height, 0) for x in (-0.16, 0.16)], 0.008, side=ALONG_X))
    design.has("a * footrest|a * ring for the feet", at.metal)


def _side_panel(at: Stance, left: int) -> Slab:
    return Slab((left * at.x, at.height / 2, 0), 0.04, 2 * at.z, at.height)


def _legs(
    design: Design,
    at: Stance,
    tops: Sequence[tuple[float, float]],
    splay: float,
    profile: Sequence[tuple[float, float]],
    material: Material,
    section: float = ROUND,
) -> None:
    upper = np.array([(x, at.height, z) for x, z in tops])
    outward = upper * (1, 0, 1) / np.hypot(upper[:, :1], upper[:, 2:])
    upper -= outward * splay * at.height * 0.3
    lower = (upper + outward * splay * at.height * 1.3) * (1, 0, 1)
    design.add("leg", material, *(turned(*ends, profile, section) for ends in zip(lower, upper, strict=True)))
    if len(tops) == 4 and design.chance(0.9 if at.height > 3.2 * at.x and design.category == "chair" else 0.25):
        joints = lower + (upper - lower) * design.dice.uniform(0.25, 0.45)
        for pair in design.dice.choice([([0, 1], [2, 3], [0, 2], [1, 3]), ([0, 3], [1, 2])]):
            design.add("leg", material, Rod(joints[pair], 0.4 * at.girth, section, side=(0, 1, 0)))
        design.has("stretchers|bars between the legs|crossbars joining the legs|braced legs")


Support = Callable[[Design, Stance], None]
