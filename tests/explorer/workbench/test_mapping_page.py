import pytest
from PySide6.QtGui import QColor

from partlens.project import Suggestion
from partlens.project.examples import examples_of
from partlens.project.taxonomy import read_taxonomy
from partlens_explorer.panels.workbench.examples import ExampleStrip
from partlens_explorer.panels.workbench.mapping import MappingTable
from partlens_explorer.panels.workbench.taxonomy import TaxonomyEditor
from support.store import ARM, BACK, LEG, SEAT, fill, labels, new_item, picture
from support.store_window import choose_file, dialog, finish_dialog
from support.window import click, press, type_text


@pytest.fixture
def window(open_window, project):
    fill(project, "")
    items = project.add_items([new_item(name, ord(name), segment_names={3: "Wing"}) for name in "abc"])
    project.suggest(
        [Suggestion(item.id, 3, ARM, chance, "test") for item, chance in zip(items, (0.5, 0.7), strict=False)]
    )
    return open_window(project.root)


def rows(table):
    model = table.model
    return [[model.index(row, column).data() for column in range(6)] for row in range(model.rowCount())]


def test_the_table_counts_and_relabels_for_the_project_or_one_item(window, project):
    press("N", "Ctrl+5")
    table = window.findChild(MappingTable)
    assert rows(table)[:3] == [
        ["Wing", "arm?", "60% sure", "2", "2", "6"],
        ["Wing", "unnamed", "", "1", "1", "3"],
        ["(none)", "back", "imported", "3", "3", "9"],
    ]
    press("Shift+Down", "3")
    assert [labels(project, name) for name in "abc"] == [[BACK, SEAT, LEG, LEG]] * 3
    assert rows(table)[0] == ["Wing", "leg", "confirmed", "3", "3", "9"]
    press("Ctrl+Z")
    assert labels(project, "c")[3] is None

    table.scope.setFocus()
    press("Down", "4", "Del")  # outside the table, no key may change the item in the hidden view
    assert not project.item("a").removed
    assert [row[:2] for row in rows(table)] == [["#0", "back"], ["#1", "seat"], ["#2", "leg"], ["Wing", "arm?"]]
    click(table.table.viewport(), table.table.visualRect(table.model.index(2, 0)).center())
    press("0", "Return")
    assert (labels(project, "a")[2], labels(project, "b")[2]) == (None, LEG)
    assert (window.workspace, window.scene.selected_segments) == ("Annotate", [2])


def test_parts_in_use_are_edited_in_single_steps(qtbot, window, project, tmp_path):
    before = picture(project)
    press("Ctrl+5")
    editor = window.findChild(TaxonomyEditor)
    click(editor.boxes["name"].viewport())
    press("Ctrl+A")
    type_text("Rear")
    click(editor.list.viewport(), editor.list.visualItemRect(editor.list.topLevelItem(1)).center())
    assert ([part.name for part in project.parts()[:2]], editor.part.id) == (["rear", "seat"], SEAT)

    press("Ctrl+Alt+M")
    dialog(qtbot)
    finish_dialog(qtbot, window, "Down")
    assert (labels(project, "a")[:3], editor.list.currentItem().text(1)) == ([BACK, LEG, LEG], "merged into leg")

    editor.list.setFocus()
    press("Home", "Ctrl+Alt+R")
    assert labels(project, "a")[0] is None

    press("Ctrl+Alt+N")
    dialog(qtbot)
    type_text("wing")
    finish_dialog(qtbot, window)
    press("Ctrl+Alt+PgUp")
    click(editor.colour)
    picker = dialog(qtbot)
    picker.setCurrentColor(QColor("#123456"))
    finish_dialog(qtbot, window)
    press("Ctrl+Alt+X")
    choose_file(qtbot, window, tmp_path / "mine")
    parts = read_taxonomy(tmp_path / "mine.toml")
    assert ([part.name for part in parts], parts[2].colour) == (["leg", "arm", "wing", "base"], "#123456")

    editor.list.setFocus()
    press(*["Ctrl+Z"] * 6)
    assert picture(project) == before
    press("Ctrl+Alt+I")
    choose_file(qtbot, window, tmp_path / "mine.toml")
    assert "wing" in [part.name for part in project.parts()]


def test_a_pinned_segment_is_the_first_example_of_its_part(window, project):
    press("D", "D", "N", "N", "O")
    strip = window.under_guideline.itemAt(0).widget()
    assert isinstance(strip, ExampleStrip)
    assert [(project.item(each.item).name, *each.segments) for each in strip.examples] == [("c", 1), ("a", 1), ("b", 1)]
    press("1")
    assert [each.item for each in examples_of(project, SEAT, 4)] == [1, 2]
    assert examples_of(project, BACK, 1) == [(3, {0, 1})]
