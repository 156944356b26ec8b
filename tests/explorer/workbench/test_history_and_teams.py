from datetime import datetime

from PySide6.QtWidgets import QLabel

from partlens.project import Project
from partlens_explorer.panels.workbench.history import HistoryTab
from support.store import ARM, LEG, fill, label, labels, picture, second_writer
from support.store_window import choose_file, dialog, finish_dialog
from support.window import activate, click, press, wait_for_jobs


def listed(tab):
    model = tab.list.model()
    return [model.index(row).data() for row in range(model.rowCount())]


def test_the_history_lists_everyones_edits_and_opens_their_items(qtbot, open_window, project):
    fill(project)
    window = open_window(project.root)
    press("N", "4", "Ctrl+Z", "Ctrl+H")
    tab = window.findChild(HistoryTab)
    with second_writer(project) as bob:
        label(bob, "b", 0, LEG)
    qtbot.waitUntil(lambda: len(listed(tab)) == 2)
    times = [f"{datetime.fromisoformat(entry.time).astimezone():%H:%M}" for entry in project.history.entries()]
    assert listed(tab) == [
        f"Label b/0\nbob  ·  {times[0]}",
        f"Label segment 0 of a as arm\ntester  ·  {times[1]}  ·  undone",
    ]
    click(tab.list.viewport(), tab.list.visualRect(tab.list.model().index(0)).center())
    assert window.scene.item.name == "b"
    click(tab.only_item, tab.only_item.rect().topLeft() + (tab.only_item.rect().center() / 3))
    assert len(listed(tab)) == 1


def test_a_batch_is_cut_worked_on_merged_and_backed_up(qtbot, open_window, project, tmp_path):
    fill(project, "abcd")
    window = open_window(project.root)
    press("Ctrl+Alt+B")
    dialog(qtbot).shares.setFocus()
    finish_dialog(qtbot, window, "Up")
    wait_for_jobs(qtbot, window)

    batch = open_window(tmp_path / "project-batch", "alice")
    assert batch.catalogue.names == ["a", "c"]
    press("N", "4", "Ctrl+Shift+E")
    choose_file(qtbot, batch, tmp_path / "alice")
    wait_for_jobs(qtbot, batch)
    batch.close()

    activate(qtbot, window)
    press("Ctrl+Shift+J")
    choose_file(qtbot, window, tmp_path / "alice.edits")
    wait_for_jobs(qtbot, window)
    assert any("(alice): 1 applied" in each.text() for each in dialog(qtbot).findChildren(QLabel))
    finish_dialog(qtbot, window)
    assert labels(project, "a")[0] == ARM

    press("Ctrl+Z", "Ctrl+Shift+S")
    wait_for_jobs(qtbot, window)
    assert labels(project, "a")[0] != ARM
    with Project(next(tmp_path.glob("project-backup-*"))) as backup:
        assert picture(backup) == picture(project)
