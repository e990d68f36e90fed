"""The categories' centres, kept up to date from one question to the next.

An answer or a refit moves few images, so only those are read again.
"""

import threading
from itertools import count

import numpy as np

from ncdcore.numerics.rows import BLOCK, Vectors
from ncdcore.numerics.vectors import one_hot

STEADY = 0.999  # A centre with this cosine to what it was ranks its images as it did.


class Centres:
    """For one embedding. Threads may share it."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, self._lock = vectors, threading.Lock()
        self._groups = np.full(len(vectors), -1, np.int32)
        self._sums = np.zeros((0, vectors.width))
        # Each centre that cosines were taken to has a number, and each image that of its own.
        self._numbers = count(1)
        self._numbered: dict[int, tuple[int, np.ndarray]] = {}
        self._taken_to = np.zeros(len(vectors), np.int32)
        self._cosines = np.zeros(len(vectors), np.float32)

    def sums(self, groups: np.ndarray, total: int) -> np.ndarray:
        """(total, d) the sum of the vectors in each of the (N,) groups, but for negative ones."""
        with self._lock:
            sums = np.pad(self._sums, ((0, max(total - len(self._sums), 0)), (0, 0)))
            moved = np.flatnonzero(groups != self._groups)
            for start in range(0, len(moved), 4 * BLOCK):
                rows = moved[start : start + 4 * BLOCK]
                change = one_hot(groups[rows], len(sums)) - one_hot(self._groups[rows], len(sums))
                sums += change.T @ self.vectors[rows]
            # Rounding would leave an emptied group with a direction.
            sums[np.bincount(groups + 1, minlength=len(sums) + 1)[1:] == 0] = 0
            self._groups, self._sums = groups.copy(), sums
            return sums[:total].astype(np.float32)

    def cosines(self, images: np.ndarray, category: int, centre: np.ndarray) -> np.ndarray:
        """Of these images to the unit centre of a category, or to an earlier one close to it."""
        with self._lock:
            if category not in self._numbered or self._numbered[category][1] @ centre < STEADY:
                self._numbered[category] = next(self._numbers), centre
            number, centre = self._numbered[category]
            stale = images[self._taken_to[images] != number]
            self._cosines[stale], self._taken_to[stale] = self.vectors.times(centre, stale), number
            return self._cosines[images]
