"""Projects of 100,000 shapes or photos, made in seconds: the copies share the first one's points or pixels."""

import io

import numpy as np
from big_chair import BOXES, big_chair
from PIL import Image

from partlens.cloud import Cloud
from partlens.project import NewItem, Project
from partlens.project.photos import NewPhoto, add_photos
from partlens.project.taxonomy import built_in_parts

ITEMS = 100_000


def many_shapes(root):
    points, boxes = big_chair(2048)
    labels = {number: f"chair/{box[0]}" for number, box in enumerate(BOXES)}
    with Project.create(root) as project:
        project.add_parts(built_in_parts("chair"))
        project.add_items([NewItem("chair", "chair", Cloud(points), boxes, labels, captions=[("a chair", None)])])
        _multiply(project, "chair")
    return root


def many_photos(root):
    noise = np.random.default_rng(0).integers(256, size=(60, 80, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((1600, 1200), Image.Resampling.BICUBIC).save(file := io.BytesIO(), "JPEG")
    with Project.create(root, "photos") as project:
        add_photos(project, [NewPhoto("photo", file.getvalue(), "", 1600, 1200, ["a photo"], "person 0")])
        _multiply(project, "photo")
        project.database.execute(
            """INSERT INTO photos SELECT id, width, height, length, 'person ' || (id / 4), landmark, categories, details
               FROM items, photos WHERE id > 1"""
        )
    return root


def _multiply(project, noun):
    others = ", ".join(project.database.columns("items")[2:])
    project.database.executescript(
        f"""WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {ITEMS})
            INSERT INTO items SELECT n, '{noun} ' || n, {others} FROM numbers, items;
            INSERT INTO segments SELECT items.id, segments.id, size, '', part, status
                FROM items, segments WHERE items.id > 1;
            INSERT INTO captions SELECT id, 'c', 0, 'a slatted {noun}, no. ' || id, NULL FROM items WHERE id > 1;"""
    )
