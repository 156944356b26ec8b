import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from partlens.exchange.options import ImportOptions
from partlens.formats.wikiscenes import split_categories
from partlens.kinds import kind_for
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.splits import unseen_landmarks
from partlens.landmarks.truth import true_mask
from partlens.project.photos import photos_in
from support.photo_sets import save_photo
from support.sites import colour_error, write_poster

INSIDE, ALTARS = "Interior of St. Anne, Vale", "Altars of St. Anne, Vale"
PLACED = ("7/0/pictures/Nave_1.png", "7/0/2/pictures/Altar.png")


@pytest.fixture
def data(tmp_path):
    """The tree, a model and two lists, side by side."""
    data = tmp_path / "data"
    top = data / "WikiScenes/cathedrals"
    write_poster(data / "WikiScenes3D/7/0", top, PLACED)
    save_photo(top / "7/0/pictures/Unlisted.png")
    save_photo(top / "8/pictures/Far.png", "blue")
    save_photo(top / "8/pictures/Near.png", "green")
    pictures = {"Nave_1.png": {"caption": "The\nnave", "url": "https://example.org/1"}, "Lost.jpg": {}, "Hymn.ogg": {}}
    files = {
        "": {"pairs": {"st anne vale": "7", "other": "8"}},
        "7": {"pairs": {INSIDE: "0"}, "pictures": {}},
        "7/0": {"pairs": {ALTARS: 2}, "pictures": pictures},
        "7/0/2": {"pictures": {"Altar.png": {"caption": None}}},
        "8": [],
    }
    for folder, contents in files.items():
        (top / folder / "category.json").write_text(json.dumps(contents))
    (data / "train_10classes.txt").write_text(
        f"Some rows\r\n\r\nWikiScenes\\cathedrals\\7\\0\\2\\pictures\\Altar.png"
        f":['altar', 'choir']:Note: 10:30:{INSIDE}, {ALTARS}\r\n"
    )
    (data / "val_10classes_1landmark.txt").write_text("WikiScenes/cathedrals/8/pictures/Far.png:['tower']::\n")
    return data


@pytest.mark.parametrize(
    "steps",
    [
        [[""]],
        [["WikiScenes"], ["WikiScenes3D"], ["train_10classes.txt", "val_10classes_1landmark.txt"]],
        [["WikiScenes3D", "train_10classes.txt", "val_10classes_1landmark.txt"], ["WikiScenes/cathedrals"]],
    ],
)
def test_the_tree_the_models_and_the_lists_join_in_any_order(project, data, steps):
    for step in steps:
        sources = [data / name for name in step]
        assert kind_for(None, sources, ImportOptions()) == "landmarks"
        assert not import_landmarks(project, sources).refused
    photos = {photo.item.name: photo for photo in photos_in(project)}
    assert {name: (each.landmark, each.categories, each.missing) for name, each in photos.items()} == {
        **dict.fromkeys(("Nave_1", "Unlisted"), ("7", (INSIDE,), False)),
        **dict.fromkeys(("Far", "Near"), ("8", (), False)),
        **{"Lost": ("7", (INSIDE,), True), "Altar": ("7", (INSIDE, ALTARS), False)},
    }
    assert sorted(caption.text for caption in project.captions()) == ["Note: 10:30", "The nave"]
    altar = photos["Altar"]
    assert (altar.details, altar.item.split) == ({"published": ["altar", "choir"]}, "train")
    assert not photo_labels(project)[altar.item.id].confirmed
    assert photos["Nave_1"].details == {"url": "https://example.org/1"}
    assert unseen_landmarks(photos_in(project)) == {"8"}
    ((item, landmark),) = reconstructions_in(project)
    assert landmark == "7" and colour_error(project, item) == 0


@pytest.mark.parametrize(
    "names",
    [
        ["Interior of Vale Minster", "Vale Minster, Stained glass"],
        ["Facades of Vale Minster", "Vale Minster, portals", "Portal of the Lamb, Vale Minster"],
        ["Exterior of St. Anne (Vale, Old Town)", "Bells"],
    ],
)
def test_category_names_with_commas_are_parted_by_the_folders_above(names):
    folders = [("1", *"0" * depth) for depth in range(1, len(names) + 1)]
    joined = {folders[0]: names[0], folders[-1]: ", ".join(names)}
    assert split_categories(joined)[folders[-1]] == names


def test_masks_are_kept_for_scoring_and_their_photos_held_out(project, tmp_path):
    mask = np.array([[0, 8], [255, 10]], np.uint8)
    for name, values in (("1", mask), ("2", mask + 20)):
        save_photo(tmp_path / f"val_seg/images/{name}.jpg", seed=int(name))
        (tmp_path / "val_seg/masks").mkdir(exist_ok=True)
        Image.fromarray(values).save(tmp_path / f"val_seg/masks/{name}.png")
    report = import_landmarks(project, [tmp_path / "val_seg"])
    first, second = photos_in(project)
    assert np.array_equal(true_mask(project, first), mask) and true_mask(project, second) is None
    assert first.item.split == "test" and "index image" in report.refused[0].reason


def test_every_real_row_becomes_a_missing_photo(project, real_data):
    import_landmarks(project, [real_data / "landmarks/wikiscenes-lists"])
    photos = photos_in(project)
    assert Counter(photo.item.split for photo in photos) == {"train": 8674, "val": 964}
    assert all(photo.missing and photo.details["published"] and photo.categories for photo in photos)
