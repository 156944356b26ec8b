from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from partlens.search.inspector import Inspector
from partlens.search.readings import named_arrays
from partlens.search.searcher import Searcher
from partlens.training.shapes import train
from partlens_explorer.panels.inspect.atlas import AtlasPanel
from partlens_explorer.panels.inspect.counterparts import CounterpartsPanel
from partlens_explorer.panels.inspect.health import HealthTab, PrototypesTab
from partlens_explorer.panels.inspect.matrices import MatricesPanel
from partlens_explorer.panels.inspect.multiples import AllSlots, Comparison
from partlens_explorer.panels.inspect.slots import SlotsTab
from partlens_explorer.state.heat import heat
from support.learning import TINY
from support.window import activate, click, dialog_of, parts_by_segment, press, type_text, wait_for_jobs

TEXT = "a red chair with a tall back"
NAME = "train-red-chair"


@pytest.fixture
def window(qtbot, open_window, trained):
    with trained.edit("A mistake") as edit:
        edit.label(trained.item(NAME), [2], "chair/arm")
    opened = open_window(trained.root)
    press("Ctrl+2")
    wait_for_jobs(qtbot, opened)
    return opened


def cells(table):
    return [[table.item(row, place).text() for place in range(table.columnCount())] for row in range(table.rowCount())]


def save_with(qtbot, window, key, path: Path):
    press(key)
    dialog_of(qtbot, window, QFileDialog)
    type_text(str(path))
    press("Return")
    activate(qtbot, window)


def drag(widget, *positions):
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=positions[0])
    for position in positions[1:]:
        QTest.mouseMove(widget, position)
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=positions[-1])


def test_one_shape_under_the_debugger(qtbot, window, trained, tmp_path):
    inspector, item = Inspector(trained), trained.item(NAME)
    points, views, prior = inspector.embedder.read_shapes([item])
    overlay, slots, panel = inspector.overlay(item), window.findChild(SlotsTab), window.findChild(CounterpartsPanel)
    activation, assignment = points.activation[0].numpy(), points.assignment[0].numpy()
    assert [float(row[2]) for row in cells(slots.table)] == pytest.approx(activation, abs=0.006)
    assert slots.table.item(0, 2).data(Qt.ItemDataRole.UserRole)[0] == pytest.approx(0.3 * prior[0, 0].item(), abs=1e-4)

    # A word lights up the points and patches of its part, and a point lights up the words.
    assert [word for word, _ in panel.words.words] == TEXT.split()
    plain = window.colouring.colours()
    click(panel.words, panel.words.boxes()[-1].center().toPoint())
    faded = np.abs(window.colouring.colours() - plain.astype(int)).max(axis=1) > 60
    assert faded[:400].mean() > 0.85 > 0.15 > faded[400:].mean()
    backs = views.part_probabilities()[0, :, 0].numpy()
    assert panel.views.strengths == pytest.approx(backs, abs=0.15)
    press("Esc")
    assert panel.views.strengths is None
    QTest.mouseMove(
        window.view, window.view.position_of(int(np.argmax(window.scene.shape.points[:, 1]))) + QPoint(0, 4)
    )
    qtbot.waitUntil(lambda: panel.words.strengths is not None)
    assert panel.words.strengths[-1] > 0.7 > 0.2 > panel.words.strengths[0]

    slot = int(np.bincount(overlay.slots()[400:]).argmax())
    click(slots.table.viewport(), slots.table.visualItemRect(slots.table.item(slot, 1)).center())
    press("Alt+6", "Esc")
    slots.iteration.setFocus()
    for iteration in (2, 1, 0):
        assert window.colouring.heat_values() == pytest.approx(points.attentions[iteration][0, slot].numpy(), abs=1e-4)
        assert np.array_equal(window.colouring.colours(), heat(window.colouring.heat_values())[overlay.nearest])
        QTest.keyClick(slots.iteration, Qt.Key.Key_Left)
    QTest.keyClick(slots.iteration, Qt.Key.Key_End)
    chances = points.part_probabilities()[0].numpy()
    press("Alt+7")
    assert window.colouring.heat_values() == pytest.approx(chances[:, -1], abs=1e-4)
    press("Alt+8")
    assert window.colouring.heat_values() == pytest.approx(-(chances * np.log2(chances)).sum(1) / np.log2(5), abs=1e-3)

    press("Z")
    wait_for_jobs(qtbot, window)
    muted = Searcher(trained).standing(item, TEXT, inspector.altered_vector(item, [slot], {}))
    shown = slots.standing.text().partition(f"It would rank {muted.rank}, with ")[2]
    assert float(shown.rstrip(".")) == pytest.approx(muted.hit.score, abs=1e-3)

    press("Alt+9")
    wrong = [float(swatch.text.split(": ")[1][:-1]) for swatch in window.colouring.legend() if "another" in swatch.text]
    assert wrong == [pytest.approx(33, abs=6)]
    press("Shift+L")
    assert (trained.point_parts(item, trained.parts())[overlay.slots() == slot] == 0).all()
    press("Ctrl+Z")
    assert parts_by_segment(trained, NAME)[2] == "chair/arm"

    press("G")
    multiples, azimuth = window.findChild(AllSlots).multiples, window.view.viewpoint.camera.azimuth
    before = multiples.grab().toImage()
    drag(multiples, QPoint(50, 50), QPoint(150, 50))
    assert window.view.viewpoint.camera.azimuth == pytest.approx((azimuth - 60) % 360)
    assert multiples.grab().toImage() != before
    click(multiples, multiples.cells()[5].center())
    assert "slot 6" in window.colouring.legend()[-1].text
    press("G")
    matrices, counterparts = window.findChild(MatricesPanel), inspector.counterparts(item, TEXT)
    assert np.array(cells(matrices.assignment), float) == pytest.approx(100 * assignment, abs=0.6)
    assert np.array(cells(matrices.correspondence), float) == pytest.approx(100 * counterparts.correspondence, abs=0.6)

    save_with(qtbot, window, "Ctrl+G", tmp_path / "figure")
    with Image.open(tmp_path / "figure.png") as figure:
        assert figure.height > window.view.height() + matrices.height()
    save_with(qtbot, window, "Ctrl+Shift+G", tmp_path / "numbers.npz")
    with np.load(tmp_path / "numbers.npz") as saved:
        assert saved.keys() == named_arrays(overlay, counterparts).keys()
        assert saved["points_assignment"] == pytest.approx(assignment, abs=1e-4)
    press("Ctrl+1")
    assert (window.colouring.mode.value, panel.isVisible(), window.banner.isVisible()) == ("Part", False, False)


def test_the_project_under_the_debugger(qtbot, window, trained):
    window.scene.open("val-blue-stool")
    press("F4")
    wait_for_jobs(qtbot, window)
    press("Ctrl+Tab")
    prototypes = window.findChild(PrototypesTab)
    assert "back" in prototypes.words.text()
    assert prototypes.worst.model().stringList()[0] == NAME
    press("Ctrl+Tab")
    health = window.findChild(HealthTab)
    assert "is healthy" in health.summary.text()
    [confusion] = health.rows.findItems("arm seen as back", Qt.MatchFlag.MatchStartsWith)
    health.rows.scrollToItem(confusion)
    click(health.rows.viewport(), health.rows.visualItemRect(confusion).center())
    assert (window.scene.item.name, window.colouring.mode.value) == (NAME, "Disagreement")

    press("G", "G", "G", "G")
    wait_for_jobs(qtbot, window)
    scatter = window.findChild(AtlasPanel).scatter
    middle, bottom = scatter.width() // 2, scatter.height() - 1
    drag(scatter, QPoint(1, 1), QPoint(middle, 1), QPoint(middle, bottom), QPoint(1, bottom))
    left = [name for name, (x, _) in zip(scatter.atlas.names, scatter.positions(), strict=True) if x < middle]
    assert window.catalogue.names == left
    assert 0 < len(left) < 24

    window.scene.open(NAME)
    first, second = Inspector(trained), Inspector(trained, train(trained, TINY))
    qtbot.waitUntil(
        lambda: window.colouring.overlay is not None and window.colouring.overlay.run == "002", timeout=60_000
    )
    assert health.currentIndex() == 0
    press("G", "G", "G", "G")
    comparison = window.findChild(Comparison)
    wait_for_jobs(qtbot, window)
    named = [each.overlay(trained.item(NAME)).points.chances().argmax(axis=1) for each in (first, second)]
    assert f"{np.mean(named[0] == named[1]):.1%}" in comparison.verdict.text()
    assert [title for title, _ in comparison.multiples.pictures][1::2] == ["Run 002: parts", "Run 001: parts"]
    comparison.other_run.setFocus()
    press("Down")
    wait_for_jobs(qtbot, window)
    assert comparison.multiples.pictures[-1][0] == "Run 002 at its end: parts"
