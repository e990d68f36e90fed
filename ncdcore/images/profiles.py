"""ICC profiles: colours are converted to sRGB, which screens and backbones expect."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

MODES = {"RGB": "RGB", "CMYK": "CMYK", "GRAY": "L"}  # a profile's colour space -> Pillow's mode
SAME_WITHIN = 3  # Levels. The many profiles that are called sRGB differ by less.


def changes_colours(profile: bytes | None, mode: str) -> bool:
    return _transform(profile, mode) is not None


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """As RGB, without any alpha band, and without the profile, which a viewer would apply again."""
    transform = _transform(profile, image.mode)
    converted = (
        transform.apply(image.convert(transform.input_mode)) if transform else image.convert("RGB")
    )
    converted.info.pop("icc_profile", None)
    return converted


@lru_cache(maxsize=32)
def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where a viewer would change nothing: for sRGB, or a damaged or unsuitable profile."""
    if not profile:
        return None
    mode = {"1": "L", "LA": "L", "L": "L", "CMYK": "CMYK"}.get(mode, "RGB")
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if MODES.get(source.profile.xcolor_space.strip()) != mode:
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        transform = ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    colours = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    probe = Image.fromarray(colours).convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > SAME_WITHIN else None
