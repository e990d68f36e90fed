"""UMAP (McInnes, Healy and Melville 2018) in NumPy, since umap-learn compiles for a minute.

The graph, the loss and the schedule are those of umap-learn. It moves the points after each edge;
here they move after each batch of edges.
"""

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

NEIGHBOURS = 15  # with the point itself
A, B = 0.583, 1.334  # The likeness of two positions is 1 / (1 + A d^2B): a `min_dist` of 0.5.
NEGATIVES = 5  # random points that repel, for each edge that attracts
LONGEST_STEP = 4
START_WIDTH = 10
SMALL = 10_000  # points, up to which there are 500 epochs, and beyond which 200


def umap(vectors: np.ndarray, start: np.ndarray) -> np.ndarray:
    """(N, d) distinct vectors and (N, 2) positions to start from -> (N, 2)."""
    graph, random = fuzzy_graph(vectors).tocoo(), np.random.default_rng(0)
    # Positions are complex numbers, so that one look-up fetches both coordinates.
    points = (start @ [1, 1j] * START_WIDTH / (np.ptp(start, axis=0).max() or 1)).astype("c8")
    points += 1e-4 * random.standard_normal((len(points), 2)) @ [1, 1j]  # parts equal starts
    order = random.permutation(graph.nnz)
    heads, tails, weights = graph.row[order], graph.col[order], graph.data[order]
    epochs = 500 if len(points) <= SMALL else 200
    for epoch in range(epochs):
        due = np.flatnonzero(random.random(len(weights), np.float32) < weights)
        # A batch has about one edge a point. With more, their steps add up and overshoot.
        for edges in np.array_split(due, 1 + len(due) // len(points)):
            _step(points, heads[edges], tails[edges], 1 - epoch / epochs, random)
    return np.column_stack([points.real, points.imag])


def fuzzy_graph(vectors: np.ndarray) -> sparse.csr_array:
    """(N, N) symmetric: the chance that either point counts the other as a neighbour."""
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(vectors)) - 1, algorithm="brute")
    distance, near = search.fit(vectors).kneighbors()
    beyond = distance - distance.min(1, keepdims=True)
    # Bisect each point's bandwidth, on a log scale, until its weights add up to log2(k).
    width = distance.mean(1, keepdims=True) + 1e-12
    for factor in 1000 ** (0.5 ** np.arange(1, 20)):
        too_wide = np.exp(-beyond / width).sum(1, keepdims=True) > np.log2(near.shape[1] + 1)
        width = width * np.where(too_wide, 1 / factor, factor)
    rows = np.repeat(np.arange(len(near)), near.shape[1])
    shape = len(near), len(near)
    directed = sparse.csr_array((np.exp(-beyond / width).ravel(), (rows, near.ravel())), shape)
    return directed + directed.T - directed * directed.T


def _step(
    points: np.ndarray,
    heads: np.ndarray,
    tails: np.ndarray,
    rate: float,
    random: np.random.Generator,
) -> None:
    """Draw the ends of these edges together, then push their heads from random points."""
    gap = points[tails] - points[heads]
    length = np.abs(gap) + 1e-12
    power = A * length ** (2 * B)
    pull = gap * (rate * 2 * B * power / (length**2 * (1 + power)))
    np.add.at(points, heads, pull)
    np.add.at(points, tails, -pull)

    gap = points[heads] - points[random.integers(len(points), size=(NEGATIVES, len(heads)))]
    length = np.abs(gap) + 1e-12
    push = 2 * B / ((0.001 + length**2) * (1 + A * length ** (2 * B)))
    np.add.at(points, heads, rate * (gap * np.minimum(push, LONGEST_STEP / length)).sum(0))
