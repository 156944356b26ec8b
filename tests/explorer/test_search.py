import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from partlens.project.runs import list_runs
from partlens.search.results import Likeness, Query
from partlens_explorer.panels.search.captions import CaptionsTab
from partlens_explorer.panels.search.presentation import Presentation
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.panels.train.page import TrainPage
from partlens_explorer.panels.train.settings import RecipeDialog
from support.window import activate, click, click_point, dialog_of, press, type_text, wait_for_jobs

RED_CHAIR = "a red chair with a tall back"


def test_compose_save_and_present_a_query(qtbot, open_window, trained):
    window = open_window(trained.root)
    panel = window.findChild(ResultsPanel)
    searching, answers = panel.searching, []
    searching.answered.connect(lambda: answers.append(" ".join(word for word, _ in searching.results.words)))
    press("/")
    type_text("a blue chair with a tall back")
    press("Return")
    wait_for_jobs(qtbot, window)
    assert dict(panel.words.words)["back"] == window.document.parts["chair/back"].colour
    for text in ("a green stool", "a yellow stool", RED_CHAIR):  # none waits for the one before
        press("Ctrl+L")
        type_text(text)
        press("Return")
    wait_for_jobs(qtbot, window)
    assert answers[-1] == RED_CHAIR
    assert window.scene.item.name.endswith("red-chair")

    source = window.scene.item.name
    click_point(window, np.argmax(window.scene.shape.points[:, 1]))
    press("Ctrl+Shift+M")
    wait_for_jobs(qtbot, window)
    composed = Query(RED_CHAIR, (Likeness(source, "chair/back"),))
    assert (searching.query, source in panel.grid.names) == (composed, False)
    press("F3")
    piece = panel.pieces.itemAt(0).widget()
    qtbot.waitUntil(piece.isVisible)
    assert "back like" in piece.text()
    click(piece)
    press("Ctrl+L")
    type_text("a green stool")
    press("Return", "F3", "Ctrl+Tab")
    wait_for_jobs(qtbot, window)
    assert searching.saved() == [composed, Query("a green stool")]
    assert "green" in window.findChild(CaptionsTab).hits[0].text

    window.scene.select_segments([0])
    revision = trained.revision
    press("F11")
    presentation = dialog_of(qtbot, window, Presentation)
    assert presentation.isFullScreen()
    presentation.view.setFocus()
    press("4", "Q", "Ctrl+Z", "Tab")
    wait_for_jobs(qtbot, window)
    assert (trained.revision, searching.query, presentation.box.text()) == (revision, composed, RED_CHAIR)
    press("PgDown")
    assert window.scene.item.name == presentation.grid.names[1]
    azimuth = presentation.view.viewpoint.camera.azimuth
    qtbot.waitUntil(lambda: presentation.view.viewpoint.camera.azimuth != azimuth)
    with qtbot.waitSignal(presentation.destroyed):
        QTest.keyClick(presentation, Qt.Key.Key_Escape)
    activate(qtbot, window)
    window.scene.open("test-blue-stool")
    assert not window.banner.isVisible()


def test_edit_a_recipe_train_compare_and_go_back_to_the_first_run(qtbot, open_window, trained):
    window = open_window(trained.root)
    page = window.findChild(TrainPage)
    press("Ctrl+4")
    click(page.edit_settings)
    dialog = dialog_of(qtbot, window, RecipeDialog)
    for name, value in {"steps": "4", "points": "32", "opening": "0", "validations": "2", "shapes": "one"}.items():
        dialog.fields[name].setFocus()
        press("Ctrl+A")
        type_text(value)
    press("Return")
    assert "shapes" in dialog.problem.text()
    press("Ctrl+A")
    type_text("4")
    press("Return")
    activate(qtbot, window)
    press("F5")
    wait_for_jobs(qtbot, window)
    first, second = list_runs(trained)
    assert (second.settings["steps"], second.settings["shapes"]) == (4, 4)
    assert len(page.health.series["Slots in use"]) == 2

    older = page.runs.visualItemRect(page.runs.item(1)).center()
    QTest.mouseClick(page.runs.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, older)
    assert page.validation.series["Run 001"] == [(100, first.validation["text_to_shape_rr@5"])]
    assert len(page.validation.series["Run 002"]) == 2
    press("F8")
    assert page.training.active == "001"
