"""Exporting the linked data set: each cloud with its views and its description, part by part."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from partlens.exchange.options import counted
from partlens.exchange.outgoing import Outgoing
from partlens.formats import linked
from partlens.formats.shape import Shape
from partlens.geometry.render import Scene
from partlens.hdf5_writing import new_hdf5
from partlens.progress import Progress, track
from partlens.project import Item
from partlens.shapes.built import BuildOptions, Inputs, saved_options, stored_description
from partlens.shapes.palettes import paint


def write_linked(data: Outgoing, path: Path, progress: Progress) -> list[str]:
    """Views are rendered afresh with the last build's settings. Returns what the user should know."""
    options = saved_options(data.project)
    taxonomy = {
        category: [
            {"label": data.numbers[part.id], "name": part.name, "colour": part.colour, "description": part.description}
            for part in parts
        ]
        for category, parts in data.taxonomy.items()
    }
    rendering = {"palette": options.palette, "cameras": list(map(asdict, options.cameras))}
    undescribed = 0
    with new_hdf5(path) as (file, stop_if_unwritten):
        index = [(item.name, item.category, item.split or "") for item in data.items]
        linked.write_index(file, index, {"taxonomy": taxonomy, "rendering": rendering})
        for number, item in enumerate(track(data.items, "Exporting", progress)):
            stop_if_unwritten()
            shape, description = replace(data.shape(item), mesh=data.project.mesh(item)), _description(data, item)
            undescribed += description is None
            linked.write_item(
                file.create_group(f"items/{number}"), shape, description, _views(data, item, shape, options)
            )
    return [f"Without a description: {counted(undescribed, 'shape')}. Build, then export again."] * bool(undescribed)


def _description(data: Outgoing, item: Item) -> dict[str, Any] | None:
    description = stored_description(data.project, item)
    if description is None:
        return None
    record = description.model_dump(mode="json")
    return record | {"parts": [{"label": data.numbers[part["part"]], **part} for part in record["parts"]]}


def _views(data: Outgoing, item: Item, shape: Shape, options: BuildOptions) -> dict[str, np.ndarray]:
    """The pictures, and the label that each of their pixels shows."""
    assert shape.labels is not None
    parts = data.taxonomy[item.category]
    inputs = Inputs(item, parts, data.project.point_parts(item, parts, data.suggestions), options)
    colours = shape.cloud.colours if inputs.part_colours is None else paint(inputs.point_parts, inputs.part_colours)
    scene = Scene(shape.cloud.upright(item.orientation), colours, options.size)
    renderings = [scene.render(camera) for camera in options.cameras]
    shown = np.stack([rendering.index() for rendering in renderings])
    return {
        "views": np.stack([rendering.on_white() for rendering in renderings]),
        "view_labels": np.where(shown < 0, linked.BACKGROUND, shape.labels[shown]),
    }
