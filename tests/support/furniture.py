"""Chairs and tables of plain boxes, sampled at random, whose structure is known."""

import numpy as np

from partlens.cloud import Cloud
from partlens.project import NewItem

RED, BROWN = (200, 40, 40), (120, 75, 40)


def box(part, x, y, z):
    return part, np.array([x, y, z], float).T


def legs(height=0.43, half=0.015, x=0.2, z=0.2):
    return [box("leg", (a - half, a + half), (0, height), (b - half, b + half)) for a in (-x, x) for b in (-z, z)]


SEAT = [box("seat", (-0.22, 0.22), (0.43, 0.46), (-0.22, 0.22))]
SOLID_BACK = [box("back", (-0.22, 0.22), (0.46, 0.9), (-0.22, -0.2))]
SLATTED_BACK = [
    box("back", (-0.22, 0.22), (1.08, 1.12), (-0.22, -0.2)),
    *(box("back", (x - 0.02, x + 0.02), (0.46, 1.08), (-0.22, -0.2)) for x in np.linspace(-0.2, 0.2, 5)),
]
LADDER_BACK = [
    *(box("back", (x - 0.015, x + 0.015), (0.46, 0.95), (-0.22, -0.2)) for x in (-0.2, 0.2)),
    *(box("back", (-0.2, 0.2), (y, y + 0.05), (-0.22, -0.2)) for y in (0.6, 0.75, 0.9)),
]
ARMS = [
    piece
    for x in (-0.24, 0.24)
    for piece in (
        box("arm", (x - 0.02, x + 0.02), (0.66, 0.68), (-0.2, 0.2)),
        box("arm", (x - 0.015, x + 0.015), (0.46, 0.66), (0.17, 0.2)),
    )
]
PEDESTAL = [box("base", (-0.025, 0.025), (0, 0.43), (-0.025, 0.025)), box("base", (-0.2, 0.2), (0, 0.02), (-0.2, 0.2))]


def furniture(name, boxes, category="chair", coloured=True, count=2048, seed=0):
    """One segment for each box, in order. A seat is red and the rest is brown."""
    random = np.random.default_rng(seed)
    sizes = np.array([high - low for _, (low, high) in boxes])
    faces = (sizes.prod(axis=1, keepdims=True) / sizes).ravel()
    segments, axes = np.divmod(random.choice(len(faces), count, p=faces / faces.sum()), 3)
    shares = random.random((count, 3))
    shares[np.arange(count), axes] = random.integers(2, size=count)
    points = np.array([low for _, (low, _) in boxes])[segments] + shares * sizes[segments]
    colours = np.array([RED if part == "seat" else BROWN for part, _ in boxes], np.uint8)[segments]
    labels = {segment: f"{category}/{part}" for segment, (part, _) in enumerate(boxes) if part}
    return NewItem(name, category, Cloud(points, colours if coloured else None), segments.astype(np.int32), labels)
