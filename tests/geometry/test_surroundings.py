from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from partlens.geometry.surroundings import SCALE, surroundings


@given(st.integers(0, 1000), st.integers(1, 200), st.sampled_from([0.0, 0.1, 0.3]))
def test_counts_equal_those_of_comparing_every_pair(seed, count, depth):
    points = np.random.default_rng(seed).uniform(-1, 1, (count, 3)) * (0.2, 0.4, depth)
    steps = np.rint(points / 0.02) - np.rint(points[0] / 0.02)
    expected = [
        [
            [
                (
                    (np.abs(np.delete(steps, axis, 1)) <= reach).all(1)
                    & (low <= steps[:, axis])
                    & (steps[:, axis] < high)
                ).sum()
                for low, high in pairwise([-99, -17, -9, -4, -1, 2, 5, 10, 18, 100])
            ]
            for axis in range(3)
        ]
        for reach in (1, 4)
    ]
    found = surroundings(points)
    assert np.array_equal(found[0], np.rint(SCALE * np.log1p(expected)))
    assert np.array_equal(surroundings(points * (-1, 1, 1))[:, :, 0], found[:, :, 0, ::-1])
