import numpy as np
import pytest

from partlens.geometry.detail import LAYER_POINTS, layer_count, layer_rows, spacing


@pytest.mark.parametrize("count", [0, 3, 199_999, 200_000, 1_000_003])
def test_the_layers_hold_every_row_once_and_none_is_thin(count):
    layers = [layer_rows(count, layer) for layer in range(layer_count(count))]
    assert np.array_equal(np.sort(np.concatenate(layers)), np.arange(count))
    assert min(map(len, layers)) >= min(count, LAYER_POINTS)


def test_a_layer_of_a_scanned_grid_has_no_stripes():
    assert np.bincount(layer_rows(1000 * 1000, 0) % 1000, minlength=1000).min() > 50


@pytest.mark.parametrize(("count", "missing"), [(2000, 0), (500_000, 0), (50_000, 450_000)])
def test_spacing_is_the_side_of_a_points_share_of_the_surface(count, missing):
    points = np.random.default_rng(0).uniform(0, 0.7, (count + missing, 3)) * (1, 1, 0)
    points[count:] = np.nan
    assert spacing(points.astype(np.float32)) == pytest.approx(0.7 / count**0.5, rel=0.1)
