import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from partlens.photos.importing import import_photos
from partlens.project import Project
from partlens.project.photos import NewPhoto, add_photos, photo_of
from partlens.project.runs import activate_run, list_runs
from partlens.worker.requests import Train
from partlens_explorer.launcher import Launcher
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.importing import ImportDialog
from partlens_explorer.panels.photos.identity import IdentityDialog, IdentityTab
from partlens_explorer.panels.photos.inspect import PairPage, PredictorsTab
from partlens_explorer.panels.photos.review import CaptionReviewTab
from partlens_explorer.panels.photos.words import WordBar
from partlens_explorer.panels.search.captions import CaptionsTab
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.panels.train.page import TrainPage
from partlens_explorer.state.jobs import Lane
from support.photo_sets import save_photo, tiny_recipe, write_benchmark
from support.window import activate, click, dialog_of, drop, press, texts, type_text, wait_for_jobs

PATIENCE = 300_000


@pytest.fixture
def forms(tmp_path):
    """Two photos each of 18 coloured forms. The red circles come first, and are in the validation split."""
    with Project.create(tmp_path / "album", "photos", author="tester") as created:
        import_photos(created, [write_benchmark(tmp_path / "forms")])
        yield created


def captions(project, name):
    return [caption.text for caption in project.captions(project.item(name))]


def facts(project, name):
    return photo_of(project, project.item(name)).identity, project.item(name).split


def test_dropped_photos_turn_an_empty_project_into_one_of_photos(qtbot, project, tmp_path):
    for colour in ("red", "blue"):
        save_photo(tmp_path / "holiday" / f"{colour}.jpg", colour)
    launcher = Launcher(tmp_path / "home")
    activate(qtbot, launcher.start(project.root))
    try:
        drop(launcher.window, tmp_path / "holiday")
        dialog = dialog_of(qtbot, launcher.window, ImportDialog)
        qtbot.waitUntil(lambda: dialog.go.text() == "Import 2 photos", timeout=PATIENCE)
        assert (dialog.samples.count(), dialog.category.isVisible(), dialog.landmark.isVisible()) == (2, False, False)
        dialog.kind.setFocus()
        press("Down")
        assert dialog.landmark.isVisible()
        press("Up", "Return")
        qtbot.waitUntil(lambda: launcher.window.catalogue.names == ["blue", "red"], timeout=PATIENCE)
        window = launcher.window
        activate(qtbot, window)
        press("D")
        assert (project.kind, window.photo.item.name, "view" in vars(window)) == ("photos", "red", False)
        qtbot.waitUntil(lambda: window.thumbnails.get(window.photo.item) is not None, timeout=PATIENCE)
        assert window.thumbnails.get(window.photo.item).pixelColor(48, 48).redF() > 0.9
    finally:
        launcher.window.close()


def test_several_photos_get_one_identity_and_one_split_in_one_undo_step(qtbot, open_window, forms):
    window = open_window(forms.root)
    grid, tab = window.findChild(Browser).grid, window.findChild(IdentityTab)
    circle, _, square, other_square, *_ = window.catalogue.names
    assert [each.name for each in tab.strip.items] == window.catalogue.names[:2]
    before = facts(forms, square)
    place = grid.visualRect(grid.model().index(2)).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, place)
    press("I")
    dialog_of(qtbot, window, IdentityDialog)
    type_text("Red  things")
    press("Return")
    activate(qtbot, window)
    assert facts(forms, circle) == facts(forms, square) == ("Red things", "val")
    assert f"Moved {square} to the val split" in window.banner.text.text()

    window.photo.open(other_square)
    qtbot.waitUntil(lambda: other_square in texts(tab))
    press("I")
    type_text("RED THINGS")
    press("Return", "Esc", "Shift+I")
    assert window.catalogue.names == [circle, square, other_square]
    tab.split.setFocus()
    press("End", "Esc")
    assert {forms.item(name).split for name in window.catalogue.names} == {"test"}
    press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert facts(forms, square) == facts(forms, other_square) == before
    assert before[1] == "train"


def test_zooming_keeps_the_place_under_the_pointer_and_a_missing_photo_keeps_its_captions(qtbot, open_window, forms):
    add_photos(forms, [NewPhoto("lost", captions=["a lost one"], details={"author": "Someone"})])
    window = open_window(forms.root)
    view = window.stage.view
    at, nothing = view.position_of(0.4, 0.6), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 720), *nothing, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, wheel)
    assert view.magnification > 3
    assert (view.position_of(0.4, 0.6) - at).manhattanLength() < 1
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    QTest.mouseMove(view, QPoint(140, 70))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(140, 70))
    assert (view.position_of(0.4, 0.6) - at - QPointF(40, -30)).manhattanLength() < 1
    press("Ctrl+0")
    assert view.position_of(0.4, 0.6) == at

    window.photo.open("lost")
    press("Ctrl+T")
    type_text("found again")
    press("Return")
    assert "missing" in view.message
    qtbot.waitUntil(lambda: "Someone" in texts(window.findChild(IdentityTab)))
    assert captions(forms, "lost") == ["a lost one", "found again"]
    assert not window.jobs.engines


def test_search_point_at_a_word_review_inspect_and_delete_the_run(qtbot, open_window, forms, tmp_path):
    save_photo(tmp_path / "corner.png", "blue", "circle", size=(224, 224), box=(10, 10, 90, 90))
    import_photos(forms, [tmp_path / "corner.png"])
    wrong, victim = "a yellow triangle", forms.items()[2]
    with forms.edit("Spoil a caption") as edit:
        edit.change_caption(forms.captions(victim)[0], wrong)
    window = open_window(forms.root)
    window.jobs.start(Train(forms.root, tiny_recipe()), "Training", lane=Lane.SEARCH)  # which then has CLIP loaded
    wait_for_jobs(qtbot, window, 300)
    activate_run(forms, *list_runs(forms))
    results, bar = window.findChild(ResultsPanel), window.findChild(WordBar)
    press("/")
    with qtbot.waitSignal(results.searching.answered, timeout=PATIENCE):
        type_text("blue circle")
    assert "blue-circle" in window.photo.item.name or window.photo.item.name == "corner"
    window.photo.open("corner")
    qtbot.waitUntil(lambda: bar.heat.maps is not None, timeout=PATIENCE)
    assert window.stage.view.overlay is None
    click(bar.line, bar.line.boxes()[0].center().toPoint())
    overlay = window.stage.view.overlay
    lightness = np.array(overlay.constBits()).reshape(overlay.height(), overlay.width(), 4)[..., 1]
    assert (np.array(np.unravel_index(lightness.argmax(), lightness.shape)) < 0.5 * len(lightness)).all()
    press("Esc", "Esc", "Ctrl+Tab")
    wait_for_jobs(qtbot, window)
    assert window.stage.view.overlay is None
    assert "blue" in window.findChild(CaptionsTab).hits[0].text

    review = window.findChild(CaptionReviewTab)
    press("R")
    wait_for_jobs(qtbot, window)
    assert (window.photo.item.id, review.caption.toPlainText()) == (victim.id, wrong)
    press("Return")
    assert wrong not in captions(forms, victim.name)
    press("Ctrl+Z", "E")
    type_text("a red box")
    press("Return")
    assert captions(forms, victim.name)[0] == "a red box"
    press("Ctrl+Z", "Backspace")
    assert (captions(forms, victim.name)[0], review.queue.done) == (wrong, 1)

    page = window.findChild(PairPage)
    press("Ctrl+2")
    qtbot.waitUntil(page.word_errors.isVisible, timeout=PATIENCE)
    first = page.views[1].image
    qtbot.waitUntil(lambda: texts(window.findChild(PredictorsTab)).count("Predicted") == 2, timeout=PATIENCE)
    assert page.views[2].overlay is not None
    press("M")
    qtbot.waitUntil(page.word_errors.isVisible, timeout=PATIENCE)
    assert first != page.views[1].image != page.views[0].image

    press("Ctrl+4")
    assert len(window.findChild(TrainPage).validation.series["Rank-1"]) >= 1
    press("Shift+Del")
    click(dialog_of(qtbot, window, Dialog).go)
    assert (list_runs(forms), window.findChild(TrainPage).runs.count()) == ([], 0)
