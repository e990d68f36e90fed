"""The neighbour graph, found a block of rows at a time."""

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
    if len(points) == 1:
        return found
    itself = found == np.arange(len(points))[:, None]
    itself[~itself.any(1), -1] = True  # Among copies, a point may miss its own list.
    return found[~itself].reshape(len(points), -1)


def averaging(neighbours: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
    """Return the sparse matrix that averages over each row's neighbours, weighted by rank."""
    size, count = neighbours.shape
    weights = np.ones(count) if weights is None else weights
    values = np.tile((weights / weights.sum()).astype(np.float32), size)
    starts = np.arange(size + 1) * count
    return sparse.csr_array((values, neighbours.flatten(), starts), shape=(size, size))


def one_hot(groups: np.ndarray, count: int, weights: np.ndarray | None = None) -> sparse.csr_array:
    """Return the sparse (N, count) membership matrix. Negative groups give empty rows."""
    rows = np.flatnonzero(groups >= 0)
    values = np.ones(len(rows)) if weights is None else weights[rows]
    return sparse.csr_array(
        (values.astype(np.float32), (rows, groups[rows])), shape=(len(groups), count)
    )
