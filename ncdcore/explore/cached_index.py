"""The neighbour index of a project's images, kept in the per-user cache.

No decision or retraining changes it, and a restarted app or an export's job would build it again.
"""

import hashlib
import io
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ncdcore.files.cache import BlobCache
from ncdcore.numerics.index import Index

LISTED = 20  # neighbours of each image: as many as the widest of their uses needs


class CachedIndex(Index):
    """It is keyed by the points themselves, so all who have the same points share it."""

    def __init__(self, points: np.ndarray) -> None:
        super().__init__(points)
        self._stored = points

    def graph(self) -> np.ndarray:
        """(N, LISTED) at most: the nearest others of every point, the nearest first."""
        rows = np.arange(len(self.points))
        return self._kept("graph", lambda: self.neighbours(rows, rows, LISTED).astype(np.int32))

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self._stored).data).hexdigest()

    def _kept(self, name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        cache, key = BlobCache("neighbours"), f"{self._digest}-{len(self.points)}-{name}"
        if not (blob := cache.read([key]).get(key)):
            np.save(file := io.BytesIO(), make())
            cache.write({key: (blob := file.getvalue())})
        return np.asarray(np.load(io.BytesIO(blob)))
