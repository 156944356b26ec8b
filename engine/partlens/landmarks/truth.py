"""True concepts of pixels and points. They are for scoring, and training never reads them."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from partlens.errors import InputError
from partlens.project import Item, Project
from partlens.project.photos import Photo

MASK_CONCEPTS = ("facade", "window", "chapel", "organ", "nave", "tower", "choir", "portal", "altar", "statue")
"""WikiScenes' concepts. Masks and points number them from 1; 0 is the background."""

IGNORED = 255
TRUE_FIELD = "true_concept"


def true_mask(project: Project, photo: Photo) -> np.ndarray | None:
    """(H, W) uint8, to be stretched over the upright photo."""
    row = project.database.execute("SELECT png FROM masks WHERE item = ?", (photo.item.id,)).fetchone()
    return row and np.asarray(Image.open(io.BytesIO(row[0]), formats=["PNG"]))


def true_points(project: Project, item: Item) -> np.ndarray | None:
    """(N,) uint8, for a generated reconstruction."""
    return project.cloud(item, with_fields=True).fields.get(TRUE_FIELD)


def store_masks(project: Project, masks: Mapping[Item, np.ndarray]) -> None:
    rows = []
    for item, mask in masks.items():
        Image.fromarray(mask).save(file := io.BytesIO(), "PNG")
        rows.append((item.id, file.getvalue()))
    with project.database.transaction():
        project.database.executemany("REPLACE INTO masks VALUES (?, ?)", rows)


def read_mask(path: Path) -> np.ndarray:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            mask = np.asarray(image) if image.mode in ("L", "P") else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask cannot be read as a PNG file: {error}.") from error
    if mask is None or ((mask > len(MASK_CONCEPTS)) & (mask != IGNORED)).any():
        raise InputError(f"A mask is an index image of 0 (background), 1 to {len(MASK_CONCEPTS)}, and {IGNORED}.")
    return mask
