"""Photographing a scene as visitors would, and finding the points that the photos share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from partlens.cloud import Cloud
from partlens.demo.cathedrals.buildings import Scene, Subject
from partlens.demo.cathedrals.ornaments import pick
from partlens.demo.cathedrals.panels import Panel, Rendering, normals_of, render
from partlens.demo.cathedrals.sheets import clouds
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.reconstruction import Observations
from partlens.landmarks.truth import MASK_CONCEPTS, TRUE_FIELD

_SIZE, _OVERSAMPLING = (400, 300), 1.4
_UPRIGHT = ("tower", "statue", "portal")
_KEYPOINTS = 700  # of a photo
_DETECTED = 0.6  # the chance that a point in sight is matched
_LARGEST_ZOOM, _LEAST_COSINE = 2.2, 0.8  # between two views of a point, beyond which matching fails


class Light(NamedTuple):
    sun: tuple[float, float, float]
    shade: tuple[float, float, float]
    zenith: tuple[int, int, int]
    horizon: tuple[int, int, int]


LIGHTS = {
    "sunny": Light((0.58, 0.54, 0.44), (0.52, 0.56, 0.64), (58, 116, 204), (186, 212, 238)),
    "cloudy": Light((0.2, 0.2, 0.2), (0.68, 0.7, 0.73), (160, 168, 182), (222, 224, 228)),
    "evening": Light((0.72, 0.44, 0.2), (0.38, 0.36, 0.46), (52, 62, 126), (250, 164, 104)),
}


class Shot(NamedTuple):
    subject: Subject
    image: Image.Image
    mask: np.ndarray  # (H, W) uint8
    pose: np.ndarray  # (3, 4)
    focal: float  # in the pixels of `panels`
    panels: np.ndarray  # int16: the scene's panel at each pixel of the rendering, or -1
    nearness: np.ndarray


def photograph(scene: Scene, subject: Subject, light: str, is_faded: bool, random: np.random.Generator) -> Shot:
    is_upright = random.random() < (0.7 if subject.concept in _UPRIGHT else 0.2)
    size = _SIZE[::-1] if is_upright else _SIZE
    large = round(size[0] * _OVERSAMPLING), round(size[1] * _OVERSAMPLING)
    for _ in range(4):  # a pillar or a visitor may be in the way
        position, pose, zoom = _viewpoint(scene, subject, random)
        panels, focal = scene.panels + _visitors(scene, position, pose, random), zoom * np.mean(large)
        rendering = render(panels, pose, focal, large)
        concepts = np.array([*(panel.concept for panel in panels), 0], np.uint8)[rendering.panels]
        if (concepts == MASK_CONCEPTS.index(subject.concept) + 1).mean() > 0.06:
            break
    image = _lit(scene, panels, rendering, position, pose, LIGHTS[light], random).resize(size, Image.Resampling.HAMMING)
    mask = np.asarray(Image.fromarray(concepts).resize(size, Image.Resampling.NEAREST))
    own = np.where(rendering.panels < len(scene.panels), rendering.panels, -1)
    return Shot(subject, _developed(image, scene, is_faded, random), mask, pose, focal, own, rendering.nearness)


def _viewpoint(scene: Scene, subject: Subject, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
    angle, distance = subject.facing + subject.spread * random.uniform(-1, 1), random.uniform(*subject.distances)
    position = (subject.centre + distance * np.array([np.sin(angle), 0, np.cos(angle)])).clip(*scene.room)
    position[1] = random.uniform(1.5, 2.3)
    forward = subject.centre + 0.07 * subject.size * random.standard_normal(3) - position
    reach = float(np.linalg.norm(forward))
    right = np.cross(forward, (0, 1, 0) + 0.02 * random.standard_normal(3))
    rotation = np.array([right, np.cross(forward, right), forward])
    rotation /= np.linalg.norm(rotation, axis=1, keepdims=True)
    zoom = max(0.6, reach / subject.size * random.uniform(0.65, 1.2))
    return position, np.column_stack([rotation, -rotation @ position]), zoom


def _visitors(scene: Scene, position: np.ndarray, pose: np.ndarray, random: np.random.Generator) -> list[Panel]:
    crowd = Scene(scene.side, scene.ornaments)
    facing = float(np.arctan2(-pose[2, 0], -pose[2, 2]))
    for _ in range(random.poisson(2.5 if scene.side == "exterior" else 0.6)):
        x, _, z = (position + random.uniform(6, 22) * (pose[2, :3] + random.uniform(-0.5, 0.5) * pose[0, :3])).clip(
            *scene.room
        )
        if np.hypot(x - position[0], z - position[2]) > 4:
            crowd.wall("", pick(random, scene.ornaments.visitors), (x, 0, z), (0.7, random.uniform(1.6, 1.9)), facing)
    return crowd.panels


def _lit(
    scene: Scene,
    panels: Sequence[Panel],
    rendering: Rendering,
    position: np.ndarray,
    pose: np.ndarray,
    light: Light,
    random: np.random.Generator,
) -> Image.Image:
    normals, tones = normals_of(panels), np.array([[panel.tone] for panel in panels])
    normals *= np.sign(((position - [panel.basis[:, 2] for panel in panels]) * normals).sum(axis=1, keepdims=True))
    sun = np.array([random.uniform(-1, 1), random.uniform(0.3, 0.8), random.uniform(0.3, 1)])
    lambert = normals @ sun[:, None] / np.linalg.norm(sun)
    if scene.side == "exterior":
        gains = light.shade + lambert.clip(0) * light.sun
    else:
        gains = (
            0.4 + np.multiply(light.shade, (0.3, 0.27, 0.22)) + (0.45 + 0.35 * lambert) * np.add(light.sun, 0.3) * 0.8
        )
    gains = np.where(tones > 0, gains * tones, 1.15)
    table = np.zeros((len(panels) + 1, 4), np.uint16)
    table[:-1, :3] = (128 * gains).clip(0, 255)
    pixels = np.minimum(rendering.colours * table.take(rendering.panels, axis=0) >> 7, 255).astype(np.uint8)
    image = Image.fromarray(pixels).convert("RGB")
    if scene.side == "exterior":
        sky = _sky(light, pose, random).resize(image.size, Image.Resampling.BILINEAR)
        image.paste(sky, mask=Image.fromarray(rendering.panels < 0))
    return image


def _sky(light: Light, pose: np.ndarray, random: np.random.Generator) -> Image.Image:
    size = 96, 72
    height = (np.linspace(0.75, -0.1, size[1]) + 0.6 * pose[2, 1]).clip(0, 1)[:, None, None]
    cover = sum(clouds(random, size, (2 * step, 3 * step)) / step for step in (2, 4, 8, 16))
    cover = np.clip(1.4 * cover + random.uniform(-0.6, 0.1), 0, 0.85)[..., None]
    clear = height * light.zenith + (1 - height) * light.horizon
    return Image.fromarray((clear + cover * (np.add(light.horizon, 255) / 2 - clear)).astype(np.uint8))


def _developed(image: Image.Image, scene: Scene, is_faded: bool, random: np.random.Generator) -> Image.Image:
    """With a lens's glow and uneven light, and a camera's own exposure and colour cast."""
    small = image.reduce(8)
    if scene.side == "interior":
        glow = small.point(lambda value: max(0, value - 130)).filter(ImageFilter.BoxBlur(1.5))
        image = ImageChops.screen(image, glow.resize(image.size, Image.Resampling.BILINEAR))
    y, x = np.ogrid[-1 : 1 : small.height * 1j, -1 : 1 : small.width * 1j]
    shading = 0.93 - random.uniform(0.03, 0.16) * (x**2 + y**2) + 0.05 * clouds(random, small.size, (4, 4))
    falloff = Image.fromarray((255 * shading.clip(0, 1)).astype(np.uint8)).resize(image.size, Image.Resampling.BILINEAR)
    image = ImageChops.multiply(image.convert("L").convert("RGB") if is_faded else image, falloff.convert("RGB"))
    cast = (1.2, 1.05, 0.82) if is_faded else random.normal(1, 0.025, 3)
    levels = np.linspace(0, 1, 256) ** random.uniform(0.85, 1.2)
    curves = 255 * random.uniform(1.0, 1.3) * np.outer(cast, levels)
    return image.point(curves.clip(0, 255).astype(int).ravel().tolist())


def triangulate(
    scene: Scene, shots: Sequence[Shot], random: np.random.Generator
) -> tuple[Cloud, Cameras, Observations]:
    """As COLMAP would: each photo's keypoints, matched in the photos that see them from much the same place."""
    sizes = np.array([shot.panels.shape[::-1] for shot in shots])
    focals = np.array([[shot.focal] * 2 for shot in shots])
    cameras = Cameras.without_distortion(np.array([shot.pose for shot in shots]), sizes, np.hstack([focals, sizes / 2]))
    keypoints = [_keypoints(shot, random) for shot in shots]
    points, panels, colours = map(np.concatenate, zip(*keypoints, strict=True))
    origins = np.repeat(np.arange(len(shots)), [len(each[0]) for each in keypoints])
    first_rays = points - cameras.centres[origins]
    first_reach = np.linalg.norm(first_rays, axis=1)
    found = []
    for view, shot in enumerate(shots):
        xy, _ = cameras.project(view, points)
        rows = np.flatnonzero(((xy >= 0) & (xy < 1)).all(axis=1))
        x, y = (xy[rows] * sizes[view]).astype(int).T
        rows = rows[shot.panels[y, x] == panels[rows]]  # or something is in the way
        reach = np.linalg.norm(rays := points[rows] - cameras.centres[view], axis=1)
        zoom = shot.focal / reach * first_reach[rows] / focals[origins[rows], 0]
        cosine = (rays * first_rays[rows]).sum(axis=1) / reach / first_reach[rows]
        is_matched = (abs(np.log(zoom)) < np.log(_LARGEST_ZOOM)) & (cosine > _LEAST_COSINE)
        rows = rows[(is_matched & (random.random(len(rows)) < _DETECTED)) | (origins[rows] == view)]
        found.append((rows, np.full(len(rows), view), xy[rows]))
    seen = Observations(*map(np.concatenate, zip(*found, strict=True)))
    kept = np.bincount(seen.points, minlength=len(points)) > 1
    seen = seen.take(kept[seen.points])
    truth = np.array([panel.concept for panel in scene.panels], np.uint8)[panels[kept]]
    cloud = Cloud(points[kept], colours[kept], {TRUE_FIELD: truth})
    return cloud, cameras, seen._replace(points=kept.cumsum()[seen.points] - 1)


def _keypoints(shot: Shot, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions, panels and colours. They favour contrast, but a plain wall gets some too."""
    height, width = shot.panels.shape
    y, x = random.integers((height, width), size=(3 * _KEYPOINTS, 2)).T
    pixels = np.asarray(shot.image)
    row, column = (y / _OVERSAMPLING).astype(int), (x / _OVERSAMPLING).astype(int)
    colours = pixels[row, column]
    contrast = abs(colours.astype(int) - pixels[row - 1, column - 1]).sum(axis=1)
    best = np.argsort(-(contrast + 10) * random.random(len(x)))[:_KEYPOINTS]
    best = best[shot.panels[y[best], x[best]] >= 0]
    y, x = y[best], x[best]
    local = np.column_stack([x + 0.5 - width / 2, y + 0.5 - height / 2, np.full(len(x), shot.focal)])
    local /= shot.focal * shot.nearness[y, x, None]
    return (local - shot.pose[:, 3]) @ shot.pose[:, :3], shot.panels[y, x], colours[best]
