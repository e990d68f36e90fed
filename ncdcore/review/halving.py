"""Cut a set of images in two along its widest direction."""

from dataclasses import dataclass

import numpy as np

STEPS = 6  # Of power iteration, then of 2-means. More changes next to nothing.


@dataclass(frozen=True)
class Halves:
    larger: np.ndarray
    smaller: np.ndarray
    separation: float  # the gap between their means over their spread along it


def halve(images: np.ndarray, vectors: np.ndarray) -> Halves | None:
    points = vectors[images] - vectors[images].mean(0)
    direction = points[(points**2).sum(1).argmax()]
    for _ in range(STEPS):
        direction = points.T @ (points @ direction)
        direction /= np.linalg.norm(direction) or 1
    side = points @ direction > 0
    for _ in range(STEPS):
        if side.all() or not side.any():
            return None
        first, second = points[side].mean(0), points[~side].mean(0)
        along = (points - (first + second) / 2) @ (first - second)
        side = along > 0
    if side.all() or not side.any():
        return None
    # Each image pulls its half's mean towards itself, which in many dimensions looks like a gap.
    own = np.where(side[:, None], points[side].mean(0), points[~side].mean(0))
    others = np.where(side, side.sum(), (~side).sum()) - 1
    along -= np.where(side, 1, -1) * ((points - own) ** 2).sum(1) / np.maximum(others, 1)
    means = np.where(side, along[side].mean(), along[~side].mean())
    separation = (means[side][0] - means[~side][0]) / max(float((along - means).std()), 1e-9)
    smaller, larger = sorted((images[side], images[~side]), key=len)
    return Halves(larger, smaller, float(separation))
