import csv
import json

import h5py
import numpy as np
import pytest
from plyfile import PlyData

from partlens.cloud import Cloud, Orientation
from partlens.errors import Cancelled, InputError
from partlens.exchange.exporting import FORMATS, FileInTheWay, export
from partlens.exchange.importing import ImportOptions, import_sources
from partlens.project import NewItem, Project, Suggestion
from partlens.project.taxonomy import built_in_parts, new_part
from partlens.shapes.build import build
from support.files import THREE, blob, box_chair, part_names, write, write_cloud


@pytest.fixture
def filled(project):
    """Every kind of thing that an export has to keep."""
    project.add_parts([*built_in_parts("chair"), new_part("floor lamp", "abat-jour é", [])])
    points, parts = box_chair(count=300)
    far = points + np.array([500_000, 5_400_000, 0])
    far[7] = np.nan
    fields = {
        "heat / °C": np.linspace(0, 1, 300),
        "label": np.full(300, 0.5, np.float32),
        "feature": np.arange(600, dtype=np.int16).reshape(-1, 2),
    }
    chair = Cloud(far, np.random.default_rng(0).integers(0, 256, (300, 3), np.uint8), fields)
    labels, segment_names = {0: "chair/back", 10: "chair/base"}, {0: 'the "back"\n', 5: "label 7"}
    items = project.add_items(
        [
            NewItem("=chair", "chair", chair, parts * 5, labels, segment_names, [("=tall, é", None)], split="test"),
            NewItem(
                "lamp", "floor lamp", Cloud(np.float32(blob(1, 3))), np.int32([0, 1, 2]), {0: "floor lamp/abat-jour é"}
            ),
            NewItem("removed", "chair", Cloud(THREE), np.zeros(3, np.int32)),
        ]
    )
    project.suggest([Suggestion(items[1].id, 1, "floor lamp/abat-jour é", 0.7, "test")])
    project.add_captions([(items[1], "by a model", "a model")])
    with project.edit("Changes") as edit:
        edit.label_points(items[0], np.arange(4), "chair/arm")
        edit.set_orientation(items[1], Orientation("z", 3))
        edit.set_removed(items[2], True)
    return project


def contents(project):
    found = {}
    for item in project.items():
        cloud = project.cloud(item, with_fields=True)
        arrays = {"points": cloud.points, "colours": cloud.colours, "ids": project.point_segments(item), **cloud.fields}
        found[item.name] = (
            (item.category, item.split, item.orientation),
            {name: (each.dtype, each.shape, each.tobytes()) for name, each in arrays.items() if each is not None},
            [(each.id, each.part, each.status == "suggested") for each in project.segments(item)],
            [(each.text, each.model) for each in project.captions(item)],
        )
    return found


@pytest.mark.parametrize(
    ("format", "out"), [("ply", "out"), ("shapenetpart", "out"), ("hdf5", "out.h5"), ("hdf5", "out")]
)
def test_export_then_import_gives_the_same(filled, tmp_path, format, out):
    report = export(filled, tmp_path / out, format)
    assert (report.items, report.suggested) == (2, 1)
    with Project.create(tmp_path / "second") as second:
        assert import_sources(second, [tmp_path / out]).refused == []
        assert contents(second) == contents(filled)
        names = {each.id: each.name for each in second.segments(second.item("=chair"))}
        assert (names[0], names[5]) == ('the "back"\n', "label 7")


@pytest.mark.parametrize("parts", [[], ["leg"], ["arm", "", "back", "wheel"]])
def test_label_numbers_go_out_as_they_came_in(project, tmp_path, parts):
    path = write_cloud(tmp_path / "a.ply", blob(0, 5), label=[3, 0, 2, 1, -1])
    import_sources(project, [path], ImportOptions("chair", parts))
    export(project, tmp_path / "out", "ply")
    assert PlyData.read(tmp_path / "out" / "a.ply")["vertex"]["label"].tolist() == [3, 0, 2, 1, -1]
    with Project.create(tmp_path / "second") as second:
        import_sources(second, [tmp_path / "out"])
        assert part_names(second, "a") == part_names(project, "a")


def test_shapenetpart_is_what_other_readers_expect_and_an_edited_file_counts(filled, tmp_path):
    export(filled, tmp_path / "out", "shapenetpart")
    path = tmp_path / "out" / "03001627" / "=chair.txt"
    table = np.loadtxt(path)
    numbers = {"back": 12, "base": 14, "arm": 15, None: -1}
    assert np.array_equal(table[:, :3], filled.cloud(filled.item("=chair")).points, equal_nan=True)
    assert table[:, 6].tolist() == [numbers[name] for name in part_names(filled, "=chair")]
    test_list = tmp_path / "out" / "train_test_split" / "shuffled_test_file_list.json"
    assert json.loads(test_list.read_text()) == ["shape_data/03001627/=chair"]
    table[:, 6] = 13
    np.savetxt(path, table)
    with Project.create(tmp_path / "second") as second:
        import_sources(second, [tmp_path / "out"])
        assert set(part_names(second, "=chair")) == {"seat"}


@pytest.mark.parametrize("suggestions", [True, False])
def test_the_segments_table_says_what_is_only_suggested(filled, tmp_path, suggestions):
    export(filled, tmp_path / "s.csv", "segments", suggestions=suggestions)
    rows = list(csv.reader((tmp_path / "s.csv").read_text("utf-8").splitlines()))
    assert rows[:2] == [["item", "segment", "part", "status", "split"], ["'=chair", "0", "back", "imported", "test"]]
    assert rows[-2] == (["lamp", "1", "abat-jour é", "suggested", ""] if suggestions else ["lamp", "1", "", "", ""])


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_is_overwritten_unasked(filled, tmp_path, format):
    export(filled, tmp_path / "out", format)
    with pytest.raises(FileInTheWay):
        export(filled, tmp_path / "out", format)
    assert export(filled, tmp_path / "out", format, overwrite=True).items == 2


@pytest.mark.parametrize("format", ["ply", "shapenetpart", "hdf5"])
def test_a_cancelled_export_leaves_nothing(filled, tmp_path, format):
    def cancel(update):
        if update.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(filled, tmp_path / "exports" / "out", format, progress=cancel)
    assert list((tmp_path / "exports").iterdir()) == []


def test_other_files_and_the_project_itself_are_safe(filled, tmp_path):
    mine = write(tmp_path / "out" / "notes.txt", "mine")
    filled.add_items([NewItem(name, "chair", Cloud(THREE), np.zeros(3, np.int32)) for name in ("../up", "LAMP")])
    export(filled, tmp_path / "out", "ply", overwrite=True)
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"=chair.ply", "lamp.ply", "_._up.ply", "LAMP_2.ply", "captions.csv", mine.name}
    with pytest.raises(InputError, match="project itself"):
        export(filled, filled.root / "project.sqlite", "segments", overwrite=True)


def test_the_data_set_links_points_pixels_and_words(project, tmp_path):
    from torch.utils.data import DataLoader

    from partlens.exchange.dataset import LinkedDataset

    for seed, count in enumerate((1500, 900)):
        points, labels = box_chair(seed, count)
        write_cloud(tmp_path / "in" / f"{seed}.ply", points * 1000, label=labels)
    import_sources(project, [tmp_path / "in"], ImportOptions("chair", ["back", "seat", "leg"]))
    assert "Without a description: 2" in export(project, tmp_path / "early.h5", "hdf5").summary()
    build(project)
    assert export(project, tmp_path / "set.h5", "hdf5").notes == []

    with h5py.File(tmp_path / "set.h5") as file:
        front = file["items/0/view_labels"][0]
        assert file["items/0/views"][0][front == -2].mean() > 250
    rows = [np.nonzero(front == label)[0].mean() for label in range(3)]
    assert rows == sorted(rows)  # the back is above the seat, and that above the legs
    data = LinkedDataset(tmp_path / "set.h5", points=1024)
    described = {part["name"]: part["label"] for part in data.record(0)["description"]["parts"]}
    assert described == {"back": 0, "seat": 1, "leg": 2}
    [batch] = DataLoader(data, batch_size=2)
    assert (batch["points"].shape, batch["views"].shape) == ((2, 1024, 3), (2, 3, 3, 224, 224))
    assert batch["points"][batch["labels"] == 2][:, 1].max() < batch["points"][batch["labels"] == 0][:, 1].min()
    assert all(batch["caption"])
    assert len(LinkedDataset(tmp_path / "set.h5", "test")) == 0
