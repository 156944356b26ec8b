import numpy as np
import pytest

from partlens.cloud import Cloud
from partlens.errors import InputError
from partlens.project import NewItem
from partlens.shapes.regrouping import merge, split_automatically, split_off

SEGMENTS = np.array([4, 4, 4, 9, 9, 2])
POINTS = np.linspace((0, 0, 0), (1, 0, 0), 6, dtype=np.float32)


@pytest.fixture
def item(project):
    return project.add_items([NewItem("bar", "chair", Cloud(POINTS), SEGMENTS)])[0]


@pytest.mark.parametrize(
    ("change", "rows", "wanted"),
    [(split_off, [2, 3, 5], [4, 4, 10, 11, 9, 2]), (merge, [0, 3, 4, 5], [9, 4, 4, 9, 9, 9])],
)
def test_regrouping(project, item, change, rows, wanted):
    with project.edit("Regroup") as edit:
        change(edit, item, SEGMENTS, np.array(rows))
    assert project.point_segments(item).tolist() == wanted


def test_nothing_to_do_is_explained(project, item):
    with project.edit("Regroup") as edit:
        with pytest.raises(InputError, match="whole segments"):
            split_off(edit, item, SEGMENTS, np.array([3, 4]))
        with pytest.raises(InputError, match="two segments"):
            merge(edit, item, SEGMENTS, np.array([0, 1]))
        with pytest.raises(InputError, match="nothing to split"):
            split_automatically(edit, item, SEGMENTS, np.arange(6), POINTS)
