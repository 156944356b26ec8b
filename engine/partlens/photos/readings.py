"""What a model shows of one photo and one text. Importing this does not import torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from partlens.files import written_whole


@dataclass(frozen=True, eq=False)
class WordMaps:
    """Where in a photo each word finds its match, on a grid that covers the whole photo."""

    words: list[str]
    maps: np.ndarray  # (words, rows, columns) float32, from 0 to 1
    whole: np.ndarray  # (rows, columns), for the whole text
    score: float  # as search gives it


@dataclass(frozen=True, eq=False)
class Errors:
    """One predictor's L1 error. The three means are over the masked places."""

    each: np.ndarray  # (words,) or (rows, columns)
    predicted: float
    unaided: float  # of the masked features as they are
    mismatched: float | None  # when it is given another photo or caption instead


@dataclass(frozen=True, eq=False)
class MaskedPair:
    picture: np.ndarray  # (H, W, 3) uint8, as the model sees it
    masked_picture: np.ndarray
    words: list[str]
    masked_words: list[bool]
    text: Errors | None  # None if the model has no such predictor
    image: Errors | None
    notes: list[str]

    @property
    def errors(self) -> dict[str, Errors]:
        """Of the predictors that the model has."""
        return {name: each for name, each in (("text", self.text), ("image", self.image)) if each}


def save_readings(path: Path, maps: WordMaps, pair: MaskedPair) -> None:
    arrays = {"words": np.array(maps.words), "word_maps": maps.maps, "text_map": maps.whole, "picture": pair.picture}
    arrays |= {"masked_picture": pair.masked_picture, "masked_words": np.array(pair.masked_words)}
    arrays |= {f"{name}_errors": errors.each for name, errors in pair.errors.items()}
    with written_whole(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
