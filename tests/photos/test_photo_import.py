import json
import shutil

import pytest
from PIL import ExifTags, Image

from partlens.errors import Cancelled, InputError
from partlens.exchange.exporting import FileInTheWay
from partlens.exchange.options import ImportOptions, ImportReport
from partlens.formats.photo_sets import PhotoRecord
from partlens.kinds import KINDS, kind_for
from partlens.photos import storing
from partlens.photos.exporting import export
from partlens.photos.importing import import_photos, preview_photos
from partlens.photos.splits import grouped, make_splits
from partlens.progress import silent
from partlens.project import SPLITS, Project
from partlens.project.photos import NewPhoto, add_photos, photo_bytes, photos_in, set_identity
from support.photo_sets import drawing, save_photo, write_benchmark


def captions_of(project):
    return {item.name: [caption.text for caption in project.captions(item)] for item in project.items()}


def people(project):
    return {frozenset((each.item.name, each.item.split) for each in group) for group in grouped(photos_in(project))}


@pytest.mark.parametrize(
    ("list_name", "path_key", "layout"),
    [
        ("reid_raw.json", "file_path", "CUHK-PEDES"),
        ("ICFG-PEDES.json", "file_path", "ICFG-PEDES"),
        ("ICFG_PEDES.json", "file_path", "ICFG-PEDES"),
        ("data_captions.json", "img_path", "RSTPReid"),
    ],
)
def test_the_benchmarks_come_in_with_identities_captions_and_splits(project, tmp_path, list_name, path_key, layout):
    folder = write_benchmark(tmp_path / "set", list_name, path_key)
    save_photo(folder / "imgs/unlisted.png")
    assert kind_for(project, [folder], ImportOptions()) == "photos"
    assert preview_photos([folder / list_name]).layouts == {layout: 36}
    report = import_photos(project, [folder])
    assert (report.imported, report.captions, report.refused) == (36, 72, [])
    assert "unlisted.png" in report.notes[0]
    assert {("red-circle-0", "val"), ("red-circle-1", "val")} in people(project) and len(people(project)) == 18
    assert captions_of(project)["blue-square-1"] == ["a blue square", "one square that is painted blue"]
    assert KINDS["photos"].summary(project) == {"identities": 18, "uncaptioned": 0}


@pytest.mark.parametrize("imports", [["ab"], ["a", "b", "ab"]])
def test_two_benchmarks_do_not_share_identities_by_their_numbers(project, tmp_path, imports):
    for seed, name in enumerate("ab"):
        save_photo(tmp_path / name / "data/imgs/1.png", seed=seed)
        (tmp_path / name / "data/reid_raw.json").write_text('[{"id": 0, "file_path": "1.png", "captions": ["x"]}]')
    for names in imports:
        assert not import_photos(project, [tmp_path / name for name in names]).notes
    assert [photo.identity for photo in photos_in(project)] == ["data/0", "b/data/0"]


@pytest.mark.parametrize("imports", [["AB"], ["A", "B"]])
@pytest.mark.parametrize("suffix", ["", ".jpg"])
def test_a_table_never_captions_the_namesakes_in_another_folder(project, tmp_path, imports, suffix):
    for seed, name in enumerate(["A/1.jpg", "A/2.jpg", "A/3.jpg", "B/1.jpg"]):
        save_photo(tmp_path / name, seed=seed)
    (tmp_path / "B/2.jpg").write_text("broken")
    for folder in "AB":
        rows = "".join(f"{number}{suffix},{folder}{number}\n" for number in (1, 2, 3))
        (tmp_path / folder / "captions.csv").write_text(f"image,caption\n{rows}")
    for folders in imports:
        import_photos(project, [tmp_path / folder for folder in folders])
    assert list(captions_of(project).values()) == [["A1"], ["A2"], ["A3"], ["B1"]]


def test_a_photo_that_was_saved_anew_stays_in_the_split_of_its_old_version(project, tmp_path):
    import_photos(project, [save_photo(tmp_path / "a.jpg")])
    with project.edit("Split") as edit:
        edit.set_split(project.item("a"), "test")
    report = import_photos(project, [save_photo(tmp_path / "a.jpg", seed=1)])
    assert [item.split for item in project.items()] == ["test", "test"] and "has changed" in report.notes[0]


def test_bad_entries_of_a_list_are_refused_and_none_reaches_outside(project, tmp_path):
    outside = save_photo(tmp_path / "outside.png")
    save_photo(tmp_path / "set/imgs/Cam/Good.png")
    (tmp_path / "set/imgs/link.png").symlink_to(outside)
    paths = ["cam\\good.PNG", "../../outside.png", str(outside), "link.png", "absent.png"]
    rows = [{"id": 0, "file_path": path, "captions": ["fine"], "split": "Train"} for path in paths]
    (tmp_path / "set/reid_raw.json").write_text(json.dumps([*rows, 5, rows[0] | {"split": "later"}]))
    report = import_photos(project, [tmp_path / "set"])
    assert [(item.name, item.split) for item in project.items()] == [("Good", "train")]
    causes = [
        "leads out",
        "leads out",
        "leads out",
        "link that leads out",
        "is missing",
        "needs a file_path",
        "not a split",
    ]
    assert all(cause in each.reason for cause, each in zip(causes, report.refused, strict=True))


def test_unreadable_photos_are_refused_by_name_and_the_rest_go_in(project, tmp_path):
    good = save_photo(tmp_path / "in/good.jpg")
    (tmp_path / "in/cut.jpg").write_bytes(good.read_bytes()[:-300])
    (tmp_path / "in/empty.png").touch()
    (tmp_path / "in/phone.HEIC").write_bytes(b"x")
    report = import_photos(project, [tmp_path / "in", tmp_path / "absent"])
    assert [item.name for item in project.items()] == ["good"]
    refused = {each.source.rpartition("/")[2] for each in report.refused}
    assert refused == {"cut.jpg", "empty.png", "phone.HEIC", "absent"}


def test_captions_come_from_sidecars_and_from_the_tables_of_each_folder(project, tmp_path):
    for seed, name in enumerate(["a/1.jpg", "b/1.jpg", "dog.JPG", "cat.png", "boxed.png", "0042.png"]):
        save_photo(tmp_path / "in" / name, seed=seed)
    (tmp_path / "in/Dog.TXT").write_bytes("\ufeffA dog at a café\r\n\r\nIt runs\r\n".encode())
    (tmp_path / "in/cat.png.txt").write_text("A cat")
    (tmp_path / "in/boxed.txt").write_text("0 0.5 0.5 1e-2 0.1\n")
    (tmp_path / "in/a/list.csv").write_text("My photos\nImage;Caption;Identity\n1.jpg;In a;Ann\n9.jpg;Lost;\n")
    (tmp_path / "in/b/metadata.jsonl").write_text('{"file_name": "1.jpg", "text": "In b"}\n')
    coco = {"images": [{"id": 42, "file_name": "0042.png"}], "annotations": [{"id": 7, "image_id": 42, "caption": "C"}]}
    (tmp_path / "in/captions_val.json").write_text(json.dumps(coco))
    report = import_photos(project, [tmp_path / "in"])
    assert captions_of(project) == {
        **{"a_1": ["In a"], "b_1": ["In b"], "dog": ["A dog at a café", "It runs"]},
        **{"cat": ["A cat"], "boxed": [], "0042": ["C"]},
    }
    assert [photo.item.name for photo in photos_in(project) if photo.identity == "Ann"] == ["a_1"]
    assert "'9.jpg'" in report.notes[0] and not report.refused


def test_a_second_import_adds_nothing_and_keeps_what_a_person_changed(project, tmp_path):
    import_photos(project, [write_benchmark(tmp_path / "set")])
    item = project.item("red-circle-0")
    with project.edit("Correct") as edit:
        first, second = project.captions(item)
        edit.change_caption(first, None)
        edit.change_caption(second, "a ball")
        set_identity(edit, item, None)
    before = captions_of(project), people(project)
    report = import_photos(project, [shutil.move(tmp_path / "set", tmp_path / "moved")])
    assert (report.imported, report.already_there, report.captions) == (0, 36, 0)
    assert (captions_of(project), people(project)) == before


def test_a_cancelled_import_carries_on(project, tmp_path, monkeypatch):
    def stop(update):
        if update.stage == "Importing" and update.done >= 32:
            raise Cancelled

    monkeypatch.setattr(storing, "_BATCH_PHOTOS", 20)
    with pytest.raises(Cancelled):
        import_photos(project, [write_benchmark(tmp_path / "set")], progress=stop)
    report = import_photos(project, [tmp_path / "set"])
    assert (report.imported, report.already_there, len(project.captions())) == (4, 32, 72)


def test_a_missing_file_is_filled_in_later_and_stood_upright(project, tmp_path):
    path, exif = tmp_path / "late.jpg", Image.Exif()
    records = [PhotoRecord(path, "late", ["first"]), PhotoRecord(path, "late", ["second"])]
    [item, same] = storing.store_photos(project, records, ImportReport(), silent, keep_missing=True)
    assert item == same and photos_in(project)[0].missing
    exif[ExifTags.Base.Orientation] = 8
    drawing(size=(120, 90)).save(path, exif=exif)
    storing.store_photos(project, records, ImportReport(), silent, keep_missing=True)
    [photo] = photos_in(project)
    assert (photo.item.id, photo.width, photo.height, photo.details) == (item.id, 90, 120, {"orientation": 8})
    assert captions_of(project) == {"late": ["first", "second"]}


def test_no_identity_and_no_file_is_ever_in_two_splits(project, tmp_path):
    folder = write_benchmark(tmp_path / "set")
    shutil.copy(folder / "imgs/cam0/red-triangle-0.png", folder / "imgs/cam0/red-square-0.png")  # test into train
    report = import_photos(project, [folder])
    assert {project.item(f"red-square-{view}").split for view in (0, 1)} == {"test"}
    assert report.duplicates and "Moved 2 photos" in report.notes[0]

    table = tmp_path / "splits.csv"
    table.write_text("image,split\nblue-circle-0.png,val\nblue-circle-1.png,test\n")
    with pytest.raises(InputError, match="one identity or one file"):
        KINDS["photos"].split(project, table, silent)
    table.write_text("image,split\nblue-circle-0.png,val\n")
    assert KINDS["photos"].split(project, table, silent)[0]["set"] == 2
    assert project.item("blue-circle-1").split == "val"


def test_made_splits_go_by_identity_and_are_the_same_in_any_project(project, tmp_path):
    photos = [
        NewPhoto(f"{number}", identity=f"person {number // 2}" if number < 400 else None) for number in range(600)
    ]
    with Project.create(tmp_path / "other") as other:
        for target, some in ((project, photos), (other, photos[::-3])):
            add_photos(target, some)
            assert make_splits(target) == (len(some), [])
        assert all(project.item(item.name).split == item.split for item in other.items())
    assert all(len({split for _, split in group}) == 1 for group in people(project))
    assert [len(project.items(split)) for split in SPLITS] == pytest.approx([480, 60, 60], abs=25)


def test_links_out_of_a_folder_are_not_followed(project, tmp_path):
    save_photo(tmp_path / "in/a.png")
    (tmp_path / "secret.txt").write_text("private words")
    (tmp_path / "in/a.txt").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "in/b.png").symlink_to(save_photo(tmp_path / "elsewhere.png", seed=1))
    assert len(import_photos(project, [tmp_path / "in", tmp_path / "in/a.png"]).refused) == 2
    assert captions_of(project) == {"a": []}


def test_both_exports_come_back_as_they_went_out(project, tmp_path):
    import_photos(project, [write_benchmark(tmp_path / "set")])
    with project.edit("Correct") as edit:
        edit.add_caption(project.item("red-circle-0"), '=SUM(1), a "façade"')
        edit.set_removed(project.item("red-circle-1"), True)
        for caption in project.captions(project.item("blue-circle-0")):
            edit.change_caption(caption, None)
    assert export(project, tmp_path / "out", "cuhk-pedes").items == 35
    export(project, tmp_path / "out.csv", "captions")
    with pytest.raises(FileInTheWay):
        export(project, tmp_path / "out", "cuhk-pedes")
    rows = json.loads((tmp_path / "out/reid_raw.json").read_text())
    assert {row["id"] for row in rows if row["split"] == "train"} == set(range(1, 11))
    for name, sources in {"a": [tmp_path / "out"], "b": [tmp_path / "out/imgs", tmp_path / "out.csv"]}.items():
        with Project.create(tmp_path / name) as back:
            assert not import_photos(back, sources).refused
            assert (captions_of(back), people(back)) == (captions_of(project), people(project))
            files = [{photo_bytes(each, photo) for photo in photos_in(each)} for each in (back, project)]
            assert files[0] == files[1]
