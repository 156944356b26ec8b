"""Concepts as the numbers of WikiScenes' masks."""

from collections.abc import Sequence
from itertools import count

from partlens.errors import InputError
from partlens.landmarks.concepts import terms_of
from partlens.landmarks.truth import IGNORED, MASK_CONCEPTS
from partlens.landmarks.words import folded
from partlens.project import Part


def places_by_number(concepts: Sequence[Part]) -> dict[int, int]:
    """For each of WikiScenes' numbers, the concept that has its name, or else has it as a synonym."""
    places = {folded(term): place for place, concept in enumerate(concepts) for term in terms_of(concept)}
    places |= {folded(concept.name): place for place, concept in enumerate(concepts)}
    return {number: places[name] for number, name in enumerate(MASK_CONCEPTS, 1) if name in places}


def numbers_of(concepts: Sequence[Part]) -> list[int]:
    """WikiScenes' own number where it has the concept, and numbers from 11 on for the others."""
    known, free, numbers = places_by_number(concepts), count(len(MASK_CONCEPTS) + 1), []
    for place, concept in enumerate(concepts):
        own = [number for number, owner in known.items() if owner == place]
        own.sort(key=lambda number: MASK_CONCEPTS[number - 1] != folded(concept.name))
        numbers.append(own[0] if own else next(free))
    if max(numbers, default=0) >= IGNORED:
        raise InputError(f"A mask has numbers for {IGNORED - 11} concepts beside WikiScenes' ten. Drop some first.")
    return numbers
