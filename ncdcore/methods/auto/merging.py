"""How distinct two clusters are, and merging those that are not.

    distinctness = log(Ward's cost) + GAP_WEIGHT log(gap) - GRAIN_WEIGHT log(grain)

Ward's cost says how much there is to gain by keeping the two apart. The gap says whether there
is a valley between them: along the line through both centres, it is their squared distance over
the variance within them. Two halves of one class can have a high cost, but have a small gap.
"""

import numpy as np

from ncdcore.methods.auto.space import Space
from ncdcore.methods.auto.ward import renumber
from ncdcore.numerics.vectors import group_means

GAP_WEIGHT = 0.72  # best tells pairs of one class from pairs of two
GRAIN_WEIGHT = 0.3  # Where all images look alike, smaller differences count.
FULL_SIZE = 300.0  # Size stops counting about here, or a large class would always be cut up.
MIN_VARIANCE = 1e-3  # along the line; a few copies of one image have none


class Clusters:
    """Some images in clusters, with the distinctness of every pair kept up to date."""

    def __init__(self, space: Space, rows: np.ndarray, groups: np.ndarray) -> None:
        self.groups = renumber(groups)
        self.sizes = np.bincount(self.groups).astype(float)
        count = len(self.sizes)
        self.grain = space.grain
        self.alive = np.ones(count, bool)
        self.centres = group_means(space.points[rows], self.groups, count)
        self.smooth_centres = group_means(space.smooth[rows], self.groups, count)
        self.dots = space.points[rows] @ self.centres.T
        # [a, b]: the scatter of a's images along the line from b's centre to a's
        self.scatter = np.array([self._scatter_of(a) for a in range(count)])
        self.distinctness = np.array([self._distinctness_of(a) for a in range(count)])

    def merge(self, below: float = np.inf, down_to: int = 1) -> np.ndarray:
        """Merge the least distinct pair while one is `below`; return the clusters 0, 1, ..."""
        while self.alive.sum() > down_to and self.distinctness.min() < below:
            self._join(*divmod(int(self.distinctness.argmin()), len(self.alive)))
        return renumber(self.groups)

    def _join(self, a: int, b: int) -> None:
        share = self.sizes[b] / (self.sizes[a] + self.sizes[b])
        for means in (self.centres, self.smooth_centres, self.dots.T):
            means[a] += share * (means[b] - means[a])
        self.sizes[a] += self.sizes[b]
        self.groups[self.groups == b] = a
        self.alive[b] = False
        self.scatter[a] = self._scatter_of(a)
        along = self.dots[np.arange(len(self.groups)), self.groups] - self.dots[:, a]
        sums, squares = (np.bincount(self.groups, along**p, len(self.sizes)) for p in (1, 2))
        self.scatter[:, a] = np.maximum(squares - sums**2 / self.sizes, 0)
        self.distinctness[a] = self.distinctness[:, a] = self._distinctness_of(a)
        self.distinctness[b] = self.distinctness[:, b] = np.inf

    def _scatter_of(self, a: int) -> np.ndarray:
        dots = self.dots[self.groups == a]
        return (dots[:, [a]] - dots).var(0) * len(dots)

    def _distinctness_of(self, a: int) -> np.ndarray:
        size = 1 / (1 / self.sizes + 1 / self.sizes[a] + 1 / FULL_SIZE)
        cost = size * ((self.smooth_centres - self.smooth_centres[a]) ** 2).sum(1) + 1e-9
        distance = ((self.centres - self.centres[a]) ** 2).sum(1) + 1e-9
        variance = (self.scatter[a] + self.scatter[:, a]) / (self.sizes + self.sizes[a]) / distance
        gap = distance / (variance + MIN_VARIANCE * self.grain)
        values = np.log(cost) + GAP_WEIGHT * np.log(gap) - GRAIN_WEIGHT * np.log(self.grain)
        values[~self.alive] = values[a] = np.inf
        return values
