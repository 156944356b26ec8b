import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.geometry.render import Camera, render

FRONT = Camera(0, 0)
RED, BLUE = (200, 0, 0), (0, 0, 200)


def box(centre, size, count, seed=0):
    return (centre + np.random.default_rng(seed).uniform(-0.5, 0.5, (count, 3)) * size).astype(np.float32)


def two_colours(first, second):
    return np.vstack([first, second]), np.array([RED] * len(first) + [BLUE] * len(second), np.uint8)


def side_of_red(points, colours, camera):
    """The mean (row, column) of the red pixels, less that of the blue ones."""
    image = render(points, colours, camera, 96).on_white().astype(int)
    redness = image[..., 0] - image[..., 2]
    return np.argwhere(redness > 50).mean(axis=0) - np.argwhere(redness < -50).mean(axis=0)


def test_the_camera_is_not_mirrored_or_upside_down():
    shape = two_colours(box((0.2, 0.2, 0.2), 0.1, 300), box((-0.2, -0.2, -0.2), 0.1, 300))
    assert np.sign(side_of_red(*shape, FRONT)).tolist() == [-1, 1]
    assert np.sign(side_of_red(*shape, Camera(180, 0))).tolist() == [-1, -1]
    assert np.sign(side_of_red(*shape, Camera(90, 0))).tolist() == [-1, -1]  # from +X, the front is on the left
    assert np.sign(side_of_red(*shape, Camera(0, 90))).tolist() == [1, 1]  # from above, the front is at the bottom


@pytest.mark.parametrize("count", [2_000, 300_000])
def test_a_near_sheet_hides_a_far_one(count):
    near, far = box((0, 0, 0.1), (0.6, 0.6, 0), count), box((0, 0, -0.1), (0.6, 0.6, 0), count, seed=1)
    rendering = render(*two_colours(near, far), FRONT, 128)
    middle = rendering.index()[20:-20, 20:-20]
    assert np.mean((middle >= 0) & (middle < count)) > 0.98
    assert np.mean(rendering.on_white()[20:-20, 20:-20, 2] < 60) > 0.98


def test_gaps_between_slats_stay_open():
    slats = np.vstack([box((x, 0, 0), (0.05, 0.6, 0.02), 500, seed) for seed, x in enumerate([-0.2, -0.07, 0.07, 0.2])])
    solid = np.asarray(render(slats, None, FRONT, 224).rgba())[60:160, :, 3].mean(axis=0) > 128
    assert np.count_nonzero(np.diff(solid.astype(int)) == 1) == 4


def test_the_index_names_a_point_that_lies_at_the_pixel():
    points = box((0, 0, 0), (0.6, 0.6, 0), 3_000)
    points[::3] = np.nan
    index = render(points, None, FRONT, 200).index()
    pixels = np.argwhere(index >= 0)
    expected = 100 + points[index[index >= 0]][:, [1, 0]] * (-1, 1) * (0.88 * 200 / 0.6)
    assert len(pixels) > 0.7 * 200 * 200
    assert np.percentile(np.linalg.norm(pixels - expected, axis=1), 99) < 7


def test_a_face_turned_up_is_brighter_than_one_turned_down():
    flat = box((0, 0, 0), (0.5, 0, 0.5), 3_000)
    above, below = (render(flat, None, Camera(0, angle), 96).on_white()[44:52, 40:56].mean() for angle in (45, -45))
    assert above > below + 30


@given(st.integers(0, 40), st.sampled_from([0.0, 1e-6, 0.5]), st.integers(8, 80), st.floats(-180, 180))
def test_few_or_coincident_points_are_drawn(count, extent, size, azimuth):
    points = np.vstack([box((0, 0, 0), extent, count), np.full((1, 3), np.nan)])
    rendering = render(points, None, Camera(azimuth, 30), size)
    assert rendering.on_white().shape == (size, size, 3)
    assert (rendering.index() >= 0).any() == (count > 0)
    assert rendering.index().max() < count
