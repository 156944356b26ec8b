"""One table of a category's segments, with their measures and labels. Measures are cached for each item."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from partlens.progress import Progress, track_batches
from partlens.project import Item, Part, Project, Segment
from partlens.shapes.measures import RECORD, measure_segments

_MEASURES_KIND = "segment measures 1"  # count up whenever a measure changes
_BATCH = 64

Derive = Callable[[np.ndarray, np.ndarray, str], bytes]
"""Makes something from an item's upright points, each point's segment, and its category."""


@dataclass(frozen=True)
class Survey:
    """Each array has a row for each segment that has a position. Parts are places in `parts`, and -1 is none."""

    parts: list[Part]
    item: np.ndarray
    segment: np.ndarray
    values: np.ndarray  # (S, measures)
    links: np.ndarray  # (S, LINKS) rows of the twin and of the touching segments, or -1
    label: np.ndarray  # imported or confirmed
    confirmed: np.ndarray  # bool; with no label, a person said that it is no part

    @property
    def unlabelled(self) -> np.ndarray:
        return (self.label < 0) & ~self.confirmed


def by_category(items: Iterable[Item]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.category].append(item)
    return dict(groups)


def survey(
    project: Project, items: Sequence[Item], segments: Mapping[int, list[Segment]], progress: Progress
) -> Survey:
    """Of at least one item, all of one category. `segments` comes from `Project.all_segments`."""
    parts = project.parts(items[0].category)
    blobs = derived(project, items, _MEASURES_KIND, _measured, "Measuring segments", progress)
    records = np.frombuffer(b"".join(blobs), RECORD)
    counts = np.array([len(blob) // RECORD.itemsize for blob in blobs])
    item_ids = np.repeat([item.id for item in items], counts)
    firsts = np.repeat(np.cumsum(counts) - counts, counts)

    columns: dict[str | None, int] = {part.id: column for column, part in enumerate(parts)}
    states = {
        (item.id, each.id): (columns.get(each.label, -1), each.status == "confirmed")
        for item in items
        for each in segments[item.id]
    }
    # A segment that someone has split off since `segments` was read is left alone.
    found = [states.get(key, (-1, True)) for key in zip(item_ids.tolist(), records["segment"].tolist(), strict=True)]
    label, confirmed = np.array(found, int).reshape(-1, 2).T
    links = np.where(records["links"] < 0, -1, records["links"] + firsts[:, None])
    return Survey(parts, item_ids, records["segment"].copy(), records["values"].copy(), links, label, confirmed > 0)


def derived(
    project: Project, items: Sequence[Item], kind: str, derive: Derive, stage: str, progress: Progress
) -> list[bytes]:
    """Each item's result of `derive`, which runs again only once the item's orientation or segments have changed."""
    moves = defaultdict(list)
    for item_id, point_set in project.database.execute("SELECT item, point_set FROM moves ORDER BY item, position"):
        moves[item_id].append(point_set)
    keys = {f"{item.id}/{item.category}/{item.appearance}/{moves[item.id]}": item for item in items}
    for batch in track_batches(project.cache.missing(kind, keys), _BATCH, stage, progress):
        project.cache.put(kind, {key: derive(*_geometry(project, keys[key]), keys[key].category) for key in batch})
    return [project.cache.get(kind, key) or b"" for key in keys]


def _geometry(project: Project, item: Item) -> tuple[np.ndarray, np.ndarray]:
    return project.cloud(item).upright(item.orientation), project.point_segments(item)


def _measured(points: np.ndarray, segments: np.ndarray, category: str) -> bytes:
    return measure_segments(points, segments, category).tobytes()
