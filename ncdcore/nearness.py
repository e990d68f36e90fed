"""Approximate nearest neighbours, for collections too large to compare pair by pair."""

from typing import Any

import numpy as np

SEARCH_BREADTH = 24  # candidates kept while the graph is walked
BUILD_BREADTH = 48  # the same while it is built, which is done once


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
