from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLabel

from partlens.project import Suggestion
from partlens_explorer.panels.parts import PartsTab
from partlens_explorer.panels.stage import Stage
from support.learning import seat
from support.window import click, click_point, parts_by_segment, press, texts


def test_a_segment_is_corrected_undone_and_redone_by_keyboard(window, seats):
    press("N", "4")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/arm"
    press("D", "Ctrl+Z")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/seat"
    assert window.scene.item.name == "train-red-chair"  # an undo is never out of sight
    press("Ctrl+Shift+Z")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/arm"


def test_a_clicked_segment_shows_its_guideline_and_takes_the_clicked_part(window, seats):
    tab = window.findChild(PartsTab)
    click_point(window, np.argmax(window.scene.shape.points[:, 1]))
    assert tab.guideline.text().startswith("Back: Everything behind the sitter")
    assert [index.row() for index in tab.table.selectionModel().selectedRows()] == [2]
    click(tab.buttons["chair/arm"])
    assert parts_by_segment(seats, "train-red-chair") == {0: "chair/seat", 1: "chair/leg", 2: "chair/arm"}
    assert {"arm", "seat", "leg"} <= set(texts(window.findChild(Stage))) - {"back"}


def test_a_digit_without_a_selection_changes_nothing_and_says_why(window, seats):
    before = seats.revision
    press("N", "Esc", "4")
    assert seats.revision == before
    assert window.statusBar().news.text().startswith("Select something first")


def test_suggestions_show_their_confidence_and_become_labels_only_when_confirmed(window, seats):
    (item,) = seats.add_items([replace(seat("new", "red", True, None, 99), labels={})])
    seats.suggest(
        [Suggestion(item.id, 0, "chair/seat", 0.62, "test"), Suggestion(item.id, 1, "chair/leg", 0.9, "test")]
    )
    window.document.refresh()
    window.scene.open("new")
    table = window.findChild(PartsTab).table.model()
    assert [table.index(0, column).data() for column in (0, 2)] == ["seat?", "62% sure"]
    press("N", "Y")
    assert parts_by_segment(seats, "new") == {0: "chair/seat", 1: None, 2: None}
    press("Esc", "Y")
    assert parts_by_segment(seats, "new") == {0: "chair/seat", 1: "chair/leg", 2: None}


def test_a_name_that_looks_like_html_is_shown_as_it_is(window, seats):
    name = "<h1>big</h1>"
    seats.add_items([seat(name, "red", True, None, 99)])
    window.document.refresh()
    window.scene.open(name)
    press("N", "4")
    showing = [label for label in window.findChildren(QLabel) if name in label.text()]
    assert len(showing) >= 2
    assert {label.textFormat().name for label in showing} == {"PlainText"}
