"""Time the import of landmarks, and check that points fall on their pixels.

Each FOLDER has `sparse/0`, and perhaps `images`. big_landmark.py writes a large one.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pycolmap

from partlens.formats.colmap import read_model
from partlens.formats.colmap_files import files_in
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.reconstruction import read_reconstruction, reconstructions_in
from partlens.project import Project
from partlens.project.photos import photos_in

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.sites import colour_correlations


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def with_pycolmap_alone(folder):
    """The same points and tracks as arrays, by the quickest loops found."""
    model = pycolmap.Reconstruction(folder)
    rows = ((id, point.xyz, point.color, point.error) for id, point in model.points3D.items())
    points = np.fromiter(rows, "u8,3f8,3u1,f8")
    return points, [
        np.fromiter(((at.point3D_id, at.x(), at.y()) for at in image.get_observation_points2D()), "u8,f8,f8")
        for image in model.images.values()
    ]


def measure(folder, with_peer):
    with tempfile.TemporaryDirectory() as scratch, Project.create(scratch) as project:
        _, importing = timed(import_landmarks, project, [folder])
        ((item, _),), photos = reconstructions_in(project), photos_in(project)
        model, opening = timed(read_reconstruction, project, item)
        rows = np.random.default_rng(0).integers(item.points, size=1000)
        click = max(timed(model.of_point, row)[1] for row in rows)
        print(
            f"{folder.name}: {len(photos):,} photos, {item.points:,} points, {len(model.observations.xy):,} sightings;"
            f" import {importing:.2f} s, open {opening:.3f} s, slowest track {1000 * click:.2f} ms"
        )
        if len(photos) < 1000 and not any(photo.missing for photo in photos):
            correlations = colour_correlations(project, item)
            right, wrong = correlations[:, 0], correlations[:, 1:].mean(axis=0).max()
            print(
                f"  colour correlation {right.mean():.2f}, worst photo {right.min():.2f}, best wrong turn {wrong:.2f}"
            )
    if with_peer:
        sparse = folder / "sparse" / "0"
        repeats = range(1 if item.points > 100_000 else 5)
        ours = min(timed(read_model, files_in(sparse))[1] for _ in repeats)
        theirs = min(timed(with_pycolmap_alone, sparse)[1] for _ in repeats)
        print(f"  reading the model {ours:.3f} s, with pycolmap alone {theirs:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--peer", action="store_true", help="also time the model's reading against pycolmap alone")
    arguments = parser.parse_args()
    for each in arguments.folders:
        measure(each, arguments.peer)
