"""Jobs that are broken off by a kill, a full disk or a read-only one. tests/benchmarks/kills.py makes 200 kills."""

import random
import shutil
from functools import cache

import pytest

from support.disks import own_mounts
from support.every_kind import files_in
from support.forking import apart
from support.trials import trials, use_read_only

JOBS = [
    *(("shapes", job) for job in ("edit", "import", "build", "train", "ply", "hdf5")),
    *(("photos", job) for job in ("import", "cuhk-pedes")),
    *(("landmarks", job) for job in ("import", "masks")),
]


@pytest.fixture(scope="module")
def trials_of(tmp_path_factory):
    return cache(lambda kind: trials(kind, tmp_path_factory.mktemp(kind), warm=kind == "shapes"))


@pytest.fixture(scope="module")
def can_mount():
    if not apart(own_mounts):
        pytest.skip("This system gives a process no mounts of its own.")


@pytest.mark.parametrize(("kind", "job"), JOBS)
def test_a_kill_does_no_harm(trials_of, kind, job):
    share = random.Random(f"{kind}{job}").uniform(0.2, 0.8)
    assert any(trials_of(kind)[job].kill(share / sooner) for sooner in (1, 3, 10, 100))


def test_a_killed_window_takes_its_engine_along(trials_of):
    assert any(trials_of("shapes")["build"].kill(share, as_window=True) for share in (0.3, 0))


@pytest.mark.parametrize(("kind", "job"), JOBS)
def test_a_full_disk_is_named_and_does_no_harm(can_mount, trials_of, kind, job):
    assert "space" in trials_of(kind)[job].starve(room=8192)


@pytest.mark.parametrize("room", [60_000, 600_000])
def test_hdf5_survives_a_disk_that_fills_part_of_the_way(can_mount, trials_of, room):
    assert "space" in trials_of("shapes")["hdf5"].starve(room)


def test_a_read_only_project_can_be_searched_checked_and_exported(can_mount, trials_of, tmp_path):
    root = shutil.copytree(trials_of("shapes")["edit"].template, tmp_path / "project")
    before = files_in(root)
    assert apart(use_read_only, root, tmp_path / "out") == (12, 12, [])
    assert files_in(root) == before
