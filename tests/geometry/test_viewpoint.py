import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Orientation
from partlens.geometry.render import Camera
from partlens.geometry.viewpoint import Viewpoint
from partlens.geometry.visibility import clearest_camera
from support import furniture

TARGET = np.zeros((1, 3), np.float32)


def test_panning_drags_the_target_along():
    assert Viewpoint((800, 600)).panned(30, -20).project(TARGET)[:2, 0] == pytest.approx([430, 280], abs=0.01)


def test_zooming_keeps_what_is_under_the_cursor_there():
    before = Viewpoint((800, 600)).panned(100, 50)
    after = before.zoomed(2, 500, 350)
    assert after.distance == before.distance / 2
    assert after.project(TARGET)[:2, 0] == pytest.approx([500, 350], abs=0.01)


def test_the_clearest_camera_is_the_usual_one_unless_something_is_in_the_way():
    behind, below = (
        furniture.box("", (-0.1, 0.1), y, z) for y, z in (((0.6, 0.7), (-0.26, -0.22)), ((0.39, 0.43), (-0.1, 0.1)))
    )
    chair = furniture.furniture("it", [*furniture.SEAT, *furniture.SOLID_BACK, behind, below, *furniture.legs()])
    seat, _, behind, below = (
        clearest_camera(chair.cloud.upright(Orientation()), chair.segments == n) for n in range(4)
    )
    assert seat == Camera() and 90 < behind.azimuth < 270 and below.elevation < 0


def test_orbiting_stops_at_the_top():
    assert Viewpoint(camera=Camera(10, 80)).orbited(30, 40).camera == Camera(340, 90)


@given(st.integers(100, 2000), st.integers(100, 2000), st.floats(0, 360), st.floats(-90, 90))
def test_framing_fills_the_picture_and_cuts_nothing_off(width, height, azimuth, elevation):
    points = np.random.default_rng(0).uniform((0.1, -0.4, 0), (0.3, 0.2, 0.1), (200, 3)).astype(np.float32)
    x, y, _ = Viewpoint((width, height), Camera(azimuth, elevation)).framing(points, 0.01).project(points)
    assert 0.35 < max(np.abs(x / width - 0.5).max(), np.abs(y / height - 0.5).max()) < 0.5
