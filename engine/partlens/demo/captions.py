"""Captions for a design, in the many ways that people type a query: terse or wordy, with or without colours."""

import re

from partlens.demo.design import Design, Feature
from partlens.demo.materials import Material
from partlens.shapes.wording import listed, with_articles


def write_captions(design: Design) -> list[str]:
    """Up to six different captions, every one of them true."""
    writer = _Writer(design)
    forms = (writer.short, writer.one_feature, writer.two_features, writer.keywords, writer.sentences, writer.complete)
    captions = (with_articles(" ".join(form().split())) for form in forms)
    reworded = (each.replace("with no ", "without ") if design.chance(0.5) else each for each in captions)
    return list(dict.fromkeys(reworded))


class _Writer:
    def __init__(self, design: Design) -> None:
        self._design, self._dice = design, design.dice

    def short(self) -> str:
        return f"{self._article()} {self._subject(traits=1, colour=0.85)}"

    def one_feature(self) -> str:
        return f"{self._article()} {self._subject(traits=0, colour=0.4)} with {self._features(1, 0.3)[0]}"

    def two_features(self) -> str:
        return f"{self._article()} {self._subject(self._dice.randint(0, 1), 0.2)} with {listed(self._features(2, 0.6))}"

    def keywords(self) -> str:
        words = [phrase.removeprefix("a ").removeprefix("an ") for phrase in self._features(3, 0.5)]
        return self._dice.choice([", ", " "]).join([self._subject(traits=0, colour=0.2), *words])

    def sentences(self) -> str:
        opening = self._dice.choice(["This is a", "A", "I am looking for a", "It is a"])
        first, *others = self._features(3, 0.5)
        return f"{opening} {self._subject(traits=1, colour=0.6)} with {first}. It has {listed(others)}."

    def complete(self) -> str:
        return f"a {self._subject(self._dice.randint(0, 2), 0.0)} with {listed(self._features(5, 0.9))}"

    def _article(self) -> str:
        return self._dice.choice(["a", ""])

    def _subject(self, traits: int, colour: float) -> str:
        design = self._design
        words = [self._dice.choice(each) for each in self._dice.sample(design.traits, min(traits, len(design.traits)))]
        if design.chance(colour):
            mixed = list(dict.fromkeys(material.colours[0] for material in design.main_materials))
            words.append(" and ".join(mixed) if len(mixed) > 1 else self._finish(design.main_materials[-1]))
        name = self._dice.choice(design.names) if design.chance(0.5) else design.category
        return " ".join(dict.fromkeys(word for word in words if word not in name)) + f" {name}"

    def _features(self, count: int, colour: float) -> list[str]:
        features = self._design.features
        return [self._phrase(each, colour) for each in self._dice.sample(features, min(count, len(features)))]

    def _phrase(self, feature: Feature, colour: float) -> str:
        phrase = self._dice.choice(feature.phrases)
        says_nothing_else = re.fullmatch(r"a \* (seat|back|top)", phrase)
        coloured = says_nothing_else or self._design.chance(colour)
        return phrase.replace("*", self._finish(feature.material) if feature.material and coloured else "")

    def _finish(self, material: Material) -> str:
        colour, stuff = self._dice.choice(material.colours), self._dice.choice(material.stuff)
        if stuff in ("painted", "plastic", "fabric", "upholstered"):  # the colour is what shows
            return self._dice.choice([colour, colour, colour, f"{colour} {stuff}"])
        if stuff == "glass" or colour in ("light", "dark"):  # the colour means little alone
            return self._dice.choice([stuff, f"{colour} {stuff}"])
        return self._dice.choice([colour, stuff, f"{colour} {stuff}"])
