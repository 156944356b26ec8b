"""The parts that a project tells apart, and how a model's prototypes stand for them."""

from collections.abc import Sequence

import numpy as np

from partlens.project import Part, Project


def parts_in_use(project: Project) -> list[Part]:
    """The parts of the categories that have items."""
    categories = {name for (name,) in project.database.execute("SELECT DISTINCT category FROM items WHERE NOT removed")}
    return [part for part in project.parts() if part.category in categories]


def parts_told_apart(project: Project, split: str | None = None) -> list[Part]:
    """`parts_in_use`, less any whose fallback the labels always use instead, such as a base that counts as legs."""
    query = """SELECT DISTINCT part FROM segments JOIN items ON items.id = item
               WHERE status IS NOT NULL AND part IS NOT NULL AND NOT removed AND (:split IS NULL OR split = :split)"""
    used = {part for (part,) in project.database.execute(query, {"split": split})}
    return [part for part in parts_in_use(project) if part.id in used or part.fallback not in used]


def folding(project: Project, prototypes: Sequence[str], parts: Sequence[Part]) -> np.ndarray:
    """(prototypes + 1, parts): 1 where a prototype stands for a part, itself or through fallbacks and merges."""
    fallbacks = {part.id: part.fallback for part in project.parts(retired=True)}
    places = {part.id: place for place, part in enumerate(parts)}
    table = np.zeros((len(prototypes) + 1, len(parts)), np.float32)  # the dustbin stands for none
    for row, part_id in enumerate(prototypes):
        for _ in fallbacks:
            if part_id in places:
                table[row, places[part_id]] = 1
                break
            part_id = fallbacks.get(part_id) or ""
    return table
