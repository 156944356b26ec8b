import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from partlens.cloud import Cloud, Orientation
from partlens.shapes.symmetry import mirror_twin
from support import furniture

BODY = furniture.legs() + furniture.SEAT + furniture.SOLID_BACK
LEFT_ARM, RIGHT_ARM = [6, 7], [8, 9]


def turned(boxes, degrees, count=4000):
    made = furniture.furniture("it", boxes, count=count)
    points = Rotation.from_euler("y", degrees, degrees=True).apply(made.cloud.points)
    return Cloud(points).upright(Orientation()), made.segments


@pytest.mark.parametrize(("degrees", "count"), [(0, 4000), (90, 4000), (33, 4000), (0, 200_000)])
def test_an_arms_twin_is_the_other_arm_however_the_chair_is_turned(degrees, count):
    points, segments = turned(BODY + furniture.ARMS, degrees, count)
    twin, wanted = mirror_twin(points, np.isin(segments, LEFT_ARM)), np.isin(segments, RIGHT_ARM)
    assert (twin & wanted).sum() / (twin | wanted).sum() > 0.85


def test_a_lone_piece_has_no_twin():
    points, segments = turned([*BODY, furniture.box("arm", (0.05, 0.08), (0.66, 0.68), (0, 0.2))], 0)
    assert not mirror_twin(points, segments == 6).any()


def test_rows_without_a_position_are_nobodys_twin():
    points, segments = turned(BODY, 0)
    points[::10] = np.nan
    twin = mirror_twin(points, segments == 0)
    assert not twin[::10].any() and np.mean(segments[twin] == 2) > 0.9
    assert not mirror_twin(points, np.isnan(points[:, 0])).any()
