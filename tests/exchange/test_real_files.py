import re

import numpy as np
import pytest
from plyfile import PlyData

from partlens.exchange.exporting import export
from partlens.exchange.importing import ImportOptions, import_sources
from partlens.formats.partnet import fold
from support.files import THREE, part_names


@pytest.mark.parametrize(
    ("folder", "shapes"), [("formats", 31), ("meshes", 36), ("partnet", 2), ("shapenetpart", 4), ("text2shape", 11)]
)
def test_every_file_opens_once(project, real_data, folder, shapes):
    options = ImportOptions(mesh_points=1000)
    first, second = (import_sources(project, [real_data / folder], options) for _ in range(2))
    assert (first.imported, first.refused) == (shapes, [])
    assert (second.imported, second.updated, second.captions) == (0, 0, 0)


def test_quirks(project, real_data, tmp_path):
    report = import_sources(project, [real_data / "quirks"])
    assert sorted(re.split(r"[/\\]", each.source)[-1] for each in report.refused) == [
        "huge-count.ply",
        "one.pts",
        "truncated.ply",
    ]
    for name in ("crlf-header", "decimal-comma", "packed-colour-f", "packed-colour-u"):
        cloud = project.cloud(project.item(name))
        assert np.array_equal(cloud.points, THREE)
        assert "colour" not in name or (cloud.colours == [200, 100, 50]).all()
    assert (project.item("a_000").points, project.item("b_000").points) == (3, 4)
    assert project.cloud(project.item("nan-row")).valid.sum() == 2

    export(project, tmp_path / "out", "ply")
    out = {path.stem: PlyData.read(path)["vertex"] for path in (tmp_path / "out").iterdir()}
    assert out["map-coordinates"]["y"].tolist() == [5400000.01, 5400000.02, 5400000.03]
    assert out["nan-row"]["label"].tolist() == [0, 1, 2]
    assert out["extra-fields"]["label"].tolist() == [0, 2, 2]
    assert out["extra-fields"]["scalar_Intensity"].tolist() == [0.25, 0.5, 0.75]


def test_partnets_chair_and_cabinet(project, real_data):
    import_sources(project, [real_data / "partnet"])
    assert set(part_names(project, "179")) == {"back", "seat", "arm", "base"}
    assert set(part_names(project, "45940")) == {"cabinet_frame", "cabinet_base", "shelf", "cabinet_door", "drawer"}


@pytest.mark.parametrize("category", ["Chair", "Table"])
def test_folding_agrees_with_partnets_own_second_level(real_data, category):
    def paths(level):
        path = real_data / "partnet-hierarchies" / "after_merging_label_ids" / f"{category}-level-{level}.txt"
        return [line.split()[1] for line in path.read_text().splitlines()]

    assert {fold(path, 2) for path in paths(3)} == {path.partition("/")[2] for path in paths(2)}


def test_named_groups_are_all_suggested(project, real_data):
    import_sources(project, [real_data / "meshes" / "named-parts"], ImportOptions(mesh_points=1000))
    for item in project.items():
        for segment in project.segments(item):
            assert segment.part == "chair/" + re.match("back|seat|leg|arm", segment.name.lower())[0], segment.name
