"""Finding shapes that are in two splits at once, though resampled, reordered, moved or scaled."""

from collections.abc import Collection, Iterable

import numpy as np
from scipy.spatial import KDTree

from partlens.cloud import Cloud, Orientation
from partlens.exchange.options import Duplicate
from partlens.progress import Progress, silent, track, track_batches
from partlens.project import Item, Project

_CACHE = "outline/1"
_SAMPLE = 4096
_PROBES = 192
_CANDIDATES = 2
_EXTENT_WEIGHT = 3  # a bounding box varies far less between samplings than moments do
_NEAR = 0.08  # between outlines
_SAME_SURFACE = 1.15


def find_near_duplicates(
    project: Project, among: Collection[str] | None = None, progress: Progress = silent
) -> list[Duplicate]:
    """Pairs from different splits, or only the pairs with one of the names `among`.

    A few numbers for each shape find candidates, and the distances between their points decide.
    """
    items = [item for item in project.items() if item.split]
    splits = np.array([item.split for item in items])
    if len(set(splits)) < 2:
        return []
    outlines = _outlines(project, items, progress)
    pairs = []
    for split, others in (("test", ("train", "val")), ("val", ("train",))):
        ours, theirs = np.flatnonzero(splits == split), np.flatnonzero(np.isin(splits, others))
        _, nearest = KDTree(outlines[theirs]).query(outlines[ours], _CANDIDATES, distance_upper_bound=_NEAR)
        pairs += [
            (items[a], items[theirs[b]]) for a, row in zip(ours, nearest, strict=True) for b in row if b < len(theirs)
        ]
    pairs = [pair for pair in pairs if among is None or pair[0].name in among or pair[1].name in among]
    return [
        Duplicate(first.name, second.name)
        for first, second in track(pairs, "Comparing the splits", progress)
        if first.geometry == second.geometry
        or _same_surface(*(_sample(project.cloud(item), item.orientation).T for item in (first, second)))
    ]


def store_outlines(project: Project, shapes: Iterable[tuple[Item, Cloud]]) -> None:
    """An import calls this while it has the clouds at hand, which saves reading them back."""
    project.cache.put(_CACHE, {item.appearance: _outline(_sample(cloud, item.orientation)) for item, cloud in shapes})


def _outlines(project: Project, items: list[Item], progress: Progress) -> np.ndarray:
    by_key = {item.appearance: item for item in items}
    for keys in track_batches(project.cache.missing(_CACHE, by_key), 500, "Measuring shapes", progress):
        store_outlines(project, ((by_key[key], project.cloud(by_key[key])) for key in keys))
    return np.array([np.frombuffer(project.cache.get(_CACHE, item.appearance) or b"", np.float32) for item in items])


def _sample(cloud: Cloud, orientation: Orientation) -> np.ndarray:
    """(3, N) float32, upright. By axis, since that is several times quicker to measure than `Cloud.upright`."""
    points = cloud.points if cloud.valid.all() else cloud.points[cloud.valid]
    columns = orientation.matrix.astype(float) @ points[:: len(points) // _SAMPLE + 1].T
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    return ((columns - (low + high) / 2) / (np.linalg.norm(high - low) or 1)).astype(np.float32)


def _outline(columns: np.ndarray) -> bytes:
    """The bounding box, and how the surface is spread in it."""
    sums = np.sin(columns * 4).sum(axis=1), np.cos(columns * 8).sum(axis=1)
    return np.concatenate([columns.max(axis=1) * 2 * _EXTENT_WEIGHT, np.concatenate(sums) / columns.shape[1]]).tobytes()


def _same_surface(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether each one's points lie as close to the other's as the other's lie to each other."""
    for ours, theirs in ((first, second), (second, first)):
        tree = KDTree(theirs, leafsize=48, balanced_tree=False, compact_nodes=False)
        across = tree.query(ours[:: len(ours) // _PROBES + 1])[0].mean()
        within = tree.query(theirs[:: len(theirs) // _PROBES + 1], 2)[0][:, 1].mean()
        if len(theirs) < _PROBES or across > _SAME_SURFACE * within:
            return False
    return True
