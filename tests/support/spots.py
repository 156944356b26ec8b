"""Tiny landmarks made of spots: groups of points that each photo sees whole, or not at all."""

import io

import numpy as np
from PIL import Image

from partlens.cloud import Cloud
from partlens.formats.images import picture_of
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.reconstruction import Observations, add_reconstruction
from partlens.project.photos import NewPhoto, add_photos

SPOT = 12  # points


def new_photo(name, **facts):
    Image.new("RGB", (8, 6), tuple(name.encode().rjust(3)[-3:])).save(file := io.BytesIO(), "PNG", dpi=(len(name),) * 2)
    data, _, width, height, _ = picture_of(file.getvalue() + name.encode())
    return NewPhoto(name, data, "", width, height, **facts)


def add_spots(project, landmark, photos):
    """`photos` are (the spots that it sees, its caption, its leaf category or None)."""
    new = [
        new_photo(
            f"{landmark}{number}", captions=[text] * bool(text), landmark=landmark, categories=[leaf] * bool(leaf)
        )
        for number, (_, text, leaf) in enumerate(photos)
    ]
    items = add_photos(project, new)
    seen = [(SPOT * spot + row, view) for view, each in enumerate(photos) for spot in each[0] for row in range(SPOT)]
    if seen:
        points, views = np.array(seen).T
        cloud = Cloud(np.random.default_rng(list(landmark.encode())).random((points.max() + 1, 3)))
        count = len(items)
        poses, pinholes = np.tile(np.eye(3, 4), (count, 1, 1)), np.tile([8.0, 8, 4, 3], (count, 1))
        cameras = Cameras.without_distortion(poses, np.tile([8, 6], (count, 1)), pinholes)
        observations = Observations(points, views, np.full((len(points), 2), 0.5))
        add_reconstruction(project, landmark, landmark, cloud, cameras, items, observations)
    return items


def add_church(project, name, place="Ulm"):
    """Four photos each of five things, and four in the evening that have nothing in common."""
    leaves = ["Portals of {}", "Nave of {}", "{} - Façade", "Stained glass windows of {}", "Chapel of Saint Anne in {}"]
    photos = [([spot], "", leaf.format(f"{place} Cathedral")) for spot, leaf in enumerate(leaves) for _ in range(4)]
    evenings = [([spot], "", f"{place} Cathedral in the evening") for spot in range(4)]
    return add_spots(project, name, photos + evenings)
