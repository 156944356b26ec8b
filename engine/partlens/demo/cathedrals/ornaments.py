"""A cathedral's style, and the textures of its walls and furnishings."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from partlens.demo.cathedrals.sheets import HOLE, Colour, Sheet, Texture, arch, block, oval, shaded

T = TypeVar("T")
_STONES = {
    **{"golden sandstone": (214, 180, 122), "grey granite": (160, 160, 158), "white limestone": (226, 220, 204)},
    **{"red sandstone": (186, 136, 118), "brown stone": (164, 138, 110), "pink marble": (222, 192, 178)},
}
_PAINTS = {"red": (150, 40, 36), "green": (38, 92, 66), "blue": (40, 66, 130), "brown": (104, 64, 34)}
_GLASS = {"blue": (36, 84, 230), "red": (226, 40, 48), "green": (40, 176, 96), "amber": (250, 186, 50)}
_GLASS |= {"purple": (150, 64, 204)}
_ROOFS = {"slate": (78, 86, 100), "copper": (98, 158, 138), "tiled": (164, 84, 58)}
_FIGURES = {"marble": (236, 232, 222), "bronze": (92, 116, 96), "gilded": (218, 172, 70)}
_RETABLES = {"gilded": (196, 154, 66), "marble": (216, 210, 198), "oak": (142, 98, 56)}
_GOLD, _DARK, _WHITE, _SKIN = (200, 158, 66), (26, 24, 26), (240, 236, 226), (226, 180, 144)


def pick(random: np.random.Generator, choices: Collection[T]) -> T:
    return list(choices)[random.integers(len(choices))]


@dataclass
class Ornaments:
    """Each texture is drawn on first use. The words are what captions call the materials."""

    random: np.random.Generator

    def __post_init__(self) -> None:
        tables = {"stone": _STONES, "door": _PAINTS, "wall": _PAINTS, "glass": _GLASS, "roof": _ROOFS}
        tables |= {"figure": _FIGURES, "retable": _RETABLES}
        self.words = {part: pick(self.random, table) for part, table in tables.items()}
        self._colours = {
            part: tables[part][word] + self.random.uniform(-10, 10, 3) for part, word in self.words.items()
        }
        self.stone: Colour = self._colours["stone"].tolist()
        self.wood = shaded((120, 76, 42), self.random.uniform(0.65, 1.2))
        self.pointed = pick(self.random, (0.0, 0.5, 0.8, 1.0))

    def _colour(self, part: str, factor: float = 1.0) -> Colour:
        return shaded(self._colours[part].tolist(), factor)

    def _courses(self, sheet: Sheet, colour: Colour, length: float, height: float, spread: float = 0.06) -> Sheet:
        for row, y in enumerate(np.arange(0, sheet.height, height)):
            for x in np.arange(-sheet.width / 2 + row % 2 * length / 2, sheet.width / 2 + length, length):
                sheet.fill(
                    block(x, y, length - 0.04, height - 0.04), shaded(colour, self.random.normal(1, spread)), 0.58
                )
        return sheet

    def _wall(self, width: float, height: float, pixels: int) -> Sheet:
        return self._courses(Sheet(width, height, pixels, shaded(self.stone, 0.78)), self.stone, 1.0, 0.5)

    def _moulded(self, sheet: Sheet, x: float, y: float, width: float, height: float, inside: Colour) -> None:
        """An arch in a stone frame."""
        sheet.fill(outline := arch(x, y, width, height, self.pointed), inside, 0.1)
        sheet.line(outline, 0.13 * width**0.5, shaded(self.stone, 1.05), 0.85)

    def _figure(self, sheet: Sheet, x: float, y: float, height: float, robe: Colour, skin: Colour) -> None:
        """A standing saint."""
        lean, side = self.random.uniform(-0.02, 0.02), pick(self.random, (-1, 1))

        def at(outline: object) -> np.ndarray:
            places = np.array(outline, float)
            return (places + np.outer(np.sin(5 * places[:, 1]), (lean, 0))) * (side * height, height) + (x, y)

        half = np.array(
            [[0.15, 0], [0.125, 0.2], [0.13, 0.45], [0.155, 0.58], [0.135, 0.76], [0.1, 0.81], [0.03, 0.84]]
        )
        sheet.fill(at(np.vstack([half, half[::-1] * (-1, 1)])), robe, 0.7)
        for fold in np.linspace(-0.11, 0.11, 7 if height > 1 else 3):
            path = [[fold * 1.15, 0.01], [fold * 0.9, 0.3], [fold * 0.6 + 0.03, 0.52], [fold * 0.4 + 0.06, 0.79]]
            sheet.line(at(path), 0.012 * height, shaded(robe, 0.8), 0.45)
        for arm in ([[0.11, 0.77], [0.13, 0.6], [0.02, 0.64]], [[-0.11, 0.77], [-0.14, 0.6], [-0.17, 0.7]]):
            sheet.line(at(arm), 0.06 * height, robe, 0.9).fill(at(oval(0, 0, 0.025) + arm[-1]), skin, 1)
        sheet.line(at([[-0.18, 0], [-0.17, 0.98]]), 0.014 * height, shaded(robe, 0.85), 0.9)
        sheet.fill(at(oval(0, 0.905, 0.066, 0.082)), shaded(skin, 0.75), 0.7)
        sheet.fill(at(oval(0, 0.895, 0.048, 0.066)), skin, 0.95)
        for feature in ((-0.02, 0.91, 0.009, 0.005), (0.02, 0.91, 0.009, 0.005), (0, 0.86, 0.014, 0.003)):
            sheet.fill(at(oval(*feature)), shaded(skin, 0.55), 0.7)

    @cached_property
    def masonry(self) -> Texture:
        return self._wall(6, 6, 256).carved(self.random)

    @cached_property
    def paving(self) -> Texture:
        return self._courses(Sheet(6, 6, 192, (104, 100, 94)), (146, 140, 130), 0.6, 0.6, 0.08).carved(self.random)

    @cached_property
    def tiles(self) -> Texture:
        sheet, other = Sheet(4, 4, 128, shaded(self.stone, 0.95)), pick(self.random, ((70, 66, 66), (140, 76, 60)))
        for x, y in np.ndindex(2, 2):
            sheet.fill(np.array([[-1, 1], [0, 0], [1, 1], [0, 2]]) + (2 * x - 1, 2 * y), other)  # noqa: RUF005
        return sheet.carved(self.random)

    def _roofing(self) -> Sheet:
        return self._courses(Sheet(6, 6, 192, self._colour("roof", 0.7)), self._colour("roof"), 0.5, 0.4)

    @cached_property
    def roof(self) -> Texture:
        return self._roofing().carved(self.random)

    def _peaked(self, sheet: Sheet, edge: float) -> Texture:
        peak = np.array([[-0.5, 0], [0, 1], [0.5, 0]]) * (sheet.width, sheet.height)
        sheet.line(peak, edge, self.stone, 0.9)
        return sheet.fill([*peak, (sheet.width, 99), (-sheet.width, 99)], HOLE).carved(self.random)

    @cached_property
    def spire(self) -> Texture:
        return self._peaked(self._roofing(), 0.4)

    @cached_property
    def gable(self) -> Texture:
        sheet = self._wall(14, 8, 320)
        for x in range(-2, 3):
            self._moulded(sheet, 1.7 * x, 0.6, 1.2, 5 - 1.5 * abs(x), shaded(self.stone, 0.6))
        return self._peaked(sheet, 1.0)

    @cached_property
    def arcading(self) -> Texture:
        sheet = Sheet(3, 3.5, 128, self.stone).fill(block(0, 3.2, 3, 0.3), self.stone, 1)
        for x in (-0.75, 0.75):
            self._moulded(sheet, x, 0.2, 1.1, 2.7, shaded(self.stone, 0.55))
        return sheet.carved(self.random)

    @cached_property
    def belfry(self) -> Texture:
        sheet, count = self._wall(9, 10, 320), int(self.random.integers(2, 4))
        for x in np.linspace(-3.2, 3.2, 2 * count + 1)[1::2]:
            self._moulded(sheet, x, 1.5, 4.6 / count, 7, _DARK)
            for y in np.arange(1.9, 6.8, 0.6):
                sheet.fill(block(x, y, 4.1 / count, 0.2), shaded(self.wood, 0.7), 0.3)
        for outline in (block(-4.2, 0, 0.9, 10), block(4.2, 0, 0.9, 10), block(0, 9.4, 9, 0.6)):
            sheet.fill(outline, self.stone, 1)
        return sheet.carved(self.random)

    @cached_property
    def portal(self) -> list[Texture]:
        """Three layers of 8 by 11, from the front to the doors."""
        layers = [Sheet(8, 11, 400), Sheet(8, 11, 400), Sheet(8, 11, 400)]
        layers[0].fill([(-4, 0), (4, 0), (4, 7), (0, 11), (-4, 7)], self.stone)
        layers[0].line([(-4, 6.9), (0, 10.8), (4, 6.9)], 0.35, self.stone, 1)
        for sheet, widths in zip(layers, ((7.4, 6.8), (6.2, 5.6, 5.0), (4.4,)), strict=True):
            tone = shaded(self.stone, 0.55 + 0.06 * widths[0])
            if sheet is not layers[0]:
                sheet.fill([(-4, 0), (4, 0), (4, 7), (0, 10.5), (-4, 7)], shaded(tone, 0.8))
            for width in widths:
                outline = arch(0, 0, width, 4.3 + 0.66 * width, self.pointed)
                sheet.fill(outline, shaded(tone, 0.7), 0.2).line(outline, 0.24, tone, 0.9)
                for x, y in outline[1:-1]:
                    sheet.fill(oval(0.97 * x, y - 0.1, 0.11), shaded(tone, 1.1), 1)
            if sheet is not layers[2]:
                sheet.fill(arch(0, -1, widths[-1] - 0.5, 5 + 0.66 * widths[-1], self.pointed), HOLE)
        for x in np.linspace(-1.4, 1.4, 5):
            self._figure(layers[2], x, 4.8, 2.0 - 0.7 * abs(x), shaded(self.stone, 0.9), self.stone)
        for x in np.linspace(-1.75, 1.75, 8):
            layers[2].fill(
                block(x + 0.06 * np.sign(x), 0, 0.46, 4.5), self._colour("door", self.random.normal(1, 0.07))
            )
        for x, y in np.ndindex(2, 3):
            layers[2].line([(0.4 * (2 * x - 1), 0.8 + 1.4 * y), (2 * (2 * x - 1), 0.8 + 1.4 * y)], 0.1, _DARK)
        return [sheet.carved(self.random) for sheet in layers]

    def _panes(self, sheet: Sheet, lit: bool) -> Sheet:
        for y in np.arange(0, sheet.height, 0.28):
            for x in np.arange(-sheet.width / 2, sheet.width / 2 + 0.2, 0.28):
                colour = self._colour("glass") if self.random.random() < 0.6 else _GLASS[pick(self.random, _GLASS)]
                pane = block(x, y, 0.24, 0.24) + self.random.normal(0, 0.015, (5, 2))
                dull = np.add(shaded(colour, 0.12), (34, 42, 56)).tolist()  # as it looks from outside
                sheet.fill(pane, shaded(colour if lit else dull, self.random.uniform(0.6, 1.2)))
        return sheet

    def _cut_round(self, sheet: Sheet, outline: np.ndarray, frame: Colour) -> Texture:
        around = [outline[0], (99, -99), (99, 99), (-99, 99), (-99, -99), (99, -99), outline[0]]
        sheet.fill(np.vstack([outline, around]), HOLE).line(np.vstack([outline, outline[:1]]), 0.3, frame, 0.9)
        return sheet.carved(self.random, 0.7)

    def lancet(self, lit: bool) -> Texture:
        sheet, frame = self._panes(Sheet(3, 7, 320, _DARK), lit), shaded(self.stone, 0.35 if lit else 1)
        for x in (-0.66, 0.66):
            for y in (0.4, 2.7) if lit else ():
                self._figure(sheet, x, y, 2.1, pick(self.random, [_WHITE, *_GLASS.values()]), _SKIN)
            sheet.line(arch(x, 0, 1.32, 5.4, self.pointed), 0.13, frame)
        sheet.line(oval(0, 5.9, 0.6), 0.13, frame)
        return self._cut_round(sheet, arch(0, 0.15, 2.7, 6.7, self.pointed), frame)

    def rose(self, lit: bool) -> Texture:
        sheet, frame = self._panes(Sheet(7, 7, 320, _DARK), lit), shaded(self.stone, 0.35 if lit else 1)
        count = pick(self.random, (8, 12, 16))
        for angle in np.arange(count) * 2 * np.pi / count:
            ray, between = (np.array([np.cos(each), np.sin(each)]) for each in (angle, angle + np.pi / count))
            sheet.line(np.outer((0.8, 2.6), ray) + np.array([0, 3.5]), 0.13, frame)
            sheet.line(oval(2.6 * between[0], 3.5 + 2.6 * between[1], min(0.7, 8 / count)), 0.12, frame)
        return self._cut_round(sheet.line(oval(0, 3.5, 0.8), 0.16, frame), oval(0, 3.5, 3.3), frame)

    def statue(self, of_stone: bool = False) -> Texture:
        sheet, colour = Sheet(1.2, 2.5, 320), shaded(self.stone, 1.1) if of_stone else self._colour("figure")
        self._figure(sheet, 0, 0.15, 2.3, colour, colour)
        return sheet.fill(block(0, 0, 0.95, 0.17), shaded(colour, 0.85), 0.9).carved(self.random)

    @cached_property
    def bay(self) -> Texture:
        """The wall between two pillars: an open arch, and a gallery above it."""
        sheet = self._wall(6, 18, 512)
        self._moulded(sheet, 0, -1, 5.3, 9.3, shaded(self.stone, 0.75))
        self._moulded(sheet, 0, -1, 4.7, 8.9, HOLE)
        for x in np.linspace(-1.95, 1.95, 4):
            self._moulded(sheet, x, 9.1, 1.0, 2.5, shaded(self.stone, 0.3))
        return sheet.line([(-3, 8.8), (3, 8.8)], 0.2, self.stone, 1).carved(self.random)

    @cached_property
    def vault(self) -> Texture:
        sheet = Sheet(6, 14, 320, pick(self.random, (shaded(self.stone, 0.9), (214, 206, 188), (70, 88, 140))))
        for rib in ([(-3, 0), (3, 14)], [(3, 0), (-3, 14)], block(0, -1, 6, 16), [(-3, 7), (3, 7)]):
            sheet.line(rib, 0.36, self.stone, 1)
        return sheet.fill(oval(0, 7, 0.45), _GOLD, 1).carved(self.random)

    @cached_property
    def shafts(self) -> Texture:
        sheet = Sheet(1, 6, 192, shaded(self.stone, 0.7)).fill(block(0, 0, 0.6, 6), self.stone, 0.9)
        return (
            sheet.fill(block(0, 0, 1, 0.5), self.stone, 1)
            .fill(block(0, 5.6, 1, 0.4), self.stone, 1)
            .carved(self.random)
        )

    @cached_property
    def panelling(self) -> Texture:
        return (
            Sheet(1, 1, 64, self.wood).fill(block(0, 0.15, 0.75, 0.65), shaded(self.wood, 0.8), 0.3).carved(self.random)
        )

    @cached_property
    def stall(self) -> Texture:
        sheet = Sheet(1, 5, 256).fill(
            [(-0.5, 0), (0.5, 0), (0.5, 3.6), (0.15, 3.9), (0, 5), (-0.15, 3.9), (-0.5, 3.6)], self.wood
        )
        sheet.fill(outline := arch(0, 1.3, 0.72, 2.2, self.pointed), shaded(self.wood, 0.45), 0.1)
        sheet.line(outline, 0.05, _GOLD).fill(oval(0, 2.5, 0.16, 0.2), self._colour("wall", 1.3), 0.5)
        return sheet.fill(block(0, 1.1, 0.75, 0.35), (150, 30, 36), 0.8).carved(self.random)

    def pipes(self, peak: float) -> Texture:
        """A rank of 2 by 7, whose middle pipe is the longest, or with a negative `peak` the shortest."""
        sheet, metal = Sheet(2, 7, 320).fill(block(0, 0, 2, 6.6), shaded(self.wood, 0.3), 0.1), (206, 210, 216)
        for x in np.linspace(-0.7, 0.7, 6):
            height = 4.6 + peak * (0.35 - abs(x)) * 2
            sheet.fill(block(x, 1.2, 0.22, height), shaded(metal, 0.72), 0.6).line(
                [(x, 1.2), (x, 1.2 + height)], 0.08, metal
            )
            sheet.fill(oval(x, 1.9 + abs(x), 0.08, 0.1), _DARK, 0.3)
        sheet.line(block(0, 0, 1.9, 6.5), 0.18, self.wood, 0.9).fill(block(0, 0, 2, 1.2), self.wood, 0.8)
        for x in np.linspace(-0.8, 0.8, 5):
            sheet.fill(oval(x, 6.65, 0.2, 0.33 - 0.15 * abs(x)), _GOLD, 1).fill(oval(x, 1.1, 0.14), _GOLD, 1)
        return sheet.carved(self.random)

    @cached_property
    def retable(self) -> Texture:
        colour, slope = self._colour("retable"), self.random.uniform(0.2, 1.2)
        sheet = Sheet(6, 7, 400).fill(block(0, 0, 6, 1.8), shaded(colour, 0.8))
        for x in pick(self.random, ((-2.3, 2.3, -1.25, 1.25, 0), (-1.4, 1.4, 0), (-2.1, 2.1, -0.7, 0.7))):
            top = 6.9 - slope * abs(x)
            sheet.fill([(x - 0.7, 1), (x + 0.7, 1), (x + 0.7, top - 1.3), (x, top), (x - 0.7, top - 1.3)], colour, 0.8)
            sheet.fill(arch(x, 1.9, 0.9, top - 3, self.pointed), self._colour("door", 0.8), 0.1)
            self._figure(sheet, x, 1.95, min(2.1, top - 3.2), colour, _SKIN)
        for x, y in self.random.uniform((-2.9, 0.9), (2.9, 1.7), (60, 2)):
            sheet.fill(oval(x, y, 0.09), _GOLD, 1)
        return sheet.carved(self.random)

    @cached_property
    def table(self) -> Texture:
        """The front of an altar, with its cloth, candles and cross."""
        sheet = Sheet(3.6, 3, 256).fill(block(0, 0, 3.4, 1.1), self._colour("wall", 1.2))
        sheet.fill(block(0, 0.8, 3.6, 0.35), _WHITE, 0.8).line(oval(0, 0.4, 0.22), 0.06, _GOLD)
        for x in (-1.4, -1, -0.6, 0.6, 1, 1.4):
            sheet.line([(x, 1.15), (x, 1.7)], 0.09, _GOLD).line([(x, 1.7), (x, 2.3)], 0.06, _WHITE)
            sheet.fill(oval(x, 2.38, 0.04, 0.08), (255, 236, 150))
        sheet.line([(0, 1.15), (0, 2.9)], 0.09, _WHITE).line([(-0.35, 2.45), (0.35, 2.45)], 0.09, _WHITE)
        return sheet.carved(self.random)

    @cached_property
    def hangings(self) -> Texture:
        sheet = Sheet(1, 1, 64, self._colour("wall", 1.1))
        return sheet.fill(oval(0, 0.5, 0.07, 0.12), _GOLD).carved(self.random)

    @cached_property
    def painting(self) -> Texture:
        sheet = Sheet(2.6, 3.6, 256).fill(outline := arch(0, 0.15, 2.3, 3.3, 0), (52, 48, 44))
        sheet.fill(oval(0, 2.4, 0.6), (170, 140, 84))
        for x in (-0.6, 0.6, 0):
            self._figure(sheet, x, 0.3, 2.3 - abs(x), _PAINTS[pick(self.random, _PAINTS)], _SKIN)
        return sheet.line(np.vstack([outline, outline[:1]]), 0.25, _GOLD, 1).carved(self.random, 0.5)

    @cached_property
    def railing(self) -> Texture:
        sheet = Sheet(0.6, 1.8, 128).line([(0, 0), (0, 1.6)], 0.05, _DARK).fill(oval(0, 1.66, 0.05, 0.12), _GOLD)
        for y in (0.1, 1.35):
            sheet.line([(-0.3, y), (0.3, y)], 0.06, _DARK)
        return sheet.line(oval(0, 1.05, 0.27), 0.035, _DARK).carved(self.random, 0)

    @cached_property
    def tree(self) -> Texture:
        sheet = Sheet(8, 10, 192).line([(0, 0), (0, 5)], 0.5, (70, 54, 40))
        for x, y in self.random.normal(0, 1.5, (400, 2)):
            if x**2 + y**2 < 11:
                sheet.fill(
                    oval(x, 6.2 + y, 0.45), shaded((74, 116, 52), self.random.normal(1, 0.15)), self.random.random()
                )
        return sheet.carved(self.random, 0.6)

    @cached_property
    def visitors(self) -> list[Texture]:
        sheets = [Sheet(0.7, 1.8, 96) for _ in range(5)]
        for sheet in sheets:
            for x in (-0.1, 0.1):
                sheet.line([(x, 0), (x, 0.9)], 0.16, (44, 52, 76))
            sheet.fill(arch(0, 0.8, 0.52, 0.72, 0), self.random.uniform(20, 200, 3).tolist(), 0.8)
            sheet.fill(oval(0, 1.63, 0.11, 0.13), shaded((110, 76, 50), self.random.uniform(0.3, 1.3)), 0.8)
        return [sheet.carved(self.random) for sheet in sheets]
