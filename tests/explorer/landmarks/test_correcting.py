import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest

from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.paint import UNPAINTED, paint_on
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.review import rank_photos
from partlens.landmarks.splits import unseen_landmarks
from partlens.landmarks.truth import MASK_CONCEPTS
from partlens.project.photos import WHOLE, photos_in
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.landmarks.label_tab import LabelTab
from partlens_explorer.panels.landmarks.review import ReviewTab
from partlens_explorer.state.colouring import rgb
from support.landmark_window import click_card, drawn_colours, lift_by_height, plain_point
from support.strokes import drag
from support.window import press, type_text, wait_for_jobs

IDS = [f"landmark/{name}" for name in MASK_CONCEPTS]


def paint_of(project, item):
    paint = paint_on(project, item, IDS)
    return np.full(item.points, UNPAINTED) if paint is None else paint


def confirmed(project):
    return {item: label.concepts for item, label in photo_labels(project).items() if label.confirmed}


def box_around_a_point(window):
    x, y = window.view.position_of(plain_point(window)).toTuple()
    press("B")
    drag(window.view, [(x - 30, y - 30), (x, y), (x + 30, y + 30)])
    return window.scene.selection


def test_paint_reaches_every_photo_that_sees_it_and_can_be_undone(window, site, cathedrals):
    model, chosen = site.loaded.reconstruction, box_around_a_point(window)
    assert window.stage.digits.text() == f"Digits paint {chosen.sum():,} selected points"
    press("2")
    colour = window.document.parts[IDS[1]].colour
    assert np.array_equal(paint_of(cathedrals, model.item), np.where(chosen, 1, UNPAINTED))
    assert np.array_equal((drawn_colours(window) == rgb(colour)).all(axis=1), chosen)
    assert window.scene.selection is None and not confirmed(cathedrals)
    press("V", "T")
    for view, photo in enumerate(model.photos):
        window.photo.open(int(photo))
        press("Alt+2")
        seen, marks = model.of_view(view), [each for each in window.stage.photo.view.marks if each.colour == colour]
        assert np.array_equal(marks[0].places if marks else np.empty((0, 2)), seen.xy[chosen[seen.points]])
    press("Ctrl+Z")
    assert (paint_of(cathedrals, model.item) == UNPAINTED).all() and not window.stage.photo.view.marks


def test_a_digit_labels_the_photo_only_while_it_is_in_sight_and_nothing_is_selected(window, site, cathedrals):
    photo, item = window.photo.item, window.scene.item
    press("3", "Del")
    assert not confirmed(cathedrals) and not cathedrals.item(photo.id).removed
    press("T")
    assert window.stage.digits.text() == "Digits label this photo"
    press("3")
    assert confirmed(cathedrals) == {photo.id: (IDS[2],)}
    press("Shift+1")
    assert confirmed(cathedrals) == {photo.id: (IDS[9],)}

    view, seen = window.stage.photo.view, site.seen
    press("B")
    drag(view, [view.position_of(*place).toTuple() for place in ((0, 0), (0.3, 0.3), (0.5, 1))])
    assert window.stage.digits.text().startswith("Digits paint")
    press("0")
    assert np.array_equal(np.flatnonzero(paint_of(cathedrals, item) == -1), seen.points[seen.xy[:, 0] <= 0.5])
    assert confirmed(cathedrals) == {photo.id: (IDS[9],)}
    press("U")
    assert not confirmed(cathedrals)


def test_erasing_brings_back_what_the_model_said_and_a_double_click_takes_a_concept(open_window, cathedrals):
    item = reconstructions_in(cathedrals)[0].item
    confidence = lift_by_height(cathedrals, item)
    window = open_window(cathedrals.root)
    before = drawn_colours(window)
    box_around_a_point(window)
    press("4", "Ctrl+A", "U", "V")
    assert (paint_of(cathedrals, item) == UNPAINTED).all() and np.array_equal(drawn_colours(window), before)
    high = window.view.position_of(np.argsort(confidence)[-item.points // 5])
    QTest.mouseDClick(window.view, Qt.MouseButton.LeftButton, pos=high)
    press("1")
    assert np.array_equal(paint_of(cathedrals, item) == 0, confidence > 0.5)


def test_a_label_shows_its_words_as_text_and_follows_the_caption(window, cathedrals):
    photo, words = window.photo.item, window.findChild(LabelTab).words
    press("T")
    with cathedrals.edit("Another person's caption") as edit:
        edit.change_caption(cathedrals.captions(photo)[0], "<b>Organ</b> & pipes, seen from the altar")
    window.document.refresh()
    shown = QTextDocument()
    shown.setHtml(words.words.text())
    assert "<b>Organ</b> & pipes, seen from the altar (after “from”)" in shown.toPlainText()
    assert shown.find("altar").charFormat().fontStrikeOut() and not shown.find("Organ").charFormat().fontStrikeOut()
    assert "organ" in words.verdict.text() and "altar" not in words.verdict.text()
    press("Ctrl+K")
    type_text("as statue")
    press("Return")
    assert "statue" in words.verdict.text() and words.why.text().startswith("Confirmed")


def test_an_unseen_landmark_says_so_and_one_key_switches_it(window, site, cathedrals):
    warning, landmark = window.findChild(LabelTab).unseen, site.landmark
    press("Shift+U")
    assert unseen_landmarks(photos_in(cathedrals)) == {landmark} and warning.isVisible()
    assert window.stage.chooser.landmark.currentText() == f"{landmark} (unseen)"
    press("T", "Shift+U")
    assert {each.item.split for each in photos_in(cathedrals) if each.landmark == landmark} == {"train", "val"}
    assert not warning.isVisible()


def test_the_browser_filters_by_concept_and_by_landmark(window, cathedrals):
    browser, landmark = window.findChild(Browser), reconstructions_in(cathedrals)[2]
    press("Ctrl+Shift+F")
    for facet, text in (("Concept", "organ"), ("Landmark", landmark.landmark)):
        browser.facets[facet].setFocus()
        press(*["Down"] * browser.facets[facet].findText(text))
    organs = [
        cathedrals.item(item).name for item, label in photo_labels(cathedrals).items() if IDS[3] in label.concepts
    ]
    town = landmark.item.name.partition("_")[0]
    assert MASK_CONCEPTS[3] == "organ"
    assert window.catalogue.names == [name for name in organs if name.startswith(town)] != []
    click_card(browser.grid, 0)
    assert window.scene.item.name == f"{town}_interior"


def test_the_queue_is_decided_by_keys_but_never_blind(qtbot, window, site, cathedrals):
    organs = [cathedrals.item(item) for item, label in photo_labels(cathedrals).items() if label.single == IDS[3]]
    with cathedrals.edit("Wrong captions") as edit:
        for photo in (organs[0], organs[-1]):
            edit.change_caption(cathedrals.captions(photo)[0], None)
            edit.rows.put("photos", {"item": photo.id}, {"categories": '["Towers"]'}, photo.id)
    first, second = rank_photos(cathedrals)[:2]
    press("R")
    wait_for_jobs(qtbot, window)
    tab = window.findChild(ReviewTab)
    assert site.through and window.photo.item.id == first.item and tab.reason.text() == first.reason
    press("W", "Return")
    assert not confirmed(cathedrals) and site.through  # the first key only brought the photo back
    press("Return")
    assert confirmed(cathedrals) == {first.item: (first.suggested,)} and window.photo.item.id == second.item
    press("0")
    assert confirmed(cathedrals)[second.item] == () and tab.queue.done == 2
    press("Ctrl+Z", "Backspace")
    assert cathedrals.segments(cathedrals.item(second.item))[WHOLE].label == second.given
