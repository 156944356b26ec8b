import shutil
import subprocess
import sys

import pytest

from partlens.project import Project
from partlens.worker.requests import CreateDemo
from partlens_explorer.launcher import Launcher
from partlens_explorer.panels.importing import ImportDialog
from support.window import activate, dialog_of, drop, press, texts


@pytest.fixture
def launch(qtbot, tmp_path):
    launchers = []

    def start(target):
        launchers.append(Launcher(tmp_path / "home"))
        window = launchers[-1].start(target)
        if target is None or target.is_dir():  # for a file, the import's dialog takes the keyboard
            activate(qtbot, window)
        return launchers[-1]

    yield start
    for launcher in launchers:
        launcher.window.close()


def test_the_last_project_opens_again_and_nothing_is_indexed_unasked(launch, seats):
    launch(seats.root)
    window = launch(None).window
    press("Ctrl+3")
    assert window.project.root == seats.root
    assert not window.jobs.engines


def test_a_lost_project_gives_way_to_the_demo_which_fills_behind_a_progress_bar(launch, tmp_path):
    launcher = launch(None)
    assert launcher.window.project.root == tmp_path / "home" / "Demo"
    launcher.home.remember(tmp_path / "lost")
    window = launch(None).window
    assert "lost" in window.banner.text.text()
    assert not (tmp_path / "lost").exists()
    assert [type(job.request) for job in window.jobs.running] == [CreateDemo]
    assert window.statusBar().job_bar.isVisible()


def test_a_file_gets_a_preview_and_always_the_same_project(qtbot, launch, tmp_path):
    (tmp_path / "scan.xyz").write_text("0 0 0\n1 1 1\n")
    window = launch(tmp_path / "scan.xyz").window
    assert "scan.xyz" in " ".join(texts(dialog_of(qtbot, window, ImportDialog)))
    assert window.project.root.is_relative_to(tmp_path / "home")
    assert Launcher(tmp_path / "home").home.project_for(tmp_path / "scan.xyz") == window.project.root


def test_a_dropped_project_takes_the_windows_place(qtbot, launch, seats, tmp_path):
    other = shutil.copytree(seats.root, tmp_path / "other")
    launcher = launch(seats.root)
    with qtbot.waitSignal(launcher.window.destroyed):
        drop(launcher.window, other)
    activate(qtbot, launcher.window)
    press("Q")
    with Project(other) as opened:
        assert opened.item("train-red-chair").unsure


def test_the_command_is_light_to_import_and_refuses_a_missing_path(tmp_path):
    script = "import sys; from partlens_explorer.main import main; print('PySide6' in sys.modules); main()"
    result = subprocess.run([sys.executable, "-c", script, tmp_path / "absent"], capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == (2, "False")
    assert "absent does not exist" in result.stderr
