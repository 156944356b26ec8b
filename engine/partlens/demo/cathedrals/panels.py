"""Scenes of flat, textured panels, and a renderer for them that needs no GL."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partlens.demo.cathedrals.sheets import Texture

_NEAR = 0.2
_OUTLINE = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])


class Panel(NamedTuple):
    """A rectangle. Its texture's holes are holes in it."""

    basis: np.ndarray  # (3, 3), whose columns are its lower edge, its left edge and the corner where they meet
    texture: Texture
    concept: int
    patch: tuple[float, float, float, float] = (0, 0, 1, 1)  # the texture's left, bottom, width and height; it repeats
    tone: float = 1.0  # how much light reaches it; 0 for one that glows
    is_solid: bool = False  # the face of a body, never seen from behind


class Rendering(NamedTuple):
    colours: np.ndarray  # (H, W, 4) uint8, unlit
    panels: np.ndarray  # (H, W) int16, or -1 for the sky
    nearness: np.ndarray  # (H, W) float32: 1 / depth


def normals_of(panels: Sequence[Panel]) -> np.ndarray:
    bases = np.array([panel.basis for panel in panels])
    normals = np.cross(bases[:, :, 0], bases[:, :, 1])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def render(panels: Sequence[Panel], pose: np.ndarray, focal: float, size: tuple[int, int]) -> Rendering:
    """Near panels go first, so that hidden pixels are never textured."""
    width, height = size
    local = pose[:, :3] @ np.array([panel.basis for panel in panels])
    local[:, :, 2] += pose[:, 3]
    to_pixels = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ local
    boxes, facing = _boxes(to_pixels @ _OUTLINE, size), np.linalg.det(local)
    shown = (boxes[:, 2:] > boxes[:, :2]).all(axis=1) & (abs(facing) > 1e-6)
    shown &= (facing < 0) | ~np.array([panel.is_solid for panel in panels])
    order = np.flatnonzero(shown)[np.argsort(np.linalg.norm(local[shown] @ (0.5, 0.5, 1), axis=1))]

    colours, numbers = np.zeros((height, width), "<u4"), np.full((height, width), -1, np.int16)
    nearness = np.zeros((height, width), np.float32)
    columns, rows = (np.arange(side, dtype=np.float32) + 0.5 for side in size)
    inverses = np.linalg.inv(to_pixels[order]).astype(np.float32)
    for number, inverse, (left, top, right, bottom) in zip(
        order.tolist(), inverses, boxes[order].tolist(), strict=True
    ):
        box = np.s_[top:bottom, left:right]
        # A pixel's place (u, v, 1) on the panel, divided by its depth, is linear in the pixel.
        along = inverse[:, :1] * columns[left:right] + inverse[:, 2:]
        u, v, near = along[:, None] + (inverse[:, 1:2] * rows[top:bottom])[:, :, None]
        hit = (np.minimum(u, v) >= 0) & (np.maximum(u, v) < near) & (near > nearness[box])
        if len(own := near[hit]):
            texels = _texels(panels[number], u[hit] / own, v[hit] / own, inverse, float(own.mean()))
            if not (is_opaque := texels >= 1 << 31).all():
                hit[hit] = is_opaque
                texels, own = texels[is_opaque], own[is_opaque]
            colours[box][hit], nearness[box][hit], numbers[box][hit] = texels, own, number
    return Rendering(colours[..., None].view(np.uint8), numbers, nearness)


def _boxes(corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(P, 4) left, top, right and bottom of the part of each panel that is before the camera."""
    steps = np.roll(corners, 1, axis=2) - corners
    with np.errstate(all="ignore"):
        shares = (_NEAR - corners[:, 2:]) / steps[:, 2:]
        points = np.concatenate([corners, corners + shares * steps], axis=2)
        counts = np.concatenate([corners[:, 2:] >= _NEAR, (shares > 0) & (shares < 1)], axis=2)
        pixels = points[:, :2] / points[:, 2:]
    low, high = np.where(counts, pixels, np.inf).min(axis=2), np.where(counts, pixels, -np.inf).max(axis=2)
    return np.hstack([low.clip(0, size), (high + 1).clip(0, size)]).astype(int)


def _texels(panel: Panel, u: np.ndarray, v: np.ndarray, inverse: np.ndarray, nearness: float) -> np.ndarray:
    left, bottom, across, up = panel.patch
    middle = len(u) // 2
    slopes = inverse[:2, :2] - np.outer((u[middle], v[middle]), inverse[2, :2])
    texels = panel.texture.texels(*(0.8 * nearness / (np.hypot(*slopes.T) * (across, up) + 1e-9)))
    height, width = texels.shape  # powers of two
    x = (u * (across * width) + left * width).astype(np.int32) & (width - 1)
    y = (v * (up * height) + bottom * height).astype(np.int32) & (height - 1)
    return texels.take(y * width + x)
