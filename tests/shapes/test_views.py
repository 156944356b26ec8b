import numpy as np

from partlens.shapes.views import MODEL_CAMERAS, render_views, thumbnail

POINTS = np.random.default_rng(0).uniform(-0.5, 0.5, (2048, 3)).astype(np.float32) * (0.3, 0.8, 0.5)


def test_views_differ_from_each_other_and_never_between_runs():
    views = render_views(POINTS, None, MODEL_CAMERAS, 224)
    assert views.shape == (3, 224, 224, 3) and views.dtype == np.uint8
    assert (views[:, 0, 0] == 255).all() and (views[:, 112, 112] < 230).all()
    assert len({view.tobytes() for view in views}) == 3
    assert (views == render_views(POINTS, None, MODEL_CAMERAS, 224)).all()


def test_a_black_shape_stands_out_from_a_dark_theme():
    image = thumbnail(POINTS, np.zeros((2048, 3), np.uint8), 64)
    assert image.shape == (64, 64, 4)
    assert image[0, 0, 3] == 0 and image[32, 32, 3] == 255
    assert 35 < image[32, 32, 0] < 80
