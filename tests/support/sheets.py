"""Two square sheets, one behind the other, that are 1% of their diagonal apart."""

import numpy as np

HALF = 0.35


def two_sheets(count, grid=False, seed=0):
    """(2 * count, 3) float32: the front sheet, at +Z, and then the back one. On a grid, `count` must be a square."""
    random = np.random.default_rng(seed)

    def sheet(z):
        if grid:
            steps = np.linspace(-HALF, HALF, round(count**0.5))
            flat = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        else:
            flat = random.uniform(-HALF, HALF, (count, 2))
        return np.column_stack([flat, np.full(count, z)])

    gap = 0.01 * 2 * HALF * 2**0.5
    return np.concatenate([sheet(gap / 2), sheet(-gap / 2)]).astype(np.float32)


def on_screen(viewpoint, points):
    """(N, 2) pixels and (N,) depths by the textbook look-at camera, apart from the code under test."""
    azimuth, elevation = np.radians([viewpoint.camera.azimuth, viewpoint.camera.elevation])
    back = np.array([np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)])
    right = np.cross([0, 1, 0], back)
    right /= np.linalg.norm(right)
    offsets = points - (viewpoint.target + viewpoint.distance * back)
    depths = -offsets @ back
    width, height = viewpoint.size
    scale = height / 2 / np.tan(np.radians(14)) / depths
    x, y = width / 2 + offsets @ right * scale, height / 2 - offsets @ np.cross(back, right) * scale
    return np.column_stack([x, y]), depths


def in_box(pixels, corner, opposite):
    return ((pixels >= np.minimum(corner, opposite)) & (pixels <= np.maximum(corner, opposite))).all(axis=1)
