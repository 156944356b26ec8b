import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Cloud
from partlens.errors import Cancelled
from partlens.exchange import importing
from partlens.exchange.categories import part_named_by
from partlens.exchange.importing import ImportOptions, import_sources
from partlens.exchange.preview import preview_sources
from partlens.exchange.segments import settle_segments
from partlens.formats.shape import Shape
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.mapping import map_parts
from support.files import THREE, blob, box_chair, part_names, write, write_cloud, write_shapenetpart
from support.furniture import SEAT, SOLID_BACK, legs

CHAIR = ImportOptions("chair", ["back", "seat", "leg", "arm"])


def names(project):
    return [item.name for item in project.items()]


def test_a_bad_file_is_refused_by_name_and_the_others_go_in(project, tmp_path):
    folder = tmp_path / "in"
    good = write_cloud(folder / "good.ply", THREE, label=[0, 1, 9])
    write(folder / "bad.ply", good.read_bytes()[:-5])
    write(folder / "LICENSE.txt", "Version 2, 3 June 2007\n")
    write(folder / "._good.ply", "left by macOS")
    write(folder / "other.fbx", "")
    report = import_sources(project, [folder, tmp_path / "typo.ply", good], CHAIR)
    assert sorted(each.source for each in report.refused) == [
        str(path) for path in (folder / "bad.ply", folder / "other.fbx", tmp_path / "typo.ply")
    ]
    assert (names(project), report.failed) == (["good"], False)
    assert part_names(project, "good") == ["back", "seat", None]
    assert project.segments(project.item("good"))[2].name == "label 9"


@given(st.lists(st.tuples(st.sampled_from([-3, 0, 1, 2**31 - 1]), st.integers(-1, 2)), min_size=1))
def test_every_point_keeps_its_label_and_each_segment_has_one(rows):
    segments, labels = np.array(rows, np.int32).T.copy()
    parts = {0: "back", 1: "seat", 2: "leg"}
    settled = settle_segments(Shape(Cloud(blob(0, len(rows))), segments, labels, parts))
    assert [settled.segment_parts.get(each) for each in settled.segments] == [parts.get(each) for each in labels]
    assert len(set(settled.segments)) == len(set(rows))
    assert np.array_equal(settled.cloud.fields.get("source_segment", settled.segments), segments)
    for segment in set(segments):
        commonest = np.unique(labels[segments == segment], return_counts=True)[1].max()
        assert (settled.segments == segment).sum() == commonest


def test_clashing_names_get_their_folder_and_a_repeat_adds_nothing(project, tmp_path):
    for seed, path in enumerate(["a/000.ply", "b/000.ply", "b/Solo.ply"]):
        write_cloud(tmp_path / "in" / path, blob(seed), segment=[0] * 60)
    np.save(tmp_path / "in" / "b" / "000.npy", blob(5))
    import_sources(project, [tmp_path / "in"])
    assert names(project) == ["a_000", "b_000_npy", "b_000_ply", "Solo"]

    (tmp_path / "in").rename(tmp_path / "moved")
    report = import_sources(project, [tmp_path / "moved"])
    assert (report.imported, report.already_there, report.notes, project.history.entries()) == (0, 4, [], [])

    write_cloud(tmp_path / "c" / "solo.ply", blob(7))
    write_cloud(tmp_path / "c" / "copy.ply", blob(0))
    report = import_sources(project, [tmp_path / "c"])
    assert names(project)[4:] == ["copy", "c_solo"]
    assert [(each.item, each.of) for each in report.duplicates] == [("copy", "a_000")]


def test_a_repeat_brings_labels_but_never_overwrites_a_confirmed_one(project, tmp_path):
    path = write_cloud(tmp_path / "a.ply", blob(0, 6), segment=[0, 0, 1, 1, 1, 2])
    import_sources(project, [path])
    with project.edit("Categorise") as edit:
        edit.set_category(project.item("a"), "chair")
        edit.label(project.item("a"), [0], "chair/arm")
    write_cloud(path, blob(0, 6), label=[0, 0, 1, 1, 2, 2])
    write(tmp_path / "c.csv", "file,text\nA.ply,a stool\n")
    report = import_sources(project, [path, tmp_path / "c.csv"], CHAIR)
    assert part_names(project, "a") == ["arm", "arm", "seat", "seat", "leg", "leg"]
    assert [each.status for each in project.segments(project.item("a"))] == ["confirmed"] + ["imported"] * 3
    assert (report.imported, report.updated, report.captions) == (0, 1, 1)
    assert "confirmed ones were kept" in report.summary()
    project.history.undo()
    assert part_names(project, "a") == ["arm", "arm", None, None, None, None]


def test_a_repeat_can_name_the_category_and_the_parts(project, tmp_path):
    path = write_cloud(tmp_path / "a.ply", THREE, label=[0, 1, 2])
    import_sources(project, [path])
    assert (project.item("a").category, project.parts()) == ("object", [])
    import_sources(project, [path], CHAIR)
    assert part_names(project, "a") == ["back", "seat", "leg"]
    assert "kept that category" in import_sources(project, [path], ImportOptions("table")).summary()


def test_a_repeat_fills_in_a_split_and_reports_another(project, tmp_path):
    shapes = {"a": (THREE, np.arange(3))}
    import_sources(project, [write_shapenetpart(tmp_path / "set", shapes)])
    import_sources(project, [write_shapenetpart(tmp_path / "set", shapes, {"val": ["a"]})])
    report = import_sources(project, [write_shapenetpart(tmp_path / "other", shapes, {"test": ["a"]})])
    assert project.item("a").split == "val"
    assert "another split" in report.summary()


@pytest.mark.parametrize(
    ("path", "category"),
    [
        ("Tables/oak/a.ply", "table"),
        ("x/SwivelChair02.ply", "chair"),
        ("x/table_lamp.ply", "lamp"),
        ("mugs/a.ply", "mug"),
    ],
)
def test_the_category_comes_from_names_and_then_from_the_project(project, tmp_path, path, category):
    import_sources(project, [write_cloud(tmp_path / "0" / "0" / path, THREE)])
    import_sources(project, [write_cloud(tmp_path / "0" / "0" / "0" / "b.ply", blob(0))])
    assert [item.category for item in project.items()] == [category] * 2


def test_a_taxonomy_file_makes_a_category_and_can_be_edited(project, tmp_path):
    text = 'category = "Lamp"\n[[parts]]\nname = "shade"\naliases = ["cover"]\n'
    taxonomy = write(tmp_path / "lamp.toml", text)
    path = write_cloud(tmp_path / "a.ply", THREE, label=[0, 1, 1])
    import_sources(project, [path], ImportOptions(parts=["Cover", "pole"], taxonomy=taxonomy))
    assert (project.item("a").category, part_names(project, "a")) == ("lamp", ["shade", "pole", "pole"])
    write(taxonomy, text + 'colour = "#123456"\n[[parts]]\nname = "bulb"\n')
    import_sources(project, [], ImportOptions(taxonomy=taxonomy))
    assert [part.name for part in project.parts("lamp")] == ["shade", "bulb", "pole"]
    assert project.parts("lamp")[0].colour == "#123456"


@pytest.mark.parametrize(
    ("group", "part"),
    [
        *[("Seat", "seat"), ("SeatbarLeft", "seat"), ("ArmrestLeftExt", "arm"), ("Legs_Cube.001", "leg")],
        *[
            ("BackLeftLeg", "leg"),
            ("back_LeftBar", "back"),
            ("seat_back", None),
            ("Armchair", None),
            ("background", None),
        ],
    ],
)
def test_group_names_that_plainly_name_a_part(group, part):
    found = part_named_by(group, built_in_parts("chair"))
    assert (found and found.name) == part


def test_a_named_group_is_a_suggestion_and_the_mesh_is_kept(project, tmp_path):
    path = write(tmp_path / "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ng Seat\nf 1 2 3\ng Cube\nf 1 2 4\n")
    import_sources(project, [path], ImportOptions("chair", mesh_points=100))
    item = project.item("a")
    assert [(each.name, each.part, each.status) for each in project.segments(item)] == [
        *(("Seat", "chair/seat", "suggested"), ("Cube", None, None))
    ]
    assert project.mesh(item).faces.tolist() == [[0, 1, 2], [0, 1, 3]]


def test_touching_pieces_of_a_mesh_stay_apart(project, tmp_path):
    boxes = [trimesh.creation.box().apply_translation([1.001 * place, 0, 0]) for place in range(4)]
    trimesh.util.concatenate(boxes).export(tmp_path / "a.stl")
    import_sources(project, [tmp_path / "a.stl"], ImportOptions(mesh_points=800))
    assert [each.size for each in project.segments(project.item("a"))] == pytest.approx([200] * 4, abs=2)


@pytest.mark.parametrize("up", [None, "z"])
def test_a_bare_z_up_scan_in_millimetres_stands_upright_in_segments(project, tmp_path, up):
    points, labels = box_chair()
    scan = points[:, [0, 2, 1]] * [1000, -1000, 1000] + 5_400_000
    import_sources(project, [write_cloud(tmp_path / "a.ply", scan)], ImportOptions("chair", up=up))
    item = project.item("a")
    cloud, segments = project.cloud(item), project.point_segments(item)
    assert np.array_equal(cloud.points, scan)
    assert np.corrcoef(cloud.upright(item.orientation).ravel(), (points - points.mean(axis=0)).ravel())[0, 1] > 0.95
    assert sum(np.bincount(labels[segments == each]).max() for each in set(segments)) > 0.85 * len(points)


def test_a_resampled_shape_in_another_split_is_reported(project, tmp_path):
    again, labels = box_chair(1)
    shapes = {
        "a": box_chair(0),
        "again": (again * 3 + 1, labels),
        "lower": box_chair(2, height=0.35),
        "b": box_chair(3),
    }
    splits = {"train": ["a", "b"], "test": ["again", "lower"]}
    report = import_sources(project, [write_shapenetpart(tmp_path / "set", shapes, splits)])
    assert sorted((pair.item, pair.of) for pair in report.near_duplicates) == [("again", "a"), ("again", "b")]


def test_a_cancelled_import_carries_on(project, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH_SHAPES", 2)
    for seed in range(5):
        write_cloud(tmp_path / "in" / f"{seed}.ply", blob(seed, 3), label=[0, 1, 2])

    def cancel(update):
        if update.done == 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        import_sources(project, [tmp_path / "in"], CHAIR, cancel)
    report = import_sources(project, [tmp_path / "in"], CHAIR)
    assert (report.already_there, names(project)) == (2, list("01234"))


def test_the_preview_counts_everything_and_reads_a_few(tmp_path):
    points, labels = box_chair(count=5000)
    for number in range(20):
        write_cloud(tmp_path / "chairs" / f"{number}.ply", points * 1000, label=labels)
    write(tmp_path / "chairs" / "captions.json", '{"1": "plain"}')
    preview = preview_sources([tmp_path / "chairs"], ImportOptions(parts=["back"]))
    assert (preview.items, preview.layouts, preview.categories) == (20, {"PLY": 20}, {"chair": 20})
    assert (len(preview.captions), len(preview.samples), preview.unnamed_labels) == (1, 6, [1, 2])
    assert preview.samples[0].points.shape == (4096, 3)
    assert np.abs(preview.samples[0].points).max() < 0.5


def test_a_cut_group_remembers_where_it_came_from_and_a_repeat_adds_nothing(project, tmp_path):
    def solids(boxes):
        return trimesh.util.concatenate([trimesh.creation.box(bounds=corners) for _, corners in boxes])

    trimesh.Scene({"plywood": solids(SEAT + SOLID_BACK), "steel": solids(legs())}).export(tmp_path / "chair.obj")
    import_sources(project, [tmp_path / "chair.obj"])
    map_parts(project)
    item = project.item("chair")
    found = {(segment.name, segment.part) for segment in project.segments(item)}
    assert found == {("plywood", "chair/seat"), ("plywood", "chair/back"), ("steel", "chair/leg")}
    assert set(project.cloud(item, with_fields=True).fields["source_segment"].tolist()) == {0, 1}
    again = import_sources(project, [tmp_path / "chair.obj"])
    assert (again.imported, again.updated, again.notes) == (0, 0, [])


def test_named_parts_are_ready_before_any_label(project, tmp_path):
    import_sources(project, [write_cloud(tmp_path / "a.ply", blob(0))], ImportOptions("lamp", ["foot", "", "shade"]))
    assert [part.name for part in project.parts("lamp")] == ["foot", "shade"]
