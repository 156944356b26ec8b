import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from partlens.geometry.zbuffer import spread, z_buffer


def footprint(radius):
    impulse = np.zeros((2 * radius + 1,) * 2, int)
    impulse[radius, radius] = 1
    return spread(impulse, radius, np.maximum, 0).astype(bool)


@pytest.mark.parametrize("radius", range(12))
def test_a_splat_is_nearly_a_disc(radius):
    shape = footprint(radius)
    distance = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1])
    assert shape[distance <= radius - 0.5].all()
    assert not shape[distance > radius + 1.1].any()
    assert (shape == shape.T).all() and (shape == shape[::-1]).all()


@given(st.integers(0, 99), st.integers(1, 20), st.integers(1, 20), st.integers(0, 9))
def test_spread_equals_scipys_filters(seed, height, width, radius):
    image = np.random.default_rng(seed).integers(0, 1000, (height, width))
    options = {"footprint": footprint(radius), "mode": "constant"}
    assert (spread(image, radius, np.minimum, 1000) == ndimage.minimum_filter(image, cval=1000, **options)).all()
    assert (spread(image, radius, np.maximum, 0) == ndimage.maximum_filter(image, cval=0, **options)).all()


@given(st.integers(0, 99), st.integers(0, 200))
def test_equals_a_loop_over_the_points(seed, count):
    random = np.random.default_rng(seed)
    points = np.column_stack([random.uniform(-2, 9, (count, 2)), random.integers(-5, 5, count)])
    points[random.random(points.shape) < 0.05] = np.nan
    expected = np.full((5, 7), -1)
    for number, (x, y, z) in enumerate(points):
        if 0 <= x < 7 and 0 <= y < 5 and not np.isnan(z):
            rival = expected[int(y), int(x)]
            if rival < 0 or z < points[rival, 2]:
                expected[int(y), int(x)] = number
    assert (z_buffer(*points.T, (5, 7)) == expected).all()


def test_a_near_splat_hides_a_far_point_beside_it():
    index = z_buffer(np.array([2.0, 3.0]), np.zeros(2), np.array([1.0, 2.0]), (1, 6), radius=1)
    assert index.tolist() == [[-1, 0, 0, 0, 1, -1]]


def test_numbers_run_on_across_chunks():
    depths = np.ones(600_000)
    depths[555_555] = 0.5
    assert z_buffer(np.zeros_like(depths), np.zeros_like(depths), depths, (1, 1)).item() == 555_555
