"""Split a set of points in two with k-means (k = 2)."""

from dataclasses import dataclass

import numpy as np

from ncdcore.numerics.rows import Vectors

STEPS = 6  # Of power iteration, then of Lloyd's algorithm. More changes next to nothing.


@dataclass(frozen=True)
class Halves:
    larger: np.ndarray
    smaller: np.ndarray
    separation: float  # the distance between their means over the deviation along that line


def two_means(points: np.ndarray) -> np.ndarray | None:
    """(N, d) -> (N,) bool, the side of each point; None if one side ends up empty.

    The first split is across the first principal axis.
    """
    side = _across_main_axis(points)
    for _ in range(STEPS):
        if side.all() or not side.any():
            return None
        first, second = points[side].mean(0), points[~side].mean(0)
        side = (points - (first + second) / 2) @ (first - second) > 0
    return None if side.all() or not side.any() else side


def halve(rows: np.ndarray, vectors: np.ndarray | Vectors) -> Halves | None:
    """Split these rows of `vectors` by two-means, and measure how far apart the halves are."""
    points = vectors[rows]
    points -= points.mean(0)
    if (side := two_means(points)) is None:
        return None
    first, second = points[side].mean(0), points[~side].mean(0)
    along = (points - (first + second) / 2) @ (first - second)
    # Each point pulls its half's mean towards itself, which in many dimensions looks like a gap.
    own = np.where(side[:, None], first, second)
    others = np.where(side, side.sum(), (~side).sum()) - 1
    along -= np.where(side, 1, -1) * ((points - own) ** 2).sum(1) / np.maximum(others, 1)
    means = np.where(side, along[side].mean(), along[~side].mean())
    separation = (means[side][0] - means[~side][0]) / max(float((along - means).std()), 1e-9)
    smaller, larger = sorted((rows[side], rows[~side]), key=len)
    return Halves(larger, smaller, float(separation))


def extended(halves: Halves, rows: np.ndarray, vectors: Vectors) -> Halves:
    """Give each of these further rows to the half with the nearer mean."""
    first, second = vectors.mean(halves.larger), vectors.mean(halves.smaller)
    side = vectors.times(first - second, rows) > (first + second) @ (first - second) / 2
    larger, smaller = np.r_[halves.larger, rows[side]], np.r_[halves.smaller, rows[~side]]
    return Halves(larger, smaller, halves.separation)


def _across_main_axis(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(0)
    axis = centred[(centred**2).sum(1).argmax()]
    for _ in range(STEPS):
        axis = centred.T @ (centred @ axis)
        axis /= np.linalg.norm(axis) or 1
    return centred @ axis > 0
