"""Sampling a mesh by area, with its colours and its groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from partlens.cloud import Cloud, Mesh
from partlens.errors import InputError
from partlens.formats.columns import NORMALS
from partlens.formats.shape import Shape, named_file

UNPAINTED = (200, 200, 200)
WHITE = (255, 255, 255)


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles. A point's colour is the product of its face's, its vertices' and its texture's."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)
    groups: np.ndarray | None = None  # (F,) int32
    group_names: Mapping[int, str] = field(default_factory=dict)
    labels: np.ndarray | None = None  # (F,) int32
    face_colours: np.ndarray | None = None  # (F, 3) uint8
    vertex_colours: np.ndarray | None = None  # (V, 3) uint8
    uv: np.ndarray | None = None  # (F, 3, 2), with v upwards
    textures: Sequence[tuple[Image.Image, np.ndarray]] = ()  # each with the numbers of its faces
    vertex_fields: Mapping[str, np.ndarray] = field(default_factory=dict)
    warnings: Sequence[str] = ()


def fans(corners: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut polygons, given as one run of corners and their sizes, into triangles. Returns those and their polygons.

    >>> [each.tolist() for each in fans(np.arange(7), np.array([4, 3]))]
    [[[0, 1, 2], [0, 2, 3], [4, 5, 6]], [0, 0, 1]]
    """
    counts = np.maximum(sizes - 2, 0)
    polygons = np.repeat(np.arange(len(sizes)), counts)
    first = (np.cumsum(sizes) - sizes)[polygons]
    step = np.arange(len(polygons)) - (np.cumsum(counts) - counts)[polygons]
    return corners[np.stack([first, first + step + 1, first + step + 2], axis=1)], polygons


def open_texture(name: str, beside: Path, root: Path) -> Image.Image | None:
    """None if it is absent or no image, since the mesh is still of use."""
    path = named_file(name, beside, root)
    if path is None:
        return None
    try:
        with Image.open(path) as image:
            image.thumbnail((2048, 2048))
            return image.convert("RGB")
    except (OSError, Image.DecompressionBombError):
        return None


def sample_surface(surface: Surface, count: int) -> Shape:
    """The same mesh always gives the same points. Every group gets at least one, however small it is."""
    vertices, faces = surface.vertices, surface.faces
    if faces.size and (faces.min() < 0 or faces.max() >= len(vertices)):
        raise InputError(f"A face refers to a vertex that is not there; it has {len(vertices):,}.")
    first, second, third = (vertices[corner].astype(np.float64) for corner in faces.T)
    normals = np.nan_to_num(np.cross(second - first, third - first), posinf=0, neginf=0)
    areas = np.linalg.norm(normals, axis=1)
    if not areas.any():
        raise InputError("Its faces have no area.")

    random = np.random.default_rng(0)
    total = np.cumsum(areas)
    chosen = np.searchsorted(total, (np.arange(count) + random.random(count)) / count * total[-1], "right")
    has_groups = surface.groups is not None and np.ptp(surface.groups[areas > 0]) > 0
    if surface.groups is not None:
        missed = np.flatnonzero((areas > 0) & ~np.isin(surface.groups, surface.groups[chosen]))
        chosen = np.append(chosen, missed[np.unique(surface.groups[missed], return_index=True)[1]])
    chosen = random.permutation(chosen)
    weights = random.dirichlet(np.ones(3), len(chosen))

    is_labelled = surface.labels is not None or (has_groups and not surface.group_names)
    corners = faces[chosen]
    nearest = corners[np.arange(len(chosen)), weights.argmax(axis=1)]
    fields = dict(zip(NORMALS, (normals[chosen] / areas[chosen, None]).T.astype(np.float32, order="C"), strict=True))
    fields |= {name: values[nearest] for name, values in surface.vertex_fields.items() if name not in NORMALS}
    return Shape(
        Cloud(_blend(vertices[corners], weights), _colours(surface, chosen, weights), fields),
        surface.groups[chosen] if surface.groups is not None and has_groups else None,
        None if surface.labels is None else surface.labels[chosen],
        segment_names=surface.group_names if has_groups else {},
        mesh=Mesh(vertices, faces.astype(np.int32)),
        pieces=None if is_labelled else _pieces(vertices, faces)[corners[:, 0]],
        warnings=surface.warnings,
    )


def _blend(corner_values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("nc,ncd->nd", weights, corner_values)


def _colours(surface: Surface, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    if surface.face_colours is None and surface.vertex_colours is None and not surface.textures:
        return None
    colours = np.ones((len(chosen), 3))
    if surface.face_colours is not None:
        colours *= surface.face_colours[chosen] / 255
    if surface.vertex_colours is not None:
        colours *= _blend(surface.vertex_colours[surface.faces[chosen]], weights) / 255
    if surface.uv is not None:
        uv = np.nan_to_num(_blend(surface.uv[chosen], weights), posinf=0, neginf=0) % 1
        for image, faces in surface.textures:
            rows = np.isin(chosen, faces)
            x, y = np.minimum(uv[rows] * image.size, np.subtract(image.size, 1)).astype(int).T
            colours[rows] *= np.asarray(image.convert("RGB"))[-1 - y, x] / 255
    return np.rint(colours * 255).astype(np.uint8)


def _pieces(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(V,) each vertex's connected piece. Vertices in the same place count as one, as STL needs."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and most imports have no mesh

    order = np.lexsort(vertices.T)
    same = (vertices[order[1:]] == vertices[order[:-1]]).all(axis=1)
    starts = np.concatenate([faces[:, 0], faces[:, 0], order[1:][same]])
    ends = np.concatenate([faces[:, 1], faces[:, 2], order[:-1][same]])
    links = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(len(vertices),) * 2)
    return csgraph.connected_components(links, directed=False)[1]
