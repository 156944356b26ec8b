"""A project of each kind and format version must open whole ever after. The samples are never made again."""

import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from partlens.errors import ProjectError
from partlens.formats.images import decode
from partlens.landmarks.concepts import concept_rows, side_of
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.reconstruction import read_reconstruction
from partlens.landmarks.truth import true_mask
from partlens.project import Project
from partlens.project.conflicts import open_conflicts
from partlens.project.database import FORMAT_VERSION
from partlens.project.examples import examples_of
from partlens.project.photos import photo_bytes, photos_in
from partlens.shapes.review_decisions import count_verdicts
from support.store import ARM, BACK, LEG, SEAT, fill, label, labels, picture, point_labels

SAMPLES = Path(__file__).with_name("samples")


def opened(name, tmp_path):
    return Project(shutil.copytree(SAMPLES / name, tmp_path / name), "tester")


def samples_of(kind, first_version):
    @pytest.fixture(params=range(first_version, FORMAT_VERSION + 1))
    def fixture(request, tmp_path):
        with opened(f"format-{request.param}-{kind}", tmp_path) as project:
            assert project.kind == kind
            yield project

    return fixture


sample, album, site = samples_of("shapes", 1), samples_of("photos", 2), samples_of("landmarks", 2)


def test_each_has_todays_tables_and_together_they_fill_them(project, tmp_path):
    query = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    schema = project.database.execute(query).fetchall()
    empty = {name for kind, name, _ in schema if kind == "table"}
    for path in SAMPLES.iterdir():
        with opened(path.name, tmp_path) as each:
            assert each.database.execute(query).fetchall() == schema, "a new schema needs a new version and a migration"
            empty = {name for name in empty if not each.database.execute(f"SELECT 1 FROM {name}").fetchone()}
    assert not empty


def test_an_old_project_that_cannot_be_written_opens_unchanged(tmp_path, monkeypatch):
    root = shutil.copytree(SAMPLES / "format-1-shapes", tmp_path / "old")
    before, connect = (root / "project.sqlite").read_bytes(), sqlite3.connect

    def read_only(path, **options):
        return connect(f"{path.as_uri()}?mode=ro" if path else path, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Project(root) as old:
        assert labels(old, "b") == [SEAT, LEG, LEG, None] and photos_in(old) == []
        with pytest.raises(ProjectError, match="cannot be written"):
            label(old, "b", 0, ARM)
    assert (root / "project.sqlite").read_bytes() == before


def test_its_photos_are_whole(album):
    red, blue, lost = photos_in(album)
    assert decode(photo_bytes(album, red)).getpixel((0, 0)) == tuple(b"red") and lost.missing
    assert (red.width, red.height, red.details, blue.identity, blue.item.split) == (
        8,
        6,
        {"author": "Ö"},
        "set/1",
        "test",
    )
    assert [each.text for each in album.captions()] == ["A red coat", "A blue coat"]
    album.history.undo()
    assert (photos_in(album)[1].identity, album.captions()[1].text) == ("set/2", "rot")


def test_its_landmark_is_whole(site):
    photos, whole = photos_in(site), read_reconstruction(site, site.item("a"))
    assert whole.photos[whole.of_point(13).views].tolist() == [photos[at].item.id for at in (4, 5, 6, 7, 21)]
    assert whole.pinholes[0].tolist() == [1, 8 / 6, 0.5, 0.5] and whole.cloud.geometry_hash() == whole.item.geometry
    assert (true_mask(site, photos[0]).tolist(), photos[8].categories) == (
        [[1, 0], [0, 1]],
        ("Ulm Cathedral - Façade",),
    )
    kept = {row.word: (row.photos, side_of(row.part)) for row in concept_rows(site) if row.kept}
    assert kept == {"nave": (4, "interior"), "portal": (4, "exterior"), "evening": (4, "exterior")}
    assert [photo_labels(site)[photos[at].item.id].single for at in (1, 8)] == ["landmark/nave", "landmark/portal"]
    assert np.flatnonzero(site.point_parts(whole.item, site.parts()) >= 0).tolist() == [1, 4]
    site.history.undo()
    assert photo_labels(site)[photos[8].item.id].single == "landmark/facade"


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
