from collections import Counter

import pytest
from PySide6.QtWidgets import QApplication

from partlens.landmarks.concepts import concepts_in, side_of, stored_candidates
from partlens.landmarks.labelling import photo_labels
from partlens_explorer.panels.landmarks.concepts import ConceptsPage
from support.walls import NAMES, add_wall
from support.window import press, texts, type_text, wait_for_jobs


@pytest.fixture
def page(window):
    press("Ctrl+2")
    return window.findChild(ConceptsPage)


def cells(page, word):
    place = [row.word for row in page.model.rows].index(word)
    return [page.model.index(place, column).data() for column in range(6)]


def state(project):
    return {part.name: (part.aliases, side_of(part)) for part in concepts_in(project)}


def test_the_table_shows_minings_figures_and_the_labels_as_they_are_now(page, cathedrals):
    found = next(each for each in stored_candidates(cathedrals) if each.word == "organ")
    organs = [item for item, label in photo_labels(cathedrals).items() if "landmark/organ" in label.concepts]
    coherence = "unknown" if found.coherence is None else f"{found.coherence:.2f}"
    assert cells(page, "organ") == ["organ", "kept", "interior", str(found.landmarks), coherence, str(len(organs))]
    press("Down", "Down", "Down")
    assert page.examples.items and {item.id for item in page.examples.items} <= set(organs)
    press("Return")
    window = page.window()
    assert window.workspace == "Annotate" and [cathedrals.item(name).id for name in window.catalogue.names] == organs


def test_every_change_is_made_by_keys_and_undone(window, page, cathedrals):
    start = state(cathedrals)
    press("X")
    assert "facade" not in state(cathedrals) and cells(page, "facade")[1] == "dropped"
    assert page.chosen[0].word == "window"
    press("N")
    type_text("Glass")
    press("Return", "I", "S")
    type_text("window; vitrail, rose window")
    press("Return")
    assert state(cathedrals)["glass"] == (("window", "vitrail", "rose window"), "interior")
    press("Down", "M", "Esc", "Down")  # opens the list again, and merges nothing
    assert "chapel" in state(cathedrals)
    type_text("nave")
    press("Return")
    QApplication.processEvents()
    assert state(cathedrals)["nave"][0] == ("chapel",) and cells(page, "chapel")[1] == "merged"
    page.filter.setFocus()
    type_text("FACADE")
    press("Return", "K")
    assert "facade" in state(cathedrals)
    press(*["Ctrl+Z"] * 6)
    assert state(cathedrals) == start and not window.jobs.engines


def test_a_taken_name_is_refused_and_typing_goes_to_the_concept_that_it_was_for(window, page, cathedrals):
    press("N")
    type_text("nave")
    press("Return")
    assert "already stands for nave" in window.banner.text.text() and "facade" in state(cathedrals)
    press("Esc", "Esc")
    assert page.table.hasFocus()
    press("S")
    type_text("front")
    page.table.setFocus()
    press("Down")
    assert state(cathedrals)["facade"][0] == ("front",) and page.synonyms.toPlainText() == ""


def test_no_key_is_ambiguous_anywhere(window):
    for keys in (["Ctrl+1"], ["Ctrl+A"], ["T"], ["Ctrl+2"], ["Ctrl+3"], ["T"], ["Ctrl+4"]):
        press(*keys)
        enabled = [action for action in window.actions() if action.isEnabled()]
        uses = Counter(keys.toString() for action in enabled for keys in action.shortcuts())
        assert [key for key, count in uses.items() if count > 1] == []
    assert all(record.tip and all(keys.toString() for keys in record.sequences) for record in window.commands)


def test_typed_names_give_a_first_segmentation_of_points_and_photos(qtbot, open_window, project):
    project.become("landmarks")
    add_wall(project, "wall", 0, captioned=False)
    window = open_window(project.root)
    segmenting = window.stage.tour.segmenting
    press("Ctrl+G")
    type_text(", ".join(NAMES).title())
    press("Return")
    assert [part.name for part in concepts_in(project)] == list(NAMES)
    wait_for_jobs(qtbot, window, 300)
    assert segmenting.points.source == "CLIP" and segmenting.points.confidence.max() > 0
    press("T")
    assert window.stage.photo.view.overlay is not None
    qtbot.waitUntil(lambda: "From CLIP." in texts(window.stage.legend))
