from functools import partial

import pytest

from partlens.exchange.options import CommonsOptions
from partlens.project.photos import photos_in
from partlens.worker.requests import CreateDemo
from partlens_explorer.launcher import Launcher
from partlens_explorer.panels import sites
from partlens_explorer.panels.dialogs import Dialog
from support.wiki import serving
from support.window import activate, dialog_of, press, type_text, wait_for_jobs


@pytest.fixture
def launcher(qtbot, tmp_path, seats):
    """In a window of shapes."""
    launcher = Launcher(tmp_path / "home")
    activate(qtbot, launcher.start(seats.root))
    yield launcher
    launcher.window.close()


def landmark_window(qtbot, launcher):
    qtbot.waitUntil(lambda: launcher.window.kind == "landmarks", timeout=60_000)
    activate(qtbot, launcher.window)
    return launcher.window


def test_the_landmark_demo_opens_from_a_window_of_shapes(qtbot, launcher):
    press("Ctrl+Alt+O")
    window = landmark_window(qtbot, launcher)
    assert window.project.root == launcher.home.landmark_demo
    assert [job.request for job in window.jobs.running] == [CreateDemo(window.project.root, kind="landmarks")]


def test_a_commons_category_becomes_a_project_that_can_be_reconstructed(qtbot, launcher, monkeypatch):
    with serving({"Minster": ["Naves", "front.jpg"], "Naves": ["nave.jpg"]}) as wiki:
        monkeypatch.setattr(sites, "CommonsOptions", partial(CommonsOptions, api=wiki.api))
        press("Ctrl+Shift+W")
        dialog = dialog_of(qtbot, launcher.window, sites.CommonsDialog)
        type_text("Minster")
        assert not dialog.go.isEnabled()
        press("Tab")
        type_text("tester@example.org")
        press("Return")
        window = landmark_window(qtbot, launcher)
        wait_for_jobs(qtbot, window)
    assert sorted(window.catalogue.names) == ["front", "nave"] and "tester@example.org" in wiki.asked[0][2]
    assert {photo.landmark for photo in photos_in(window.project)} == {"Minster"}

    press("Ctrl+B")
    dialog_of(qtbot, window, Dialog)
    press("Return")
    wait_for_jobs(qtbot, window)
    assert "'Minster' has 2" in window.banner.text.text()
