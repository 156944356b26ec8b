"""Small projects for tests of the store, and a plain picture of what one holds."""

import numpy as np

from partlens.cloud import Cloud
from partlens.project import NewItem, Project
from partlens.project.taxonomy import built_in_parts

BACK, SEAT, LEG, ARM, BASE = (f"chair/{name}" for name in ("back", "seat", "leg", "arm", "base"))


def new_item(name, seed, **details):
    """Twelve points in segments 0 to 3, three each, labelled back, seat, leg and nothing."""
    cloud = Cloud(np.random.default_rng(seed).random((12, 3), np.float32))
    details = {"labels": {0: BACK, 1: SEAT, 2: LEG}, "captions": [("a chair", None)]} | details
    return NewItem(name, "chair", cloud, np.repeat(np.arange(4, dtype=np.int32), 3), **details)


def fill(project, names="ab"):
    project.add_parts(built_in_parts("chair"))
    return project.add_items([new_item(name, ord(name)) for name in names])


def label(project, item, segment, part):
    with project.edit(f"Label {item}/{segment}") as edit:
        edit.label(project.item(item), [segment], part)


def label_points(project, item, points, part):
    with project.edit(f"Label points of {item}") as edit:
        edit.label_points(project.item(item), np.array(points), part)


def move(project, item, points, segment=None):
    with project.edit(f"Move points of {item}") as edit:
        return edit.move_points(project.item(item), np.array(points), segment)


def labels(project, item):
    return [segment.label for segment in project.segments(project.item(item))]


def point_labels(project, item):
    """Each point's part and status."""
    item = project.item(item)
    segments = {segment.id: (segment.label, segment.status) for segment in project.segments(item)}
    return [segments[segment] for segment in project.point_segments(item).tolist()]


def partition(project, item):
    """The sets of points that form segments, whatever their ids. It checks the stored sizes on the way."""
    item = project.item(item)
    owners = project.point_segments(item)
    found = {each.id: np.flatnonzero(owners == each.id).tolist() for each in project.segments(item)}
    assert [len(rows) for rows in found.values()] == [each.size for each in project.segments(item)]
    assert sum(map(len, found.values())) == item.points
    return sorted(found.values())


def picture(project):
    """Everything that a person can edit, in a form that is equal between copies that look the same."""
    items = {
        item.name: (
            (item.category, item.split, item.up, item.turns, item.note, item.unsure, item.removed),
            point_labels(project, item.name),
            partition(project, item.name),
            sorted((caption.text, caption.model or "") for caption in project.captions(item)),
        )
        for item in project.items_changed_since(0)
    }
    return items, project.parts(retired=True)


def without_syncing(project):
    """Tests that make thousands of edits need not wait for the disk."""
    project.database.execute("PRAGMA synchronous = OFF")
    return project


def second_writer(project, author="bob"):
    return Project(project.root, author)
