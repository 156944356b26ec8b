"""Hiding some of a text's tokens and some of an image's patches."""

import math

import numpy as np

TEXT_SHARES = 0.1, 0.2
IMAGE_SHARES = 0.2, 0.3


def mask_tokens(real: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Which of the (B, tokens) to hide: at least one of each text, and never the marks for start and end."""
    masked = np.zeros_like(real)
    for row, length in zip(masked, real.sum(axis=1), strict=True):
        row[1 + _some(length - 2, TEXT_SHARES, random)] = True
    return masked


def mask_patches(images: np.ndarray, patch: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """(B, H, W, 3) uint8 with some patches in one flat colour or in noise, and which of the (B, rows, columns)."""
    images, (count, height, width, _) = images.copy(), images.shape
    masked = np.zeros((count, height // patch, width // patch), bool)
    for image, chosen in zip(images, masked, strict=True):
        chosen.flat[_some(chosen.size, IMAGE_SHARES, random)] = True
        pixels = chosen.repeat(patch, axis=0).repeat(patch, axis=1)
        image[pixels] = random.integers(256, size=(pixels.sum() if random.random() < 0.5 else 1, 3), dtype=np.uint8)
    return images, masked


def _some(count: int, shares: tuple[float, float], random: np.random.Generator) -> np.ndarray:
    fewest = math.ceil(round(shares[0] * count, 6))
    return random.permutation(count)[: random.integers(fewest, max(fewest, int(shares[1] * count)), endpoint=True)]
