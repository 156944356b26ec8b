"""A cathedral's outside and inside. Y is up, the west front faces +Z at z = 0, and units are metres."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from partlens.demo.cathedrals.ornaments import Ornaments, pick
from partlens.demo.cathedrals.panels import Panel
from partlens.demo.cathedrals.sheets import Texture, arch
from partlens.landmarks.truth import MASK_CONCEPTS

Place = Sequence[float]
_QUARTER = np.pi / 2
_BAY, _AISLE, _CHAPEL, _AISLE_HEIGHT = 6.0, 4.0, 3.5, 8.6


class Subject(NamedTuple):
    """Something that people photograph, and from where."""

    concept: str
    centre: Place
    size: float
    facing: float  # the direction in which the photographer stands, as an angle from +Z toward +X
    spread: float  # of that angle
    distances: tuple[float, float]
    fame: float = 1.0  # its share of the concept's photos


def _heading(angle: float) -> np.ndarray:
    return np.array([np.sin(angle), 0, np.cos(angle)])


class Scene:
    def __init__(self, side: str, ornaments: Ornaments) -> None:
        self.side, self.ornaments = side, ornaments
        self.panels: list[Panel] = []
        self.subjects: list[Subject] = []
        self.room = np.array([[-200, 0, 4], [200, 30, 200]], float)  # where a camera may stand

    def add(self, concept: str, texture: Texture, corner: Place, across: Place, up: Place, **options: Any) -> None:
        """With the option `tile`, the texture repeats at that width and height."""
        basis = np.array([across, up, corner], float).T
        if tile := options.pop("tile", None):
            options["patch"] = (0, 0, *(np.linalg.norm(basis[:, :2], axis=0) / tile).tolist())
        self.panels.append(Panel(basis, texture, ("", *MASK_CONCEPTS).index(concept), **options))

    def wall(
        self, concept: str, texture: Texture, foot: Place, size: Place, facing: float = 0.0, **options: Any
    ) -> None:
        """An upright panel that stands on the middle of its lower edge."""
        across = size[0] * _heading(facing + _QUARTER)
        self.add(concept, texture, (foot - across / 2).tolist(), across.tolist(), (0, size[1], 0), **options)

    def floor(self, concept: str, texture: Texture, centre: Place, size: Place, **options: Any) -> None:
        corner = centre[0] - size[0] / 2, centre[1], centre[2] + size[1] / 2
        self.add(concept, texture, corner, (size[0], 0, 0), (0, 0, -size[1]), **options)

    def box(self, concept: str, foot: Place, size: Place, texture: Texture | None = None, **options: Any) -> None:
        """`size` is along x, y and z. Without a texture it is of masonry."""
        options = options if texture else {"tile": (6, 6)}
        for side in range(4):
            width, depth = size[::-2] if side % 2 else size[::2]
            middle = (foot + depth / 2 * _heading(side * _QUARTER)).tolist()
            faces = texture or self.ornaments.masonry
            self.wall(concept, faces, middle, (width, size[1]), side * _QUARTER, is_solid=True, **options)
        lid = texture or self.ornaments.masonry
        self.floor(concept, lid, (foot[0], foot[1] + size[1], foot[2]), size[::2], is_solid=True, **options)
        if foot[1] > 2:
            self.floor(concept, lid, foot, size[::2], tone=0.6, **options)

    def spire(self, concept: str, foot: Place, width: float, height: float, sides: int = 4) -> None:
        for angle in np.arange(sides) * 2 * np.pi / sides:
            out, across = width / 2 * _heading(angle), width * np.tan(np.pi / sides) * _heading(angle + _QUARTER)
            up = np.array([0, height, 0]) - out
            self.add(concept, self.ornaments.spire, foot + out - across / 2, across, up.tolist(), is_solid=True)

    def statue(self, foot: Place, height: float, facing: float, pedestal: float, fame: float) -> None:
        x, y, z = foot
        self.box("statue", foot, (0.45 * height, pedestal, 0.45 * height))
        self.wall("statue", self.ornaments.statue(), (x, y + pedestal, z), (0.48 * height, height), facing)
        centre, distances = (x, y + pedestal + 0.45 * height, z), (1.4 * height, 2.6 * height)
        self.subjects.append(Subject("statue", centre, 1.25 * height, facing, 0.5, distances, fame))


def exterior(ornaments: Ornaments) -> Scene:
    scene, random = Scene("exterior", ornaments), ornaments.random
    middle, tower, height = random.uniform((12, 8, 25), (17, 10.5, 31)).tolist()
    _west_front(scene, middle, tower, height)
    storeys, peak = int(random.integers(1, 3)), pick(random, (0.0, 0.7, 1.6, 2.3))
    for side in pick(random, ((-1, 1), (-1, 1), (-1, 1), (-1,), (1,))):
        _tower(scene, (side * (middle + tower) / 2, height, -tower / 2), tower, storeys, peak)
    _body(scene, middle, tower, height)
    for x, z in np.ndindex(3, 5):
        scene.floor("", ornaments.paving, (150 * (x - 1), 0, 40 * z - 60), (150, 40), tile=(6, 6))
    for x, z in random.uniform((28, -40), (70, 8), (10, 2)) * np.resize([[1, 1], [-1, 1]], (10, 2)):
        scene.wall("", ornaments.tree, (x, 0, z), (random.uniform(8, 12), random.uniform(10, 15)))
    scene.statue((pick(random, (-1, 1)) * random.uniform(9, 16), 0, 14), 4.0, 0, 2.4, 1)
    return scene


def _west_front(scene: Scene, middle: float, tower: float, height: float) -> None:
    art, width = scene.ornaments, middle + 2 * tower
    scene.box("facade", (0, 0, -tower / 2), (width, height, tower))
    scene.wall("facade", art.gable, (0, height, 0), (middle, art.random.uniform(0.4, 0.7) * middle))
    scene.wall("facade", art.arcading, (0, height - 3.5, 0.1), (width, 3.5), tile=(3, 3.5))
    for y in (11.5, height - 4, height - 0.2):
        scene.box("facade", (0, y, 0.2), (width + 0.6, 0.45, 0.6))
    scene.subjects.append(Subject("facade", (0, 0.55 * height, 0), 1.05 * width, 0, 0.55, (34, 75)))
    saint = art.statue(of_stone=True)
    for x in (-width / 2 + 0.5, -middle / 2, middle / 2, width / 2 - 0.5):
        scene.box("facade", (x, 0, 0.9), (1.6, 12, 1.8))
        scene.box("facade", (x, 12, 0.4), (1.3, height - 12, 0.8))
        scene.wall("statue", saint, (x, 12, 1.4), (1.7, 3.6))
    rose, lancet = min(middle - 4, height - 17), art.lancet(lit=False)
    scene.wall("window", art.rose(lit=False), (0, 12.5, 0.1), (rose, rose))
    scene.subjects.append(Subject("window", (0, 12.5 + rose / 2, 0), 1.1 * rose, 0, 0.4, (22, 40), 0.25))
    for x in (-(middle + tower) / 2, (middle + tower) / 2):
        for shift in (-1.6, 1.6):
            scene.wall("window", lancet, (x + shift, 13, 0.1), (2.7, min(8, height - 18)))
    for x, scale in ((0, 1.0), (-(middle + tower) / 2, 0.68), ((middle + tower) / 2, 0.68)):
        size = 8 * scale, 11 * scale
        for layer, z in zip(art.portal, (1.5, 0.8, 0.1), strict=True):
            scene.wall("portal", layer, (x, 0, z), size)
        for side in (-1, 1):
            foot = x + side * size[0] / 2, 0, 0.75
            scene.wall("portal", art.masonry, foot, (1.5, 7 * scale), side * _QUARTER, tile=(6, 6))
        scene.subjects.append(Subject("portal", (x, 4.6 * scale, 1), 9.5 * scale, 0, 0.55, (8, 20), 0.2 if x else 1))


def _tower(scene: Scene, foot: Place, width: float, storeys: int, peak: float) -> None:
    x, y, z = foot
    for storey in range(storeys):
        own = width - 0.9 * storey - 0.3
        scene.box("tower", (x, y + 10 * storey, z), (own, 10, own), scene.ornaments.belfry)
        scene.box("tower", (x, y + 10 * storey + 9.8, z), (own + 0.7, 0.5, own + 0.7))
    top = y + 10 * storeys + 0.3
    if peak:
        scene.spire("tower", (x, top, z), own - 0.6, peak * width, 8 if peak > 1 else 4)
    else:
        scene.box("tower", (x, top, z), (own, 2, own), scene.ornaments.arcading, tile=(1.7, 2))
    for across, along in np.ndindex(2, 2):
        scene.spire("tower", (x + (across - 0.5) * (own - 0.8), top, z + (along - 0.5) * (own - 0.8)), 1.4, 5)
    tall = 10 * storeys + max(peak * width, 4)
    scene.subjects.append(Subject("tower", (x, y + 0.45 * tall, z), 1.1 * tall, 0.3 * np.sign(x), 0.6, (40, 80)))


def _body(scene: Scene, middle: float, tower: float, height: float) -> None:
    art, length = scene.ornaments, 8 * _BAY
    scene.box("", (0, 0, -tower - length / 2), (middle + tower, height - 6, length))
    lancet = art.lancet(lit=False)
    for side in (-1, 1):
        x = side * (middle + tower) / 2
        scene.add("", art.roof, (x, height - 6, -tower), (0, 0, -length), (-x, 10, 0), tile=(6, 6))
        for z in -tower - _BAY * (np.arange(8) + 0.5):
            scene.wall("window", lancet, (x + side * 0.1, 7, z), (3.4, 9), side * _QUARTER)
            scene.box("", (x + side * 1.2, 0, z - _BAY / 2), (2.4, height - 9, 1.2))


def interior(ornaments: Ornaments) -> Scene:
    scene, random = Scene("interior", ornaments), ornaments.random
    half, height = random.uniform((5.5, 17), (7, 21)).tolist()
    bays, lancets = int(random.integers(5, 7)), [ornaments.lancet(lit=True) for _ in range(2)]
    nave, end = bays * _BAY, (bays + 3) * _BAY
    chapels = {(1, -1): 0.15, (2, 1): 0.15, (3, pick(random, (-1, 1))): 1.0}
    for bay in range(bays + 3):
        concept, z = "nave" if bay < bays else "choir", -_BAY * (bay + 0.5)
        scene.floor(concept, ornaments.tiles, (0, 0, z), (2 * (half + _AISLE), _BAY), tile=(3, 3), tone=0.75)
        _vault(scene, concept, half, height, z)
        for side in (-1, 1):
            _bay(scene, concept, (side * half, height, z), lancets[bay % 2], chapels.get((bay, side)))
    for z in np.arange(-8, -nave + 3, -1.7):
        for x in (-half / 2, half / 2):
            scene.wall("nave", ornaments.panelling, (x, 0, z), (half - 2.4, 0.95), tile=(1, 0.95))
            scene.floor("nave", ornaments.panelling, (x, 0.5, z - 0.25), (half - 2.4, 0.5), tile=(9, 9))
    scene.subjects += [
        Subject("nave", (0, 0.4 * height, -nave + 6), 1.5 * height, 0, 0.12, (nave - 15, nave - 9)),
        Subject("nave", (0, 0.4 * height, -8), 1.5 * height, np.pi, 0.12, (nave - 15, nave - 9), 0.25),
    ]
    _east_end(scene, half, height, nave, end, lancets[0])
    _west_end(scene, half, height)
    side = pick(random, (-1, 1))
    scene.statue((side * (half - 1.6), 0, -nave + 1), 2.6, -0.5 * side, 1.5, 0.4)
    scene.room = np.array([[1.2 - half, 0, 8 - end], [half - 1.2, 4, -2]])
    return scene


def _vault(scene: Scene, concept: str, half: float, height: float, z: float) -> None:
    outline = arch(0, 0, 2 * half, 2 * half, scene.ornaments.pointed * 0.5)[[1, 5, 9, 12, 16, 20, 24]]
    outline[:, 1] += height - outline[0, 1]
    for strip, ((x, y), (next_x, next_y)) in enumerate(pairwise(outline.tolist())):
        corner, up, patch = (x, y, z + _BAY / 2), (next_x - x, next_y - y, 0), (0, strip / 6, 1, 1 / 6)
        scene.add(concept, scene.ornaments.vault, corner, (0, 0, -_BAY), up, patch=patch, tone=0.9)


def _bay(scene: Scene, concept: str, top: Place, lancet: Texture, chapel: float | None) -> None:
    """One side of a bay, with its aisle. `chapel` is the fame of the chapel that opens off it."""
    art, (x, height, z) = scene.ornaments, top
    side = float(np.sign(x))
    inward, outer = -side * _QUARTER, x + side * _AISLE
    scene.wall(concept, art.bay, (x, 0, z), (_BAY, height), inward)
    scene.wall("window", lancet, (x - side * 0.05, 0.68 * height, z), (2.8, 0.3 * height), inward, tone=0)
    for angle in np.arange(6) * np.pi / 3:
        foot = ((x, 0, z - _BAY / 2) + 0.65 * _heading(angle)).tolist()
        scene.wall(concept, art.shafts, foot, (0.76, height), angle, tile=(0.76, height / 3), is_solid=True)
    scene.floor(concept, art.vault, (x + side * _AISLE / 2, _AISLE_HEIGHT + 1, z), (_AISLE, _BAY), tone=0.5)
    if chapel is None:
        scene.wall(concept, art.masonry, (outer, 0, z), (_BAY, _AISLE_HEIGHT + 1), inward, tile=(6, 6), tone=0.55)
        scene.wall("window", lancet, (outer - side * 0.05, 2.2, z), (2.6, 6), inward, tone=0)
        return
    back, middle = outer + side * _CHAPEL, outer + side * _CHAPEL / 2
    scene.wall("chapel", art.bay, (outer, 0, z), (_BAY, 14), inward, tone=0.75)
    scene.wall("chapel", art.railing, (outer, 0, z), (4.8, 1.8), inward, tile=(0.6, 1.8))
    scene.wall("chapel", art.hangings, (back, 0, z), (_BAY, 8), inward, tile=(0.8, 0.8))
    scene.wall("chapel", art.painting, (back - side * 0.1, 1.9, z), (2.9, 4), inward)
    scene.box("chapel", (back - side * 0.6, 0, z), (1.0, 1.3, 2.6))
    for shift in (-_BAY / 2, _BAY / 2):
        scene.wall("chapel", art.hangings, (middle, 0, z + shift), (_CHAPEL, 8), tile=(0.8, 0.8), tone=0.7)
    for y, texture in ((0, art.tiles), (8, art.vault)):
        scene.floor("chapel", texture, (middle, y, z), (_CHAPEL, _BAY), tone=0.7)
    scene.subjects.append(Subject("chapel", (outer + side, 3.3, z), 6.5, inward, 0.2, (6.5, 10), chapel))


def _east_end(scene: Scene, half: float, height: float, nave: float, end: float, lancet: Texture) -> None:
    art = scene.ornaments
    for side in (-1, 1):
        inward, z = -side * _QUARTER, -nave - _BAY
        scene.wall("choir", art.stall, (side * (half - 0.8), 0, z), (11, 5), inward, tile=(1, 5))
        for row in (1, 2):
            foot = side * (half - 0.9 - 1.1 * row), 0, z
            scene.box("choir", foot, (0.5, 1.9 - 0.45 * row, 11), art.panelling, tile=(1, 1.9 - 0.45 * row))
        scene.subjects.append(Subject("choir", (side * (half - 1.5), 2.6, z), 8, -side * 0.75, 0.3, (7, 11), 0.4))
    scene.subjects.append(Subject("choir", (0, 4.5, -nave - 7), 13, 0, 0.25, (9, 13)))
    scene.wall("choir", art.masonry, (0, 0, -end), (2 * (half + _AISLE), height + 10), tile=(6, 6), tone=0.6)
    for x in (-3.3, 0, 3.3):
        scene.wall("window", lancet, (x, 9, -end + 0.05), (3, height - 9 + 2 * (x == 0)), tone=0)
    scene.subjects.append(Subject("window", (0, 5 + height / 2, -end), height - 8, 0, 0.2, (14, 26)))
    scene.box("altar", (0, 0, -end + 3), (8, 0.5, 6))
    scale = art.random.uniform(0.95, 1.2)
    scene.wall("altar", art.retable, (0, 0.5, -end + 1.5), (6 * scale, 7 * scale), tone=1.05)
    scene.wall("altar", art.table, (0, 0.5, -end + 3.6), (3.6, 3), tone=1.05)
    scene.box("altar", (0, 0.5, -end + 2.9), (3.3, 1.1, 1.3))
    scene.subjects.append(Subject("altar", (0, 3.8, -end + 2), 7.5, 0, 0.35, (7, 14)))


def _west_end(scene: Scene, half: float, height: float) -> None:
    art = scene.ornaments
    scene.wall("nave", art.masonry, (0, 0, 0), (2 * (half + _AISLE), height + 10), np.pi, tile=(6, 6), tone=0.6)
    scene.wall("window", art.rose(lit=True), (0, height - 2.5, -0.05), (6.5, 6.5), np.pi, tone=0)
    scene.wall("nave", art.panelling, (0, 0, -0.05), (4, 4.2), np.pi, tile=(1, 1.4), tone=0.7)
    scene.box("organ", (0, 4.6, -1.75), (2 * half, 1.4, 3.5), art.panelling, tile=(1, 1.4))
    ranks, heights = (art.pipes(1), art.pipes(-0.7)), art.random.uniform((7, 5, 6), (9, 6.5, 9))
    for place in pick(art.random, (range(-2, 3), range(-2, 3), range(-1, 2))):
        foot, size = (2 * place, 6, -1.5 - 0.7 * (place % 2 == 0)), (2, heights[abs(place)])
        scene.wall("organ", ranks[place % 2], foot, size, np.pi, tone=1.15)
    scene.subjects.append(Subject("organ", (0, 9.5, -2), 10.5, np.pi, 0.25, (11, 22)))
