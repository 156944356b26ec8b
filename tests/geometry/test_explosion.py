import numpy as np

from partlens.geometry.explosion import exploded


def test_segments_move_out_whole_and_rows_without_a_position_do_not_count():
    points = np.array([[1, 0, 0], [np.nan] * 3, [3, 0, 0], [0, -1, 0], [np.nan] * 3], np.float32)
    moved = exploded(points, np.array([70, 70, 70, -3, 8]), 0.5)
    np.testing.assert_array_equal(moved, [[2, 0, 0], [np.nan] * 3, [4, 0, 0], [0, -1.5, 0], [np.nan] * 3])
