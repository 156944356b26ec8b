"""The kinds of collection, and the plain facts about each. What they do is in `partlens.kinds`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Format(NamedTuple):
    text: str
    suffix: str = ""  # of a format that is one file, and not a folder


@dataclass(frozen=True)
class Traits:
    noun: str  # for one item
    headline: Mapping[str, str]  # the validation metrics that sum up a run, with their titles
    formats: Mapping[str, Format]  # that it can be exported in, by name
    no_doubts: str  # what an empty review says


_CAPTIONS = Format("A CSV table of the captions", ".csv")
TRAITS = {
    "shapes": Traits(
        "shape",
        {"text_to_shape_rr@5": "text to shape RR@5", "shape_to_text_rr@5": "shape to text RR@5", "part_miou": "mIoU"},
        {
            "ply": Format("A folder with one PLY file for each shape"),
            "shapenetpart": Format("A folder in ShapeNetPart's layout"),
            "segments": Format("A CSV table of each segment's part", ".csv"),
            "captions": _CAPTIONS,
            "hdf5": Format("One HDF5 data set with clouds, views, descriptions and splits", ".h5"),
        },
        "No label looks wrong.",
    ),
    "landmarks": Traits(
        "photo",
        {"map": "mAP", "paint": "agreement with paint"},
        {
            "ply": Format("A folder with one labelled PLY file for each reconstruction"),
            "masks": Format("A folder with a mask of the concepts for each photo"),
        },
        "No label is contradicted. Only photos with a concept and with neighbours in 3D can be checked.",
    ),
    "photos": Traits(
        "photo",
        {"rank1": "Rank-1", "map": "mAP"},
        {"captions": _CAPTIONS, "cuhk-pedes": Format("A folder in CUHK-PEDES's layout")},
        "No caption looks wrong. Checking takes at least three photos, and captions.",
    ),
}
