from collections import Counter

import numpy as np
import pytest

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.exchange.labels import confirm_labels
from partlens.exchange.splits import make_stable_splits, set_splits
from partlens.project import NewItem, Project
from partlens.project.taxonomy import built_in_parts
from support.files import blob, part_names, write


def add(project, seeds):
    project.add_parts(built_in_parts("chair"))
    project.add_items([NewItem(name, "chair", Cloud(blob(seed, 2)), np.int32([0, 1])) for name, seed in seeds.items()])


def test_labels_are_confirmed_as_one_step(project, tmp_path):
    add(project, {"007": 0, "Stool": 1})
    text = "Part;Item;Segment;split\nBack;7;0;x\n Legs ;stool.ply;1,0;x\n;Stool;0;x\nseat;other;0;x\n"
    assert confirm_labels(project, write(tmp_path / "l.csv", text)) == (2, ["other"])
    assert (part_names(project, "007"), part_names(project, "Stool")) == (["back", None], [None, "leg"])
    project.history.undo()
    assert part_names(project, "007") == part_names(project, "Stool") == [None, None]


@pytest.mark.parametrize(
    ("row", "message"),
    [("a,5,leg", "no segment '5'"), ("a,1,wing", "'wing' is not a part"), ("a,0,leg", "earlier line")],
)
def test_one_wrong_row_changes_nothing(project, tmp_path, row, message):
    add(project, {"a": 0})
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        confirm_labels(project, write(tmp_path / "l.csv", f"item,segment,part\na,0,back\n{row}\n"))
    assert part_names(project, "a") == [None, None]


def test_splits_from_a_table(project, tmp_path):
    add(project, {"a": 0, "b": 1, "c": 2})
    assert set_splits(project, write(tmp_path / "s.csv", "item,part,split\na,x,Validation\na,y,val\nb,x,TEST\n")) == (
        2,
        [],
    )
    for row, message in (("a,test", "both train and test"), ("b,hold", "not a split")):
        with pytest.raises(InputError, match=message):
            set_splits(project, write(tmp_path / "s.csv", f"item,split\na,train\n{row}\n"))
    assert [item.split for item in project.items()] == ["val", "test", None]


def test_stable_splits_depend_on_the_geometry_alone(project, tmp_path):
    add(project, {str(seed): seed for seed in range(600)})
    assert make_stable_splits(project) == 600
    sizes = Counter(item.split for item in project.items())
    assert [sizes["train"], sizes["val"], sizes["test"]] == pytest.approx([480, 60, 60], abs=25)
    with Project.create(tmp_path / "second") as second:
        add(second, {f"renamed {seed}": seed for seed in range(50, 0, -1)})
        make_stable_splits(second)
        assert all(item.split == project.item(item.name.split()[1]).split for item in second.items())


def test_stable_splits_keep_given_ones_and_copies_follow_them(project, tmp_path):
    add(project, {f"{kind}{seed}": seed for kind in ("given", "copy") for seed in range(5)})
    set_splits(project, write(tmp_path / "s.csv", "item,split\n" + "".join(f"given{seed},test\n" for seed in range(5))))
    assert (make_stable_splits(project), make_stable_splits(project)) == (5, 0)
    assert len(project.items("test")) == 10
