"""Pixels as Qt's images."""

import numpy as np
from PySide6.QtGui import QImage

from partlens.formats.images import decode


def image_of(pixels: np.ndarray) -> QImage:
    """From (H, W, 3) or (H, W, 4) uint8. The image owns its data, in the layout that Qt draws fastest."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    image = QImage(pixels.data, width, height, channels * width, layout)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def photo_image(data: bytes, longest: int | None = None) -> QImage:
    """A photo's working copy, shrunk if a side is longer than `longest`."""
    picture = decode(data, (longest, longest) if longest else None)
    if longest:
        picture.thumbnail((longest, longest))
    return image_of(np.asarray(picture))
