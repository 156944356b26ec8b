import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Orientation
from partlens.project import Project
from partlens.project.taxonomy import built_in_parts
from partlens_explorer.state.document import Document
from partlens_explorer.state.notices import Notices
from partlens_explorer.state.scene import Scene
from support.learning import seat
from support.window import parts_by_segment


def test_a_relabel_reads_no_array_again(document, scene):
    points, segments = scene.shape.points, scene.shape.point_segments
    scene.select_segments([1])
    assert scene.label_selection(document.parts["chair/arm"])
    assert scene.shape.segments[1].part == "chair/arm"
    assert scene.shape.points is points
    assert scene.shape.point_segments is segments


def test_selected_points_become_a_segment_and_undo_puts_them_back(document, scene):
    scene.select(np.arange(600) < 50)
    scene.label_selection(document.parts["chair/arm"])
    assert scene.shape.point_segments.tolist() == [3] * 50 + [0] * 150 + [1] * 200 + [2] * 200
    assert scene.selected_segments == [3]
    document.undo()
    assert scene.shape.point_segments.tolist() == [0] * 200 + [1] * 200 + [2] * 200
    assert scene.selected_segments == [0]


def test_another_writer_is_noticed_unasked(qtbot, scene, seats):
    with qtbot.waitSignal(scene.labels_changed), seats.edit("Elsewhere") as edit:
        edit.label(scene.item, [2], "chair/arm")
    assert scene.shape.segments[2].part == "chair/arm"


def test_an_edit_made_without_seeing_another_is_refused_and_then_shows_it(document, scene, seats, warnings):
    scene.select_segments([2])
    with seats.edit("Elsewhere") as edit:
        edit.label(scene.item, [2], "chair/arm")
    assert not scene.label_selection(document.parts["chair/leg"])
    assert "Elsewhere" in warnings[0]
    assert parts_by_segment(seats, "train-red-chair")[2] == scene.shape.segments[2].part == "chair/arm"


def test_a_preloaded_item_that_has_changed_since_is_read_afresh(document, scene, seats):
    item = seats.item("train-red-stool")
    scene.preload(item.id)
    with seats.edit("Elsewhere") as edit:
        edit.label_points(item, np.arange(10), "chair/arm")
    scene.open(item.id)
    assert scene.shape.point_segments[:11].tolist() == [2] * 10 + [0]


def test_missing_points_are_reported_and_leave_nothing_open(document, seats, warnings):
    for shard in (seats.root / "shards").iterdir():
        shard.write_bytes(b"damaged")
    scene = Scene(document)
    scene.open("train-red-chair")
    assert scene.shape is None
    assert "train-red-chair" in warnings[0]


ranges = st.tuples(st.integers(0, 599), st.integers(1, 300))
steps = st.one_of(
    st.tuples(st.sampled_from(["here", "elsewhere"]), ranges),
    st.tuples(st.sampled_from(["undo", "redo", "turn", "refresh"]), st.none()),
)


@given(st.lists(steps, max_size=8))
def test_the_scene_always_equals_a_fresh_reading(qapp, script):
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "p", author="other") as other:
        other.add_parts(built_in_parts("chair"))
        (item,) = other.add_items([seat("one", "red", True, None, 0)])
        document = Document(Project(other.root, author="me"), Notices())
        scene = Scene(document)
        scene.open("one")
        for step, span in script:
            rows = span and np.arange(span[0], min(sum(span), 600))
            if step == "here":
                scene.select(np.isin(np.arange(600), rows))
                scene.label_selection(document.parts["chair/arm"])
            elif step == "elsewhere":
                with other.edit("Label") as edit:
                    edit.label_points(item, rows, "chair/base")
            elif step == "turn":
                with other.edit("Turn") as edit:
                    edit.set_orientation(item, Orientation("z", other.item("one").turns + 1))
            else:
                getattr(document, step)()
        document.refresh()
        item = other.item("one")
        assert scene.item == item
        assert list(scene.shape.segments.values()) == other.segments(item)
        assert np.array_equal(scene.shape.point_segments, other.point_segments(item))
        assert np.array_equal(scene.shape.points, other.cloud(item).upright(item.orientation))
        document.close()
