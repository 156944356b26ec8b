import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Cloud
from partlens.errors import InputError, ProjectError
from partlens.project import Project, Suggestion
from partlens.project.moves import count_segments
from partlens.project.point_sets import pack_rows, unpack_rows
from support.store import ARM, BACK, LEG, SEAT, fill, label, labels, move, new_item, picture


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_newer_format_is_refused_untouched(project):
    fill(project)
    with closing(sqlite3.connect(project.root / "project.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = files_in(project.root)
    with pytest.raises(ProjectError, match="newer Partlens"):
        Project(project.root)
    assert files_in(project.root) == before


@pytest.mark.parametrize(("content", "cause"), [(b"", "not made by Partlens"), (b"x" * 200, "cannot be read")])
def test_another_file_is_refused(tmp_path, content, cause):
    (tmp_path / "project.sqlite").write_bytes(content)
    with pytest.raises(ProjectError, match=cause):
        Project(tmp_path)
    with pytest.raises(ProjectError, match="already holds"):
        Project.create(tmp_path)


def test_a_missing_shard_is_named(project):
    item, _ = fill(project)
    (project.root / "shards" / item.shard).unlink()
    with pytest.raises(ProjectError, match=item.shard):
        project.cloud(item)


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (new_item("a", 5), InputError),
        (new_item("d", 5, labels={0: "chair/wing"}), InputError),
        (replace(new_item("d", 5), segments=np.zeros(3, np.int32)), InputError),
        (replace(new_item("d", 5), cloud=Cloud(np.ones((12, 3)), fields={"f": np.full(12, None)})), TypeError),
    ],
)
def test_a_failed_import_leaves_no_item_and_no_shard(project, bad, error):
    fill(project)
    before = files_in(project.root)
    with pytest.raises(error):
        project.add_items([new_item("c", 4), bad])
    assert files_in(project.root) == before


def test_an_outer_transaction_that_fails_takes_its_shards_along(project):
    with pytest.raises(KeyboardInterrupt), project.database.transaction():
        fill(project)
        raise KeyboardInterrupt
    assert not project.items()
    assert not files_in(project.root / "shards")


def test_an_import_sweeps_up_only_old_leftovers_of_its_own(project):
    item, _ = fill(project)
    shards = project.root / "shards"
    old, recent = [f"{'0' * 32}.h5", f"{'0' * 32}-12345678.h5"], f"{'1' * 32}.h5"
    for name in (*old, recent, "notes.txt"):
        (shards / name).touch()
    for name in (*old, "notes.txt", item.shard):
        os.utime(shards / name, (0, 0))
    with Project(project.root) as again:
        (added,) = again.add_items([new_item("c", 4)])
    assert {path.name for path in shards.iterdir()} == {item.shard, added.shard, recent, "notes.txt"}


def test_a_suggestion_never_hides_a_label_and_follows_a_split(project):
    item, _ = fill(project)
    project.suggest([Suggestion(np.int64(item.id), np.int32(each), ARM, np.float32(0.5), "test") for each in (0, 3)])
    move(project, "a", [11])
    shown = [(each.part, each.status, each.confidence) for each in project.segments(item)]
    assert (shown[0], shown[3], shown[4]) == ((BACK, "imported", None), *[(ARM, "suggested", 0.5)] * 2)


def test_a_new_segment_never_takes_the_id_of_a_deleted_one(project):
    fill(project)
    move(project, "a", [9, 10, 11], 0)
    assert move(project, "a", [0]) == 4


@pytest.mark.parametrize("points", [[], [12], [-1], [0.5], [[1]], [True]])
def test_bad_row_numbers_are_refused(project, points):
    fill(project)
    with pytest.raises(InputError, match="between 0 and 11"):
        move(project, "a", points)


@pytest.mark.parametrize(("segment", "part"), [(9, ARM), (0, "table/top"), (0, "arm")])
def test_bad_labels_are_refused(project, segment, part):
    fill(project)
    with pytest.raises(InputError):
        label(project, "a", segment, part)


def test_a_new_category_keeps_what_it_can_and_gives_the_rest_back(project):
    item, _ = fill(project)
    project.suggest([Suggestion(item.id, 3, ARM, 0.5, "test")])
    before = picture(project)
    with project.edit("To table") as edit:
        assert edit.set_category(item, " Table") == 2
    assert [each.part for each in project.segments(item)] == [None, None, "table/leg", None]
    with project.edit("Back") as edit:
        assert edit.set_category(item, "chair") == 0
    assert labels(project, "a") == [BACK, SEAT, LEG, None]
    project.history.undo()
    assert project.item("a").category == "table"
    project.history.undo()
    assert picture(project)[0] == before[0]


@given(st.sets(st.integers(0, 70), min_size=1) | st.sets(st.integers(0, 99_999), min_size=1))
def test_point_sets_come_back_the_same(rows):
    assert unpack_rows(pack_rows(np.array(sorted(rows))), max(rows) + 1).tolist() == sorted(rows)


@given(st.lists(st.tuples(st.integers(-2, 5), st.integers(1, 3000)), min_size=1))
def test_counting_by_runs_equals_plain_counting(runs):
    segments = np.repeat(*zip(*runs, strict=True))
    assert count_segments(segments) == {each: int((segments == each).sum()) for each, _ in runs}
