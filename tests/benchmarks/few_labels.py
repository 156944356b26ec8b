"""Copies the chairs' project so that only 20 train shapes keep their labels: few_labels.py PROJECT NEW [SEGMENTS]

The shapes get the unnamed segments of the PLY files in SEGMENTS. Without that folder, the other train and
validation shapes have none, and are split automatically. The test split keeps its labels, to be scored by.
"""

import sys
from collections import defaultdict

import numpy as np
from plyfile import PlyData

from partlens.project import NewItem, Project
from partlens.shapes.segmentation import auto_segments


def segments_of(source, item, keeps_labels):
    if not sys.argv[3:]:
        upright = source.cloud(item).upright(item.orientation)
        return source.point_segments(item) if keeps_labels else auto_segments(upright)
    vertices = PlyData.read(f"{sys.argv[3]}/{item.name}.ply")["vertex"]
    assert np.allclose(vertices["x"], source.cloud(item).points[:, 0], atol=1e-5)
    return vertices["segment"].astype(np.int32)


with Project(sys.argv[1]) as source, Project.create(sys.argv[2]) as copy:
    train, parts, captions, shapes = source.items("train"), source.parts(), defaultdict(list), []
    labelled = {train[row].id for row in np.random.default_rng(0).choice(len(train), 20, replace=False)}
    for caption in source.captions():
        captions[caption.item].append((caption.text, caption.model))
    for item in source.items():
        keeps = item.id in labelled or item.split == "test"
        segments = segments_of(source, item, keeps)
        pairs = set(zip(segments.tolist(), source.point_parts(item, parts).tolist(), strict=True)) if keeps else ()
        labels = {segment: parts[part].id for segment, part in pairs}
        assert len(labels) == len(pairs)
        details = {"captions": captions[item.id], "orientation": item.orientation, "split": item.split}
        shapes.append(NewItem(item.name, item.category, source.cloud(item), segments, labels, **details))
    copy.add_parts(parts)
    copy.add_items(shapes)
