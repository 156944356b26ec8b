import threading

import pytest

from partlens.project import Project
from partlens_explorer.graphics import prepare_gl
from partlens_explorer.state.document import Document
from partlens_explorer.state.home import Home
from partlens_explorer.state.notices import Notices
from partlens_explorer.window import make_window
from support.learning import add_seats
from support.window import activate

prepare_gl()


@pytest.fixture(autouse=True)
def patient_reads(monkeypatch):
    """A small project's reads are answered at once, however busy the machine is."""
    monkeypatch.setattr("partlens_explorer.state.background.PATIENCE_SECONDS", 30)


@pytest.fixture
def seats(project):
    """The project, with 24 labelled and captioned seats of two or three segments."""
    add_seats(project)
    return project


@pytest.fixture
def document(qapp, seats):
    """The seats as a window holds them, without the window. `seats` is then another writer."""
    opened = Document(Project(seats.root, author="tester"), Notices())
    yield opened
    opened.close()


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens real windows on a project's folder, and fails the test if one leaves a thread behind."""
    windows, threads = [], set(threading.enumerate())

    def open_one(root, author="tester"):
        windows.append(make_window(Project(root, author=author), Home(tmp_path / "home")))
        windows[-1].show()
        activate(qtbot, windows[-1])
        return windows[-1]

    yield open_one
    for window in windows:
        window.close()
        window.deleteLater()
    qtbot.wait(1)
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def window(open_window, seats):
    """A window on the seats, with the first one open. `seats` is then another writer."""
    return open_window(seats.root)
