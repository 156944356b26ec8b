import json

import numpy as np
import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import Cancelled, InputError
from partlens.exchange.options import ImportOptions
from partlens.landmarks.importing import import_landmarks, preview_landmarks
from partlens.landmarks.reconstruction import photos_of, read_reconstruction, reconstructions_in, reconstructions_of
from partlens.project.photos import photos_in
from support.photo_sets import save_photo
from support.sites import NAMES, colour_correlations, colour_error, write_poster

# By EXIF orientation: what makes the stored picture upright.
UPRIGHT = dict(enumerate((Image.Transpose(number) for number in (0, 3, 1, 5, 4, 6, 2)), 2))


def only(project):
    ((item, _),) = reconstructions_in(project)
    return item


def names_by_landmark(project):
    found = {}
    for photo in photos_in(project):
        found.setdefault(photo.landmark, []).append(photo.item.name + "?" * photo.missing)
    return {landmark: sorted(names) for landmark, names in found.items()}


def save_turned(picture, path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path.parent.mkdir(exist_ok=True)
    picture.save(path, exif=exif)


@pytest.mark.parametrize("source", ["", "sparse", "sparse/0", "sparse/0/points3D.txt"])
def test_any_part_of_the_usual_layout_brings_the_landmark(project, tmp_path, source):
    write_poster(tmp_path / "Binham/sparse/0", tmp_path / "Binham/images")
    report = import_landmarks(project, [tmp_path / "Binham" / source])
    assert (report.imported, report.refused) == (3, [])
    assert names_by_landmark(project) == {"Binham": ["a", "façade", "west door (1)"]}
    assert only(project).name == "Binham" and colour_error(project, only(project)) == 0


@pytest.mark.parametrize("orientation", UPRIGHT)
@pytest.mark.parametrize("size", [(120, 80), (90, 90)])
@pytest.mark.parametrize("camera_saw", ["stored", "upright"])
def test_points_fall_on_their_pixels_in_turned_and_shrunk_photos(project, tmp_path, orientation, size, camera_saw):
    for name, picture in write_poster(tmp_path / "site/sparse", size=size).items():
        if camera_saw == "upright":
            picture = picture.transpose(UPRIGHT[{6: 8, 8: 6}.get(orientation, orientation)])
        save_turned(picture.reduce(2), tmp_path / "site/images" / name, orientation)
    import_landmarks(project, [tmp_path / "site"])
    model = read_reconstruction(project, only(project))
    assert set(model.turns) == {orientation if camera_saw == "stored" else 1}
    assert colour_error(project, model.item) < 9

    seen, photo = model.of_view(1), photos_in(project)[1]
    right, down, forward = ((model.cloud.points[seen.points] - model.centres[1]) @ model.axes[1].T).T
    by_pinhole = np.column_stack([right, down]) / forward[:, None] * model.pinholes[1, :2] + model.pinholes[1, 2:]
    assert by_pinhole == pytest.approx(seen.xy, abs=1e-6)
    assert model.project(1, model.corners(7.0)[1])[0] == pytest.approx(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
    assert model.aspects[1] == pytest.approx(photo.width / photo.height)
    assert model.axes[1, 1] @ model.frame.rotation.T == pytest.approx([0, -1, 0])


@pytest.mark.parametrize("turn", [6, 8])
def test_missing_photos_are_filled_in_later_even_if_they_were_turned_since(project, tmp_path, turn):
    pictures = write_poster(tmp_path / "minster/sparse")
    assert "3 photos" in import_landmarks(project, [tmp_path / "minster"]).notes[1]
    before = only(project)
    for name, picture in pictures.items():
        save_turned(picture.transpose(UPRIGHT[turn]), tmp_path / "found" / name, 1)
    with pytest.raises(InputError, match="'minster' is missing"):
        import_landmarks(project, [tmp_path / "found"])
    report = import_landmarks(project, [tmp_path / "found"], ImportOptions(landmark=" Minster"))
    assert (report.imported, report.updated, report.notes) == (0, 3, [])
    assert colour_error(project, only(project)) == 0 and only(project).revision > before.revision


def test_reconstructions_share_photos_and_landmarks_do_not(project, tmp_path):
    top = tmp_path / "all"
    write_poster(top / "abbey/sparse/0", top / "abbey/images")
    write_poster(top / "abbey/sparse/crypt", names=("a.png", "lost.png"), seed=1)
    write_poster(top / "abbey/sparse/2", points=0)
    write_poster(top / "priory/sparse/0", seed=2)
    save_photo(top / "abbey/images/unplaced.png")
    save_photo(top / "abbey/images_4/a.png")
    save_photo(top / "tower/a.png", "blue")
    preview = preview_landmarks(None, [top], ImportOptions())
    report = import_landmarks(project, [top])
    found = names_by_landmark(project)
    assert {name: (len(own), "".join(own).count("?")) for name, own in found.items()} == {
        **{"abbey": (5, 1), "priory": (3, 3), "tower": (1, 0)}
    }
    assert preview.items == report.imported == 9
    assert [item.name for item, _ in reconstructions_in(project)] == ["abbey", "abbey_crypt", "priory"]
    shared = project.item(photos_of(project, project.item("abbey"))[0])
    assert [item.name for item, _ in reconstructions_of(project, shared)] == ["abbey", "abbey_crypt"]
    assert all(words in report.summary() for words in ("has no points", "images_4", "tower could not be reconstructed"))
    revision = project.revision
    assert import_landmarks(project, [top]).imported == 0 and project.revision == revision


def test_numbered_folders_are_landmarks_of_their_own(project, tmp_path):
    write_poster(tmp_path / "scans/01/sparse/0", tmp_path / "scans/01/images")
    write_poster(tmp_path / "scans/02/sparse/0", seed=1)
    write_poster(tmp_path / "scans/03", tmp_path / "scans/03/images", seed=2)
    import_landmarks(project, [tmp_path / "scans"])
    assert {name: "".join(own).count("?") for name, own in names_by_landmark(project).items()} == {
        "01": 0,
        "02": 3,
        "03": 0,
    }


def test_photos_in_another_source_in_other_letters_and_without_their_folders(project, tmp_path):
    names = ("C:\\shots\\A.PNG", "left/b.png", "right/b.png")
    pictures = write_poster(tmp_path / "minster-model", names=names)
    for name, picture in zip(("a.png", *names[1:]), pictures.values(), strict=True):
        (tmp_path / "pics" / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(tmp_path / "pics" / name)
    import_landmarks(project, [tmp_path / "minster-model", tmp_path / "pics"])
    assert names_by_landmark(project) == {"minster-model": ["a", "left_b", "right_b"]}
    assert colour_error(project, only(project)) == 0


def test_a_models_names_and_links_cannot_reach_outside(project, tmp_path):
    secret = save_photo(tmp_path / "private/secret.png")
    write_poster(tmp_path / "site/sparse", names=("../../private/secret.png", str(secret), "link.png", "in/secret.png"))
    (tmp_path / "site/images").mkdir()
    (tmp_path / "site/images/link.png").symlink_to(secret)
    (tmp_path / "site/images/in").symlink_to(secret.parent)
    report = import_landmarks(project, [tmp_path / "site"])
    assert [photo.missing for photo in photos_in(project)] == [True] * 4
    assert "link" in report.refused[0].reason


def test_a_damaged_photo_or_model_is_refused_and_the_rest_goes_in(project, tmp_path):
    write_poster(tmp_path / "site/sparse/0", tmp_path / "site/images")
    write_poster(tmp_path / "site/sparse/1", names=("x.png", "y.png"), seed=1)
    (tmp_path / "site/sparse/1/cameras.txt").write_text("1 PINHOLE")
    whole = (tmp_path / "site/images/a.png").read_bytes()
    (tmp_path / "site/images/a.png").write_bytes(whole[:100])
    report = import_landmarks(project, [tmp_path / "site"])
    assert [each.source.rpartition("site")[2] for each in report.refused] == ["/images/a.png", "/sparse/1"]
    assert names_by_landmark(project) == {"site": ["a?", "façade", "west door (1)"]}
    (tmp_path / "site/images/a.png").write_bytes(whole)
    import_landmarks(project, [tmp_path / "site"])
    assert colour_error(project, only(project)) == 0


def test_one_wild_camera_does_not_spoil_the_model(project, tmp_path):
    write_poster(tmp_path / "site/sparse", tmp_path / "site/images")
    cameras = tmp_path / "site/sparse/cameras.txt"
    cameras.write_text(cameras.read_text().replace(" 100 100 ", " -9 -9 ", 1))
    report = import_landmarks(project, [tmp_path / "site"])
    assert report.imported == 3 and "'a.png'" in report.notes[-1]
    assert len(photos_of(project, only(project))) == 2 and colour_error(project, only(project)) == 0


def test_a_cropped_photo_is_pointed_out(project, tmp_path):
    pictures = write_poster(tmp_path / "site/sparse", tmp_path / "site/images")
    pictures["a.png"].crop((0, 0, 120, 60)).save(tmp_path / "site/images/a.png")
    assert "'a'" in import_landmarks(project, [tmp_path / "site"]).notes[-1]


def test_each_landmarks_table_gives_its_own_captions_and_categories(project, tmp_path):
    for seed, name in enumerate(("abbey", "priory")):
        write_poster(tmp_path / "all" / name / "sparse", tmp_path / "all" / name / "images", seed=seed)
        rows = f"File;Categories;Caption\nA.png;{name} > Category:Naves, north;The {name}\nfaçade;Portals;\n"
        (tmp_path / "all" / name / "captions.csv").write_text(rows, "cp1252")
    import_landmarks(project, [tmp_path / "all"])
    for name in ("abbey", "priory"):
        first, _, second = (photo for photo in photos_in(project) if photo.landmark == name)
        assert (first.categories, second.categories) == ((name, "Naves, north"), ("Portals",))
        assert [caption.text for caption in project.captions(first.item)] == [f"The {name}"]
    (tmp_path / "more.csv").write_text("item,caption\na.png,Later\n")
    assert (
        import_landmarks(project, [], ImportOptions(captions=[tmp_path / "more.csv"], landmark="priory")).captions == 1
    )
    assert project.captions(first.item)[-1].text == "Later"


def test_an_import_that_is_cancelled_at_any_step_carries_on(project, tmp_path):
    for name, picture in write_poster(tmp_path / "site/sparse").items():
        save_turned(picture, tmp_path / "site/images" / name, 6)
    for last in range(100):
        steps = iter(range(last))

        def cancel(update, steps=steps):
            if next(steps, None) is None:
                raise Cancelled

        try:
            import_landmarks(project, [tmp_path / "site"], progress=cancel)
            break
        except Cancelled:
            assert all(colour_error(project, item) < 9 for item, _ in reconstructions_in(project))
    assert last > 5 and len(photos_in(project)) == len(NAMES) and colour_error(project, only(project)) < 9


def test_the_commands_recognise_and_count_a_landmark(tmp_path):
    write_poster(tmp_path / "site/sparse/0", tmp_path / "site/images")
    (tmp_path / "site/images/a.png").unlink()

    def run(command, *arguments):
        return json.loads(CliRunner().invoke(app, [command, str(tmp_path / "p"), *arguments, "--json"]).stdout)

    assert run("import", str(tmp_path / "site"))["imported"] == 3
    assert run("split")["splits"] == {"train": 2, "val": 1}
    wanted = {"kind": "landmarks", "items": 3, "points": 60, "landmarks": 1, "reconstructions": 1, "missing": 1}
    assert run("info").items() >= wanted.items()


def test_the_real_reconstructions_open_with_points_on_their_pixels(project, real_data):
    counts = {"herz-jesu": 25, "lund-door": 12, "sacre-coeur": 17, "sceaux": 11, "statue": 10, "qutb-minar": 14}
    sources = [*(real_data / "landmarks" / name for name in counts), real_data / "quirks/colmap-names"]
    assert not import_landmarks(project, sources).refused
    found = names_by_landmark(project)
    assert found.pop("colmap-names") == ["empty?", "façade?", "west door (1)?"]
    assert {name: len(own) for name, own in found.items()} == counts
    for name in counts.keys() - {"qutb-minar"}:
        correlations = colour_correlations(project, project.item(name))
        assert correlations[:, 0].min() > 0.7 and correlations[:, 1:].mean() < 0.2
    quirk = read_reconstruction(project, project.item("colmap-names"))
    assert [project.item(id).name for id in quirk.photos[quirk.of_point(0).views]] == ["façade", "west door (1)"]
