"""The pictures of a shape: the views that models see, and its thumbnail."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from partlens.geometry.render import Camera, Scene, render

RENDERER_VERSION = 1  # part of every cache key; raise it whenever the pixels change
MODEL_CAMERAS = (Camera(30, 20), Camera(-78, 10), Camera(165, 15))  # front, side and back
MODEL_VIEW_SIZE = 224
THUMBNAIL_CAMERA = Camera(32, 20)
_SHARP_SIZE = 192  # smaller thumbnails are scaled down from this, so that slats stay apart
_LIFT_SHADOWS = np.interp(np.arange(256), [0, 60, 150, 255], [30, 82, 152, 250]).astype(np.uint8)  # for dark themes


def render_views(points: np.ndarray, colours: np.ndarray | None, cameras: Sequence[Camera], size: int) -> np.ndarray:
    """(cameras, size, size, 3) uint8 on white, of (N, 3) upright points in (N, 3) uint8 colours or grey."""
    scene = Scene(points, colours, size)
    return np.stack([scene.render(camera).on_white() for camera in cameras])


def thumbnail(points: np.ndarray, colours: np.ndarray | None, size: int) -> np.ndarray:
    """(size, size, 4) uint8 RGBA, not premultiplied, transparent around the shape."""
    image = render(points, colours, THUMBNAIL_CAMERA, max(size, _SHARP_SIZE)).rgba()
    rgba = np.array(image.resize((size, size), Image.Resampling.HAMMING))
    rgba[..., :3] = _LIFT_SHADOWS[rgba[..., :3]]
    return rgba


def camera_ring(count: int) -> tuple[Camera, ...]:
    """Cameras spread evenly round a shape, starting from its front corner."""
    return tuple(Camera(30 + 360 * number / count, 20) for number in range(count))
