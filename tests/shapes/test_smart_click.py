import numpy as np
import pytest

from partlens.cloud import Orientation
from partlens.geometry import detail
from partlens.geometry.facets import NEIGHBOURS, convex_solids, find_facets
from partlens.geometry.neighbourhoods import neighbours
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.smart_click import SmartClick
from support import furniture
from support.furniture import box

BOXES = furniture.legs() + furniture.SEAT + furniture.SLATTED_BACK + furniture.ARMS


def sampled(boxes, count=2048):
    made = furniture.furniture("it", boxes, count=count)
    return made.cloud.upright(Orientation()), made.segments, np.array([part for part, _ in boxes])[made.segments]


def overlap(selected, wanted):
    return (selected & wanted).sum() / (selected | wanted).sum()


def middle_row(points, mask):
    rows = np.flatnonzero(mask)
    return int(rows[np.linalg.norm(points[rows] - points[rows].mean(axis=0), axis=1).argmin()])


def test_facets_face_outwards_and_join_into_the_boxes():
    points, segments, _ = sampled([box("", (0, 1), (0, 0.3), (0, 1)), box("", (0.1, 0.8), (0.31, 1), (0.1, 0.35))])
    nearby = neighbours(points, NEIGHBOURS)[1]
    facets = find_facets(points, nearby, detail.spacing(points))
    flat = facets.owners >= 0
    assert len(facets.normals) == 12 and flat.mean() > 0.99
    centres = np.array([points[segments == segment].mean(axis=0) for segment in (0, 1)])
    assert (((points - centres[segments]) * facets.normals[facets.owners]).sum(axis=1)[flat] > 0).mean() > 0.9
    solids = convex_solids(facets, nearby)
    assert all(overlap(solids == np.median(solids[segments == each]), segments == each) > 0.85 for each in (0, 1))


def test_a_ball_has_hardly_any_facets():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    points /= 3.5 * np.linalg.norm(points, axis=1, keepdims=True)
    assert (find_facets(points, neighbours(points, NEIGHBOURS)[1], 0.02).owners < 0).mean() > 0.9


@pytest.mark.parametrize("count", [2048, 150_000])
def test_one_click_takes_the_whole_part(count):
    points, segments, parts = sampled(BOXES, count)
    points[7] = np.nan
    smart = SmartClick(points, "chair", built_in_parts("chair"))
    for segment in (0, 4, 8, 11):
        selected = smart.select({middle_row(points, (segments == segment) & (points[:, 0] < 1)): True})
        assert overlap(selected, parts == BOXES[segment][0]) > 0.75 and not selected[7]


def test_more_clicks_are_obeyed_and_reach_the_piece_that_they_are_in():
    points, segments, parts = sampled(BOXES)
    smart = SmartClick(points, "chair", built_in_parts("chair"))
    wanted = np.isin(parts, ["seat", "arm"])  # someone who counts the arms with the seat
    clicks = {middle_row(points, segments == 4): True}
    first = selected = smart.select(clicks)
    for _ in range(4):
        if (selected != wanted).any():
            row = middle_row(points, (selected != wanted) & (np.abs(points[:, 0]) > 0.14))
            clicks[row] = bool(wanted[row])
            selected = smart.select(clicks)
            assert selected[list(clicks)].tolist() == list(clicks.values())
    assert overlap(selected, wanted) > overlap(first, wanted) + 0.03


def test_without_templates_a_click_takes_one_solid():
    points, segments, _ = sampled(furniture.legs(half=0.04) + furniture.SEAT)
    selected = SmartClick(points, "stool", []).select({middle_row(points, segments == 0): True})
    assert overlap(selected, segments == 0) > 0.8


@pytest.mark.parametrize("points", [np.zeros((1, 3)), np.zeros((50, 3)), np.linspace((0, 0, 0), (0, 1, 0), 60)])
def test_a_cloud_without_a_surface_can_be_clicked(points):
    assert SmartClick(points.astype(np.float32), "chair", built_in_parts("chair")).select({0: True})[0]
