"""Designs chairs. A style says which seats, backs, arms and supports go together."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from partlens.demo import chair_backs as backs
from partlens.demo import supports
from partlens.demo.chair_backs import Back
from partlens.demo.design import Design
from partlens.demo.materials import BLACK_METAL, METALS, PLASTICS, TIMBER, UPHOLSTERY, WOODS, Material
from partlens.demo.solids import ROUND, ROUNDED, SQUARE, Rod, Slab, curve
from partlens.demo.supports import SIDES, Stance, Support


def _no_arms(design: Design, at: Back) -> None:
    design.has("no arms|no armrests|no arm rests")
    design.looks("armless")


def _straight_arms(design: Design, at: Back) -> None:
    rear = at.point(0, design.dice.uniform(0.19, 0.24) / at.height)
    for left in SIDES:
        x, front = left * (at.half_width + 0.015), 0.62 * -at.z
        design.add("arm", at.frame, Rod([(x, rear[1], rear[2]), (x, rear[1], front + 0.05)], 0.026, SQUARE, 0.45))
        design.add("arm", at.frame, Rod([(x - left * 0.02, at.y - 0.02, front), (x, rear[1], front)], 0.014))
    design.has("* arms|* armrests|straight * armrests|flat * arm rests", at.frame)


def _curved_arms(design: Design, at: Back) -> None:
    rear = at.point(0, design.dice.uniform(0.2, 0.25) / at.height)
    for left in SIDES:
        x, front = left * (at.half_width + 0.025), 0.75 * -at.z
        corners = (x - left * 0.03, *rear[1:]), (x, rear[1], front), (x, at.y - 0.03, front * 0.85)
        design.add("arm", at.frame, Rod(curve(*corners, rounding=0.12), 0.016))
    design.has("* arms|* armrests|curved * arms|rounded * armrests", at.frame)


def _office_arms(design: Design, at: Back) -> None:
    y = at.y + design.dice.uniform(0.17, 0.22)
    for left in SIDES:
        x = left * (at.half_width + 0.05)
        design.add(
            "arm",
            at.frame,
            Rod(curve((x * 0.7, at.y - 0.06, 0), (x, at.y - 0.06, 0), (x, y, 0)), 0.014, side=(0, 0, 1)),
        )
        design.add("arm", BLACK_METAL, Slab((x, y, 0.01), 0.075, 0.27, 0.028, ROUNDED, soft=True))
    design.has("arms|armrests|T-shaped armrests|adjustable arm rests")


def _padded_arms(design: Design, at: Back) -> None:
    width, rise = design.dice.uniform(0.09, 0.16), design.dice.uniform(0.14, 0.22)
    for left in SIDES:
        centre = (left * (at.half_width + width / 2 - 0.01), at.y + (rise - at.seat_thickness) / 2, -0.03)
        design.add("arm", at.cover, Slab(centre, width, -2 * at.z + 0.1, rise + at.seat_thickness, 8.0, soft=True))
    design.has("* arms|padded * armrests|thick * arms|solid * armrests", at.cover)


@dataclass(frozen=True)
class Style:
    names: str
    weight: float
    backs: Sequence[Callable[[Design, Back], None]]
    arms: Sequence[Callable[[Design, Back], None]]
    supports: Sequence[Support]
    hard: Sequence[Material]  # what an unpadded seat is made of
    padded: float  # the chance of a padded seat
    width: tuple[float, float] = (0.40, 0.50)
    seat_height: tuple[float, float] = (0.42, 0.49)
    back_height: tuple[float, float] = (0.34, 0.68)
    padding: tuple[float, float] = (0.055, 0.09)


_WOODEN_BACKS = (backs.slats, backs.slats, backs.ladder, backs.ladder, backs.spindles, backs.cross, backs.oval)
_WOODEN_LEGS = (*[supports.square_legs] * 3, supports.splayed_legs, supports.turned_legs, supports.curved_legs)
_MODERN_LEGS = (supports.metal_legs, supports.splayed_legs, supports.sled, supports.cantilever, supports.pedestal)
STYLES = (
    Style(
        "dining chair|kitchen chair", 34, (*_WOODEN_BACKS, backs.panel, backs.rail),
        (_no_arms, _no_arms, _no_arms, _straight_arms, _curved_arms), _WOODEN_LEGS, TIMBER, 0.45,
    ),
    Style(
        "modern chair|designer chair", 22, (backs.panel, backs.panel, backs.wrap, backs.rail, backs.oval, backs.ladder),
        (_no_arms, _no_arms, _curved_arms, _straight_arms), _MODERN_LEGS, PLASTICS + WOODS, 0.35,
        back_height=(0.3, 0.55),
    ),
    Style(
        "office chair|office chair|desk chair|computer chair", 15, (backs.cushion, backs.cushion, backs.oval),
        (_no_arms, _office_arms, _office_arms, _curved_arms), (supports.swivel,), PLASTICS, 1.0,
        width=(0.46, 0.54), seat_height=(0.47, 0.55), back_height=(0.4, 0.72),
    ),
    Style(
        "lounge chair|easy chair|sofa chair", 14, (backs.cushion, backs.cushion, backs.cushion, backs.wrap),
        (_padded_arms, _padded_arms, _straight_arms, _no_arms),
        (supports.stubby_legs, supports.stubby_legs, supports.sled), WOODS, 1.0,
        width=(0.52, 0.68), seat_height=(0.37, 0.43), padding=(0.15, 0.26),
    ),
    Style(
        "bar stool|stool|bar chair|counter stool", 9, (backs.none, backs.none, backs.rail, backs.panel, backs.wrap),
        (_no_arms,), (supports.square_legs, supports.splayed_legs, supports.metal_legs, supports.pedestal), TIMBER, 0.5,
        width=(0.34, 0.40), seat_height=(0.68, 0.80), back_height=(0.2, 0.32),
    ),
    Style(
        "rocking chair|rocking chair|rocker", 6, (backs.slats, backs.ladder, backs.spindles),
        (_straight_arms, _curved_arms, _no_arms), (supports.rockers,), TIMBER, 0.3,
        width=(0.46, 0.54), seat_height=(0.38, 0.43), back_height=(0.55, 0.75),
    ),
)  # fmt: skip


def design_chair(dice: random.Random) -> Design:
    style = dice.choices(STYLES, [each.weight for each in STYLES])[0]
    design = Design("chair", dice, names=style.names.split("|"))
    add_back, add_arms, add_support = dice.choice(style.backs), dice.choice(style.arms), dice.choice(style.supports)
    hard, metal, padded = dice.choice(style.hard), dice.choice(METALS), design.chance(style.padded)
    wood = dice.choice(WOODS) if hard in PLASTICS else hard
    cover = dice.choice(UPHOLSTERY) if padded else hard
    wooden = add_support in (*_WOODEN_LEGS, supports.rockers, supports.stubby_legs)
    frame = wood if wooden else metal

    width, y = dice.uniform(*style.width), dice.uniform(*style.seat_height)
    depth, thickness = width * dice.uniform(0.92, 1.05), dice.uniform(*style.padding if padded else (0.022, 0.04))
    may_be_round = add_back in (backs.none, backs.oval, backs.rail, backs.panel) and add_arms is _no_arms
    is_round = add_back is backs.wrap or (may_be_round and design.chance(0.55))
    outline = ROUND if is_round else dice.choice([SQUARE, SQUARE, 6.0])
    design.add("seat", cover, Slab((0, y - thickness / 2, 0), width, depth, thickness, outline, soft=padded))
    shape = "a round * seat|a circular * seat" if is_round else "a square * seat"
    feel = "a padded * seat|a * cushion|a thick * seat cushion" if padded else "a thin * seat|a flat * seat"
    design.has(f"a * seat|{shape}|{feel}", cover)
    if padded:
        design.looks("cushioned|padded|comfortable")
    if width > 0.6:
        design.looks("wide|big")
    if y > 0.6:
        design.looks("tall|high")

    inset = 0.74 if is_round else 1.0
    back = Back(
        width / 2 - 0.015, y, -depth / 2 + 0.015, dice.uniform(*style.back_height), dice.uniform(0.06, 0.24),
        inset, thickness, padded, frame, cover,
    )  # fmt: skip
    first_of_back = len(design.pieces)
    add_back(design, back)
    design.main_materials = [design.pieces[-1].material, cover] if len(design.pieces) > first_of_back else [cover]
    if add_back is backs.wrap:  # it stands where arms would
        add_arms = _no_arms
    add_arms(design, back)
    if add_arms is not _no_arms and add_support is not supports.swivel:
        design.names = [*design.names, "armchair"]

    x, z = (np.array([width, depth]) / 2 - 0.03) * inset
    stance = Stance(x, z, y - thickness, dice.uniform(0.018, 0.023), wood, metal)
    add_support(design, stance)
    if y > 0.6 and add_support is supports.pedestal:
        supports.footrest(design, stance)
    return design
