"""Ordinary text that looks like markup, a path or a formula stays text, and a data set stays in its folder."""

import csv
import io
import json
import re
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest

from partlens.exchange.options import ImportOptions
from partlens.kinds import kind_of
from partlens.landmarks.concepts import add_concepts
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import add_photos
from partlens.project.taxonomy import new_part
from partlens.traits import TRAITS
from support.data_sets import colmap, obj, partnet, pedes, picture, ply, shapenetpart, wikiscenes
from support.files import write
from support.spots import add_spots, new_photo
from support.store import new_item

TEXTS = [
    *("<b>bold</b> & co", '"it\'s", he said; so', "../../up", "..\\up", "/root", "C:\\x", "..", ".hidden", "-rf"),
    *("=1+1", "@SUM(A1)", "'=quoted", "%s {0} $HOME", "'); DROP TABLE items; --", "end_header", "a?*|:"),
    *(
        "стул",
        "椅子",
        "كرسي",
        "🪑",
        "CON",
        "nul.txt",
        "com1 .x",
        "dot.",
        "Chair",
        "chair",
        "café",
        "cafe\u0301",
        "ж" * 300,
    ),
]
FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE)


def imported(kind, root, *sources):
    project = Project.create(root, kind)
    return project, kind_of(project).import_sources(project, sources, ImportOptions(mesh_points=50), silent)


def fill_with_texts(project):
    if project.kind == "shapes":
        parts = []
        for text in TEXTS:
            parts += [new_part("chair", text, parts)] if text != "Chair" else []
        project.add_parts(parts)
        for seed, text in enumerate(TEXTS):
            project.add_items([new_item(text, seed, labels={0: parts[seed - 1].id}, captions=[(text, None)])])
    elif project.kind == "photos":
        add_photos(project, [replace(new_photo(text), captions=[text], identity=text) for text in TEXTS])
    else:
        for text in TEXTS:
            add_spots(project, text, [([0], text, None)])
        add_concepts(project, [text for text in TEXTS[:12] if text != ".."])


@pytest.mark.parametrize("kind", TRAITS)
def test_texts_stay_text_in_every_export(kind, tmp_path):
    with Project.create(tmp_path / "project", kind) as project:
        fill_with_texts(project)
        for name, format in TRAITS[kind].formats.items():
            out = tmp_path / name / "deep" / "down" / f"out{format.suffix}"
            assert kind_of(project).export(project, out, name, False, silent, False).items == len(TEXTS)
            files = [path for path in (tmp_path / name).rglob("*") if path.is_file()]
            assert all(path.is_relative_to(out) for path in files)
            assert not [path for path in files if FORBIDDEN_ON_WINDOWS.search(path.name) or path.name[0] == "."]
            assert len({normalize("NFC", str(path)).casefold() for path in files}) == len(files)
            for table in (path for path in files if path.suffix == ".csv"):
                cells = [cell for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row]
                assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@")) and cell != "-1"]
            if name in ("ply", "shapenetpart", "hdf5", "cuhk-pedes") and kind != "landmarks":
                copy, report = imported(kind, tmp_path / f"from {name}", out)
                with copy:
                    assert (report.imported, report.refused) == (len(TEXTS), [])
                    assert sorted(caption.text for caption in copy.captions()) == sorted(TEXTS)
                    assert {part.name for part in project.parts()} <= {part.name for part in copy.parts()}


def _retarget(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def _link(path, outside):
    path.rename(outside / path.name)
    path.symlink_to(outside / path.name)


def _wikiscenes_entry(folder, outside):
    write(folder / "cathedrals/17/0/category.json", json.dumps({"pictures": {str(outside / "secret.png"): {}}}))


def _colmap_name(folder, outside):
    names = folder / "sparse" / "images.txt"
    _retarget(names, next((folder / "images").iterdir()).name, "../../outside/secret.png")


def _sidecar(folder, outside):
    picture(folder / "a.png")
    _link(write(folder / "a.txt", "a secret"), outside)


ESCAPES = {
    "texture": ("shapes", obj, lambda at, _: _retarget(at / "a.mtl", "wood.png", "../outside/secret.png")),
    "linked file": ("shapes", ply, lambda at, outside: _link(at / "text.ply", outside)),
    "linked table": ("shapes", shapenetpart, lambda at, outside: _link(at / "03001627" / "a.txt", outside)),
    "linked labels": ("shapes", partnet, lambda at, outside: _link(at / "7" / "point_sample", outside)),
    "listed photo": ("photos", pedes, lambda at, _: _retarget(at / "reid_raw.json", "cam/0", "../../outside/secret")),
    "linked sidecar": ("photos", lambda _: None, _sidecar),
    "camera's photo": ("landmarks", lambda at: colmap(at, "text"), _colmap_name),
    "category's photo": ("landmarks", wikiscenes, _wikiscenes_entry),
}


@pytest.mark.parametrize(("kind", "writer", "escape"), ESCAPES.values(), ids=ESCAPES)
def test_a_data_set_cannot_reach_outside_its_folder(kind, writer, escape, tmp_path, monkeypatch):
    folder, outside, opened = tmp_path / "Ulm", tmp_path / "outside", []
    folder.mkdir()
    writer(folder)
    picture(outside / "secret.png")
    escape(folder, outside)

    def watching(file, *arguments, real=io.open, **options):
        opened.append(file)
        return real(file, *arguments, **options)

    for name in ("io.open", "builtins.open"):
        monkeypatch.setattr(name, watching)
    monkeypatch.setattr("io.FileIO", lambda file, real=io.FileIO: opened.append(file) or real(file))
    imported(kind, tmp_path / "project", folder)[0].close()
    places = [Path(file).resolve() for file in opened if not isinstance(file, int)]
    assert any(place.is_relative_to(tmp_path) for place in places)
    assert not [place for place in places if place.is_relative_to(outside)]
