"""The vision-language describer: asks a model about each part, in the view that shows the part best."""

from collections.abc import Callable, Sequence

import numpy as np

from partlens.geometry.render import Camera, Scene
from partlens.project import Part
from partlens.shapes.describe import Description, usual_noun
from partlens.shapes.describe_claims import Checker

Captioner = Callable[[np.ndarray, str], str]
"""Answers a question about an (H, W, 3) uint8 picture."""

DEFAULT_CAPTIONER = "Qwen/Qwen3-VL-2B-Instruct"
_SIZE = 384


def read_views(
    description: Description,
    points: np.ndarray,
    colours: np.ndarray | None,
    point_parts: np.ndarray,
    parts: Sequence[Part],
    cameras: Sequence[Camera],
    ask: Captioner,
) -> None:
    """Add what the model sees to a measured description. It gets real colours or grey, as it would name a palette's."""
    scene = Scene(points, colours, _SIZE)
    views = [scene.render(camera) for camera in cameras]
    shown = [point_parts[index[index >= 0]] for index in (view.index() for view in views)]
    checker = Checker(description, parts)
    topics = "shape, style and material" if colours is not None else "shape and style"
    checker.take(ask(views[0].on_white(), f"Describe this {description.category} in detail."), None)
    records = {record.part: record for record in description.parts}
    for number, part in enumerate(parts):
        if part.id in records:
            best = views[int(np.argmax([np.count_nonzero(pixels == number) for pixels in shown]))]
            question = f"Describe the {usual_noun(part)} of this {part.category} in detail: {topics}."
            checker.take(ask(best.on_white(), question), records[part.id])
