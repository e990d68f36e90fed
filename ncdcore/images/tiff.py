"""TIFF as instruments write it: deep values, bands, channels and stacks."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL.TiffImagePlugin import COMPRESSION_INFO
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from ncdcore.errors import UnreadableImageError
from ncdcore.images.raster import Planes, Raster

GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
COLOUR = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
UNNAMED = "IQ"  # tifffile's letters for an axis that the file does not describe

# It remarks on every vendor's odd tags. A file that it cannot read is listed as skipped.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def tiff_raster(path: Path) -> Raster | None:
    """None for an ordinary picture, or pages of them, which Pillow reads."""
    with _open(path) as file:
        if not file.series:
            raise UnreadableImageError("not an image, or damaged")
        if _is_cut_off(file):
            raise UnreadableImageError("truncated: its last pages are missing")
        # Pages that were written one by one are each described as a series of their own.
        options = {"is_shaped": False} if len(file.series) > 1 else {}
    with _open(path, **options) as file:
        series = file.series[0]
        page: Any = series.keyframe
        axes, shape = _axes(series), series.shape
        if _is_ordinary(page, axes):
            return None
        no_data = page.tags.valueof("GDAL_NODATA")
        profile, orientation = page.iccprofile, int(page.tags.valueof("Orientation", 1))
    bands = [i for i, axis in enumerate(axes) if axis in "CES"]
    slices = [i for i, axis in enumerate(axes) if axis not in "CESYX"]
    groups = (slices, [axes.index("Y")], [axes.index("X")], bands)
    depth, height, width, count = (math.prod(shape[i] for i in group) for group in groups)

    def read() -> np.ndarray:
        with _open(path, **options) as file:
            values = file.series[0].asarray(maxworkers=1).reshape(shape)
        order = [i for group in groups for i in group]
        return values.transpose(order).reshape(depth, height, width, count)

    alphas = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
    return Raster(
        read,
        (depth, height, width, count),
        _planes(page, axes),
        alpha=count in (2, 4) and any(sample in alphas for sample in page.extrasamples[-1:]),
        no_data=float(no_data.replace(",", ".")) if no_data else None,
        inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
        profile=profile,
        orientation=orientation,
    )


def _open(path: Path, **options: Any) -> tifffile.TiffFile:
    # OME metadata can name further files, but a picture must follow from its own file's bytes.
    return tifffile.TiffFile(path, _multifile=False, **options)


def _is_cut_off(file: tifffile.TiffFile) -> bool:
    """tifffile would read the pages that are left as if they were all."""
    file.filehandle.seek(file.pages.next_page_offset or 0)
    pointer = file.filehandle.read(file.tiff.offsetsize)
    return (
        int.from_bytes(pointer, "little" if file.byteorder == "<" else "big")
        >= file.filehandle.size
    )


def _axes(series: tifffile.TiffPageSeries) -> str:
    """An array of (height, width, bands) that is saved without a description has a page a row."""
    if series.kind == "shaped" and series.axes == "QYX":
        rows, columns, bands = series.shape
        if 2 * bands < min(rows, columns):
            return "YXS"
    return series.axes


def _is_ordinary(page: Any, axes: str) -> bool:
    stack = set(axes) - set("YXS")
    if page.photometric not in (*GREY, *COLOUR):  # CMYK, Lab, or grey with a table of colours
        return not (stack and page.photometric == PHOTOMETRIC.PALETTE)
    samples = 3 if page.photometric in COLOUR else 1
    shallow = page.dtype in (np.uint8, np.bool_) and page.compression in COMPRESSION_INFO
    document = stack <= set(UNNAMED) and (samples == 3 or page.bitspersample == 1)
    simple = page.samplesperpixel == samples and ("S" in axes) == (samples == 3)
    return shallow and simple and (document or not stack)


def _planes(page: Any, axes: str) -> Planes:
    if page.photometric in COLOUR:
        return "colour"
    if "C" in axes:
        return "channels"
    return "pages" if len(axes) == 3 and axes[0] in UNNAMED else "bands"
