import json

import h5py
import nrrd
import numpy as np
import pytest

from partlens.exchange.importing import ImportOptions, import_sources
from support.files import THREE, blob, box_chair, part_names, write, write_shapenetpart

TREE = {"id": 0, "name": "chair", "children": [
    {"id": 1, "name": "chair_head", "children": [{"id": 11, "name": "headrest"}]},
    {"id": 2, "name": "chair_base", "children": [
        {"id": 3, "name": "regular_leg_base", "children": [{"id": 12, "name": "leg"}, {"id": 13, "name": "runner"}]},
    ]},
]}  # fmt: skip


def write_h5(path, **arrays):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.update(arrays)
    return path


def test_shapenetpart_with_splits_and_the_captions_in_its_folder(project, tmp_path):
    shapes = {name: (blob(seed, 4), np.arange(4)) for seed, name in enumerate("abc")}
    root = write_shapenetpart(tmp_path / "set", shapes, {"train": ["a", "a", "b", "gone"], "test": ["b"]})
    write(root / "captions.csv", "id,modelId,description\n1,a,a tall chair\n2,gone,a lost chair\n")
    report = import_sources(project, [root])
    assert [(item.name, item.category, item.split) for item in project.items()] == [
        *(("a", "chair", "train"), ("b", "chair", "test"), ("c", "chair", None))
    ]
    assert part_names(project, "a") == ["back", "seat", "leg", "arm"]
    assert np.array_equal(project.cloud(project.item("c")).points, shapes["c"][0])
    assert [caption.text for caption in project.captions()] == ["a tall chair"]
    assert "'gone'" in report.summary()
    assert "b: It is listed under train and test" in report.summary()


def test_a_data_set_that_faces_along_x_is_turned_as_a_whole(project, tmp_path):
    chairs = {str(seed): box_chair(seed) for seed in range(3)}
    turned = {name: (points[:, [2, 1, 0]], labels) for name, (points, labels) in chairs.items()}
    import_sources(project, [write_shapenetpart(tmp_path / "set", turned)])
    for item in project.items():
        upright = project.cloud(item).upright(item.orientation)
        assert upright[chairs[item.name][1] == 0, 2].max() < -0.1


def test_the_older_layout_numbers_from_one_and_refuses_short_labels(project, tmp_path):
    folder = tmp_path / "set" / "04379243"
    for name, labels in (("good", "1\n2\n2\n"), ("short", "1\n2\n")):
        write(folder / "points" / f"{name}.pts", "0 0 0\n1 0 0\n0 1 0\n")
        write(folder / "points_label" / f"{name}.seg", labels)
    [refusal] = import_sources(project, [tmp_path / "set"]).refused
    assert part_names(project, "good") == ["top", "leg", "leg"]
    assert all(word in refusal.reason for word in ("short.pts", "3 points", "short.seg", "2 labels"))


def test_the_category_list_cannot_lead_out_of_the_folder(project, tmp_path):
    write(tmp_path / "private" / "a.txt", "0 0 0 0 1 0 12\n")
    write(tmp_path / "set" / "synsetoffset2category.txt", "Chair\t../private\nTable\t04379243\n")
    (tmp_path / "set" / "04379243").symlink_to(tmp_path / "private")
    report = import_sources(project, [tmp_path / "set"])
    assert report.failed
    assert not project.items()


@pytest.mark.parametrize(
    ("level", "category", "expected"),
    [
        (1, "chair", ["back", "leg", "leg"]),
        (
            2,
            "chair-2",
            ["chair_head/headrest", "chair_base/regular_leg_base/leg", "chair_base/regular_leg_base/runner"],
        ),
    ],
)
def test_partnet_folds_its_leaves_to_a_level(project, tmp_path, level, category, expected):
    folder = tmp_path / "set" / "179"
    write(folder / "result.json", json.dumps([TREE]))
    write(folder / "meta.json", '{"model_id": "abc", "model_cat": "Chair"}')
    write(folder / "point_sample" / "pts-10000.txt", "0 0 0\n1 0 0\n0 1 0\n")
    write(folder / "point_sample" / "label-10000.txt", "11\n12\n13\n")
    write(folder / "point_sample" / "sample-points-all-label-10000.txt", "13\n13\n13\n")
    write(tmp_path / "set" / "stats" / "Chair.val.json", '[{"anno_id": "179"}]')
    write(tmp_path / "set" / "captions.csv", "modelId,description\nabc,a rocker\n")
    import_sources(project, [tmp_path / "set"], ImportOptions(level=level))
    [item] = project.items()
    assert (item.name, item.category, item.split, part_names(project, "179")) == ("179", category, "val", expected)
    assert project.point_segments(item).tolist() == [11, 12, 13]
    assert project.captions(item)[0].text == "a rocker"


def test_shapenetpart_hdf5(project, tmp_path):
    data = np.float32([blob(seed, 3) for seed in range(130)])
    arrays = {"data": data, "label": [[4]] * 129 + [[15]], "pid": [[12, 13, 15]] * 129 + [[47, 48, 48]]}
    import_sources(project, [write_h5(tmp_path / "ply_data_val0.h5", **arrays)])
    assert part_names(project, "ply_data_val0_0") == ["back", "seat", "arm"]
    assert part_names(project, "ply_data_val0_129") == ["top", "leg", "leg"]
    assert np.array_equal(project.cloud(project.item("ply_data_val0_129")).points, data[129])
    assert len(project.items("val")) == 130
    assert import_sources(project, [tmp_path / "ply_data_val0.h5"]).already_there == 130


def test_partnet_semantic_hdf5_takes_names_from_the_level_list(project, tmp_path):
    arrays = {"data": [blob(0, 4)], "data_num": [3], "label_seg": [[2, 0, 1, 1]]}
    write_h5(tmp_path / "set" / "Table-1" / "test-00.h5", **arrays)
    lines = "30 table/regular_table/tabletop subcomponents\n38 table/regular_table/table_base subtypes\n"
    write(tmp_path / "lists" / "Table-level-1.txt", lines)
    import_sources(project, [tmp_path / "set", tmp_path / "lists"])
    assert part_names(project, "test-00_0") == ["leg", None, "top"]


def test_partnet_instance_hdf5(project, tmp_path):
    arrays = {"pts": [THREE], "rgb": np.full((1, 3, 3), 7, np.uint8), "label": [[11, 12, 99]]}
    path = write_h5(tmp_path / "Chair" / "train-00.h5", **arrays)
    nodes = {
        "chair": [11, 12, 99],
        "chair/chair_base/star_leg_base": [12],
        "chair/chair_base": [12],
        "chair/chair_arm": [11],
    }
    record = {"anno_id": "42", "ins_seg": [{"part_name": name, "leaf_id_list": ids} for name, ids in nodes.items()]}
    write(path.with_suffix(".json"), json.dumps([record]))
    import_sources(project, [path])
    assert part_names(project, "42") == ["arm", "base", None]
    assert (project.cloud(project.item("42")).colours == 7).all()


def test_hdf5_links_to_other_files_are_not_followed(project, tmp_path):
    private = write_h5(tmp_path / "private.h5", data=[THREE])
    report = import_sources(project, [write_h5(tmp_path / "set" / "a.h5", data=h5py.ExternalLink(private, "data"))])
    assert "not followed" in report.refused[0].reason


def test_text2shape_takes_categories_from_its_captions(project, tmp_path):
    write(tmp_path / "set" / "c.csv", "id,modelId,description,category,topLevelSynsetId\n1,abc,round,Table,4379243\n")
    nrrd.write(str(tmp_path / "set" / "abc.nrrd"), np.full((4, 3, 3, 3), 255, np.uint8))
    assert import_sources(project, [tmp_path / "set"]).captions == 1
    assert (project.item("abc").category, project.item("abc").points) == ("table", 27)


def test_tables_that_are_read_ahead_keep_their_names_beside_odd_ones(project, tmp_path):
    shapes = {f"{number:02}": (blob(number, 5 + number), np.arange(5 + number) % 4) for number in range(40)}
    folder = write_shapenetpart(tmp_path / "set", shapes) / "03001627"
    write(folder / "20.txt", (folder / "20.txt").read_text().replace("\n", "\r\n"))
    write(folder / "39.txt", "")
    assert [each.source for each in import_sources(project, [tmp_path / "set"]).refused] == [str(folder / "39.txt")]
    assert len(project.items()) == 39
    assert all(np.array_equal(project.cloud(item).points, shapes[item.name][0]) for item in project.items())
