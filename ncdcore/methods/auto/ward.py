"""A fine cut of the images into pieces that are nearly pure, by Ward's method."""

import numpy as np

from ncdcore.numerics.neighbours import nearest
from ncdcore.numerics.vectors import group_means, unit

MAX_CELLS = 1500  # Ward's method is quadratic, so it starts from k-means cells beyond this size.
CELL_ROUNDS = 2  # The cells only need to be small, not optimal.
MAX_PIECES = 600  # bounds the work of merging, and the number of categories found unasked


def cut_into_pieces(
    points: np.ndarray, max_cost: float, rng: np.random.Generator, fewest: int = 1
) -> np.ndarray:
    """Return a piece 0, 1, ... for each point: all merges that add less squared error are made."""
    cells = _cells(points, rng)
    sizes = np.bincount(cells)
    pieces = np.arange(len(sizes))
    merges = sorted(ward_merges(group_means(points, cells, len(sizes)), sizes))
    for done, (cost, kept, gone) in enumerate(merges):
        if len(sizes) - done <= (max(MAX_PIECES, fewest) if cost > max_cost else fewest):
            break
        pieces[pieces == pieces[gone]] = pieces[kept]
    return renumber(pieces)[cells]


def renumber(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def ward_merges(centres: np.ndarray, sizes: np.ndarray) -> list[tuple[float, int, int]]:
    """Return (added squared error, kept, gone) for weighted points, by nearest-neighbour chain."""
    sizes = sizes.astype(float)
    squares = (centres**2).sum(1)
    costs = np.maximum(squares[:, None] + squares - 2 * centres @ centres.T, 0).astype(float)
    costs = np.maximum(costs, costs.T) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    merges: list[tuple[float, int, int]] = []
    chain = [0]
    while len(merges) < len(sizes) - 1:
        a = chain[-1]
        b = int(costs[a].argmin())
        if len(chain) == 1 or costs[a, b] < costs[a, chain[-2]]:
            chain.append(b)
            continue
        b = chain[-2]
        merges.append((costs[a, b], a, b))
        joined = (sizes[a] + sizes) * costs[a] + (sizes[b] + sizes) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = joined / (sizes[a] + sizes[b] + sizes)
        costs[b] = costs[:, b] = np.inf
        sizes[a] += sizes[b]
        chain = chain[:-2] or [a]
    return merges


def _cells(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if len(points) <= MAX_CELLS:
        return np.arange(len(points))
    centres = points[rng.permutation(len(points))[:MAX_CELLS]]
    for _ in range(CELL_ROUNDS):
        cells = renumber(nearest(points, unit(centres), 1)[:, 0])
        centres = group_means(points, cells, cells.max() + 1)
    return cells
