"""What a set of photos can teach: their concepts, the paint that they see, and the 3D points that they share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.paint import UNPAINTED, paint_on
from partlens.landmarks.reconstruction import Reconstruction, photos_of, read_reconstruction, reconstructions_in
from partlens.project import Project
from partlens.project.photos import Photo

_LATTICE = (np.mgrid[:24, :24].reshape(2, -1).T + 0.5) / 24
_FAR = 0.12  # of the photo's sides
_COVERING = 100  # points. Between fewer, the gaps say nothing


class Dabs(NamedTuple):
    """The painted points that one photo sees."""

    xy: np.ndarray  # (n, 2)
    concepts: np.ndarray  # (n,) places in the list of concepts, or -1 for the background


class Lessons:
    """Photos go by their item ids. Nothing comes from any other photo, even in the same reconstruction."""

    def __init__(self, project: Project, photos: Sequence[Photo], concepts: Sequence[str]) -> None:
        self.photos = {photo.item.id: photo for photo in photos if not photo.missing}
        self.concepts = list(concepts)
        labels = photo_labels(project, list(self.photos.values()))
        self.labels = {item: concepts.index(each.single) for item, each in labels.items() if each.single in concepts}
        self.views: dict[int, list[tuple[Reconstruction, int]]] = {}
        self._empty: dict[int, np.ndarray] = {}
        dabs = defaultdict(list)
        for item, _ in reconstructions_in(project):
            views = [
                (view, photo) for view, photo in enumerate(photos_of(project, item).tolist()) if photo in self.photos
            ]
            if not views:
                continue
            reconstruction, paint = read_reconstruction(project, item), paint_on(project, item, concepts)
            for view, photo in views:
                self.views.setdefault(photo, []).append((reconstruction, view))
                seen = reconstruction.of_view(view)
                if paint is not None and (painted := paint[seen.points] != UNPAINTED).any():
                    dabs[photo].append((seen.xy[painted], paint[seen.points[painted]]))
        self.paint = {photo: Dabs(*map(np.concatenate, zip(*own, strict=True))) for photo, own in dabs.items()}

    def painted_photos(self) -> dict[int, list[int]]:
        """The photos that see each concept's paint."""
        seeing = defaultdict(list)
        for photo, dabs in self.paint.items():
            for concept in np.unique(dabs.concepts).tolist():
                seeing[concept].append(photo)
        return dict(seeing)

    def labelled_photos(self) -> dict[int, list[int]]:
        showing = defaultdict(list)
        for photo, concept in self.labels.items():
            showing[concept].append(photo)
        return dict(showing)

    def empty_places(self, photo: int) -> np.ndarray:
        """(n, 2) places far from every 3D point that the photo sees. They are mostly sky, ground and passers-by."""
        if photo not in self._empty:
            seen = self.seen_places(photo)
            self._empty[photo] = (
                _LATTICE[KDTree(seen).query(_LATTICE)[0] > _FAR] if len(seen) >= _COVERING else seen[:0]
            )
        return self._empty[photo]

    def seen_places(self, photo: int) -> np.ndarray:
        """(n, 2) where the photo sees any 3D point."""
        return np.vstack([np.zeros((0, 2)), *(model.of_view(view).xy for model, view in self.views.get(photo, ()))])

    def shared_places(self, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
        """Where each of two photos sees the points that both see, as two (n, 2) arrays."""
        places = [(np.zeros((0, 2), np.float32),) * 2]
        for reconstruction, view in self.views.get(first, ()):
            for other, its_view in self.views.get(second, ()):
                if other is reconstruction:
                    ours, theirs = reconstruction.of_view(view), reconstruction.of_view(its_view)
                    _, here, there = np.intersect1d(ours.points, theirs.points, True, return_indices=True)
                    places.append((ours.xy[here], theirs.xy[there]))
        here, there = map(np.concatenate, zip(*places, strict=True))
        return here, there
