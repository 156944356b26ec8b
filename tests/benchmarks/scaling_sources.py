"""Generated files of each kind, in any number."""

import tempfile
from dataclasses import replace

import numpy as np
from big_landmark import write_landmark
from PIL import Image

from partlens.demo.furniture import generate
from partlens.exchange.exporting import export
from partlens.project import Project
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.views import thumbnail


def furniture(folder, count):
    """PLY files with captions. Every fourth has no labels."""
    with tempfile.TemporaryDirectory() as scratch, Project.create(scratch) as project:
        project.add_parts([*built_in_parts("chair"), *built_in_parts("table")])
        shapes = enumerate(generate(count, seed=7))
        project.add_items([shape if number % 4 else replace(shape, labels={}) for number, shape in shapes])
        export(project, folder, "ply")


def pictures(folder, count):
    """JPEG files of furniture, each with its captions beside it."""
    folder.mkdir()
    for shape in generate(count, seed=7):
        pixels = thumbnail(shape.cloud.upright(shape.orientation), shape.cloud.colours, 192)
        picture = Image.fromarray(np.where(pixels[..., 3:], pixels[..., :3], 235)).resize((1024, 768))
        picture.save(folder / f"{shape.name}.jpg")
        (folder / f"{shape.name}.txt").write_text(shape.captions[0][0])


def wall(folder, count):
    write_landmark(folder, count, 200 * count)
