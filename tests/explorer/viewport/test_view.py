"""The 3D view alone: what it draws, and where."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from partlens.geometry.render import Camera
from partlens.geometry.viewpoint import Viewpoint
from partlens_explorer.viewport import CloudView
from support.sheets import two_sheets
from support.strokes import drag

RED, GREEN, BLUE = np.eye(3, dtype=np.uint8) * 200
CORNERS = np.array([[-0.3, 0.3, 0], [np.nan] * 3, [0.3, 0.2, 0.1], [0.1, -0.3, -0.2]], np.float32)


class Holder(QWidget):
    def __init__(self):
        super().__init__(acceptDrops=True)
        self.keys, self.drops = [], 0

    def keyPressEvent(self, event):
        self.keys.append(event.key())

    def dragEnterEvent(self, event):
        self.drops += 1
        event.accept()


@pytest.fixture
def view(qtbot):
    holder, made = Holder(), CloudView()
    QVBoxLayout(holder).addWidget(made)
    holder.resize(420, 340)
    holder.show()
    assert QTest.qWaitForWindowExposed(holder)
    yield made
    made.close()
    holder.close()


def picture(qtbot, view, at_rest=True):
    """(H, W, 3) of what is shown, in device pixels."""
    if at_rest:
        qtbot.waitUntil(lambda: view.canvas.complete, timeout=60_000)
    image = view.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, 2::-1].astype(int)


def colour_at(pixels, view, row):
    at = view.position_of(row) * view.devicePixelRatioF()
    return pixels[at.y(), at.x()]


def test_a_point_is_drawn_and_picked_at_its_position(qtbot, view):
    assert view.devicePixelRatioF() == float(os.environ.get("QT_SCALE_FACTOR", view.devicePixelRatioF()))
    view.show_cloud(CORNERS)
    view.set_colours(np.array([RED, RED, GREEN, BLUE]))
    pixels = picture(qtbot, view)
    clicks = []
    view.clicked.connect(lambda row, modifiers: clicks.append((row, modifiers)))
    for channel, row in enumerate((0, 2, 3)):
        drawn = np.argwhere(2 * pixels[:, :, channel] - pixels.sum(axis=2) > 30)
        y, x = ((drawn.mean(axis=0) + 0.5) / view.devicePixelRatioF()).tolist()
        assert (QPointF(x, y) - QPointF(view.position_of(row))).manhattanLength() < 1.5
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, QPoint(round(x), round(y)))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(3, 3))
    shift, plain = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.NoModifier
    assert clicks == [(0, shift), (2, shift), (3, shift), (-1, plain)]


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_the_same_on_a_scaled_screen(scale):
    """Qt reads the scale once, as it starts, so this needs another process."""
    test = f"{__file__}::test_a_point_is_drawn_and_picked_at_its_position"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": scale}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(("background", "outline"), [("#f3f4f7", (20, 22, 26)), ("#14161b", (255, 255, 255))])
def test_a_selection_is_outlined_and_the_rest_fades(qtbot, view, background, outline):
    view.set_background(background)
    view.show_cloud(CORNERS)
    view.set_colours(np.tile(RED, (4, 1)))
    before = picture(qtbot, view)
    view.set_selection(np.array([True, False, False, False]))
    after = picture(qtbot, view)
    assert not (before == outline).all(axis=2).any()
    ring = np.argwhere((after == outline).all(axis=2)).mean(axis=0)[::-1] / view.devicePixelRatioF()
    assert ring == pytest.approx(view.position_of(0).toTuple(), abs=2)
    assert np.ptp(colour_at(after, view, 2)) < 0.6 * np.ptp(colour_at(before, view, 2))
    assert np.ptp(colour_at(after, view, 0)) >= np.ptp(colour_at(before, view, 0))


def test_a_big_cloud_is_a_draft_while_it_moves_and_whole_at_rest(qtbot, view):
    points = two_sheets(200_000)
    strays = np.arange(100_000, 100_004)  # one run of rows, so one falls to each layer
    points[strays] = [[x, 0.45, 0] for x in (-0.3, -0.1, 0.1, 0.3)]
    colours = np.tile(BLUE, (len(points), 1))
    colours[strays] = RED
    view.show_cloud(points)
    view.set_colours(colours)

    def strays_shown(pixels):
        red = np.argwhere(pixels[:, :, 0] - pixels[:, :, 2] > 40)[:, ::-1] / view.devicePixelRatioF()
        return sum((np.abs(red - view.position_of(row).toTuple()).max(axis=1) < 3).any() for row in strays)

    view.look_from(Viewpoint(camera=Camera(0, 0)), moving=True)
    assert strays_shown(picture(qtbot, view, at_rest=False)) == 1
    assert not view.canvas.complete
    assert strays_shown(picture(qtbot, view)) == 4


def test_the_mesh_shows_only_while_the_points_are_in_their_places(qtbot, view):
    def middle():
        pixels = picture(qtbot, view)
        return pixels[len(pixels) // 2, pixels.shape[1] // 2].tolist()

    view.set_background("black")
    view.show_cloud(CORNERS)
    view.look_from(Viewpoint(camera=Camera(0, 0)))
    view.set_mesh(CORNERS[[0, 2, 3]], np.array([[0, 1, 2]]))
    assert min(middle()) > 100
    view.arrange(CORNERS * 1.1)
    assert middle() == [0, 0, 0]


def test_dragging_turns_and_pans_and_the_wheel_zooms(view):
    view.show_cloud(CORNERS)
    start, clicks = view.viewpoint, []
    view.clicked.connect(lambda *click: clicks.append(click))
    drag(view, [(100, 100), (150, 125)])
    assert view.viewpoint.camera == Camera(start.camera.azimuth - 20, start.camera.elevation + 10)
    before = view.position_of(0)
    drag(view, [(100, 100), (140, 100)], button=Qt.MouseButton.MiddleButton)
    assert (view.position_of(0) - before).toTuple() == pytest.approx((40, 0), abs=8)
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(view, QWheelEvent(QPointF(9, 9), QPointF(), QPoint(), QPoint(0, 120), *nothing))
    assert view.viewpoint.distance < start.distance
    assert clicks == []


def test_keys_and_dropped_files_go_to_the_window(view):
    view.show_cloud(CORNERS)
    holder, before = view.window(), view.viewpoint
    keys = [Qt.Key.Key_Q, Qt.Key.Key_E, Qt.Key.Key_W, Qt.Key.Key_S, Qt.Key.Key_R, Qt.Key.Key_V, Qt.Key.Key_Up]
    for key in keys:
        QTest.keyClick(view, key)
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(__file__)])
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    entering = QDragEnterEvent(holder.rect().center().toPointF(), Qt.DropAction.CopyAction, files, *held)
    QApplication.sendEvent(holder.windowHandle(), entering)
    assert (holder.keys, holder.drops, view.viewpoint) == (keys, 1, before)
