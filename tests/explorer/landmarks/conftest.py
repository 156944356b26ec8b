import shutil

import pytest
from PySide6.QtWidgets import QApplication

from partlens.demo.cathedrals import NOUNS, add_cathedrals
from partlens.landmarks.concepts import add_concepts
from partlens.landmarks.mining import mine
from partlens.landmarks.truth import MASK_CONCEPTS
from partlens.project import Project


@pytest.fixture(scope="session")
def cathedrals_folder(tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("cathedrals") / "project", author="tester") as created:
        add_cathedrals(created, 2, photos_each=3)
        add_concepts(created, MASK_CONCEPTS)
        mine(created, nouns=NOUNS)
        return created.root


@pytest.fixture
def cathedrals(cathedrals_folder, tmp_path):
    """Two of them, each with an exterior and an interior, and the ten concepts in the order of MASK_CONCEPTS."""
    with Project(shutil.copytree(cathedrals_folder, tmp_path / "cathedrals"), author="tester") as copy:
        yield copy


@pytest.fixture
def window(open_window, cathedrals):
    """On the first exterior. `cathedrals` is then another writer."""
    opened = open_window(cathedrals.root)
    QApplication.processEvents()
    return opened


@pytest.fixture
def site(window):
    return window.stage.tour.site
