from dataclasses import replace

import numpy as np
import pytest

from partlens.project.taxonomy import built_in_parts
from partlens_explorer.panels.item import ItemTab
from support.furniture import SEAT, SOLID_BACK, furniture, legs
from support.window import click, press, type_text, wait_for_jobs

FIRST = "train-red-chair"


def captions(project, name=FIRST):
    return [(caption.text, caption.model) for caption in project.captions(project.item(name))]


def test_note_flag_caption_and_category_by_keyboard(window, seats):
    press("Q", "F2")
    type_text("1 leg is odd")  # the digit and the letters are text here, not shortcuts
    press("Return", "Esc", "Ctrl+T")
    type_text("a bar stool")
    press("Return", "Esc")
    item = seats.item(FIRST)
    assert (item.unsure, item.note) == (True, "1 leg is odd")
    assert captions(seats)[2:] == [("a bar stool", None)]
    assert len(seats.history.entries()) == 3

    press("Ctrl+Shift+C")
    type_text("Table")
    press("Return")
    assert seats.item(FIRST).category == "table"
    assert "no part for 2 of the labels" in window.banner.text.text()


def test_editing_a_generated_caption_makes_it_a_persons(window, seats):
    seats.add_captions([(seats.item(FIRST), "a red seat", "some-model")])
    press("Ctrl+T")
    *_, generated = window.findChild(ItemTab).captions.values()
    assert generated.author.text() == "Written by some-model"
    click(generated.box.viewport())
    press("End")
    type_text(" on a post")
    press("Return")
    assert captions(seats)[2] == ("a red seat on a post", None)
    assert generated.author.text() == "Written by a person"
    click(generated.delete)
    assert len(captions(seats)) == 2


@pytest.mark.parametrize("leave", [lambda window: window.catalogue.step(1), lambda window: window.close()])
def test_typing_is_saved_to_its_own_item_when_the_person_leaves(qtbot, window, seats, leave):
    press("F2")
    type_text("half a thought")
    leave(window)
    qtbot.waitUntil(lambda: seats.item(FIRST).note == "half a thought")
    assert seats.item("train-red-stool").note == ""


def test_someone_elses_note_does_not_wipe_out_typing(qtbot, window, seats):
    press("F2")
    type_text("mine")
    with seats.edit("Note") as edit:
        edit.set_note(seats.item(FIRST), "theirs")
    qtbot.waitUntil(window.banner.isVisible)
    note = window.findChild(ItemTab).note
    assert "theirs" in window.banner.text.text()
    assert note.toPlainText() == "mine"
    press("Esc")
    assert note.toPlainText() == seats.item(FIRST).note == "theirs"


def test_one_key_stands_the_item_up_and_another_all_in_one_undo_step(window, seats):
    before = window.scene.shape.points
    press("U")
    assert np.allclose(window.scene.shape.points[:, 1], before[:, 2])
    guessed = seats.item(FIRST).turns
    press("T", "Shift+U")
    assert {(item.up, item.turns) for item in seats.items()} == {("z", (guessed + 1) % 4)}
    press("Ctrl+Z")
    assert [item.name for item in seats.items() if item.up == "z"] == [FIRST]


def test_suggestions_follow_the_orientation_also_through_undo(qtbot, open_window, project):
    project.add_parts(built_in_parts("chair"))
    [item] = project.add_items([replace(furniture("it", SEAT + SOLID_BACK + legs()), labels={})])
    window, seen = open_window(project.root), []
    for key in ("Ctrl+M", "U", "Ctrl+Z"):
        press(key)
        wait_for_jobs(qtbot, window)
        seen.append([segment.part for segment in project.segments(item)])
    assert seen[0] == seen[2] != seen[1]
