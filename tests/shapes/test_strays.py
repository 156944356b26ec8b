import numpy as np
import pytest

from partlens.cloud import Orientation
from partlens.shapes.strays import stray_patches
from support import furniture

SEAT, BACK = 4, 5


def chair(count, back=furniture.SOLID_BACK):
    made = furniture.furniture("it", furniture.legs() + furniture.SEAT + back, count=count)
    return made.cloud.upright(Orientation()), made.segments, made.cloud.points


@pytest.mark.parametrize(("count", "size"), [(2048, 1), (2048, 20), (120_000, 600)])
def test_exactly_the_planted_points_are_found(count, size):
    points, segments, placed = chair(count)
    patch = np.sort(np.argsort(np.linalg.norm(placed - (0, 0.75, -0.21), axis=1))[:size])
    segments[patch] = 0
    points[np.flatnonzero(segments == SEAT)[:3]] = np.nan
    [found] = stray_patches(points, segments)
    assert (found.segment, found.host, found.rows.tolist()) == (0, BACK, patch.tolist())


def test_the_separate_pieces_of_one_part_are_no_strays():
    points, segments, _ = chair(2048, furniture.SLATTED_BACK)
    assert stray_patches(points, segments) == []
    assert stray_patches(points, np.clip(segments, 3, BACK)) == []  # one segment for each part
    assert stray_patches(points[:5], segments[:5]) == []
