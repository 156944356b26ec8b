import numpy as np
import pytest

from partlens.cloud import Orientation
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.compounds import split_compounds
from partlens.shapes.segmentation import auto_segments
from support.furniture import SEAT, SOLID_BACK, furniture, legs

PARTS = built_in_parts("chair")


def chair(count=4000):
    """Upright points, and each one's box: the seat, the back, then four legs."""
    new = furniture("chair", SEAT + SOLID_BACK + legs(), count=count)
    return new.cloud.upright(Orientation()), new.segments


def purity(pieces, truth):
    return sum(np.bincount(truth[pieces == piece]).max() for piece in np.unique(pieces)) / len(truth)


@pytest.mark.parametrize("count", [2000, 150_000])
def test_a_few_pieces_follow_the_bars_and_panels(count):
    points, boxes = chair(count)
    pieces = auto_segments(points)
    assert purity(pieces, boxes) > 0.9
    assert 6 <= pieces.max() + 1 <= 20


@pytest.mark.parametrize("points", [np.zeros((1, 3)), np.ones((500, 3)), np.full((2, 3), np.nan)])
def test_a_cloud_without_a_form_is_one_piece(points):
    assert auto_segments(points).tolist() == [0] * len(points)


def test_groups_that_follow_the_parts_stay():
    points, boxes = chair()
    groups = np.minimum(boxes, 2)
    assert np.array_equal(split_compounds(points, groups, boxes, PARTS), groups)


def test_one_shell_for_seat_and_back_is_cut_unless_its_name_says_what_it_is():
    points, boxes = chair()
    groups = np.maximum(boxes, 1)
    segments = split_compounds(points, groups, groups, PARTS)
    assert purity(segments, boxes) > 0.95 > purity(groups, boxes)
    assert np.array_equal(segments[boxes > 1], groups[boxes > 1])
    assert np.array_equal(split_compounds(points, groups, groups, PARTS, whole=[1]), groups)
