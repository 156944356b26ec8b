"""How a reconstruction's points and a photo's pixels are coloured, and the legend that explains it."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

import numpy as np

from partlens.landmarks.reconstruction import Reconstruction
from partlens.landmarks.segmentation import Segmentation
from partlens.project import Part
from partlens_explorer.state.colouring import DUSTBIN, UNNAMED, Swatch, part_swatch, rgb
from partlens_explorer.state.heat import heat, heat_name

_GREYS = np.repeat(np.linspace(70, 215, 256).astype(np.uint8)[:, None], 3, axis=1)
_PALER = 0.3  # of the way to white, so that what a model says cannot pass for paint
_VEIL, _RIM = 105, 235  # an overlay's opacity


class Look(Enum):
    PHOTO = "Photo colour"
    CONCEPT = "Concept"
    CONFIDENCE = "Confidence"
    TRACK = "Track length"

    @property
    def uses_phi(self) -> bool:
        return self in (Look.CONCEPT, Look.CONFIDENCE)


class Coloured(NamedTuple):
    colours: np.ndarray  # (N, 3) uint8 for points, and (h, w, 4) for a photo
    legend: list[Swatch]
    unlabelled: float | None = None  # the share


class Palette:
    """Colours one reconstruction. Points without a concept keep their lightness, so the building can be made out."""

    def __init__(self, reconstruction: Reconstruction) -> None:
        self.reconstruction, count = reconstruction, len(reconstruction.cloud)
        real = reconstruction.cloud.colours
        self._real = np.tile(np.array(rgb(UNNAMED), np.uint8), (count, 1)) if real is None else real
        self._lightness = self._real[:, 1].astype(np.int16)
        self.longest = max(int(np.percentile(reconstruction.track_lengths[:: count // 20_000 + 1], 99)), 4)

    def points(self, look: Look, found: Segmentation | None, phi: float, parts: Mapping[str, Part]) -> Coloured:
        if look is Look.PHOTO:
            return Coloured(self._real, [])
        if look is Look.TRACK:
            lengths = np.minimum(self.reconstruction.track_lengths, self.longest)
            return Coloured(self.track_colours().take(lengths, axis=0), self.track_legend())
        if found is None:
            return Coloured(_GREYS.take(self._lightness, axis=0), [])
        labels = found.at(phi)
        table, entries, legend = _coding(look, found, labels, parts)
        shown = (labels >= 0) | found.painted
        colours = np.vstack([_GREYS, table]).take(np.where(shown, entries + len(_GREYS), self._lightness), axis=0)
        return Coloured(colours, legend, 1 - np.count_nonzero(labels >= 0) / labels.size)

    def track_colours(self) -> np.ndarray:
        """(longest + 1, 3) by length. The scale is logarithmic, as most tracks are short."""
        return heat(np.log(np.maximum(np.arange(self.longest + 1), 2) / 2) / np.log(self.longest / 2))

    def track_legend(self) -> list[Swatch]:
        colours, lengths = self.track_colours(), (2, round((2 * self.longest) ** 0.5), self.longest)
        scale = [
            Swatch(f"{each}{'+' * (each == self.longest)}", "#" + colours[each].tobytes().hex()) for each in lengths
        ]
        return [*scale, Swatch("photos see the point", "")]


def veil(look: Look, found: Segmentation, phi: float, parts: Mapping[str, Part]) -> Coloured:
    """What is laid over a photo: see-through, with a firm rim around each concept."""
    labels = found.at(phi)
    table, entries, legend = _coding(look, found, labels, parts, paler=0)
    rim = np.zeros(labels.shape, bool)
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        differs = labels[one] != labels[other]
        rim[one] |= differs
        rim[other] |= differs
    opacity = np.where(labels < 0, 0, np.where(rim, _RIM, _VEIL)).astype(np.uint8)
    return Coloured(np.dstack([table.take(entries, axis=0), opacity]), legend, float((labels < 0).mean()))


def _coding(
    look: Look, found: Segmentation, labels: np.ndarray, parts: Mapping[str, Part], paler: float = _PALER
) -> tuple[np.ndarray, np.ndarray, list[Swatch]]:
    """A table of colours, each place's entry in it, and the legend."""
    if look is Look.CONFIDENCE:
        scale = [Swatch(f"{value:.0%}", heat_name(value)) for value in (0, 0.5, 1)]
        return heat(np.arange(256) / 255), (found.confidence * 255).astype(np.int16), [*scale, Swatch("sure", "")]
    swatches = [Swatch("no concept", DUSTBIN), *(part_swatch(concept, parts) for concept in found.concepts)]
    full = np.array([rgb(swatch.colour) for swatch in swatches])
    table = np.vstack([full + paler * (255 - full), full]).astype(np.uint8)
    entries = labels + 1 + found.painted * np.int16(len(swatches))
    counts = np.bincount(entries[entries > 0], minlength=len(table)).reshape(2, -1)  # 0 is merely unlabelled
    shares = counts.sum(axis=0) / labels.size
    legend = [
        Swatch(f"{text} {share_text(share)}", colour)
        for (text, colour), share in zip(swatches, shares, strict=True)
        if share
    ]
    return table, entries, legend[bool(shares[0]) :] + legend[: bool(shares[0])]


def share_text(share: float) -> str:
    """
    >>> share_text(0.25), share_text(0.001), share_text(0.999), share_text(1)
    ('25%', '<1%', '>99%', '100%')
    """
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
