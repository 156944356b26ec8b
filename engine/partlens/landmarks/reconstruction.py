"""A landmark's reconstruction: points, the views that see them, and where in each upright photo they do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.landmarks.cameras import TURNS, Cameras, turned
from partlens.project import Item, NewItem, Project
from partlens.project.photos import CONCEPTS

_SAMPLE = 50_000  # points that decide the display frame
_LISTED = "SELECT items.*, landmark FROM items JOIN reconstructions ON reconstructions.item = id"


class Listed(NamedTuple):
    """A reconstruction that has not been read."""

    item: Item
    landmark: str


class Observations(NamedTuple):
    """Each row is one point seen in one view."""

    points: np.ndarray  # (M,) int32 rows of the cloud
    views: np.ndarray  # (M,) int32
    xy: np.ndarray  # (M, 2) float32, in 0..1 from the top left corner

    def take(self, rows: np.ndarray | slice) -> "Observations":
        return Observations(self.points[rows], self.views[rows], self.xy[rows])


class Frame(NamedTuple):
    """For display: Y is up, most cameras stand toward +Z, and all but the outliers have a diagonal of about 1."""

    rotation: np.ndarray  # (3, 3); a direction d becomes `d @ rotation.T`
    centre: np.ndarray  # (3,) in the model's coordinates
    scale: float

    def apply(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.centre) @ (self.scale * self.rotation.T)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """Positions in photos, and the cameras' axes, are those of the upright working copies.

    It holds no reference to the project, so it may pass between threads. It is out of date once `item.revision` is.
    """

    item: Item
    landmark: str
    cloud: Cloud
    photos: np.ndarray  # (V,) each view's photo item id. The photo may be missing or removed
    cameras: Cameras
    turns: np.ndarray  # (V,) the EXIF orientation that takes the camera's picture to the upright photo
    observations: Observations  # ordered by point and then by view, with no pair twice

    @cached_property
    def track_lengths(self) -> np.ndarray:
        """(N,) how many views see each point."""
        return np.bincount(self.observations.points, minlength=len(self.cloud))

    def of_point(self, row: int) -> Observations:
        return self.observations.take(slice(*self.observations.points.searchsorted(np.array([row, row + 1], np.int32))))

    def of_view(self, view: int) -> Observations:
        """Ordered by point."""
        start, end = self._rows_by_view.indptr[view : view + 2]
        return self.observations.take(self._rows_by_view.data[start:end])

    def view_of(self, photo: int) -> int | None:
        """The view that took the photo with this item id."""
        return next(iter(np.flatnonzero(self.photos == photo).tolist()), None)

    @cached_property
    def seen(self) -> sparse.csr_array:
        """(V, N) int32, 1 where the view sees the point. `seen @ seen.T` counts the points that two views share."""
        rows = self._rows_by_view
        return sparse.csr_array((np.ones(rows.nnz, np.int32), rows.indices, rows.indptr), rows.shape)

    @cached_property
    def _rows_by_view(self) -> sparse.csr_array:
        views = self.observations.views
        starts = np.append(0, self.track_lengths.cumsum()).astype(np.int32)
        shape = len(self.photos), len(self.cloud)
        return sparse.csc_array((np.arange(len(views), dtype=np.int32), views, starts), shape).tocsr()

    @property
    def centres(self) -> np.ndarray:
        """(V, 3) where the cameras stand."""
        return self.cameras.centres

    @cached_property
    def axes(self) -> np.ndarray:
        """(V, 3, 3) each view's right, down and forward directions. Left-handed if EXIF mirrors the photo."""
        rotations = self.cameras.poses[:, :, :3]
        return np.concatenate([TURNS[self.turns] @ rotations[:, :2], rotations[:, 2:]], axis=1)

    @cached_property
    def pinholes(self) -> np.ndarray:
        """(V, 4) fx, fy, cx, cy without distortion: a point is at x = fx · right / forward + cx, in 0..1."""
        shares = self.cameras.pinholes / np.tile(self.cameras.sizes, 2)
        return np.hstack([self._swapped(shares[:, :2]), turned(shares[:, 2:], self.turns)])

    @cached_property
    def aspects(self) -> np.ndarray:
        """(V,) width over height, also of missing photos."""
        width, height = self._swapped(self.cameras.sizes).T
        return width / height

    def _swapped(self, pairs: np.ndarray) -> np.ndarray:
        return np.where(self.turns[:, None] > 4, pairs[:, ::-1], pairs)

    def corners(self, depth: float | np.ndarray) -> np.ndarray:
        """(V, 4, 3) each photo's corners, clockwise from the top left, at a depth (or one each) before its camera."""
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        flat = (square - self.pinholes[:, None, 2:]) / self.pinholes[:, None, :2]
        rays = flat @ self.axes[:, :2] + self.axes[:, 2:]
        return self.centres[:, None] + rays * np.reshape(depth, (-1, 1, 1))

    def project(self, view: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(K, 2) exact positions in 0..1 of the photo, NaN behind the camera, and (K,) depths."""
        xy, depths = self.cameras.project(view, points)
        return turned(xy, self.turns[view]), depths

    @cached_property
    def frame(self) -> Frame:
        rotation = _upright_rotation(self.axes)
        sample = self.cloud.points[:: len(self.cloud) // _SAMPLE + 1] @ rotation.T
        low, high = np.percentile(sample, [2, 98], axis=0)
        return Frame(rotation, (low + high) / 2 @ rotation, 1 / (float(np.linalg.norm(high - low)) or 1.0))


def _upright_rotation(axes: np.ndarray) -> np.ndarray:
    """People tilt a camera far more than they roll it, so up is what is square to the photos' horizontals."""
    if not len(axes):
        return np.diag([1.0, -1.0, -1.0])
    ups = -axes[:, 1]
    level = ups @ ups[np.argmax(ups @ ups.sum(axis=0))] > 0.5  # not the photos that lie on their side
    rights, rough = axes[level, 0], ups[level].mean(axis=0)
    up = np.linalg.eigh(rights.T @ rights / len(rights) - 0.01 * np.outer(rough, rough))[1][:, 0]
    up *= np.sign(up @ rough) or 1
    sideways = np.cross(up, [-axes[:, 2].mean(axis=0), *np.eye(3)])
    right = next(each / np.linalg.norm(each) for each in sideways if np.linalg.norm(each) > 0.01)
    return np.array([right, up, np.cross(right, up)])


def reconstructions_in(project: Project, removed: bool = False) -> list[Listed]:
    """In the order of import."""
    return _listed(project, "? OR NOT removed", removed)


def reconstructions_of(project: Project, photo: Item) -> list[Listed]:
    """Those with a view of the photo."""
    return _listed(project, "NOT removed AND id IN (SELECT reconstruction FROM views WHERE photo = ?)", photo.id)


def _listed(project: Project, condition: str, value: int) -> list[Listed]:
    rows = project.database.execute(f"{_LISTED} WHERE {condition} ORDER BY id", (value,))
    return [Listed(Item._make(row[:-1]), row[-1]) for row in rows]


def photos_of(project: Project, item: Item) -> np.ndarray:
    """(V,) `Reconstruction.photos`, without reading the rest."""
    return _views(project, item)[0]


def turns_of(project: Project, item: Item) -> np.ndarray:
    """(V,) `Reconstruction.turns`, likewise."""
    return _views(project, item)[1]


def _views(project: Project, item: Item) -> np.ndarray:
    query = "SELECT photo, turn FROM views WHERE reconstruction = ? ORDER BY position"
    return np.array(project.database.execute(query, (item.id,)).fetchall(), np.int64).reshape(-1, 2).T


def read_reconstruction(project: Project, item: Item) -> Reconstruction:
    listed = _listed(project, "id = ?", item.id)
    if not listed:
        raise InputError(f"'{item.name}' is not a reconstruction.")
    photos, turns = _views(project, item)
    arrays = project.shards.arrays(item)
    observations = Observations(*(arrays[name] for name in Observations._fields))
    for turn in set(turns.tolist()) - {1}:
        rows = (turns == turn)[observations.views]
        observations.xy[rows] = turned(observations.xy[rows], turn)
    return Reconstruction(*listed[0], project.cloud(item), photos, Cameras.of(arrays), turns, observations)


def _in_order(observations: Observations, view_count: int) -> Observations:
    pairs = observations.points.astype(np.int64) * view_count + observations.views
    rows = np.unique(pairs, return_index=True)[1]
    kinds = zip(observations, (np.int32, np.int32, np.float32), strict=True)
    return Observations(*(np.asarray(values, kind).take(rows, axis=0) for values, kind in kinds))


def add_reconstruction(
    project: Project,
    name: str,
    landmark: str,
    cloud: Cloud,
    cameras: Cameras,
    photos: Sequence[Item],
    observations: Observations,
    source: str = "",
) -> Item:
    """Add one outside the history. `observations` may come in any order, and are in the cameras' own pictures."""
    arrays = asdict(cameras) | _in_order(observations, len(photos))._asdict()
    new = NewItem(name, CONCEPTS, cloud, np.zeros(len(cloud), np.int32), source=source, arrays=arrays)
    with project.database.transaction():
        (item,) = project.add_items([new])
        project.database.execute("INSERT INTO reconstructions VALUES (?, ?)", (item.id, landmark))
        rows = [(item.id, position, photo.id) for position, photo in enumerate(photos)]
        project.database.executemany("INSERT INTO views (reconstruction, position, photo) VALUES (?, ?, ?)", rows)
    return item
