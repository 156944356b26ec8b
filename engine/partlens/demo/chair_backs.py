"""The backs of demo chairs. The piece that each adds last is the one that gives the back its colour."""

from dataclasses import dataclass

import numpy as np

from partlens.demo.design import Design
from partlens.demo.materials import Material
from partlens.demo.solids import ROUND, ROUNDED, SQUARE, Rod, Slab, curve
from partlens.demo.supports import ALONG_X, SIDES


@dataclass(frozen=True)
class Back:
    """Where a back stands: on the seat's rear edge, which runs from -half_width to half_width at (y, z)."""

    half_width: float
    y: float
    z: float
    height: float
    recline: float  # radians from upright
    inset: float  # how far out a round seat's corners are, as a share of a square one's
    seat_thickness: float
    padded: bool
    frame: Material
    cover: Material

    def point(self, across: float, up: float) -> np.ndarray:
        """A place on the back: `across` runs from -1 to 1, and `up` from 0 to 1."""
        rise = up * self.height
        return np.array([across * self.half_width, self.y + rise, self.z - rise * np.tan(self.recline)])

    def slab(self, low: float, width: float, thickness: float, outline: float, bend: float, taper: float = 0) -> Slab:
        """A board or cushion from `low` to the top. `width` is a share of the seat's."""
        centre = self.point(0, (low + 1) / 2) - (0, 0, bend * self.half_width / 6)
        size = (2 * width * self.half_width, (1 - low) * self.height / np.cos(self.recline), thickness)
        return Slab(centre.tolist(), *size, outline, self.padded, np.pi / 2 - self.recline, bend, taper)


def none(design: Design, at: Back) -> None:
    design.names = [name for name in design.names if "stool" in name]
    design.has("no back|no backrest")
    design.looks("backless")


def slats(design: Design, at: Back) -> None:
    count, low = design.dice.randint(2, 4), design.dice.choice([0.0, 0.18])
    _posts(design, at)
    design.add("back", at.frame, _rail(at, 0.95, 0.032), *([_rail(at, low, 0.018)] if low else []))
    for across in np.linspace(-1, 1, count + 2)[1:-1]:
        design.add("back", at.frame, Rod([at.point(across, low), at.point(across, 0.92)], 0.048 / count, SQUARE, 0.5))
    _describe(design, at, at.frame, "a slatted * back|vertical * slats|* slats in the back|vertical * bars in the back")
    design.looks("slatted|slat-back")


def ladder(design: Design, at: Back) -> None:
    count = int(np.clip(at.height / design.dice.uniform(0.12, 0.16), 2, 5))
    _posts(design, at)
    design.add("back", at.frame, *(_rail(at, up, 0.023) for up in np.linspace(0, 0.93, count + 1)[1:]))
    words = "a * ladder back|horizontal * slats|horizontal * bars across the back|a * ladder-style backrest"
    _describe(design, at, at.frame, words)
    design.looks("ladder-back|ladder back")


def spindles(design: Design, at: Back) -> None:
    angles = np.linspace(0, np.pi, 21)
    bow = [at.point(np.cos(angle) * (0.9 + 0.2 * np.sin(angle)), np.sin(angle) ** 0.6) for angle in angles[1:-1]]
    design.add("back", at.frame, Rod([at.point(0.85, 0), *bow, at.point(-0.85, 0)], 0.014, side=ALONG_X))
    for across in np.linspace(-0.68, 0.68, design.dice.randint(4, 5)):
        top = (1 - (across / 1.08) ** 2) ** 0.3
        design.add("back", at.frame, Rod([at.point(0.75 * across, 0), at.point(across, top)], 0.007))
    _describe(design, at, at.frame, "a * spindle back|an arched * back with spindles|thin * rods in a rounded back")
    design.looks("windsor|spindle-back")


def cross(design: Design, at: Back) -> None:
    _posts(design, at)
    design.add("back", at.frame, _rail(at, 0.94, 0.03))
    for left in SIDES:
        design.add("back", at.frame, Rod([at.point(left, 0.06), at.point(-left, 0.88)], 0.015, SQUARE, 0.55))
    _describe(design, at, at.frame, "a * cross back|an X-shaped * back|a * X in the backrest|a criss-cross * back")
    design.looks("cross-back")


def rail(design: Design, at: Back) -> None:
    _posts(design, at, 0.85 * at.inset, 0.9)
    low = 1 - design.dice.uniform(0.1, 0.15) / at.height
    design.add("back", at.cover, at.slab(low, 1.08, 0.045 if at.padded else 0.02, 6.0, 0.6))
    _describe(design, at, at.cover, "an open * back|a * backrest with a big gap below it|a single * back rail")
    design.looks("open-back")


def oval(design: Design, at: Back) -> None:
    _posts(design, at, 0.35, 0.25)
    design.add("back", at.cover, at.slab(0.17, 0.98, 0.06 if at.padded else 0.025, ROUND, 0.4))
    _describe(design, at, at.cover, "a round * back|an oval * back|a rounded * backrest|an oval * backrest")


def panel(design: Design, at: Back) -> None:
    outline, bend = design.dice.choice([SQUARE, 5.0]), design.dice.uniform(0.1, 0.8)
    thickness, taper = 0.055 if at.padded else 0.022, design.dice.uniform(-0.08, 0.1) - 0.7 * (1 - at.inset)
    design.add("back", at.cover, at.slab(-0.06, 0.5 + at.inset / 2, thickness, outline, bend, taper))
    _describe(design, at, at.cover, "a solid * back|a solid * backrest|a plain * back with no holes|a full * back")
    design.looks("solid-back")


def cushion(design: Design, at: Back) -> None:
    thickness = min(0.16, 0.8 * at.seat_thickness)
    low = -at.seat_thickness / at.height if at.seat_thickness > 0.12 else -0.04
    design.add("back", at.cover, at.slab(low, 1.05, thickness, design.dice.choice([5.0, 9.0]), 0.3))
    if at.height > 0.52 and at.seat_thickness < 0.12 and design.chance(0.6):
        centre = at.point(0, 1 + 0.09 / at.height)
        design.add("back", at.frame, Rod([at.point(0, 0.95), centre], 0.014))
        design.add("back", at.cover, Slab(centre.tolist(), 0.27, 0.13, 0.07, ROUNDED, True, np.pi / 2))
        design.has("a * headrest|a * head rest", at.cover)
    _describe(design, at, at.cover, "a padded * back|a solid * back|a cushioned * backrest|a thick * back")


def wrap(design: Design, at: Back) -> None:
    height, bend = min(at.height, 0.42) + at.seat_thickness, design.dice.uniform(2.3, 2.9)
    centre = (0, at.y - at.seat_thickness + height / 2, at.z - 0.015)
    thickness = 0.4 * at.seat_thickness + 0.015
    width = bend * (at.half_width + 0.02)
    design.add("back", at.cover, Slab(centre, width, height, thickness, 4.5, at.padded, np.pi / 2 - 0.04, bend))
    design.has("a curved * back|a * wraparound back|a * backrest that curves around the seat", at.cover)
    design.looks("tub|barrel|bucket")


def _posts(design: Design, at: Back, across: float = 0.95, top: float = 1.0) -> None:
    for left in SIDES:
        foot = at.point(left * across, 0) * (1, 1, at.inset if across > 0.5 else 0.95) - (0, 0.02, 0)
        design.add("back", at.frame, Rod([foot, at.point(left * across, top)], 0.015, ROUNDED))


def _rail(at: Back, up: float, half_height: float) -> Rod:
    path = curve(at.point(-0.95, up), at.point(0, up) - (0, 0, 0.02), at.point(0.95, up), rounding=0.2)
    return Rod(path, 0.009, SQUARE, half_height / 0.009, ALONG_X)


def _describe(design: Design, at: Back, material: Material, phrases: str) -> None:
    design.has(f"{phrases}|a * back", material)
    if at.height > 0.57:
        design.has("a tall back|a high back|a high backrest")
        design.looks("high-back|tall")
    elif at.height < 0.38:
        design.has("a low back|a short back|a short backrest")
        design.looks("low-back")
