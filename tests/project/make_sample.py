"""Writes a tiny project of each kind, in today's format, into `samples/`. Run it once for each new format version.

PYTHONPATH=tests python tests/project/make_sample.py
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from partlens.cloud import Cloud, Mesh, Orientation
from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.landmarks import concepts
from partlens.landmarks.mining import mine
from partlens.landmarks.truth import store_masks
from partlens.project import Project, StoredDescription, Suggestion
from partlens.project.copies import back_up
from partlens.project.database import FORMAT_VERSION
from partlens.project.examples import pin_examples
from partlens.project.photos import WHOLE, NewPhoto, add_photos, set_identity
from partlens.project.taxonomy_edits import add_part, change_part, merge_parts
from partlens.shapes.review_decisions import decide
from partlens.shapes.review_queue import Card
from support.spots import add_church, new_photo
from support.store import ARM, BACK, BASE, LEG, SEAT, fill, label, label_points, new_item


def scan():
    steps = np.arange(12)
    cloud = Cloud(
        np.column_stack([steps, 5400000.01 + steps, -steps]),
        np.column_stack([steps, 2 * steps, 3 * steps]).astype(np.uint8),
        {"intensity/raw": steps.astype(np.uint16)},
    )
    details = {"mesh": Mesh(np.eye(3), np.array([[0, 1, 2]])), "orientation": Orientation("z", 1), "split": "val"}
    return replace(new_item("façade", 0, segment_names={3: "Wing"}, source="scan.ply", **details), cloud=cloud)


def shapes(project, scratch):
    a, b = fill(project)
    [third] = project.add_items([scan()])
    project.suggest([Suggestion(b.id, 3, ARM, 0.75, "templates")])
    project.store_descriptions([(StoredDescription(b.id, "inputs", "rules", "{}"), ["a generated caption"])])
    back_up(project, scratch / "copy")
    with Project(scratch / "copy", "alice") as copy:
        label(copy, "b", 0, ARM)
        label(copy, "b", 1, LEG)
        export_edits(copy, scratch / "alice.edits")

    label(project, "b", 0, SEAT)
    label_points(project, "a", [1, 4], BASE)
    with project.edit("Edit the taxonomy") as edit:
        add_part(edit, "chair", "footrest", guideline="For the feet.")
        change_part(edit, BACK, name="backrest", colour="#123456")
        merge_parts(edit, BASE, LEG)
    with project.edit("Review") as edit:
        decide(project, edit, Card(third.id, 2, LEG, ARM, 0.9, ""), "accepted")
        decide(project, edit, Card(third.id, 1, SEAT, ARM, 0.8, ""), "skipped")
        pin_examples(edit, third, [2])
    with project.edit("Annotate") as edit:
        edit.change_caption(project.captions(a)[0], "a rewritten caption")
        edit.set_note(a, "two\nlines")
        edit.set_unsure(a, True)
        edit.set_removed(third, True)
    merge_edits(project, [scratch / "alice.edits"])
    label_points(project, "b", [9], "chair/footrest")
    project.history.undo()


def photos(project, scratch):
    first, second, _ = add_photos(
        project,
        [
            new_photo("red", captions=["A red coat", "rot"], identity="set/1", split="train", details={"author": "Ö"}),
            new_photo("blue", captions=["A blue coat"], identity="set/2", split="test"),
            NewPhoto("lost"),
        ],
    )
    with project.edit("Annotate") as edit:
        set_identity(edit, second, "set/1")
        edit.change_caption(project.captions(first)[1], None)


def landmarks(project, scratch):
    first, second, *_ = add_church(project, "a")
    store_masks(project, {first: np.eye(2, dtype=np.uint8)})
    mine(project, nouns=["portal", "nave", "facade", "evening"])
    with project.edit("Correct") as edit:
        concepts.merge(edit, "facade", "portal")
        concepts.set_side(edit, "evening", "exterior")
        edit.label(second, [WHOLE], "landmark/nave")
        edit.label_points(project.item("a"), np.array([1, 4]), "landmark/portal")


if __name__ == "__main__":
    for make in (shapes, photos, landmarks):
        root = Path(__file__).with_name("samples") / f"format-{FORMAT_VERSION}-{make.__name__}"
        with tempfile.TemporaryDirectory() as folder, Project.create(root, make.__name__, "tester") as created:
            make(created, Path(folder))
