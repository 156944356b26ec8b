"""An animation of a shape turning once."""

from pathlib import Path

import numpy as np
from PIL import Image

from partlens.errors import InputError
from partlens.files import written_whole
from partlens.geometry.render import Camera, Scene
from partlens.progress import Progress, silent, track
from partlens.project import Item, Project
from partlens.shapes.palettes import fixed_colours, paint

FORMATS = {".gif": "GIF", ".webp": "WEBP"}
_FRAMES = 72
_SIZE = 480
_FRAME_MS = 60


def save_turntable(project: Project, item: Item, path: Path, progress: Progress = silent) -> None:
    """In the item's real colours or, if it has none, in its parts'."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"End the animation's name with {' or '.join(FORMATS)}.")
    cloud, parts = project.cloud(item), project.parts(item.category)
    colours = cloud.colours
    if colours is None:
        colours = paint(project.point_parts(item, parts, suggested=True), fixed_colours(parts))
    scene = Scene(cloud.upright(item.orientation), colours, _SIZE)
    cameras = [Camera(azimuth, 20) for azimuth in np.linspace(30, 390, _FRAMES, endpoint=False)]
    first, *rest = (
        Image.fromarray(scene.render(camera, steady=True).on_white()) for camera in track(cameras, "Drawing", progress)
    )
    with written_whole(path) as partial:
        first.save(partial, FORMATS[path.suffix.lower()], save_all=True, append_images=rest, duration=_FRAME_MS, loop=0)
