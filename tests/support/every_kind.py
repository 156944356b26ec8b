"""A tiny collection of each kind that can be imported, edited, trained on and exported within seconds."""

from functools import partial

from partlens.exchange.options import ImportOptions
from partlens.landmarks.concepts import add_concepts, concepts_in
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import WHOLE, photos_in
from partlens.training.recipes import load_recipe
from partlens.worker.handlers import handle
from partlens.worker.requests import Import
from support.data_sets import colmap, pedes
from support.files import box_chair, write, write_cloud

_SETTINGS = {
    "shapes": {"steps": 8, "opening": 0, "shapes": 4, "points": 64, "model.width": 16, "model.global_width": 16},
    "photos": {"steps": 3, "photos": 2, "masked": 1, "model.clip_layers": 1},
    "landmarks": {"steps": 6, "pairs": 2, "model.hidden": 8, "model.side": 64, "captions.steps": 0},
}


def _chairs(folder):
    """With labels, captions, and names of segments that become suggestions."""
    for number in range(12):
        points, parts = box_chair(number, 300, 0.3 + number / 20)
        path = write_cloud(folder / f"{number}.ply", points, segment=parts, label=parts - 3 * (parts == 2))
        facts = (
            'category "chair"',
            f'split "{("train", "train", "val", "test")[number % 4]}"',
            *('up "y"', "turns 0", 'label 0, "back"', 'label 1, "seat"', 'segment 2, "leg"'),
        )
        header = "".join(f"comment partlens {fact}\n" for fact in facts)
        write(path, path.read_bytes().replace(b"element", f"{header}element".encode(), 1))
    write(folder / "captions.csv", "item,caption\n" + "".join(f"{n},a chair of height {n}\n" for n in range(12)))


SOURCES = {"shapes": _chairs, "photos": partial(pedes, count=24), "landmarks": partial(colmap, views=8, points=40)}


def quick_recipe(kind):
    return load_recipe("default", {"validations": 1, **_SETTINGS[kind]}, kind)


def import_request(root, source):
    return Import(root, (source,), ImportOptions())


def make_collection(kind, folder):
    """Returns the folder of its files, and a project of them that is ready to train."""
    source, root = folder / "Ulm", folder / "project"
    source.mkdir(parents=True)
    SOURCES[kind](source)
    with Project.create(root, kind) as project:
        handle(import_request(root, source), silent)
        if kind == "landmarks":
            add_concepts(project, ["portal", "tower"])
            with project.edit("Label the photos") as edit:
                for number, photo in enumerate(photos_in(project)):
                    edit.label(photo.item, [WHOLE], concepts_in(project)[number % 2].id)
                    edit.set_split(photo.item, "train" if number < 6 else "val")
    return source, root


def contents(root):
    """All that a project stores, apart from its history and the names of its shards."""
    with Project(root) as project:
        tables = ("parts", "segments", "suggestions", "captions", "descriptions", "photos", "reconstructions", "views")
        return {
            "items": [item._replace(shard="", start=0, revision=0) for item in project.items()],
            **{table: sorted(project.database.execute(f"SELECT * FROM {table}"), key=repr) for table in tables},
        }


def files_in(path):
    """The bytes of a file, or of those in a folder."""
    return {each.relative_to(path): each.read_bytes() for each in (path, *path.rglob("*")) if each.is_file()}


def leftovers(folder):
    return [path for path in folder.rglob(".*") if path.name != ".lock"]  # a run keeps its lock file
