import numpy as np
import pytest
from PySide6.QtWidgets import QPlainTextEdit

from partlens.exchange.exporting import export
from partlens.project import Project
from partlens_explorer.panels.dialogs import Report
from partlens_explorer.panels.importing import ImportDialog
from partlens_explorer.panels.inspect.slots import SlotsTab
from partlens_explorer.panels.search.explanation import Explanation
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.panels.train.page import TrainPage
from support.window import (
    activate,
    click,
    click_point,
    dialog_of,
    drop,
    parts_by_segment,
    press,
    texts,
    type_text,
    wait_for_jobs,
)

PATIENCE = 900  # seconds; the first run downloads CLIP


def search(qtbot, window, text):
    panel = window.findChild(ResultsPanel)
    press("Ctrl+L")
    with qtbot.waitSignal(panel.searching.answered, timeout=PATIENCE * 1000):
        type_text(text)
    return panel


def test_import_correct_undo_train_search_close_and_reopen(qtbot, open_window, seats, tmp_path):
    export(seats, tmp_path / "files", "ply")
    (tmp_path / "files" / "broken.ply").write_text("ply\nformat ascii 1.0\nelement vertex 5\n")
    Project.create(tmp_path / "fresh").close()
    window = open_window(tmp_path / "fresh")

    drop(window, tmp_path / "files")
    dialog_of(qtbot, window, ImportDialog)
    press("Return")
    assert "broken.ply" in dialog_of(qtbot, window, Report).findChild(QPlainTextEdit).toPlainText()
    press("Return")
    wait_for_jobs(qtbot, window)
    activate(qtbot, window)
    assert len(window.catalogue.names) == 24

    name = window.scene.item.name
    assert name == "test-blue-chair"
    click_point(window, np.argmax(window.scene.shape.points[:, 1]))
    press("4", "3", "Ctrl+Z")
    corrected = {0: "chair/seat", 1: "chair/leg", 2: "chair/arm"}
    assert parts_by_segment(window.project, name) == corrected

    results = search(qtbot, window, "a green stool")
    assert "zero-shot" in results.summary.text()
    assert "zero-shot" in results.notes.text()

    page = window.findChild(TrainPage)
    press("Ctrl+4")
    page.recipe.setCurrentText("quick")
    page.steps.setValue(60)
    with qtbot.waitSignal(page.training.curves_changed, timeout=PATIENCE * 1000):
        press("F5")
    press("F9")
    assert page.losses.series["total"]
    wait_for_jobs(qtbot, window, PATIENCE)
    assert "stopped" in page.runs.item(0).text()
    press("F6")
    wait_for_jobs(qtbot, window, PATIENCE)
    assert [page.runs.count(), "in use" in page.runs.item(0).text()] == [1, True]
    (first_step, first_loss), *_, (last_step, last_loss) = page.losses.series["total"]
    assert (first_step, last_step) == (1, 60)
    assert last_loss < first_loss
    assert len(page.validation.series["mIoU"]) == 4
    press("F7")
    wait_for_jobs(qtbot, window, PATIENCE)
    assert f"{page.training.scores['part_miou']:.1f}" in texts(page)

    results = search(qtbot, window, "a yellow chair with a tall back")
    assert results.summary.text() == "Best 24 hits, ranked by run 001"
    assert window.scene.item.name.endswith("yellow-chair")
    click(results.grid.viewport(), results.grid.visualRect(results.grid.model().index(2)).center())
    third = results.searching.results.hits[2]
    assert window.scene.item.name == third.item
    shown = texts(window.findChild(Explanation))
    assert {"whole shape", "back", "seat", "leg"} <= set(shown)
    assert sum(float(text) for text in shown if text.startswith(("+", "-"))) == pytest.approx(third.score, abs=0.004)

    press("Ctrl+2", "Alt+5")
    wait_for_jobs(qtbot, window, PATIENCE)
    assert {"seat", "leg"} <= {swatch.text for swatch in window.colouring.legend()}
    assert window.findChild(SlotsTab).table.rowCount() == len(window.colouring.overlay.points.activation)
    assert not window.banner.isVisible()

    press("Ctrl+Q")
    reopened = open_window(tmp_path / "fresh")
    assert {each.id: each.label for each in reopened.scene.shape.segments.values()} == corrected


def test_offline_search_says_what_is_missing_and_editing_goes_on(qtbot, window, seats, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    panel = window.findChild(ResultsPanel)
    press("/")
    type_text("a stool")
    qtbot.waitUntil(panel.retry.isVisible, timeout=PATIENCE * 1000)
    assert "CLIP" in panel.empty.text.text()
    press("Esc", "N", "4")
    assert parts_by_segment(seats, "train-red-chair")[0] == "chair/arm"
