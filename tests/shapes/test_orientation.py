import numpy as np
import pytest

from partlens.cloud import Cloud, Orientation
from partlens.shapes.orientation import guess_orientation, guess_orientations
from support.furniture import SEAT, SOLID_BACK, furniture, legs

CHAIR = furniture("chair", SEAT + SOLID_BACK + legs()).cloud.points
BLOCK = np.random.default_rng(0).random((2000, 3))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("up", ["y", "z"])
def test_a_chair_is_stood_up_and_turned_to_the_front(up, turns):
    stored = Orientation(up, turns)
    assert guess_orientation(Cloud(CHAIR @ stored.matrix * 1000 + 7000), "chair") == stored


def test_a_doubtful_shape_follows_the_files_that_it_came_with():
    chairs = [Cloud(CHAIR @ Orientation("z").matrix)] * 20
    assert guess_orientation(Cloud(BLOCK), "chair").up == "y"
    assert guess_orientations([Cloud(BLOCK), *chairs], "chair")[0].up == "z"


def test_a_given_axis_holds_and_an_unknown_category_is_left_alone():
    assert guess_orientation(Cloud(CHAIR), "chair", "-x").up == "-x"
    assert guess_orientation(Cloud(CHAIR @ Orientation("z").matrix), "teapot") == Orientation()
