import shutil

import pytest

from partlens.photos.importing import import_photos
from partlens.project import Project
from support.photo_sets import tiny_recipe, write_benchmark


@pytest.fixture(scope="session")
def album_folder(tmp_path_factory):
    from partlens.photos.searcher import PhotoSearcher

    folder = tmp_path_factory.mktemp("album")
    with Project.create(folder / "project", author="tester") as created:
        import_photos(created, [write_benchmark(folder / "forms")])
        PhotoSearcher(created).captions_for(created.items()[0])
        return created.root


@pytest.fixture(scope="session")
def taught_folder(album_folder, tmp_path_factory):
    from partlens.photos.training import train

    with Project(shutil.copytree(album_folder, tmp_path_factory.mktemp("taught") / "project")) as copy:
        train(copy, tiny_recipe(steps=12))
        return copy.root


@pytest.fixture
def album(album_folder, tmp_path):
    """A copy of a small benchmark, indexed by zero-shot CLIP."""
    with Project(shutil.copytree(album_folder, tmp_path / "album"), author="tester") as copy:
        yield copy


@pytest.fixture
def taught(taught_folder, tmp_path):
    """The same with a trained run."""
    with Project(shutil.copytree(taught_folder, tmp_path / "taught"), author="tester") as copy:
        yield copy
