"""Landmarks as files: COLMAP text models with their photos."""

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from partlens.cloud import Cloud
from partlens.demo.cathedrals import generate
from partlens.formats.images import decode
from partlens.formats.tables import write_table
from partlens.landmarks.cameras import Cameras, turned
from partlens.landmarks.reconstruction import Observations, read_reconstruction
from partlens.landmarks.turning import agreement
from partlens.project.photos import photo_bytes, photo_of

NAMES = ("a.png", "west door (1).png", "façade.png")


def write_model(folder, names, cloud, cameras, seen):
    """Photos are numbered from 1, and points from 100."""

    def row(*values):
        return " ".join(map(str, values)) + "\n"

    folder.mkdir(parents=True, exist_ok=True)
    texts = {"cameras": "", "images": "", "points3D": ""}
    tracks = [[] for _ in cloud.points]
    for view, name in enumerate(names):
        pose, size, own = cameras.poses[view], cameras.sizes[view], seen.take(seen.views == view)
        texts["cameras"] += row(view + 1, "PINHOLE", *size, *cameras.pinholes[view])
        turn = np.roll(Rotation.from_matrix(pose[:, :3]).as_quat(), 1)
        texts["images"] += row(view + 1, *turn, *pose[:, 3], view + 1, name)
        texts["images"] += row(*(f"{x} {y} {100 + at}" for (x, y), at in zip(own.xy * size, own.points, strict=True)))
        for number, point in enumerate(own.points.tolist()):
            tracks[point] += [view + 1, number]
    rows = enumerate(zip(cloud.points.tolist(), cloud.colours.tolist(), tracks, strict=True), 100)
    texts["points3D"] = "".join(row(id, *xyz, *rgb, 0.5, *track) for id, (xyz, rgb, track) in rows)
    for part, text in texts.items():
        (folder / f"{part}.txt").write_text(text, encoding="utf-8")


def write_poster(model, photos=None, names=NAMES, seed=0, points=60, size=(120, 80)):
    """A flat, blotched wall, and a camera for each name, ten pixels apart. Returns each photo as its camera saw it."""
    random, shifts = np.random.default_rng(seed), list(range(0, 10 * len(names), 10))
    blotches = Image.fromarray(random.integers(0, 256, (6, 12, 3), np.uint8))
    wall = blotches.resize((size[0] + shifts[-1], size[1]), Image.Resampling.BICUBIC)
    x, y = random.integers((shifts[-1], 0), size, (points, 2)).T
    cloud = Cloud(np.column_stack([x + 0.5, y + 0.5, np.full(points, 100)]), np.asarray(wall)[y, x])
    poses = np.array([np.column_stack([np.eye(3), (-shift - 50, -30, 0)]) for shift in shifts])
    cameras = Cameras.without_distortion(
        poses, np.array([size] * len(names)), np.array([(100, 100, 50, 30)] * len(names))
    )
    rows, views = (each.ravel() for each in np.mgrid[:points, : len(names)])
    xy = (cloud.points[rows, :2] - np.outer(views, (10, 0))) / size
    write_model(model, names, cloud, cameras, Observations(rows, views, xy))
    pictures = {name: wall.crop((at, 0, at + size[0], size[1])) for name, at in zip(names, shifts, strict=True)}
    for name, picture in pictures.items() if photos else ():
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(photos / name)
    return pictures


def _projections(project, item):
    """Of each view: the photo's pixels, where its points project, and their colours."""
    model = read_reconstruction(project, item)
    for view, id in enumerate(model.photos):
        pixels = np.asarray(decode(photo_bytes(project, photo_of(project, project.item(id)))), int)
        rows = model.of_view(view).points
        yield pixels, model.project(view, model.cloud.points[rows])[0], model.cloud.colours[rows]


def colour_error(project, item):
    """In the worst view, the median difference between the points' colours and the photo's where they project."""
    errors = []
    for pixels, xy, colours in _projections(project, item):
        x, y = (xy.clip(0, 0.9999) * pixels.shape[1::-1]).astype(int).T
        errors.append(np.median(abs(pixels[y, x] - colours)))
    return max(errors)


def colour_correlations(project, item):
    """(V, 4) of those colours: as imported, and after one, two and three quarter turns too many."""
    views = _projections(project, item)
    return np.array([[agreement(pixels, turned(xy, turn), own) for turn in (1, 6, 3, 8)] for pixels, xy, own in views])


def write_cathedrals(folder, count, photos_each=11):
    """A folder for each, with `images`, `captions.csv` and a model of each side in `sparse`."""
    for number in range(count):
        rows = []
        for side in generate(number, 0, photos_each):
            home, names = folder / side.photos[0].landmark, [f"{photo.name}.jpg" for photo in side.photos]
            write_model(home / "sparse" / side.name.rpartition("_")[2], names, *side.model)
            (home / "images").mkdir(exist_ok=True)
            for name, photo in zip(names, side.photos, strict=True):
                (home / "images" / name).write_bytes(photo.data)
                rows.append((name, " > ".join(photo.categories), photo.captions[0]))
        write_table(home / "captions.csv", ("item", "categories", "caption"), rows)
