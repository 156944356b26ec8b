import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from partlens.project import Project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", author="tester") as created:
        yield created


@pytest.fixture(scope="session")
def real_data():
    """The folder of real test data, which is not part of the repository."""
    if not os.environ.get("PARTLENS_TEST_DATA"):
        pytest.skip("PARTLENS_TEST_DATA is not set")
    return Path(os.environ["PARTLENS_TEST_DATA"])


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory):
    from partlens.training.recipes import load_recipe
    from partlens.training.shapes import train
    from support.learning import add_seats

    with Project.create(tmp_path_factory.mktemp("trained") / "project", author="tester") as created:
        add_seats(created)
        train(created, load_recipe("quick", {"steps": 100, "points": 128, "validations": 1, "captions": 2}))
        return created.root


@pytest.fixture
def trained(trained_folder, tmp_path):
    """A copy of a small project with a model that has learned it, on real CLIP."""
    with Project(shutil.copytree(trained_folder, tmp_path / "trained"), author="tester") as copy:
        yield copy


@pytest.fixture(scope="session")
def walls_folder(tmp_path_factory):
    from partlens.landmarks.concepts import add_concepts
    from partlens.landmarks.training import train
    from support.walls import NAMES, QUICK, add_wall

    with Project.create(tmp_path_factory.mktemp("walls") / "project", "landmarks", author="tester") as created:
        add_wall(created, "seen", 0, ("train", "train", "val"))
        add_wall(created, "unseen", 1, ("test",))
        add_concepts(created, NAMES)
        train(created, QUICK)
        return created.root


@pytest.fixture
def walls(walls_folder, tmp_path):
    """A copy of a project with the landmarks "seen" and "unseen", and a run that has learned their three concepts."""
    with Project(shutil.copytree(walls_folder, tmp_path / "walls"), author="tester") as copy:
        yield copy
