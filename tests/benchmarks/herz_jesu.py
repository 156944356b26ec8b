"""Portal, window and facade on the herz-jesu model, as regions of its front wall.

They are model-labelled: a language model drew them on a rectified mosaic of the photos, before anything was trained.
"""

import numpy as np

CONCEPTS = ("portal", "window", "facade")
MIDDLE = 0.12  # of the front, which is nearly symmetric
_ORIGIN = np.array([-0.508, -0.652, 4.061])
_AXES = np.array([[0.9869, 0.032, 0.1584], [-0.0058, -0.9726, 0.2322], [0.1615, -0.2301, -0.9597]])  # right, up, out
_THRESHOLD = -1.6
_ARCHES = ((-2.26, -0.65, 0.75), (MIDDLE, -0.52, 1.0), (2.5, -0.65, 0.75))  # centre and radius
_WINDOWS = (  # left, right, bottom, top
    *((-2.78, -1.6, 0.78, 1.4), (1.86, 3.02, 0.78, 1.4)),
    *((-3.9, -3.47, -0.85, 0.05), (3.71, 4.14, -0.85, 0.05), (-4.0, -3.1, 0.8, 1.45)),
)


def on_the_wall(points):
    return (points - _ORIGIN) @ _AXES.T


def labels_of(points):
    """Each point's place in CONCEPTS, or -1 for steps and the ground. Reliefs and the plinth count as facade."""
    x, y, out = on_the_wall(points).T
    labels = np.full(len(points), CONCEPTS.index("facade"))
    for left, right, bottom, top in _WINDOWS:
        labels[(left < x) & (x < right) & (bottom < y) & (y < top)] = CONCEPTS.index("window")
    for centre, height, radius in _ARCHES:
        inside = np.hypot(x - centre, np.maximum(y - height, 0)) < radius
        labels[inside & (y > _THRESHOLD)] = CONCEPTS.index("portal")
        labels[inside & (y <= _THRESHOLD) & (out < -0.06)] = -1
    labels[(y <= _THRESHOLD) & (out > 0.1)] = -1
    return labels
