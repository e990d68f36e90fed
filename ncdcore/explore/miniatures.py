"""Images' pixels at a small size, from their thumbnails, so that no original is decoded again."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from ncdcore.errors import UnreadableImageError
from ncdcore.files.cache import BlobCache
from ncdcore.images.files import ImageFile
from ncdcore.images.keys import cache_keys
from ncdcore.images.thumbnails import cached_thumbnails, thumbnail

SIDE = 12  # Coarse enough to be alike at any size and quality, and 144 bytes an image.
CHUNK = 2000  # thumbnails in memory at a time


def small_picture(item: ImageFile) -> Image.Image | None:
    """The thumbnail; None if neither the cache nor the file can give it."""
    try:
        return Image.open(io.BytesIO(thumbnail(item))).convert("RGB")
    except UnreadableImageError:
        return None


def miniatures(items: Sequence[ImageFile]) -> np.ndarray:
    """(N, SIDE * SIDE) grey levels; NaN for an image that is lost."""
    cache, keys = BlobCache(f"miniatures-{SIDE}"), cache_keys(items)
    blobs = cache.read(keys)
    missing = list({k: item for k, item in zip(keys, items, strict=True) if k not in blobs}.items())
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(missing), CHUNK):
            names, chunk = zip(*missing[start : start + CHUNK], strict=True)
            made = zip(names, pool.map(_miniature, chunk, cached_thumbnails(chunk)), strict=True)
            cache.write(found := {name: blob for name, blob in made if blob})
            blobs |= found
    rows = np.full((len(items), SIDE * SIDE), np.nan, np.float32)
    for row, key in enumerate(keys):
        if key in blobs:
            rows[row] = np.frombuffer(blobs[key], np.uint8)
    return rows


def _miniature(item: ImageFile, jpeg: bytes | None) -> bytes | None:
    picture = Image.open(io.BytesIO(jpeg)) if jpeg else small_picture(item)
    if picture is None:
        return None
    return picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()
