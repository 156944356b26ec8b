import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from scipy.spatial import KDTree

from partlens.geometry.render import Camera
from partlens.geometry.selection import Box, Lasso, Picker, Stroke
from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import Visibility
from support.sheets import in_box, on_screen, two_sheets

SIZE = (800, 600)
EVERYTHING = Box((0, 0), SIZE)
SCATTERED = np.random.default_rng(0).uniform(-0.3, 0.3, (3000, 3)).astype(np.float32)
positions = st.tuples(st.integers(-100, 900), st.integers(-100, 700))
viewpoints = st.builds(
    Viewpoint, st.just(SIZE), st.builds(Camera, st.floats(0, 360), st.floats(-85, 85)), distance=st.floats(0.1, 3)
)


def picker_for(points, azimuth=0, elevation=0, distance=2.4):
    return Picker(Visibility(points), Viewpoint(SIZE, Camera(azimuth, elevation), distance=distance))


def assert_takes_through(region, viewpoint, signed_distance):
    """`signed_distance` is negative inside. Points within float32's error of an edge may go either way."""
    pixels, depths = on_screen(viewpoint, SCATTERED)
    outside = np.maximum(signed_distance(pixels), np.maximum(-pixels, pixels - SIZE).max(axis=1))
    taken = np.zeros(len(pixels), bool)
    taken[Picker(Visibility(SCATTERED, 0.02), viewpoint).rows_in(region, through=True)] = True
    assert taken[(outside < -0.05) & (depths > 0.021 * viewpoint.distance)].all()
    assert not taken[(outside > 0.05) | (depths <= 0)].any()


@given(viewpoints, positions, positions)
def test_a_box_takes_what_is_in_it_in_the_picture_and_before_the_camera(viewpoint, corner, opposite):
    low, high = np.minimum(corner, opposite), np.maximum(corner, opposite)
    assert_takes_through(Box(corner, opposite), viewpoint, lambda at: np.maximum(low - at, at - high).max(axis=1))


@given(viewpoints, positions, positions, st.integers(3, 120))
def test_a_stroke_takes_what_the_brush_passes_over(viewpoint, start, end, radius):
    dabs = KDTree(np.unique(np.linspace(start, end, 3000), axis=0))
    assert_takes_through(
        Stroke(start, end, radius), viewpoint, lambda at: dabs.query(at, distance_upper_bound=radius + 1)[0] - radius
    )


@given(st.lists(st.floats(20, 500), min_size=3, max_size=40))
def test_a_lasso_agrees_with_matplotlib(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * np.array(radii)[:, None] + (400, 300)
    pixels = np.random.default_rng(1).uniform((0, 0), SIZE, (4000, 2))
    inside = Lasso(tuple(map(tuple, corners))).contains(*pixels.T)
    assert inside.tolist() == Path(corners).contains_points(pixels).tolist()


def test_a_lasso_that_goes_round_twice_still_holds_its_middle():
    square = ((0, 0), (10, 0), (10, 10), (0, 10))
    assert Lasso(square * 2).contains(np.array([5.0, 15.0]), np.array([5.0, 5.0])).tolist() == [True, False]


@pytest.mark.parametrize("grid", [False, True])
@pytest.mark.parametrize("count", [32**2, 100**2, 250**2, 600**2])
def test_only_the_near_one_of_two_close_sheets_is_visible(count, grid):
    points = two_sheets(count, grid)
    visibility = Visibility(points)
    for azimuth, elevation in ((0, 0), (30, 10), (-55, 25), (10, 65), (180, 0), (220, -30)):
        viewpoint = Viewpoint(SIZE, Camera(azimuth, elevation))
        corners = (350.25, 260.25), (450.25, 340.25)
        pixels = viewpoint.project(points)[:2].T
        near = (points[:, 2] > 0) == (abs(azimuth) < 90)
        picker = Picker(visibility, viewpoint)
        assert np.array_equal(picker.rows_in(Box(*corners)), np.flatnonzero(in_box(pixels, *corners) & near))
        assert np.array_equal(picker.rows_in(Box(*corners), through=True), np.flatnonzero(in_box(pixels, *corners)))
        assert np.isin(np.flatnonzero(near), picker.rows_in(EVERYTHING)).all()
        assert near[picker.row_at((400, 300))]


@pytest.mark.parametrize("count", [2048, 200_000])
def test_the_near_side_of_a_ball_is_visible_and_the_far_side_is_not(count):
    normals = np.random.default_rng(0).normal(size=(count, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    picker = picker_for((0.28 * normals).astype(np.float32))
    seen = np.isin(np.arange(count), picker.rows_in(EVERYTHING))
    assert seen[normals[:, 2] > 0.35].all()
    assert seen[normals[:, 2] < -0.3].mean() < 0.02


def test_a_wall_is_visible_beside_a_plate_in_front_of_it():
    wall = two_sheets(200**2, grid=True)[: 200**2]
    plate = wall[np.abs(wall[:, :2]).max(axis=1) < 0.1] + np.float32([0, 0, 0.2])
    seen = np.isin(np.arange(len(wall)), picker_for(np.concatenate([wall, plate])).rows_in(EVERYTHING))
    aside, shadow = np.abs(wall[:, :2]).max(axis=1), 0.1 * 2.4 / 2.2
    assert seen[aside > shadow + 0.01].all()
    assert not seen[aside < shadow - 0.005].any()


def test_what_is_behind_the_camera_neither_is_taken_nor_covers():
    sheet = two_sheets(100**2, grid=True)[: 100**2]
    picker = picker_for(np.concatenate([sheet + np.float32([0, 0, 0.5]), sheet]), distance=0.3)
    ahead = picker.rows_in(EVERYTHING, through=True)
    assert len(ahead) > 100
    assert ahead.min() >= len(sheet)
    assert np.array_equal(picker.rows_in(EVERYTHING), ahead)


def test_a_click_finds_the_point_under_it_or_nothing():
    points = np.array([[np.nan] * 3, [0.3, 0, 0], [0, 0, -0.4], [0, 0, 0.4], [np.inf, 0, 0]], np.float32)
    picker = picker_for(points)
    assert picker.row_at((402, 301)) == 3
    assert picker.row_at(tuple(on_screen(picker.viewpoint, points[1:2])[0][0])) == 1
    assert picker.row_at((50, 50)) == -1


@pytest.mark.parametrize("points", [np.empty((0, 3)), np.full((4, 3), np.nan)])
def test_a_cloud_with_nothing_to_show_selects_nothing(points):
    picker = picker_for(points.astype(np.float32))
    assert picker.rows_in(EVERYTHING).tolist() == []
    assert picker.row_at((400, 300)) == -1


@pytest.mark.parametrize("count", [1, 50])
def test_points_in_one_place_are_all_visible(count):
    assert picker_for(np.zeros((count, 3), np.float32)).rows_in(EVERYTHING).tolist() == list(range(count))


def test_selected_points_behind_others_are_marked():
    sheet = two_sheets(40**2, grid=True)[: 40**2]
    picker = picker_for(np.concatenate([sheet, np.float32([[0, 0, -0.3], [0.1, 0, 0.3]])]))
    assert picker.covered(np.arange(len(sheet) + 2) >= len(sheet)).round().tolist() == [[400, 300]]
