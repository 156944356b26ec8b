import pytest

from partlens_explorer.state.background import Background
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.scene import Scene


@pytest.fixture
def scene(document):
    opened = Scene(document)
    opened.open("train-red-chair")
    return opened


@pytest.fixture
def background(document):
    reader = Background(document)
    yield reader
    reader.close()


@pytest.fixture
def jobs(document):
    runner = Jobs(document)
    yield runner
    runner.close()


@pytest.fixture
def warnings(document):
    shown = []
    document.notices.warned.connect(shown.append)
    return shown
