"""Exporting the linked data set: each cloud with its views and its description, part by part."""

import json
from dataclasses import replace
from pathlib import Path

import h5py

from partlens.exchange.outgoing import Outgoing
from partlens.formats import linked
from partlens.progress import Progress, track


def write_linked(data: Outgoing, path: Path, progress: Progress) -> list[str]:
    project = data.project
    taxonomy = {
        category: [
            {"label": data.numbers[part.id], "name": part.name, "colour": part.colour, "description": part.description}
            for part in parts
        ]
        for category, parts in data.taxonomy.items()
    }
    with h5py.File(path, "w") as file:
        linked.write_index(
            file, [(item.name, item.category, item.split or "") for item in data.items], {"taxonomy": taxonomy}
        )
        for number, item in enumerate(track(data.items, "Exporting", progress)):
            shape = replace(data.shape(item), mesh=project.mesh(item))
            stored = project.stored_description(item)
            linked.write_item(file.create_group(f"items/{number}"), shape, stored and json.loads(stored.record), {})
    return []
