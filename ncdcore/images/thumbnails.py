"""Small JPEG copies for grids and the map."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageOps

from ncdcore.files.cache import BlobCache
from ncdcore.images.files import ImageFile
from ncdcore.images.keys import cache_keys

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
    cache, (key,) = thumbnail_cache(), cache_keys([file])
    found = cache.read([key])
    if not found:
        found = {key: to_jpeg(file.picture(THUMBNAIL_SIZE))}
        cache.write(found)
    return found[key]


def cached_thumbnails(files: Sequence[ImageFile]) -> list[bytes | None]:
    """For each file, its thumbnail if that needs no decoding."""
    keys = cache_keys(files)
    cached = thumbnail_cache().read(keys)
    return [cached.get(key) for key in keys]


def large_view(file: ImageFile) -> bytes:
    """A box is shown in its picture, outlined."""
    whole = file.whole(LARGE_SIZE)
    if file.box:  # At the size of the screen, so that the line is equally thick on any picture.
        whole = ImageOps.contain(whole, (LARGE_SIZE, LARGE_SIZE))
        left, top, right, bottom = file.box.corners(whole.size)
        for colour, out, width in (("black", 9, 9), ("yellow", 7, 5)):
            corners = (left - out, top - out, right + out - 1, bottom + out - 1)
            ImageDraw.Draw(whole).rectangle(corners, outline=colour, width=width)
    return to_jpeg(whole, LARGE_SIZE)
