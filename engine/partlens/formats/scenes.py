"""glTF, GLB and STL, through trimesh."""

from pathlib import Path
from typing import Any

import numpy as np

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.formats.columns import as_colours
from partlens.formats.shape import ReadOptions, Shape
from partlens.formats.surface import UNPAINTED, WHITE, Surface, sample_surface


def read_scene(path: Path, options: ReadOptions) -> Shape:
    """Each node is a group, in its place in the scene."""
    import trimesh  # slow to import

    # Its resolver reads nothing outside the file's folder.
    scene = trimesh.load_scene(path, process=False, resolver=trimesh.resolvers.FilePathResolver(str(path)))
    meshes, clouds, names = [], [], []
    for node in sorted(scene.graph.nodes_geometry, key=str):
        transform, key = scene.graph[node]
        geometry = scene.geometry[key]
        placed = trimesh.transform_points(geometry.vertices, transform)
        if isinstance(geometry, trimesh.Trimesh) and len(geometry.faces):
            if not geometry.faces.any():  # what trimesh leaves of data that it cannot unpack
                raise InputError("Its meshes are compressed, as with Draco. Export it without compression.")
            meshes.append((placed, geometry))
            # trimesh makes a node with a random name for each material of a glTF mesh.
            is_primitive = geometry.metadata.get("from_gltf_primitive")
            name = str(scene.graph.transforms.parents[node] if is_primitive else node)
            names.append((name, str(key)))
        elif isinstance(geometry, trimesh.PointCloud):
            clouds.append((placed, np.asarray(geometry.colors).reshape(-1, 4)[:, :3]))
    if meshes:
        order = sorted(range(len(names)), key=names.__getitem__)
        return sample_surface(_joined([meshes[at] for at in order], [names[at] for at in order]), options.mesh_points)
    if not clouds:
        raise InputError("It holds no faces or points, or is cut short.")
    points, colours = map(np.concatenate, zip(*clouds, strict=True))
    return Shape(Cloud(points, colours if len(colours) == len(points) else None))


def _joined(meshes: list[tuple[np.ndarray, Any]], names: list[tuple[str, str]]) -> Surface:
    numbers: dict[str, int] = {}
    group_names: dict[int, str] = {}
    rows, textures = [], []
    vertex_count = face_count = 0
    is_painted = False
    for (vertices, mesh), (node, key) in zip(meshes, names, strict=True):
        group = numbers.setdefault(node, len(numbers))
        group_names.setdefault(group, key if node.isdigit() else node)  # a node without a name has a number
        faces, visual = np.asarray(mesh.faces), mesh.visual
        colour, vertex_colours, uv = UNPAINTED, np.full((len(vertices), 3), 255, np.uint8), np.zeros((len(vertices), 2))
        is_painted |= visual.kind is not None
        if visual.kind == "texture":
            factor = getattr(visual.material, "baseColorFactor", None)
            colour = WHITE if factor is None else _from_linear(factor[:3] / 255)
            image = getattr(visual.material, "baseColorTexture", None)
            if image is not None and visual.uv is not None:
                uv = visual.uv
                textures.append((image, np.arange(len(faces)) + face_count))
            if "color" in visual.vertex_attributes:
                vertex_colours = as_colours(visual.vertex_attributes["color"][:, :3])
        elif visual.kind is not None:
            colour, vertex_colours = WHITE, visual.vertex_colors[:, :3]
        per_face = np.full(len(faces), group, np.int32), np.full((len(faces), 3), colour, np.uint8), uv[faces]
        rows.append((vertices, vertex_colours, faces + vertex_count, *per_face))
        vertex_count, face_count = vertex_count + len(vertices), face_count + len(faces)
    vertices, vertex_colours, faces, groups, face_colours, uv = map(np.concatenate, zip(*rows, strict=True))
    if not is_painted:
        return Surface(vertices, faces, groups, group_names)
    return Surface(vertices, faces, groups, group_names, None, face_colours, vertex_colours, uv, textures)


def _from_linear(colour: np.ndarray) -> tuple[int, int, int]:
    """glTF gives a material's colour in linear light, and screens want sRGB."""
    encoded = np.where(colour <= 0.0031308, 12.92 * colour, 1.055 * colour ** (1 / 2.4) - 0.055)
    red, green, blue = np.rint(encoded * 255).astype(int).tolist()
    return red, green, blue
