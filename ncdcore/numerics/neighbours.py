"""Nearest neighbours among unit vectors, by comparing all pairs."""

import numpy as np
from scipy import sparse

BLOCK_CELLS = 2_000_000  # 8 MB of similarities at a time, however many images there are


def nearest(queries: np.ndarray, keys: np.ndarray, count: int) -> np.ndarray:
    """Return the (Q, count) rows of `keys` with the largest dot products, the largest first."""
    count = min(count, len(keys))
    rows = max(64, BLOCK_CELLS // len(keys))
    found = np.empty((len(queries), count), int)
    for start in range(0, len(queries), rows):
        distance = -queries[start : start + rows] @ keys.T
        if count == 1:
            found[start : start + rows, 0] = distance.argmin(1)
            continue
        best = np.argpartition(distance, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distance, best, 1).argsort(1, kind="stable")
        found[start : start + rows] = np.take_along_axis(best, order, 1)
    return found


def neighbours_of(points: np.ndarray, count: int) -> np.ndarray:
    """Return each point's nearest others, (N, count) at most. A lone point gets itself."""
    found = nearest(points, points, count + 1)
    return found if len(points) == 1 else others(found, np.arange(len(points)))


def others(found: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The (R, k) neighbours `found` for these rows, without the rows themselves: (R, k - 1)."""
    # Among copies a point may miss its own list, and then the farthest is dropped instead.
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last[:, :-1], 1)


def averaging(
    neighbours: np.ndarray, columns: int, weights: np.ndarray | float = 1
) -> sparse.csr_array:
    """The (N, columns) matrix that averages over each row's neighbours, the nearest most."""
    size, count = neighbours.shape
    by_rank = 1 / (np.arange(count) + 1 + count / 5)  # The last counts a fifth of the first.
    values = np.broadcast_to(weights * by_rank, neighbours.shape).astype(np.float32)
    values /= values.sum(1, keepdims=True)
    starts = np.arange(size + 1) * count
    return sparse.csr_array((values.ravel(), neighbours.flatten(), starts), shape=(size, columns))
