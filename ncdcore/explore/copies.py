"""Copies of one picture, and frames of one burst. Features cannot tell either from another object
of the same kind, so each pair is verified on its pixels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import gaussian_filter, uniform_filter

from ncdcore.explore.cached_index import CachedIndex
from ncdcore.explore.miniatures import miniatures, small_picture
from ncdcore.images.files import ImageFile
from ncdcore.numerics.rows import in_parts
from ncdcore.numerics.vectors import unit

CANDIDATES = 10  # nearest images that are compared with each
IN_MEMORY = 2000  # decoded thumbnails, of 200 KB

ALIKE = 0.97  # Miniatures of a copy correlate at least so much, even at a third of the size.
COMPARED_SIDE = 64
PATCH = 8  # pixels a side: an eighth of the picture's
# The largest root mean square difference in a patch, in levels. JPEG at quality 20 stays below it;
# the same product in another colour, or with another label, does not.
PATCH_DIFFERENCE = 10
# The difference in fine detail as a share of that detail. It parts pale objects of one outline.
DETAIL_DIFFERENCE = 0.25

BURST_SIMILARITY = 0.85  # of the features
BURST_CORRELATION = 0.8  # of the miniatures, and of the fine detail at its best shift


def copy_sets(items: Sequence[ImageFile]) -> list[list[int]]:
    """Sets of two or more. Each is a copy of the first, so a slow pan never forms a chain."""
    same: dict[str, list[int]] = {}
    for image, item in enumerate(items):
        same.setdefault(item.key, []).append(image)
    distinct = [items[images[0]] for images in same.values()]
    levels = np.nan_to_num(miniatures(distinct))
    pairs = _pairs(_patterns(levels), ALIKE)
    pairs = pairs[np.abs(levels[pairs[:, 0]] - levels[pairs[:, 1]]).max(1) <= 2 * PATCH_DIFFERENCE]
    picture = lru_cache(IN_MEMORY)(lambda row: small_picture(distinct[row]))
    first = list(range(len(distinct)))
    for row, near in groupby(pairs.tolist(), itemgetter(0)):
        for other in dict.fromkeys(first[earlier] for _, earlier in near):
            if (one := picture(row)) and (two := picture(other)) and are_copies(one, two):
                first[row] = other
                break
    sets: dict[int, list[int]] = {}
    for leader, images in zip(first, same.values(), strict=True):
        sets.setdefault(leader, []).extend(images)
    return [images for images in sets.values() if len(images) > 1]


def are_copies(one: Image.Image, two: Image.Image) -> bool:
    """Whether two pictures differ only by size and compression."""
    # Each side may have been rounded to a whole pixel.
    if abs(one.width * two.height - two.width * one.height) > sum(one.size) + sum(two.size):
        return False
    side = min(COMPARED_SIDE, *one.size, *two.size)
    a, b = (gaussian_filter(_resized(each, side), (0.8, 0.8, 0)) for each in (one, two))
    if uniform_filter(((a - b) ** 2).mean(2), PATCH).max() > PATCH_DIFFERENCE**2:
        return False
    a, b = _detail(a), _detail(b)
    # The one level is the noise of rounding, which is all the detail that a blank frame has.
    return bool(np.mean((a - b) ** 2) <= DETAIL_DIFFERENCE**2 * (np.mean(a**2 + b**2) + 1))


def burst_groups(items: Sequence[ImageFile], features: np.ndarray) -> np.ndarray:
    """(N,) numbers that are equal for the boxes of a file, for copies, and for a burst's frames."""
    groups, files = DisjointSet(range(len(items))), dict[str, int]()
    for image, item in enumerate(items):
        groups.merge(image, files.setdefault(item.hash, image))
    for leader, *copies in copy_sets(items):
        for image in copies:
            groups.merge(image, leader)
    spectrum = lru_cache(IN_MEMORY)(lambda image: _spectrum(small_picture(items[image])))
    pairs = _pairs(features, BURST_SIMILARITY)
    patterns = _patterns(np.nan_to_num(miniatures(items)))
    for image, other in pairs.tolist():
        if (
            patterns[image] @ patterns[other] >= BURST_CORRELATION
            and groups[image] != groups[other]
        ):
            correlation = np.fft.irfft2(spectrum(image) * spectrum(other).conj())
            if correlation.max() >= BURST_CORRELATION:
                groups.merge(image, other)
    return np.array([groups[image] for image in range(len(items))], int)


def _patterns(levels: np.ndarray) -> np.ndarray:
    """Unit rows whose products are correlations. The constant makes blank frames alike."""
    centred = levels - levels.mean(1, keepdims=True)
    return unit(np.pad(centred, ((0, 0), (0, 1)), constant_values=8))


def _pairs(points: np.ndarray, least: float) -> np.ndarray:
    """(P, 2) in order: a row, and an earlier one, that are so similar and near neighbours."""
    index = CachedIndex(points)
    near, pairs = index.graph()[:, :CANDIDATES], []
    for rows in in_parts(np.arange(len(points))):
        cosines = np.vecdot(unit(index.points[near[rows]]), unit(index.points[rows, None]))
        row, column = np.nonzero(cosines >= least)
        pairs.append(np.sort(np.column_stack([rows[row], near[rows[row], column]]))[:, ::-1])
    return np.unique(np.concatenate(pairs), axis=0)


def _resized(picture: Image.Image, side: int) -> np.ndarray:
    return np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS), np.float32)


def _detail(colours: np.ndarray) -> np.ndarray:
    grey = colours.mean(2)
    return grey - gaussian_filter(grey, 2)


def _spectrum(picture: Image.Image | None) -> np.ndarray:
    """Of the fine detail, tapered since a shift wraps round, and scaled to unit energy."""
    colours = _resized(picture or Image.new("RGB", (1, 1)), COMPARED_SIDE)
    taper = np.sqrt(np.hanning(COMPARED_SIDE))
    detail = _detail(gaussian_filter(colours, (0.8, 0.8, 0))) * np.outer(taper, taper)
    return np.fft.rfft2(detail / max(float(np.linalg.norm(detail)), 1))
