"""Concepts that people have painted on 3D points, and how they reach the photos."""

from collections.abc import Iterable, Sequence

import numpy as np

from partlens.cloud import per_point
from partlens.landmarks.reconstruction import Reconstruction, read_reconstruction, reconstructions_of
from partlens.project import Item, Project

UNPAINTED = -2  # -1 is paint too, which says that the point is no concept
_REACH = 0.012  # of a photo's longer side


def paint_on(project: Project, item: Item, concepts: Sequence[str]) -> np.ndarray | None:
    """(N,) int16: each point's place in `concepts`, -1 or UNPAINTED. None if nothing is painted."""
    places = {None: -1} | {concept: place for place, concept in enumerate(concepts)}
    painted = {
        each.id: places[each.part]
        for each in project.segments(item)
        if each.status in ("confirmed", "imported") and each.part in places
    }
    return per_point(project.point_segments(item), painted, UNPAINTED, np.int16) if painted else None


class PhotoPaint:
    """Carries the paint into photos. It keeps the reconstructions of the last photo, or else the `known` ones."""

    def __init__(self, project: Project, concepts: Sequence[str], known: Iterable[Reconstruction] = ()) -> None:
        self._project, self._concepts = project, concepts
        self._known = {each.item.id: each for each in known}
        self._read: dict[int, tuple[Reconstruction, np.ndarray] | None] = {}

    def over(self, photo: Item, width: int, height: int) -> np.ndarray | None:
        """(height, width) like `paint_on`. A point paints the pixels close by that are nearer to it than to another."""
        from scipy.ndimage import distance_transform_edt

        if items := [each.item for each in reconstructions_of(self._project, photo)]:
            self._read = {item.id: self._read[item.id] if item.id in self._read else self._load(item) for item in items}
        places, values = [np.zeros((0, 2))], [np.zeros(0, np.int16)]
        for reconstruction, paint in filter(None, (self._read[item.id] for item in items)):
            for view in np.flatnonzero(reconstruction.photos == photo.id).tolist():
                seen = reconstruction.of_view(view)
                places.append(seen.xy)
                values.append(paint[seen.points])
        value = np.concatenate(values)
        if (painted := value != UNPAINTED).sum() == 0:
            return None
        x, y = (np.concatenate(places) * (width, height)).astype(int).clip(0, (width - 1, height - 1)).T
        canvas, empty = np.full((height, width), UNPAINTED, np.int16), np.ones((height, width), bool)
        canvas[y[painted], x[painted]], empty[y, x] = value[painted], False
        distances, nearest = distance_transform_edt(empty, return_indices=True)
        return np.where(distances <= _REACH * max(width, height), canvas[tuple(nearest)], np.int16(UNPAINTED))

    def _load(self, item: Item) -> tuple[Reconstruction, np.ndarray] | None:
        paint = paint_on(self._project, item, self._concepts)
        return None if paint is None else (self._known.get(item.id) or read_reconstruction(self._project, item), paint)
