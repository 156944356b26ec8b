from support.window import parts_by_segment, press


def test_a_segment_is_corrected_undone_and_redone_by_keyboard(window, seats):
    press("N", "4")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/arm"
    press("Ctrl+Z")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/seat"
    press("Ctrl+Shift+Z")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/arm"
