"""Nearest neighbours, a block of rows at a time."""

import numpy as np

BLOCK_CELLS = 2_000_000  # 8 MB of similarities at a time, however many images there are


def nearest(queries: np.ndarray, keys: np.ndarray, count: int) -> np.ndarray:
    """Return the (Q, count) rows of `keys` with the largest dot products, the largest first."""
    count = min(count, len(keys))
    rows = max(1, BLOCK_CELLS // len(keys))
    found = np.empty((len(queries), count), int)
    for start in range(0, len(queries), rows):
        distance = -queries[start : start + rows] @ keys.T
        best = np.argpartition(distance, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distance, best, 1).argsort(1, kind="stable")
        found[start : start + rows] = np.take_along_axis(best, order, 1)
    return found
