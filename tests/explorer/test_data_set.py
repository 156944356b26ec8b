import csv
import os
import signal

import trimesh
from PySide6.QtWidgets import QApplication

from partlens_explorer.panels.building import BuildDialog, ViewsTab
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.exporting import ExportDialog
from partlens_explorer.panels.importing import ImportDialog
from partlens_explorer.state.jobs import Lane
from support.window import activate, click, dialog_of, drop, press, texts, type_text, wait_for_jobs


def write_table_mesh(path):
    def box(extents, centre):
        return trimesh.creation.box(extents).apply_translation(centre)

    legs = {f"post{x}{z}": box((0.1, 1, 0.1), (x * 0.9, 0.5, z * 0.5)) for x in (-1, 1) for z in (-1, 1)}
    trimesh.Scene({"slab": box((2, 0.1, 1.2), (0, 1.05, 0)), **legs}).export(path)


def export_segments(qtbot, window, out):
    activate(qtbot, window)
    press("Ctrl+E")
    dialog = dialog_of(qtbot, window, ExportDialog)
    dialog.format.setFocus()
    press("Down", "Down", "Tab")
    type_text(str(out))
    press("Return")
    wait_for_jobs(qtbot, window)


def test_a_dropped_mesh_leaves_as_a_named_and_described_data_set(qtbot, open_window, project, tmp_path):
    write_table_mesh(tmp_path / "thing.obj")
    window = open_window(project.root)
    assert "Drop shapes or photos here" in texts(window)
    drop(window, tmp_path / "thing.obj")
    dialog = dialog_of(qtbot, window, ImportDialog)
    type_text("table")
    qtbot.waitUntil(lambda: "Category: table" in dialog.summary.text(), timeout=120_000)
    qtbot.waitUntil(lambda: "thing" in texts(dialog))
    assert not project.items()
    press("Return")
    wait_for_jobs(qtbot, window)
    assert sorted((each.part, each.status) for each in window.scene.shape.segments.values()) == [
        *[("table/leg", "suggested")] * 4,
        ("table/top", "suggested"),
    ]

    activate(qtbot, window)
    press("W")
    assert window.commands["mesh"].isChecked()
    press("Y", "Ctrl+B")
    dialog_of(qtbot, window, BuildDialog)
    press("Return")
    wait_for_jobs(qtbot, window)
    activate(qtbot, window)
    views = window.findChild(ViewsTab)
    window.show_tab(views)
    assert views.views.count() == 3
    qtbot.waitUntil(lambda: any("four" in text and "legs" in text for text in texts(views)))
    press("N", "3")
    assert "Changed since it was built" in texts(views)
    press("Ctrl+Z")

    out = tmp_path / "segments.csv"
    out.write_text("precious")
    export_segments(qtbot, window, out)
    assert "Replace what is there?" in texts(dialog_of(qtbot, window, Dialog))
    press("Return")
    assert (QApplication.activeModalWidget(), window.jobs.running, out.read_text()) == (None, [], "precious")
    export_segments(qtbot, window, out)
    click(dialog_of(qtbot, window, Dialog).go)
    wait_for_jobs(qtbot, window)
    with out.open(encoding="utf-8-sig") as table:
        assert sorted(row["part"] for row in csv.DictReader(table)) == ["leg"] * 4 + ["top"]


def test_when_the_engine_is_killed_the_window_says_so_and_the_next_job_runs(qtbot, window, seats):
    press("N", "4", "Ctrl+Shift+B")
    killed = window.jobs.engines[Lane.WORK].pid
    os.kill(killed, signal.SIGTERM)
    wait_for_jobs(qtbot, window)
    assert window.banner.isVisible()
    assert "stopped unexpectedly" in window.banner.text.text()
    assert not window.statusBar().job_bar.isVisible()

    press("Ctrl+Shift+B")
    wait_for_jobs(qtbot, window)
    assert window.jobs.engines[Lane.WORK].pid != killed
    assert window.statusBar().news.text() == "Rendered 24 and described 24 of 24 items."
    assert seats.segments(seats.item("train-red-chair"))[0].part == "chair/arm"
