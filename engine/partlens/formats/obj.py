"""Wavefront OBJ with its materials.

trimesh's reader joins a group's name to its material's, and misplaces faces that count vertices backwards.
"""

import re
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import as_colours
from partlens.formats.shape import ReadOptions, Shape, named_file
from partlens.formats.surface import UNPAINTED, WHITE, Surface, fans, open_texture, sample_surface
from partlens.formats.text import read_text

_MAP_OPTIONS = re.compile(r"^(-\w+(\s+([-+.\d]+|on|off)(?=\s))+\s+)*")


@dataclass
class _Material:
    colour: tuple[int, ...] = UNPAINTED
    texture: Image.Image | None = None


class _Contents:
    """The statements of a file, gathered in flat arrays."""

    def __init__(self, text: str) -> None:
        self.vertices, self.colours, self.uv = array("d"), array("d"), array("d")
        self.corners, self.uv_corners = array("q"), array("q")
        self.polygons = array("i")  # size, group and material of each
        self.groups: dict[tuple[str, str], int] = {}  # by object and group
        self.materials = {"": 0}
        self.libraries: list[str] = []
        self._place, self._material = ("", ""), 0
        for number, line in enumerate(re.sub(r"\\\r?\n", " ", text).splitlines(), 1):
            words = line.partition(" #")[0].split()
            try:
                if words:
                    self._take(words[0], words[1:])
            except (ValueError, IndexError) as error:
                raise InputError(f"Line {number} cannot be read: '{line[:60]}'.") from error

    def _take(self, keyword: str, words: list[str]) -> None:
        if keyword in ("v", "vt") and "," in "".join(words):  # some exporters follow the computer's decimal mark
            words = [word.replace(",", ".") for word in words]
        if keyword == "v":
            self.vertices.extend((float(words[0]), float(words[1]), float(words[2])))
            if len(words) >= 6:
                self.colours.extend(map(float, words[3:6]))
        elif keyword == "f":
            for word in words:
                vertex, _, rest = word.partition("/")
                corner, uv = int(vertex), int(rest.partition("/")[0] or 0)
                self.corners.append(corner - 1 if corner >= 0 else corner + len(self.vertices) // 3)
                self.uv_corners.append(uv - 1 if uv >= 0 else uv + len(self.uv) // 2)
            self.polygons.extend((len(words), self.groups.setdefault(self._place, len(self.groups)), self._material))
        elif keyword == "vt":
            self.uv.extend((float(words[0]), float(words[1]) if words[1:] else 0))
        elif keyword == "o":
            self._place = " ".join(words), ""
        elif keyword == "g":
            self._place = self._place[0], " ".join(words)
        elif keyword == "usemtl":
            self._material = self.materials.setdefault(" ".join(words), len(self.materials))
        elif keyword == "mtllib":
            self.libraries += re.split(r"(?<=\.mtl) ", " ".join(words))


def read_obj(path: Path, options: ReadOptions) -> Shape:
    contents = _Contents(read_text(path))
    vertices = np.array(contents.vertices).reshape(-1, 3)
    has_colours = len(contents.colours) == len(contents.vertices)
    vertex_colours = as_colours(np.array(contents.colours).reshape(-1, 3)) if has_colours else None
    if not contents.polygons:
        return Shape(Cloud(vertices, vertex_colours))

    sizes, groups, material_numbers = np.array(contents.polygons).reshape(-1, 3).T
    corners, polygons = fans(np.arange(len(contents.corners)), sizes)
    library, missing = _read_materials(contents.libraries, path, options.root)
    materials = [library.get(name, _Material()) for name in contents.materials]
    face_materials = material_numbers[polygons]
    face_colours = np.array([material.colour for material in materials], np.uint8)[face_materials]
    uv_corners = np.array(contents.uv_corners)[corners]
    has_uv = ((uv_corners >= 0) & (uv_corners < len(contents.uv) // 2)).all(axis=1)
    textures = []
    for number, material in enumerate(materials):
        if material.texture:
            faces = np.flatnonzero((face_materials == number) & has_uv)
            face_colours[faces] = WHITE
            textures.append((material.texture, faces))
    is_painted = any(name in library for name in contents.materials) and (bool(textures) or not has_colours)
    surface = Surface(
        vertices,
        np.array(contents.corners)[corners],
        groups[polygons],
        {number: group or owner for (owner, group), number in contents.groups.items()},
        face_colours=face_colours if is_painted else None,
        vertex_colours=None if is_painted else vertex_colours,
        uv=np.array(contents.uv).reshape(-1, 2).take(uv_corners, axis=0, mode="clip")
        if textures and contents.uv
        else None,
        textures=textures,
        warnings=[f"Its colours in {name} were not found." for name in missing],
    )
    return sample_surface(surface, options.mesh_points)


def _read_materials(names: list[str], beside: Path, root: Path) -> tuple[dict[str, _Material], list[str]]:
    """The materials by name, and the files that are missing."""
    materials: dict[str, _Material] = {}
    textures: dict[str, Image.Image | None] = {}
    missing = []
    for name in dict.fromkeys(names):
        path = named_file(name, beside, root)
        if path is None:
            missing.append(name)
            continue
        material = _Material()
        for keyword, rest in re.findall(r"(?im)^\s*(newmtl|kd|map_kd)[ \t]+(.*\S)", read_text(path)):
            if keyword.lower() == "newmtl":
                material = materials[" ".join(rest.split())] = _Material()
            elif keyword.lower() == "map_kd":
                file = _MAP_OPTIONS.sub("", rest)
                if file not in textures:
                    textures[file] = open_texture(file, path, root)
                material.texture = textures[file]
            elif numbers := re.findall(r"\d*\.?\d+(?:[eE][-+]?\d+)?", rest):
                material.colour = tuple(round(min(float(each), 1) * 255) for each in (numbers * 3)[:3])
    return materials, missing + [file for file, image in textures.items() if image is None]
