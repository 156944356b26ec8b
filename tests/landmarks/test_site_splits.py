from collections import Counter

import pytest

from partlens.errors import InputError
from partlens.exchange.options import ImportReport
from partlens.formats.photo_sets import PhotoRecord
from partlens.landmarks.importing import store_records
from partlens.landmarks.splits import make_splits, set_splits, unseen_landmarks
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import NewPhoto, add_photos, photos_in


def add(project, landmarks, numbers=range(20)):
    project.become("landmarks")
    names = [(f"site {landmark}", f"{landmark}-{number}") for landmark in landmarks for number in numbers]
    add_photos(project, [NewPhoto(name, name.encode(), landmark=landmark) for landmark, name in names])


def splits(project):
    return {photo.item.name: photo.item.split for photo in photos_in(project)}


@pytest.mark.parametrize(("count", "unseen"), [(1, 0), (2, 0), (3, 1), (20, 2)])
def test_a_tenth_of_the_landmarks_and_of_the_other_photos_is_held_out(project, count, unseen):
    add(project, range(count))
    assert make_splits(project) == 20 * count
    seen = count - unseen
    assert Counter(splits(project).values()) == Counter(train=18 * seen, val=2 * seen, test=20 * unseen)
    assert len(unseen_landmarks(photos_in(project))) == unseen


def test_splits_depend_on_no_order_and_outlast_new_photos(project, tmp_path):
    add(project, range(10))
    make_splits(project)
    before, (unseen,) = splits(project), unseen_landmarks(photos_in(project))
    with Project.create(tmp_path / "other") as other:
        add(other, range(9, -1, -1), range(19, -1, -1))
        make_splits(other)
        assert splits(other) == before
    store_records(project, [PhotoRecord(tmp_path / "new.png", "new", landmark=unseen)], ImportReport(), silent)
    add(project, range(10, 20))
    make_splits(project)
    assert splits(project).items() >= (before | {"new": "test"}).items()
    assert len(unseen_landmarks(photos_in(project)) - {unseen}) == 1


def test_a_file_is_never_in_two_splits(project):
    add(project, range(3))
    copies = [(f"site {landmark}", f"{other}-0") for landmark in range(3) for other in range(3)]
    add_photos(project, [NewPhoto(f"{site} {name}", name.encode(), landmark=site) for site, name in copies])
    make_splits(project)
    photos = photos_in(project)
    assert len({(each.item.geometry, each.item.split) for each in photos}) == 60
    assert len(unseen_landmarks(photos)) == 1


def test_a_table_names_landmarks_or_photos(project, tmp_path):
    add(project, range(3))
    (table := tmp_path / "splits.csv").write_text("Landmark;Split\nSite 0;unseen\nsite 1;Seen\nelsewhere;test\n")
    assert set_splits(project, table) == (40, ["elsewhere"])
    assert Counter(splits(project).values()) == {"test": 20, "train": 18, "val": 2, None: 20}
    table.write_text("item,split\nsite 0,train\n0-3,test\n")
    set_splits(project, table)
    assert [name for name, split in splits(project).items() if split == "test"] == ["0-3"]
    table.write_text("landmark,split\nsite 0,train\nsite 0,test\n")
    with pytest.raises(InputError, match="line 3"):
        set_splits(project, table)
