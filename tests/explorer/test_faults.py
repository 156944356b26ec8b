"""The window beside other writers, on damaged files, and over many rounds of work."""

import subprocess
import sys
from itertools import takewhile

import pytest

from partlens.project import Project
from partlens.project.runs import run_folder
from partlens_explorer.graphics import describe_gl
from partlens_explorer.launcher import Launcher
from support.files import blob, write, write_cloud
from support.learning import seat
from support.soak import chores, holdings, pause
from support.window import parts_by_segment, press, texts

NAME = "train-red-chair"


def test_the_command_line_writes_while_the_window_edits_and_neither_loses_anything(qtbot, window, seats, tmp_path):
    table = write(tmp_path / "labels.csv", f"item,segment,part\n{NAME},2,arm\n")
    commands = [["label", seats.root, table], ["import", seats.root, write_cloud(tmp_path / "new.ply", blob(0))]]
    program, notes = [sys.executable, "-c", "from partlens.cli.main import main; main()"], 0
    other = seats.item("val-blue-stool")
    for arguments in commands:
        with subprocess.Popen([*program, *arguments]) as command:
            while command.poll() is None:
                notes += window.document.edit("A note", lambda edit, text=str(notes + 1): edit.set_note(other, text))
                qtbot.wait(100)
        assert command.returncode == 0
    qtbot.waitUntil(lambda: "new" in window.catalogue.names)
    assert (window.scene.shape.segments[2].label, seats.item(other.id).note) == ("chair/arm", str(notes))
    assert not window.banner.isVisible()


def test_a_missing_shard_a_damaged_run_and_a_damaged_cache_leave_the_rest_to_work_on(open_window, trained):
    shard = trained.item(NAME).shard
    trained.add_items([seat("whole", "red", True, None, 99)])
    trained.shards.close()
    (trained.root / "shards" / shard).unlink()
    (run_folder(trained, "001") / "run.json").write_text("{")
    (trained.root / "cache.sqlite").write_bytes(b"damaged" * 1000)
    window = open_window(trained.root)
    window.scene.open("test-blue-stool")
    assert any("missing or damaged" in text for text in texts(window))
    press("Ctrl+2", "Ctrl+4", "Ctrl+1")
    window.scene.open("whole")
    window.view.setFocus()
    press("N", "4")
    assert parts_by_segment(trained, "whole")[0] == "chair/arm"


def test_a_project_that_is_moved_while_open_refuses_edits_and_loses_none(window, seats, tmp_path):
    press("N", "4")
    moved = seats.root.rename(tmp_path / "moved")
    press("3")
    assert any("has been moved" in text for text in texts(window.banner))
    with Project(moved) as project:
        assert parts_by_segment(project, NAME)[0] == "chair/arm"


def test_an_error_that_nothing_catches_is_shown(window, tmp_path, capsys):
    launcher = Launcher(tmp_path)
    launcher.window = window
    launcher.report(ZeroDivisionError, ZeroDivisionError("a bug"), None)
    assert any("unexpected error" in text and "a bug" in text for text in texts(window.banner))
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_rounds_of_browsing_and_editing_pile_nothing_up(window):
    """tests/benchmarks/soak.py does this for an hour, with search and the overlays."""
    work, held = chores(window, with_models=False), []
    for rounds in (1, 3):
        for _ in takewhile(rounds.__gt__, work):
            pause(0)
        window.scene.open(NAME)
        pause(0.2)
        held.append(holdings(window))
    assert len(window.project.history.entries()) > 12
    allowed = {"window MB": 40, "Python objects": 1500, "widgets": 12, "Qt objects": 20, "files": 2}
    assert {
        name: held[1][name] - held[0][name] for name in allowed if held[1][name] > held[0][name] + allowed[name]
    } == {}


def test_the_graphics_are_described(qapp):
    assert float(describe_gl()[:3]) >= 3.2
