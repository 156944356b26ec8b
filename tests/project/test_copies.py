from dataclasses import replace

import numpy as np
import pytest

from partlens.cloud import Cloud, Mesh
from partlens.errors import Cancelled, InputError, ProjectError
from partlens.project import Project
from partlens.project.copies import back_up, cut_batch, share_of
from partlens.project.runs import labels_now, list_runs, start_run
from support.store import ARM, LEG, fill, label, label_points, labels, new_item, picture, second_writer


def test_a_backup_is_one_revision_with_its_history_and_runs(project, tmp_path):
    fill(project)
    label_points(project, "a", [0, 4], ARM)
    start_run(project, {"name": "default"}, [], labels_now(project))
    before = picture(project)
    with second_writer(project) as bob:
        back_up(project, tmp_path / "backup", lambda update: label(bob, "b", 0, LEG))
    assert picture(project) != before
    with Project(tmp_path / "backup", "tester") as restored:
        assert picture(restored) == before
        assert list_runs(restored) == list_runs(project)
        assert restored.history.undo().summary == "Label points of a"


def test_a_copy_never_overwrites_and_is_never_left_half_made(project, tmp_path):
    def cancel(update):
        raise Cancelled

    items = fill(project)
    with pytest.raises(InputError, match="already holds"):
        back_up(project, tmp_path)
    with pytest.raises(InputError, match="inside the project"):
        back_up(project, project.root / "backup")
    with pytest.raises(Cancelled):
        cut_batch(project, items, tmp_path / "batch", cancel)
    (project.root / "shards" / items[0].shard).unlink()
    with pytest.raises(ProjectError, match="missing"):
        back_up(project, tmp_path / "backup")
    assert list(tmp_path.iterdir()) == [project.root]


def test_a_batch_holds_its_items_as_they_are_now(project, tmp_path):
    fill(project)
    cloud = Cloud(np.arange(36.0).reshape(12, 3), np.ones((12, 3), np.uint8), {"a/b": np.arange(12)})
    project.add_items([replace(new_item("c", 0), cloud=cloud, mesh=Mesh(np.eye(3), np.array([[0, 1, 2]])))])
    label_points(project, "a", [1], ARM)
    label_points(project, "c", [0, 4], ARM)
    with project.edit("Flag") as edit:
        edit.set_note(project.item("c"), "look")
    assert cut_batch(project, [project.item(name) for name in "cbc"], tmp_path / "batch") == 2

    items, parts = picture(project)
    with Project(tmp_path / "batch", "tester") as batch:
        assert picture(batch) == ({name: items[name] for name in "bc"}, parts)
        item = batch.item("c")
        assert item.content == project.item("c").content
        assert batch.cloud(item, with_fields=True).fields["a/b"].tolist() == list(range(12))
        assert batch.mesh(item).faces.tolist() == [[0, 1, 2]]
        assert batch.history.entries() == []
        label_points(batch, "c", [0], LEG)
        batch.history.undo()
        batch.history.redo()
        assert labels(batch, "c")[-2:] == [ARM, LEG]


def test_shares_hold_each_item_once(project):
    items = fill(project, "abcde")
    assert sorted(each for number in (1, 2, 3) for each in share_of(project, items, number, 3)) == items
    with pytest.raises(InputError):
        share_of(project, items, 0, 3)
