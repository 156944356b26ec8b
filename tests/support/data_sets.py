"""A tiny data set in each format and layout that Partlens reads. Each writer fills a folder."""

import json

import h5py
import laspy
import nrrd
import numpy as np
import pycolmap
import trimesh
from PIL import Image
from pypcd4 import Encoding, PointCloud

from support.files import blob, write, write_cloud, write_shapenetpart

POINTS, LABELS = blob(0, 12), np.arange(12) % 3
COLOURS = dict(zip(("red", "green", "blue"), np.arange(36, dtype=np.uint8).reshape(3, 12), strict=True))
CORNERS = "0 0 0\n1 0 0\n1 1 0\n0 1 1\n"


def picture(path, seed=0, size=(16, 12), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(256, size=(*size[::-1], 3), dtype=np.uint8)).save(
        path, **options
    )


def ply(folder):
    write_cloud(folder / "binary.ply", POINTS, label=LABELS, **COLOURS)
    facts = b'comment partlens category "chair"\ncomment partlens turns 1\ncomment partlens label 0, "seat"\nelement'
    text = write_cloud(folder / "text.ply", POINTS, text=True, label=LABELS, segment=LABELS)
    write(text, text.read_bytes().replace(b"element", facts, 1))
    for encoding in ("binary", "ascii"):
        trimesh.creation.box().export(folder / f"{encoding}-mesh.ply", encoding=encoding)


def obj(folder):
    vertices = "".join(f"v {line}\n" for line in CORNERS.splitlines())
    faces = "g seat\nusemtl wood\nf 1/1 2/2 3/1\ng leg\nf -1/1 -2/2 -3/1 -4/2\n"
    write(folder / "a.obj", f"mtllib a.mtl\n{vertices}vt 0 0\nvt 1 1\n{faces}")
    write(folder / "a.mtl", "newmtl wood\nKd 0.5 0.4 0.1\nmap_Kd -s 1 1 1 wood.png\n")
    picture(folder / "wood.png")


def meshes(folder):
    write(folder / "a.off", f"OFF\n4 2 0\n{CORNERS}3 0 1 2 255 0 0\n4 0 1 2 3 0 255 0\n")
    for name in ("b.stl", "c.glb"):
        trimesh.creation.box().export(folder / name)


def scans(folder):
    for encoding in (Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED):
        PointCloud.from_xyzl_points(np.c_[POINTS, LABELS].repeat(4, 0)).save(folder / f"{encoding.value}.pcd", encoding)
    scan = laspy.create(point_format=3)
    scan.x, scan.y, scan.z = POINTS.T
    scan.classification = LABELS
    for name in ("a.las", "b.laz"):
        scan.write(folder / name)


def arrays(folder):
    np.save(folder / "a.npy", np.c_[POINTS, LABELS])
    np.savez(folder / "b.npz", points=POINTS, label=LABELS, normals=POINTS)
    nrrd.write(str(folder / "c.nrrd"), np.full((4, 3, 3, 3), 255, np.uint8), {"space origin": [1, 2, 3]})


def texts(folder):
    np.savetxt(folder / "a.xyz", np.c_[POINTS, LABELS], fmt="%.6f")
    np.savetxt(folder / "b.csv", np.c_[POINTS, LABELS], "%g", ";", header="x;y;z;label", comments="")
    write(folder / "captions.csv", 'item,caption,category\na,"red, tall",chair\nb,round,table\n')
    write(folder / "descriptions.json", json.dumps([{"item": "a", "captions": ["low", "wide"]}, {"b": "old"}]))


def shapenetpart(folder):
    write_shapenetpart(folder, {"a": (POINTS, LABELS), "b": (POINTS + 1, LABELS)}, {"train": ["a"], "test": ["b"]})


def partnet(folder):
    leaves = [{"id": number, "name": name} for number, name in enumerate(("chair_back", "chair_seat", "chair_arm"))]
    write(folder / "7" / "result.json", json.dumps([{"id": 9, "name": "chair", "children": leaves}]))
    write(folder / "7" / "meta.json", '{"model_id": "abc", "model_cat": "Chair"}')
    write(folder / "7" / "point_sample" / "pts-10000.txt", CORNERS)
    write(folder / "7" / "point_sample" / "label-10000.txt", "0\n1\n2\n2\n")
    write(folder / "Chair.val.json", '[{"anno_id": "7"}]')


def hdf5(folder):
    with h5py.File(folder / "train0.h5", "w") as file:
        file.update(data=[POINTS, POINTS + 1], label=[[4], [4]], pid=[LABELS + 12] * 2)
    write(folder / "train0.json", json.dumps([{"anno_id": "a", "model_id": "m"}, "b.pts"]))


def pictures(folder):
    exif = Image.Exif()
    exif[274] = 6
    for seed, suffix in enumerate(("jpg", "png", "gif", "bmp", "tif", "webp", "avif")):
        picture(folder / f"{suffix}.{suffix}", seed, exif=exif)
    write(folder / "jpg.txt", "a red coat\n")
    write(folder / "captions.csv", "file,caption\npng.png,a blue hat\n")


def pedes(folder, count=3):
    rows = []
    for number in range(count):
        picture(folder / "imgs" / "cam" / f"{number}.png", number, (32, 64))
        split, captions = ("train", "train", "val", "test")[number // 2 % 4], [f"a person with {number} bags"]
        rows.append({"split": split, "captions": captions, "file_path": f"cam/{number}.png", "id": number // 2})
    write(folder / "reid_raw.json", json.dumps(rows))


def colmap_model(views=3, points=8):
    pycolmap.set_random_seed(0)
    options = pycolmap.SyntheticDatasetOptions(
        num_rigs=1, num_frames_per_rig=views, num_points3D=points, num_points2D_without_point3D=1
    )
    return pycolmap.synthesize_dataset(options)


def colmap(folder, form="binary", views=3, points=8):
    model = colmap_model(views, points)
    (folder / "sparse").mkdir(parents=True)
    getattr(model, f"write_{form}")(folder / "sparse")
    for number, image in model.images.items():
        picture(folder / "images" / image.name, number, (64, 48))


def colmap_text(folder):
    colmap(folder, "text")


def wikiscenes(folder):
    top = folder / "cathedrals" / "17"
    write(top / "category.json", json.dumps({"pairs": {"Portals of Ulm": 0}, "pictures": {}}))
    listed = {name: {"caption": f"The portal {name}", "url": "u"} for name in ("a b.jpg", "lost.jpg")}
    write(top / "0" / "category.json", json.dumps({"max_index": 0, "pairs": {}, "pictures": listed}))
    picture(top / "0" / "pictures" / "a b.jpg")
    write(folder / "train.txt", "WikiScenes/cathedrals/17/0/pictures/a b.jpg:['portal']:A portal:Portals of Ulm\n")
    picture(folder / "val_seg" / "images" / "c.jpg", 1)
    (folder / "val_seg" / "masks").mkdir()
    Image.new("L", (16, 12), 3).save(folder / "val_seg" / "masks" / "c.png")


WRITERS = {
    **dict.fromkeys((ply, obj, meshes, scans, arrays, texts, shapenetpart, partnet, hdf5), "shapes"),
    **dict.fromkeys((pictures, pedes), "photos"),
    **dict.fromkeys((colmap, colmap_text, wikiscenes), "landmarks"),
}
