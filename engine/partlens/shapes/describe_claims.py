"""Holds what a vision-language model says to the measurements. A sentence with one false claim is dropped whole."""

import re
from collections.abc import Sequence

from partlens.project import Part
from partlens.shapes.describe import Description, PartRecord
from partlens.shapes.wording import NUMBERS, plural, spoken


def _meanings(text: str) -> dict[str, set[str]]:
    """Reads "a/b: x y" as: the words x and y are true of a part that was measured as a or b."""
    entries = (entry.split(":") for entry in text.split(";"))
    return {word: set(values.strip().split("/")) for values, words in entries for word in words.split()}


_MEASURED = {
    "shape": _meanings(
        "round: circular circle; round/oval: round; oval: oval elliptical; square: square;"
        "square/rectangular: rectangular rectangle; curved/round/oval: curved; straight: straight;"
        "splayed: splayed angled slanted; pedestal: pedestal swivel wheels wheeled casters; sled: sled;"
        "trestle: trestle; none: triangular hexagonal octagonal"
    ),
    "proportion": _meanings("tall/long: tall high long; low/short: low short"),
    "thickness": _meanings("thin: thin slim slender skinny; thick: thick chunky bulky"),
    "surface": _meanings(
        "solid: solid; slatted/ladder/open: slatted slats slat bars spindles open holes gaps lattice; ladder: ladder"
    ),
    "colour": _meanings(
        "red: red maroon burgundy; orange: orange; yellow: yellow gold golden; green: green; teal: teal turquoise;"
        "blue: blue navy; purple: purple violet; pink: pink; brown: brown; brown/beige: tan; beige: beige cream;"
        "black: black; white: white; grey: grey gray silver"
    ),
}
_MATERIALS = {"wood": "wooden", "metallic": "metal", "steel": "metal", "cloth": "fabric"} | {
    word: word for word in ("wooden", "metal", "plastic", "fabric", "leather", "glass", "marble", "wicker", "velvet")
}
_LOOKS = ("padded", "cushioned", "upholstered", "carved", "ornate", "tapered", "tufted", "smooth", "plain", "modern")
_COUNTS = {word: count for count, name in NUMBERS.items() for word in (name, str(count))} | {"single": 1, "pair": 2}
_DENIALS = {"no", "not", "without", "lacks", "lacking", "nor", "neither"}


class Checker:
    def __init__(self, description: Description, parts: Sequence[Part]) -> None:
        self._description = description
        self._records = {record.part: record for record in description.parts}
        self._coloured = any(record.colour for record in description.parts)
        # A part and its fallback are one thing to a viewer, who may call a swivel base "legs".
        stand_ins = {
            a: b for part in parts if part.fallback for a, b in ((part.id, part.fallback), (part.fallback, part.id))
        }
        self._nouns = {
            form: stand_ins[part.id]
            if part.id not in self._records and stand_ins.get(part.id) in self._records
            else part.id
            for part in parts
            for noun in (spoken(part.name), *part.aliases)
            for form in (noun.lower(), plural(noun.lower()))
        }
        nouns = "|".join(map(re.escape, sorted(self._nouns, key=len, reverse=True)))
        self._words = re.compile(rf"\b(?:{nouns})\b|\w+|[,;]")

    def take(self, answer: str, about: PartRecord | None) -> None:
        """Add an answer about one part, or about the whole shape, to the description."""
        for sentence in dict.fromkeys(re.findall(r"[^.!?\s][^.!?\n]*[.!?]", answer)):  # an unfinished one is left out
            claims = self._claims(sentence, about.part if about else None)
            if not all(self._holds(*claim) for claim in claims):
                self._description.dropped.append(sentence)
                continue
            (about or self._description).notes.append(sentence)
            for word, part, denied in claims:
                look = word if word in _LOOKS else _MATERIALS.get(word)
                if look and not denied and part in self._records and look not in self._records[part].appearance:
                    self._records[part].appearance.append(look)

    def _claims(self, sentence: str, subject: str | None) -> list[tuple[str, str | None, bool]]:
        """Each word, the part that it speaks of, and whether it is denied."""
        text = re.sub(
            r"\b(\w+)less\b", lambda word: f"no {word[1]} ," if word[1] in self._nouns else word[0], sentence.lower()
        )
        words = self._words.findall(re.sub(r"n['’]t\b", " not", text).replace("-legged", " legs"))
        claims, denied = [], False
        for place, word in enumerate(words):
            denied = word in _DENIALS or (denied and word not in (",", ";", "and", "but", "with", "has"))
            subject = self._nouns.get(word, subject)
            claims.append((word, self._noun_ahead(words[place:]) or subject, denied))
        return claims

    def _noun_ahead(self, words: list[str]) -> str | None:
        """The part that ends a phrase such as "four thin, black legs"."""
        for word in words[:7]:
            if word in self._nouns:
                return self._nouns[word]
            if word in ("a", "an", "the", "its", "with", "has", "is", "are", "on", self._description.category):
                break
        return None

    def _holds(self, word: str, part: str | None, denied: bool) -> bool:
        record = self._records.get(part or "")
        if word in self._nouns:
            return not denied if record else denied or part not in self._description.absent
        if word in _MATERIALS:  # a grey picture shows no material
            return self._coloured
        if record and record.count and word in _COUNTS:
            return (_COUNTS[word] == record.count) != denied
        # What is said of the whole shape must be true of one of its parts.
        records = [record] if record else self._records.values()
        for fact, meanings in _MEASURED.items():
            if word in meanings:
                measured = {value for each in records for value in (getattr(each, fact) or "").split()}
                return bool(measured & meanings[word]) != denied if measured else fact != "colour"
        return True
