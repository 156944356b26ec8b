"""Photo files, and the upright working copies that a project keeps of them."""

import io
import warnings
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from partlens.errors import InputError
from partlens.files import digest_of

SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif")
LONGEST_SIDE = 1600
MAX_FILE_BYTES = 1 << 30
MAX_PIXELS = 250_000_000
_KEPT_AS_IT_IS = 1 << 20  # bytes
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "AVIF")
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below that of some phone cameras


class Picture(NamedTuple):
    data: bytes  # the working copy, as a file: upright, in RGB and at most LONGEST_SIDE
    digest: str  # of the source file
    width: int  # of the source when upright
    height: int
    orientation: int  # the source's EXIF tag, 1 to 8


def read_picture(path: Path) -> Picture:
    return picture_of(read_source(path))


def read_source(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_FILE_BYTES >> 30} GB for a photo.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from error


def picture_of(source: bytes) -> Picture:
    """Decodes the whole file, so that a damaged one is refused here and not in the middle of training."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(source), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            orientation = orientation if orientation in range(1, 9) else 1
            width, height = image.size if orientation < 5 else image.size[::-1]
            is_plain = orientation == 1 and image.mode == "RGB" and len(source) <= _KEPT_AS_IT_IS
            if is_plain and max(image.size) <= LONGEST_SIDE:
                image.load()
                data = source
            else:
                data = _working_copy(image)
    except Image.DecompressionBombError as error:
        raise InputError(f"It has more than the limit of {MAX_PIXELS // 10**6} million pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("It is not a picture that Partlens reads. Save it as JPEG or PNG.") from error
    except Exception as error:  # Pillow's decoders raise anything at a damaged file
        raise InputError(f"The picture is damaged: {error}.") from error
    return Picture(data, digest_of(source), width, height, orientation)


def _working_copy(image: Image.Image) -> bytes:
    shrink = min(1, LONGEST_SIDE / max(image.size))
    image.draft("RGB", (max(1, round(shrink * image.width)), max(1, round(shrink * image.height))))
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):  # `convert` would clip it to white
        upright = upright.convert("I").point(lambda value: value / 257).convert("L")
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    upright = upright.convert("RGB")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright.save(file := io.BytesIO(), "JPEG", quality=92)
    return file.getvalue()


def decode(data: bytes, at_least: tuple[int, int] | None = None) -> Image.Image:
    """A working copy's pixels. With `at_least`, a width and height, a JPEG may come smaller, which is quicker."""
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if at_least:
        image.draft("RGB", at_least)
    image.load()
    return image
