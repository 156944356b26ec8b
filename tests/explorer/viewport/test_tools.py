"""The selection tools in the real window, through mouse and key events."""

import numpy as np
import pytest
from matplotlib.path import Path
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from partlens.cloud import Cloud
from partlens.geometry.render import Camera
from partlens.geometry.viewpoint import Viewpoint
from partlens.project import NewItem
from partlens.project.taxonomy import built_in_parts
from support import furniture
from support.sheets import in_box, on_screen, two_sheets
from support.strokes import CTRL, SHIFT, drag
from support.window import click, click_point, parts_by_segment, press

SHEET = 5000
FRONT = np.arange(2 * SHEET) < SHEET
SEAT, BACK, LEFT_LEG, RIGHT_LEG = 0, 1, 2, 3
BOXES = {
    SEAT: ((-1, 0, -1), (1, 0.1, 1), 1000),
    BACK: ((-1, 0.15, -1), (1, 2, -0.9), 1000),
    LEFT_LEG: ((-1, -2, 0.85), (-0.85, -0.2, 1), 200),
    RIGHT_LEG: ((0.85, -2, 0.85), (1, -0.2, 1), 200),
}
PARTS = {SEAT: "chair/seat", BACK: "chair/back", LEFT_LEG: "chair/leg", RIGHT_LEG: "chair/leg"}
SEGMENTS = np.repeat(list(BOXES), [count for *_, count in BOXES.values()])


@pytest.fixture
def show(project, open_window):
    def show_item(points, segments, labels):
        project.add_parts(built_in_parts("chair"))
        project.add_items([NewItem("it", "chair", Cloud(points), segments, labels)])
        return open_window(project.root)

    return show_item


@pytest.fixture
def sheets(show):
    return show(two_sheets(SHEET), np.zeros(2 * SHEET, int), {0: "chair/seat"})


def chair_points():
    random = np.random.default_rng(0)
    return np.concatenate([random.uniform(low, high, (count, 3)) for low, high, count in BOXES.values()])


@pytest.fixture
def chair(show):
    return show(chair_points(), SEGMENTS, PARTS)


def pixels_of(window):
    return on_screen(window.view.viewpoint, window.scene.shape.points)[0]


def around_middle(window, *offsets):
    return [(window.view.width() // 2 + x, window.view.height() // 2 + y) for x, y in offsets]


def assert_selected(window, wanted):
    selection = window.scene.selection
    assert ([] if selection is None else np.flatnonzero(selection).tolist()) == np.flatnonzero(wanted).tolist()


def segment_mask(*segments):
    return np.isin(SEGMENTS, segments)


def middle_row(window, segment):
    points = window.scene.shape.points
    rows = np.flatnonzero(segment_mask(segment))
    return int(rows[np.linalg.norm(points[rows] - points[rows].mean(axis=0), axis=1).argmin()])


def click_segment(window, segment, held=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(window.view, Qt.MouseButton.LeftButton, held, window.view.position_of(middle_row(window, segment)))


def drag_over_everything(window):
    drag(window.view, [(6, 6), (window.view.width() - 6, window.view.height() - 6)])


def saved_parts(project):
    item = project.item("it")
    names = np.array([part.id for part in project.parts("chair")])
    return names[project.point_parts(item, project.parts("chair"))]


@pytest.mark.parametrize("camera", [Camera(0, 0), Camera(55, 25), Camera(200, -20)])
def test_box_lasso_and_brush_take_the_near_sheet_or_both(sheets, camera):
    sheets.view.look_from(Viewpoint(camera=camera))
    pixels, near = pixels_of(sheets), FRONT if camera.azimuth < 90 else ~FRONT
    box = around_middle(sheets, (50, -60), (-45, 40))
    outline = around_middle(sheets, (-50, -60), (55, -50), (0, 0), (45, 65), (-40, 50))
    stroke = around_middle(sheets, (-30, 0), (0, 0), (30, 0))
    nearest_on_stroke = np.clip(pixels, stroke[0], stroke[-1])
    for key, path, inside in (
        ("B", box, in_box(pixels, *box)),
        ("L", outline, Path(outline).contains_points(pixels)),
        ("P", stroke, np.hypot(*(pixels - nearest_on_stroke).T) <= 24),
    ):
        assert (inside & near).sum() > 50
        for wanted in (inside & near, inside):
            press(key, "Esc")
            drag(sheets.view, path)
            assert_selected(sheets, wanted)
            press("X")


def test_adding_subtracting_and_inverting(sheets):
    sheets.view.look_from(Viewpoint(camera=Camera(0, 0)))
    boxes = [around_middle(sheets, (x, -40), (x + 60, 40)) for x in (-80, -40, -50)]
    first, second, third = (in_box(pixels_of(sheets), *box) & FRONT for box in boxes)
    press("B")
    drag(sheets.view, boxes[0])
    drag(sheets.view, boxes[1], SHIFT)
    assert_selected(sheets, first | second)
    drag(sheets.view, boxes[2], CTRL)
    assert_selected(sheets, (first | second) & ~third)
    press("Ctrl+I")
    assert_selected(sheets, ~((first | second) & ~third))
    drag(sheets.view, boxes[0])
    press("=")
    drag(sheets.view, boxes[1])
    press("-")
    drag(sheets.view, boxes[0])
    assert_selected(sheets, second & ~first)


def test_brush_strokes_add_up_until_they_are_labelled(sheets, project):
    sheets.view.look_from(Viewpoint(camera=Camera(0, 0)))
    spots = around_middle(sheets, (-70, 0), (0, 0), (70, 0))
    dabs = [FRONT & (np.hypot(*(pixels_of(sheets) - spot).T) <= 30) for spot in spots]
    press("P", "]")
    for spot in spots[:2]:
        drag(sheets.view, [spot])
    press("1")
    drag(sheets.view, [spots[2]])
    assert_selected(sheets, dabs[2])
    assert np.array_equal(saved_parts(project) == sheets.scene.parts[0].id, dabs[0] | dabs[1])
    press("Ctrl+Z")
    assert set(saved_parts(project)) == {"chair/seat"}


def test_a_right_drag_turns_the_shape_and_escape_drops_a_box(sheets):
    press("B", "Ctrl+A")
    before = sheets.view.viewpoint.camera
    drag(sheets.view, [(100, 100), (150, 100)], button=Qt.MouseButton.RightButton)
    assert sheets.view.viewpoint.camera.azimuth == before.azimuth - 20
    QTest.mousePress(sheets.view, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    QTest.mouseMove(sheets.view, QPoint(300, 300))
    press("Esc")
    QTest.mouseRelease(sheets.view, Qt.MouseButton.LeftButton, pos=QPoint(300, 300))
    assert sheets.scene.selected_count == 2 * SHEET


def test_clicks_take_segments_and_a_double_click_the_part(chair):
    click_segment(chair, BACK)
    click_segment(chair, LEFT_LEG, SHIFT)
    assert_selected(chair, segment_mask(BACK, LEFT_LEG))
    click_segment(chair, BACK, CTRL)
    assert_selected(chair, segment_mask(LEFT_LEG))
    press("Shift+V")
    assert_selected(chair, segment_mask(LEFT_LEG, RIGHT_LEG))
    click(chair.view, QPoint(5, 5))
    assert chair.scene.selection is None
    QTest.mouseDClick(chair.view, Qt.MouseButton.LeftButton, pos=chair.view.position_of(middle_row(chair, RIGHT_LEG)))
    assert_selected(chair, segment_mask(LEFT_LEG, RIGHT_LEG))


def test_a_smart_click_takes_a_part_of_an_unsegmented_shape_and_more_clicks_refine_it(show):
    made = furniture.furniture("it", furniture.legs() + furniture.SEAT + furniture.SOLID_BACK)
    window = show(made.cloud.points, np.zeros(len(made.cloud), int), {})
    legs, seat = made.segments < 4, made.segments == 4

    def smart_click(place, held=Qt.KeyboardModifier.NoModifier):
        row = np.linalg.norm(made.cloud.points - place, axis=1).argmin()
        QTest.mouseClick(window.view, Qt.MouseButton.LeftButton, held, window.view.position_of(row))

    def overlap(wanted):
        return (window.scene.selection & wanted).sum() / (window.scene.selection | wanted).sum()

    press("S")
    smart_click((0.2, 0.2, 0.215))
    assert overlap(legs) > 0.9
    smart_click((0, 0.46, 0.05), SHIFT)
    assert window.scene.selection[legs].mean() > 0.9 and window.scene.selection[seat].mean() > 0.5
    smart_click((0, 0.46, 0.05))
    assert overlap(seat) > 0.85
    press("Ctrl+A")
    smart_click((0.2, 0.2, 0.215), CTRL)
    assert overlap(~legs) > 0.9


def test_the_mirror_twin_of_a_segment_is_the_whole_other_segment(chair):
    click_segment(chair, LEFT_LEG)
    press("M")
    assert_selected(chair, segment_mask(LEFT_LEG, RIGHT_LEG))


def test_splitting_keeps_labels_and_merging_takes_the_larger_segments(chair, project):
    box = around_middle(chair, (0, 5 - chair.view.height() // 2), (250, 250))
    press("B", "X")
    drag(chair.view, box)
    cut = in_box(pixels_of(chair), *box)
    before = saved_parts(project)
    press("Ctrl+D")
    after = project.point_segments(project.item("it"))
    assert np.array_equal(saved_parts(project), before)
    assert not {*after[cut]} & {*after[~cut]}
    assert np.array_equal(after[~cut], SEGMENTS[~cut])
    press("Ctrl+Z", "V")
    click_segment(chair, LEFT_LEG)
    click_segment(chair, BACK, SHIFT)
    press("Ctrl+J")
    assert np.array_equal(project.point_segments(project.item("it")), np.where(segment_mask(LEFT_LEG), BACK, SEGMENTS))
    assert parts_by_segment(project, "it") == {SEAT: "chair/seat", BACK: "chair/back", RIGHT_LEG: "chair/leg"}


def test_a_shape_is_split_automatically_in_one_step(show, project):
    show(chair_points(), np.zeros(len(SEGMENTS), int), {0: "chair/seat"})
    press("Ctrl+Shift+D")
    pieces = project.point_segments(project.item("it"))
    assert len({np.bincount(pieces[segment_mask(segment)]).argmax() for segment in BOXES}) == 4
    assert set(saved_parts(project)) == {"chair/seat"}
    press("Ctrl+Z")
    assert not project.point_segments(project.item("it")).any()


def test_hiding_the_near_sheet_bares_the_far_one(show):
    window = show(two_sheets(SHEET), np.where(FRONT, 0, 1), {})
    click(window.view)
    press("H", "B")
    drag_over_everything(window)
    assert_selected(window, ~FRONT)
    press("Alt+H")
    drag_over_everything(window)
    assert_selected(window, FRONT)


@pytest.mark.parametrize(("keys", "free"), [("H", [0, 2, 3]), ("K", [0, 2, 3]), ("Shift+H", [1])])
def test_hidden_and_locked_points_are_never_selected_or_changed(chair, project, keys, free):
    click_segment(chair, BACK)
    press(keys)
    protected = ~segment_mask(*free)
    chair.scene.select_segments(BOXES)
    assert_selected(chair, ~protected)
    press("Esc", "Ctrl+I")
    assert_selected(chair, ~protected)
    press("B", "X", "Esc")
    drag_over_everything(chair)
    assert_selected(chair, ~protected)
    before = saved_parts(project)
    press("4")
    after = saved_parts(project)
    assert np.array_equal(after != before, ~protected)

    item, rows = chair.scene.item, np.flatnonzero(protected)
    assert not chair.document.edit("Label", lambda edit: edit.label(item, [SEGMENTS[rows[0]]], "chair/arm"))
    assert not chair.document.edit("Label", lambda edit: edit.label_points(item, rows[:5], "chair/arm"))
    assert np.array_equal(saved_parts(project), after)
    press("Alt+H", "Alt+K", "Ctrl+A")
    assert chair.scene.selection.all()


def test_the_exploded_view_bares_a_buried_segment_for_selection(show, project):
    random = np.random.default_rng(0)
    shell = random.normal(size=(3000, 3))
    shell /= np.linalg.norm(shell, axis=1, keepdims=True)
    points = np.concatenate([shell, shell[:100] * 0.1 + (0, 0.75, 0)])
    window = show(points, np.repeat([0, 1], [3000, 100]), {})
    window.view.look_from(Viewpoint(camera=Camera(0, 0)))
    click_point(window, 3000)
    assert window.scene.selected_segments == [0]
    press("E")
    click_point(window, 3000)
    assert window.scene.selected_segments == [1]
    at = np.array([window.view.position_of(row).toTuple() for row in range(3000, 3100)])
    press("Esc", "B", "X")
    drag(window.view, [at.min(axis=0) - 1, at.max(axis=0) + 1])
    assert_selected(window, np.arange(3100) >= 3000)
    assert np.array_equal(project.cloud(project.item("it")).points, points)
