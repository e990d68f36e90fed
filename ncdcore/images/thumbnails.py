"""Small JPEG copies for grids and the map."""

import io

from PIL import Image

from ncdcore.files.cache import BlobCache
from ncdcore.images.decode import load_image
from ncdcore.images.files import ImageFile

THUMBNAIL_SIZE = 224  # Sharp in a grid tile, and no larger than what the model has decoded anyway.
LARGE_SIZE = 1400  # Fills a laptop's screen.


def thumbnail_cache() -> BlobCache:
    return BlobCache(f"thumbnails-{THUMBNAIL_SIZE}")


def to_jpeg(image: Image.Image, size: int = THUMBNAIL_SIZE) -> bytes:
    small = image.copy()
    small.thumbnail((size, size))
    buffer = io.BytesIO()
    small.save(buffer, "JPEG", quality=88)
    return buffer.getvalue()


def thumbnail(file: ImageFile) -> bytes:
    cache = thumbnail_cache()
    found = cache.read([file.hash])
    if not found:
        found = {file.hash: to_jpeg(load_image(file.unchanged(), THUMBNAIL_SIZE))}
        cache.write(found)
    return found[file.hash]


def large_view(file: ImageFile) -> bytes:
    return to_jpeg(load_image(file.unchanged(), LARGE_SIZE), LARGE_SIZE)
