"""A chair of boxes with as many points as a benchmark wants, in no order."""

import numpy as np

BOXES = [
    ("seat", (-0.5, 0, -0.5), (0.5, 0.1, 0.5)),
    ("back", (-0.5, 0.9, -0.5), (0.5, 1.1, -0.44)),
    *(("back", (x, 0.1, -0.5), (x + 0.12, 0.9, -0.45)) for x in (-0.5, -0.21, 0.09, 0.38)),
    *(("leg", (x, -0.9, z), (x + 0.09, 0, z + 0.09)) for x in (-0.5, 0.41) for z in (-0.5, 0.41)),
]


def big_chair(count):
    """(count, 3) float32 points on the boxes' faces, and the number of each point's box."""
    random = np.random.default_rng(0)
    low, high = (np.array([box[side] for box in BOXES], np.float32) for side in (1, 2))
    areas = ((high - low).prod(axis=1, keepdims=True) / (high - low)).ravel().astype(float)
    box, axis = np.divmod(random.choice(len(areas), count, p=areas / areas.sum()), 3)
    shares = random.random((count, 3), np.float32)
    shares[np.arange(count), axis] = random.integers(2, size=count)
    return low[box] + shares * (high - low)[box], box.astype(np.int32)
