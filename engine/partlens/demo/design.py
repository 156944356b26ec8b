"""A piece of furniture while it is being designed: its solids, and what can truly be said about them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from partlens.demo.materials import Material
from partlens.demo.solids import Rod, Slab


class Piece(NamedTuple):
    part: str
    solid: Rod | Slab
    material: Material


class Feature(NamedTuple):
    phrases: Sequence[str]  # each can follow "with", and has * where a colour or material fits
    material: Material | None


@dataclass
class Design:
    category: str
    dice: random.Random
    pieces: list[Piece] = field(default_factory=list)
    names: Sequence[str] = ()  # what people call such a thing
    traits: list[Sequence[str]] = field(default_factory=list)  # sets of synonyms that can precede a name
    features: list[Feature] = field(default_factory=list)
    main_materials: Sequence[Material] = ()

    def add(self, part: str, material: Material, *solids: Rod | Slab) -> None:
        self.pieces += [Piece(part, solid, material) for solid in solids]

    def has(self, phrases: str, material: Material | None = None) -> None:
        """Note a feature, in wordings separated by |."""
        self.features.append(Feature(phrases.split("|"), material))

    def looks(self, words: str) -> None:
        self.traits.append(words.split("|"))

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def pick(self, words: str) -> str:
        return self.dice.choice(words.split())
