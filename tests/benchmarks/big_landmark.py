"""One large made-up landmark: a painted wall, a grid of cameras before it, and eight views to a point.

`python tests/benchmarks/big_landmark.py FOLDER` writes it as COLMAP would, with photos and captions.csv.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from partlens.formats.tables import write_table
from partlens.landmarks.truth import MASK_CONCEPTS

WIDTH, HEIGHT, FOCAL, DISTANCE = 320, 240, 300.0, 30.0
IN_SIGHT, TRACK = 5, 8  # a photo shows 5 by 5 cells of the grid
CELL = np.array([WIDTH, HEIGHT]) // IN_SIGHT
_KEYPOINT = np.dtype([("xy", "<f8", 2), ("id", "<u8")])
_POINT = np.dtype(
    [("id", "<u8"), ("xyz", "<f8", 3), ("rgb", "u1", 3), ("error", "<f8"), ("n", "<u8"), ("track", "<u4", (TRACK, 2))]
)


def write_landmark(folder, photos=5000, points=1_000_000):
    random = np.random.default_rng(0)
    rows = max(IN_SIGHT, round((photos / 2) ** 0.5))
    grid = np.array([photos // rows, rows])
    corners = np.stack(np.divmod(np.arange(grid.prod()), rows), axis=1) * CELL  # of the photos, in the wall's pixels
    size = (grid + IN_SIGHT - 1) * CELL
    stripes = np.arange(size[0] // 8) * len(MASK_CONCEPTS) // (size[0] // 8)  # a concept each
    paint = random.integers(40, 170, (len(MASK_CONCEPTS), 3))[stripes] + random.integers(
        0, 80, (size[1] // 8, size[0] // 8, 1)
    )
    wall = Image.fromarray(paint.astype(np.uint8)).resize(size.tolist(), Image.Resampling.BILINEAR)

    (folder / "images").mkdir(parents=True)
    captions = []
    for view, (x, y) in enumerate(corners.tolist()):
        wall.crop((x, y, x + WIDTH, y + HEIGHT)).save(folder / "images" / f"{view:05}.jpg")
        concept = MASK_CONCEPTS[stripes[(x + WIDTH // 2) // 8]]
        caption = f"The {concept}{' in the evening' * (random.random() < 0.2)}"
        captions.append((f"{view:05}.jpg", f"Big wall > {concept.title()} of the big wall", caption))
    write_table(folder / "captions.csv", ("item", "categories", "caption"), captions)

    places = random.uniform(IN_SIGHT - 1, grid, (points, 2)) * CELL
    steps = (random.integers(0, 25, (points, 1)) + 3 * np.arange(TRACK)) % IN_SIGHT**2
    cells = (places // CELL).astype(int)
    views = (cells[:, :1] - steps // IN_SIGHT) * rows + cells[:, 1:] - steps % IN_SIGHT
    colours = np.asarray(wall)[places[:, 1].astype(int), places[:, 0].astype(int)]
    _write_model(folder / "sparse" / "0", corners, places, colours, views)


def _write_model(folder, corners, places, colours, views):
    def packed(kind, *values):
        return np.array(values, kind).tobytes()

    folder.mkdir(parents=True)
    camera = packed("<u4", 1, 0) + packed("<u8", WIDTH, HEIGHT) + packed("<f8", FOCAL, WIDTH / 2, HEIGHT / 2)
    (folder / "cameras.bin").write_bytes(packed("<u8", 1) + camera)
    order = np.argsort(views, axis=None, kind="stable")
    starts = np.append(0, np.bincount(views.ravel(), minlength=len(corners)).cumsum())
    numbers = np.empty(views.size, int)
    with (folder / "images.bin").open("wb") as file:
        file.write(packed("<u8", len(corners)))
        for view, corner in enumerate(corners):
            own = order[starts[view] : starts[view + 1]]
            numbers[own], keypoints = np.arange(len(own)), np.empty(len(own), _KEYPOINT)
            keypoints["xy"], keypoints["id"] = places[own // TRACK] - corner, own // TRACK + 1
            shift = -np.add(corner, (WIDTH / 2, HEIGHT / 2)) * DISTANCE / FOCAL
            file.write(packed("<u4", view + 1) + packed("<f8", 1, 0, 0, 0, *shift, DISTANCE) + packed("<u4", 1))
            file.write(f"{view:05}.jpg\0".encode() + packed("<u8", len(own)) + keypoints.tobytes())
    records = np.zeros(len(places), _POINT)
    records["id"], records["rgb"], records["n"] = np.arange(len(places)) + 1, colours, TRACK
    records["xyz"][:, :2] = places * DISTANCE / FOCAL
    records["track"] = np.stack([views + 1, numbers.reshape(views.shape)], axis=2)
    (folder / "points3D.bin").write_bytes(packed("<u8", len(records)) + records.tobytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--points", type=int, default=1_000_000)
    write_landmark(**vars(parser.parse_args()))
