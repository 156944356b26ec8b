"""Textures, drawn as flat colour and relief and then lit as if they were carved. Units are metres, and y is up."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFilter

Colour = Sequence[float]
HOLE = (0, 0, 0, 0)


def shaded(colour: Colour, factor: float) -> Colour:
    return [factor * channel for channel in colour]


def arch(x: float, y: float, width: float, height: float, pointed: float) -> np.ndarray:
    """(K, 2) the outline of an opening that stands on (x, y). `pointed` is 0 for a round arch and 1 for a lancet."""
    radius = width / 2 * (1 + pointed)
    angles = np.linspace(0, np.arccos(1 - width / 2 / radius), 12)
    across, rise = width / 2 - radius * (1 - np.cos(angles)), radius * np.sin(angles)
    right = np.vstack([[width / 2, 0], np.column_stack([across, height - rise[-1] + rise])])
    return np.vstack([right, right[::-1] * (-1, 1)]) + np.array([x, y])


def oval(x: float, y: float, across: float, up: float | None = None) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 33)
    return np.column_stack([x + across * np.cos(angles), y + (up or across) * np.sin(angles)])


def block(x: float, y: float, width: float, height: float) -> np.ndarray:
    """A rectangle that stands on (x, y)."""
    return np.array([[-0.5, 0], [0.5, 0], [0.5, 1], [-0.5, 1], [-0.5, 0]]) * (width, height) + (x, y)


def clouds(random: np.random.Generator, size: tuple[int, int], cells: tuple[int, int]) -> np.ndarray:
    """(H, W) smooth noise of about unit spread."""
    coarse = Image.fromarray(random.standard_normal(cells[::-1], np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


class Texture:
    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._sizes: dict[tuple[int, int], np.ndarray] = {}

    def texels(self, across: float, up: float) -> np.ndarray:
        """(H, W) packed RGBA, bottom row first, fit for a picture in which the texture is that many pixels large."""
        wanted = np.clip([across, up], 2, np.multiply(self.image.size, 2))
        width, height = (2 ** np.round(np.log2(wanted))).astype(int).tolist()
        if (width, height) not in self._sizes:
            resized = np.asarray(self.image.resize((width, height), Image.Resampling.BILINEAR))
            self._sizes[width, height] = np.ascontiguousarray(resized[::-1]).view("<u4")[..., 0]
        return self._sizes[width, height]


class Sheet:
    """x runs from -width / 2 to width / 2, and y from 0 to the height. Relief goes from 0, deepest, to 1."""

    def __init__(self, width: float, height: float, pixels: int, ground: Colour = HOLE) -> None:
        self.width, self.height = width, height
        self._scale = pixels / max(width, height)
        size = round(width * self._scale), round(height * self._scale)
        self._colour, self._relief = Image.new("RGBA", size, _ink(ground)), Image.new("L", size, 128)
        self._paint, self._chisel = ImageDraw.Draw(self._colour), ImageDraw.Draw(self._relief)

    def _pixels(self, outline: ArrayLike) -> list[float]:
        places = np.multiply(outline, (self._scale, -self._scale)) + np.multiply(self._colour.size, (0.5, 1))
        return list(places.ravel().tolist())

    def fill(self, outline: ArrayLike, colour: Colour, relief: float = 0.5) -> Self:
        pixels = self._pixels(outline)
        self._paint.polygon(pixels, _ink(colour))
        self._chisel.polygon(pixels, round(255 * relief))
        return self

    def line(self, path: ArrayLike, width: float, colour: Colour, relief: float = 0.7) -> Self:
        pixels, thickness = self._pixels(path), max(1, round(width * self._scale))
        self._paint.line(pixels, _ink(colour), thickness)
        self._chisel.line(pixels, round(255 * relief), thickness)
        return self

    def carved(self, random: np.random.Generator, depth: float = 1.0, grain: float = 0.04) -> Texture:
        """Lit from the upper left, dark in its hollows, and weathered."""
        size = self._colour.size
        sharp, soft = (np.asarray(self._relief.filter(ImageFilter.BoxBlur(each)), np.float32) / 255 for each in (1, 6))
        down, across = np.gradient(sharp + 1.5 * soft)
        light = 1 + depth * (1.6 * down + 1.1 * across + 0.9 * np.minimum(sharp - soft, 0.05))
        light *= 1 + grain * (clouds(random, size, (size[0] // 3, size[1] // 3)) + clouds(random, size, (9, 4)))
        pixels = np.array(self._colour)
        pixels[..., :3] = (pixels[..., :3] * light[..., None]).clip(0, 255)
        return Texture(Image.fromarray(pixels))


def _ink(colour: Colour) -> tuple[int, ...]:
    return tuple(min(255, round(channel)) for channel in (*colour, 255)[:4])
