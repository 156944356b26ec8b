import os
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
