"""Nearest neighbours among unit vectors: exact, or approximate for large collections."""

from typing import Any

import numpy as np
from scipy import sparse

BLOCK_CELLS = 2_000_000  # 8 MB of similarities at a time, however many images there are
EXACT_AT_MOST = 50_000  # Beyond this, building an index is quicker than comparing all pairs.
SEARCH_BREADTH = 24  # candidates kept while the graph is walked
BUILD_BREADTH = 48  # the same while it is built, which is done once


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
    if len(points) > EXACT_AT_MOST:
        found = NearIndex(points).nearest(points, count + 1)
    else:
        found = nearest(points, points, count + 1)
    return found if len(points) == 1 else _others(found, np.arange(len(points)))


def _others(found: np.ndarray, rows: np.ndarray) -> np.ndarray:
    # Among copies a point may miss its own list, and then the farthest is dropped instead.
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last[:, :-1], 1)


class ChangingSet:
    """Neighbours within a set that gains and loses a few members between calls."""

    def __init__(self) -> None:
        self._last = np.empty(0, int), np.empty((0, 0), int)  # One value, since threads share it.

    def neighbours(self, ids: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
        """(M,) sorted ids and their (M, d) points -> (M, count) ids, as by `neighbours_of`."""
        earlier, theirs = self._last
        stayed = np.isin(ids, earlier)
        if theirs.shape[1] != min(count, len(ids) - 1) or 2 * stayed.sum() < len(ids):
            near = ids[neighbours_of(points, count)]
        else:
            near = np.full((len(ids), theirs.shape[1]), -1)
            near[stayed] = theirs[np.isin(earlier, ids)]
            stale = ~np.isin(near, ids).all(1)
            if len(joined := points[~stayed]):
                farthest = points[np.searchsorted(ids, np.where(stale, ids, near[:, -1]))]
                stale |= np.vecdot(points, joined[nearest(points, joined, 1)[:, 0]] - farthest) > 0
            rows = np.flatnonzero(stale)
            near[rows] = ids[_others(nearest(points[rows], points, count + 1), rows)]
        self._last = ids, near
        return near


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


class NearIndex:
    """An HNSW graph over unit rows, from usearch. Unlike faiss, it brings no second OpenMP."""

    def __init__(self, points: np.ndarray) -> None:
        from usearch.index import Index

        self._index = Index(
            ndim=points.shape[1],
            metric="cos",
            dtype="i8",
            expansion_add=BUILD_BREADTH,
            expansion_search=SEARCH_BREADTH,
        )
        self._index.add(np.arange(len(points)), points, threads=1)  # so that runs can be repeated

    def nearest(self, queries: np.ndarray, count: int) -> np.ndarray:
        """Return (Q, count) rows, the nearest first. Where the walk finds fewer, it repeats."""
        # usearch answers a lone query in another form.
        found: Any = self._index.search(np.vstack([queries, queries[:1]]), count)
        filled = np.arange(count) < found.counts[:, None]
        return np.where(filled, found.keys, found.keys[:, :1])[:-1].astype(int)
