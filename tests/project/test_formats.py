"""A project of each format version must open whole ever after. The samples are never made again."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from partlens.project import Project
from partlens.project.conflicts import open_conflicts
from partlens.project.database import FORMAT_VERSION
from partlens.project.examples import examples_of
from partlens.shapes.review_decisions import count_verdicts
from support.store import ARM, BACK, LEG, SEAT, fill, labels, picture, point_labels

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def sample(request, tmp_path):
    with Project(shutil.copytree(SAMPLES / f"format-{request.param}", tmp_path / "sample"), "tester") as opened:
        yield opened


def test_it_has_todays_tables_and_something_in_each(sample, project):
    query = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    schema = sample.database.execute(query).fetchall()
    assert schema == project.database.execute(query).fetchall(), "a new schema needs a new version and a migration"
    tables = [name for kind, name, _ in schema if kind == "table"]
    assert [name for name in tables if not sample.database.execute(f"SELECT 1 FROM {name}").fetchone()] == []


def test_its_arrays_and_items_are_whole(sample):
    scan, a = sample.item("façade"), sample.item("a")
    cloud, steps = sample.cloud(scan, with_fields=True), np.arange(12)
    assert np.array_equal(cloud.points[:, 1], 5400000.01 + steps) and cloud.geometry_hash() == scan.geometry
    assert np.array_equal(cloud.colours[:, 2], 3 * steps) and np.array_equal(cloud.fields["intensity/raw"], steps)
    assert sample.mesh(scan).faces.tolist() == [[0, 1, 2]]
    assert (scan.up, scan.turns, scan.split, scan.removed, sample.segments(scan)[3].name) == ("z", 1, "val", 1, "Wing")
    assert (a.note, a.unsure) == ("two\nlines", 1)
    assert [(each.text, each.model) for each in sample.captions()] == [
        *(("a rewritten caption", None), ("a chair", None), ("a generated caption", "rules"))
    ]


def test_its_labels_taxonomy_and_review_are_whole(sample):
    assert [part for part, _ in point_labels(sample, "a")][:6] == [BACK, LEG, BACK, SEAT, LEG, SEAT]
    assert (labels(sample, "b"), labels(sample, "façade")) == ([SEAT, LEG, LEG, None], [BACK, SEAT, ARM, None])
    assert sample.segments(sample.item("b"))[3][3:] == (ARM, "suggested", 0.75)
    assert [part.name for part in sample.parts()] == ["backrest", "seat", "leg", "arm", "footrest"]
    assert (sample.parts()[0].colour, sample.parts()[4].guideline) == ("#123456", "For the feet.")
    assert [(each.segment, each.theirs["part"], each.author) for each in open_conflicts(sample.database)] == [
        (0, ARM, "alice")
    ]
    assert count_verdicts(sample) == {"accepted": 1, "skipped": 1}
    assert (sample.history.entries()[1].author, sample.history.entries()[1].merged_by) == ("alice", "tester")


def test_its_history_plays_both_ways(sample, project):
    saved = picture(sample)
    sample.history.redo()
    assert point_labels(sample, "b")[9] == ("chair/footrest", "confirmed")
    undone = [sample.history.undo().summary for _ in range(3)]
    assert (undone[2], examples_of(sample, ARM, 1)) == ("Annotate", [(3, {2})])
    while sample.history.undo():
        pass
    fill(project)
    assert picture(sample)[0]["a"] == picture(project)[0]["a"]
    for _ in range(6):
        sample.history.redo()
    assert picture(sample) == saved
