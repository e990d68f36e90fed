"""Neighbours among all of a project's images, kept in the per-user cache.

No decision or retraining changes them, and a restarted app or an export's job would search again.
"""

import hashlib

import numpy as np

from ncdcore.files.cache import BlobCache
from ncdcore.numerics.neighbours import neighbours_of


def cached_neighbours(points: np.ndarray, count: int) -> np.ndarray:
    """`neighbours_of`, keyed by the points themselves."""
    digest = hashlib.sha256(np.ascontiguousarray(points).data).hexdigest()
    cache, key = BlobCache("neighbours"), f"{digest}-{len(points)}-{count}"
    if not (blob := cache.read([key]).get(key)):
        cache.write({key: (blob := neighbours_of(points, count).astype("<i4").tobytes())})
    return np.frombuffer(blob, "<i4").reshape(len(points), -1).astype(int)
