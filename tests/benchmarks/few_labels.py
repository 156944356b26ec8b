"""Copies a labelled project so that only 20 train shapes keep their labels: few_labels.py PROJECT NEW_PROJECT

The other train and validation shapes lose their segments too, and are split automatically. The test split is unchanged.
"""

import sys
from collections import defaultdict

import numpy as np

from partlens.project import NewItem, Project
from partlens.shapes.segmentation import auto_segments

with Project(sys.argv[1]) as source, Project.create(sys.argv[2]) as copy:
    train, captions, shapes = source.items("train"), defaultdict(list), []
    labelled = {train[row].id for row in np.random.default_rng(0).choice(len(train), 20, replace=False)}
    for caption in source.captions():
        captions[caption.item].append((caption.text, caption.model))
    for item in source.items():
        cloud, keeps = source.cloud(item), item.id in labelled or item.split == "test"
        segments = source.point_segments(item) if keeps else auto_segments(cloud.upright(item.orientation))
        labels = {segment.id: segment.label for segment in source.segments(item) if keeps}
        details = {"captions": captions[item.id], "orientation": item.orientation, "split": item.split}
        shapes.append(NewItem(item.name, item.category, cloud, segments, labels, **details))
    copy.add_parts(source.parts())
    copy.add_items(shapes)
