"""Captions and categories as on Commons: loose, partial and sometimes wrong. All names are invented."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partlens.demo.cathedrals.ornaments import pick
from partlens.landmarks.truth import MASK_CONCEPTS

PLANTED = {"detail": "Details of {}", "evening": "{} in the evening", "postcard": "Postcards of {}"}
"""Frequent nouns that say nothing of where a photo was taken, with their categories."""

_STARTS = ("Ash", "Vel", "Cor", "Bran", "Thorn", "Eller", "Mar", "Wyn", "Hal", "Ors", "Dun", "Kest")
_ENDS = ("mere", "quay", "wold", "holm", "brück", "vaux", "minster", "stead", "gard", "ancourt", "ovia")
_SAINTS = ("Aldreth", "Orlen", "Berrin", "Ysolde", "Tavish", "Merewen", "Odrane", "Caldus", "Elwine", "Ferrand")
_SYNONYMS = {
    **{"facade": "west front", "window": "stained glass", "chapel": "shrine", "organ": "pipes", "nave": "main aisle"},
    **{"tower": "steeple", "choir": "quire", "portal": "doorway", "altar": "retable", "statue": "sculpture"},
}
_FOREIGN = {
    "{} der Kathedrale von {}": "Fassade Fenster Kapelle Orgel Langhaus Turm Chor Portal Altar Standbild",
    "{} de la catedral de {}": "Fachada Vidriera Capilla Órgano Nave Torre Coro Portada Retablo Estatua",
}
_PHRASES = {
    "facade": ("west facade", "{stone} facade", "main facade in {stone}"),
    "window": ("{glass} window", "stained glass window", "window with {glass} glass"),
    "chapel": ("chapel of Saint {saint}", "side chapel with {wall} walls", "{wall} chapel"),
    "organ": ("organ", "great organ", "pipe organ on its gallery"),
    "nave": ("nave", "{stone} nave", "nave with its vault and pews"),
    "tower": ("bell tower", "{stone} tower", "tower with {roof} roofing"),
    "choir": ("choir", "choir with its carved stalls", "wooden stalls of the choir"),
    "portal": ("main portal", "portal with {door} doors", "carved {stone} portal"),
    "altar": ("high altar", "{retable} altar", "altar with {wall} cloth and candles"),
    "statue": ("statue of Saint {saint}", "{figure} statue", "{figure} statue of a bishop"),
}
_BEARINGS = {
    "facade": ("below the tower", "seen from the statue"),
    "window": ("seen from the nave", "above the altar"),
    "chapel": ("beside the nave", "seen from the nave"),
    "organ": ("above the portal", "seen from the nave", "under the rose window"),
    "nave": ("looking towards the altar", "looking towards the choir", "towards the organ"),
    "tower": ("above the facade", "left of the portal"),
    "choir": ("looking towards the altar", "seen from the nave"),
    "portal": ("under the rose window", "below the tower"),
    "altar": ("behind the choir", "under the east window"),
    "statue": ("next to the portal", "beside the choir"),
}
_WEATHER = {"sunny": "on a sunny day", "cloudy": "on a cloudy day", "evening": "in the evening"}
_LEAVES = {"facade": "West facade of", "window": "Windows of", "chapel": "Chapels of", "statue": "Statues in"}
_WRONG, _FOREIGN_SHARE, _ABSENT, _SYNONYM = 0.06, 0.06, 0.14, 0.1


class Site(NamedTuple):
    town: str
    saint: str

    @property
    def name(self) -> str:
        return f"{self.town} Cathedral"


def site(number: int, seed: int) -> Site:
    place = number + 7 * seed
    town = _STARTS[place % len(_STARTS)] + _ENDS[place % len(_ENDS)]
    lap = number // (len(_STARTS) * len(_ENDS))
    return Site(f"{town} {lap + 1}" if lap else town, _SAINTS[place % len(_SAINTS)])


def describe(
    where: Site, side: str, concept: str, words: Mapping[str, str], planted: str | None, random: np.random.Generator
) -> tuple[str, list[str]]:
    """A caption and a category path. `words` has the materials, and the light."""
    if random.random() < _WRONG:
        concept = pick(random, MASK_CONCEPTS)
    categories = [where.name, f"{side.title()} of {where.name}"]
    if planted and random.random() < 0.6:
        categories.append(PLANTED[planted].format(where.name))
    elif random.random() < 0.75:
        categories.append(f"{_LEAVES.get(concept, f'{concept.title()} of')} {where.name}")

    if random.random() < _FOREIGN_SHARE:
        form = pick(random, list(_FOREIGN))
        return form.format(_FOREIGN[form].split()[MASK_CONCEPTS.index(concept)], where.town), categories
    if random.random() < _ABSENT:
        vague = (f"{where.name}, {random.integers(2004, 2024)}", f"Cathedral of Saint {where.saint}, {where.town}")
        return pick(random, vague), categories
    phrase = pick(random, _PHRASES[concept]).format(**words, saint=pick(random, _SAINTS))
    parts = ["the", _SYNONYMS[concept] if random.random() < _SYNONYM else phrase]
    parts[:0] = {"detail": ["detail of"], "postcard": ["old postcard of"]}.get(planted or "", [])
    parts += [pick(random, (f"of {where.name}", f"at Saint {where.saint}'s, {where.town}"))] * (random.random() < 0.6)
    parts += [_WEATHER[words["light"]]] * (planted == "evening" or (side == "exterior" and random.random() < 0.5))
    parts += [pick(random, _BEARINGS[concept])] * (random.random() < 0.3)
    caption = " ".join(parts)
    return caption[0].upper() + caption[1:], categories
