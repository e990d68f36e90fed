"""The one image loader, shared by thumbnails, features and exports."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ncdcore.errors import UnreadableImageError

PREPROCESSING = "whole-bicubic-1"  # Part of the cache key: change it when the pixels change.

# Above the largest camera sensors (200 MP).
# Pillow raises at twice its MAX_IMAGE_PIXELS, from the header, before it allocates anything.
MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)
pillow_heif.register_heif_opener()

# Named, so that a file's contents can never select a decoder that runs another program (EPS).
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM", "JPEG2000")


def load_image(path: Path, at_least: int | None = None) -> Image.Image:
    """Decode the first frame as upright 8-bit RGB.

    With `at_least`, a large JPEG is decoded at a reduced size, with no side below that.
    """
    with _opened(path) as image:
        if at_least:
            image.draft(None, (at_least, at_least))
        return _to_rgb(ImageOps.exif_transpose(image))


def is_plain(path: Path) -> bool:
    """Whether Pillow's bare `open(...).convert("RGB")` gives the same picture as `load_image`."""
    with _opened(path) as image:
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) in (0, 1)
        simple = image.mode in ("1", "L", "P", "RGB", "CMYK") and not image.has_transparency_data
        return upright and simple and image.format not in ("HEIF", "AVIF")


def square_pixels(image: Image.Image, size: int) -> np.ndarray:
    """Fit the whole image into (size, size, 3): a crop would cut off subjects near the edge."""
    return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=FORMATS) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"larger than {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        reason = "not an image, or damaged" if path.stat().st_size else "empty file"
        raise UnreadableImageError(reason) from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        raise UnreadableImageError(getattr(error, "strerror", None) or str(error)) from error


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _to_visible_range(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _to_visible_range(image: Image.Image) -> Image.Image:
    """Stretch deep grey to 8 bits: files rarely say how many of their bits the sensor used."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    values = values - min(values.min(), 0)
    return Image.fromarray(np.rint(values * (255 / (values.max() or 1))).astype(np.uint8))
