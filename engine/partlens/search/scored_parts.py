"""The parts that a project tells apart, and how a model's prototypes stand for them."""

from collections.abc import Sequence

import numpy as np

from partlens.project import Part, Project


def parts_in_use(project: Project) -> list[Part]:
    """The parts of the categories that have items."""
    categories = {item.category for item in project.items()}
    return [part for part in project.parts() if part.category in categories]


def parts_told_apart(project: Project) -> list[Part]:
    """`parts_in_use`, less any whose fallback the labels always use instead, such as a base that counts as legs."""
    used = project.label_counts()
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
