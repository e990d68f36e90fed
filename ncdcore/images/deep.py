"""PNG, PPM and JPEG 2000 with more than 8 bits. Of colour, Pillow keeps only the highest 8."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags

from ncdcore.images.raster import Raster

PNG_BANDS = {0: 1, 2: 3, 4: 2, 6: 4}  # by colour type
JPEG_2000_SIZE = b"\xff\x4f\xff\x51"  # The first component's depth is 42 bytes on.


def deep_raster(path: Path, image: Any) -> Raster | None:
    """`image` is the file as Pillow has opened it. None if it has 8 bits."""
    if not (found := _reader(path, image)):
        return None
    read, bands = found
    shape = (1, image.height, image.width, bands)
    return Raster(
        lambda: read().reshape(*shape[:3], -1)[..., :bands],
        shape,
        "colour" if bands >= 3 else "bands",
        alpha=bands in (2, 4),
        profile=image.info.get("icc_profile"),
        orientation=image.getexif().get(ExifTags.Base.Orientation, 1),
    )


def _reader(path: Path, image: Any) -> tuple[Callable[[], np.ndarray], int] | None:
    bands = len(image.getbands())
    if image.format == "PPM":
        _, _, offset, arguments = image.tile[0]
        if image.mode in ("I", "F"):
            values = np.asarray(image)
            return lambda: values, 1
        if image.tile[0][0] == "ppm" and arguments[-1] > 255:
            count = image.width * image.height * bands
            return lambda: np.fromfile(path, ">u2", count, offset=offset), bands
    if image.format not in ("PNG", "JPEG2000"):
        return None
    with path.open("rb") as file:
        head = file.read(26 if image.format == "PNG" else 2**16)
    if image.format == "PNG":
        return (lambda: _decoded(path, "png"), PNG_BANDS[head[25]]) if head[24] > 8 else None
    start = head.find(JPEG_2000_SIZE)
    deep = image.mode.startswith("I") or (start >= 0 and head[start + 42] & 0x7F >= 8)
    return (lambda: _decoded(path, "jpeg2k"), bands) if deep else None


def _decoded(path: Path, codec: str) -> np.ndarray:
    import imagecodecs

    return np.asarray(getattr(imagecodecs, f"{codec}_decode")(path.read_bytes()))
