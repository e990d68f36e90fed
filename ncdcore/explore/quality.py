"""Images that spoil a dataset: outliers, and given labels that look wrong."""

import numpy as np

from ncdcore.curation.state import Source, State
from ncdcore.explore.cached_neighbours import cached_neighbours
from ncdcore.numerics.neighbours import ChangingSet
from ncdcore.numerics.vectors import unit

NEIGHBOURS = 10  # enough for a vote, and few enough to stay inside a small class

OUTLIER_FENCE = 1.0  # Interquartile ranges above the upper quartile: 2 to 5% of ordinary sets.
BLANK = 0.04  # of the median image's contrast: less than a clear ruler on white has
DISSENT = 0.8  # Of an image's labelled neighbours, the share that must agree on another label.
SKETCH = 384  # dimensions of the random projection in which neighbours are looked for
BLOCK = 1000  # images whose neighbours are in memory together


def outliers(features: np.ndarray, views: np.ndarray | None, miniatures: np.ndarray) -> np.ndarray:
    """Blank frames, then the images beyond Tukey's fence in isolation, the farthest first.

    Blank frames come by the dozen, and so are not isolated.
    """
    if len(features) < 2:
        return np.empty(0, int)
    distance = _isolation(features, views)
    lower, upper = np.quantile(distance, [0.25, 0.75])
    far = distance > upper + OUTLIER_FENCE * (upper - lower) + 1e-3
    contrast = np.ptp(miniatures, axis=1)
    blank = contrast < BLANK * np.median(np.nan_to_num(contrast))
    found = np.flatnonzero(far | blank)
    return found[np.lexsort((-distance[found], ~blank[found]))]


def _isolation(features: np.ndarray, views: np.ndarray | None) -> np.ndarray:
    """(N,) the distance to the nearest images, over the features and each view in equal shares.

    To the final features a chart is one more kind of object. Its texture gives it away.
    """
    spaces = [features, *(() if views is None else views.swapaxes(0, 1))]
    random = np.random.default_rng(0)
    sketch = np.zeros((len(features), SKETCH), np.float32)
    for points in map(_standardised, spaces):
        sketch += points @ random.standard_normal((points.shape[1], SKETCH), np.float32)
    near = cached_neighbours(unit(sketch), 2 * NEIGHBOURS)
    squared = np.zeros(near.shape, np.float32)
    for points in map(_standardised, spaces):
        for start in range(0, len(points), BLOCK):
            rows = slice(start, start + BLOCK)
            squared[rows] += np.square(points[near[rows]] - points[rows, None]).sum(2)
    return np.sqrt(np.sort(squared, 1)[:, :NEIGHBOURS].mean(1))


def _standardised(space: np.ndarray) -> np.ndarray:
    points = unit(space.astype(np.float32))
    points -= points.mean(0)
    return points / max(float(np.sqrt(points.var(0).sum())), 1e-3)


def suspect_labels(
    state: State, features: np.ndarray, graph: ChangingSet | None = None
) -> dict[int, int]:
    """Given labels that the labelled neighbours dispute, each with the category favoured.

    One that a curator has confirmed is beyond dispute. With the `graph` of the last call on
    these features, only the neighbours that have changed are looked for.
    """
    labelled = np.flatnonzero(state.verified & ~state.discarded)
    if len(labelled) <= NEIGHBOURS:
        return {}
    category = state.category[labelled]
    points = unit(features[labelled].astype(np.float32, copy=False))
    votes = state.category[(graph or ChangingSet()).neighbours(labelled, points, NEIGHBOURS)]
    unchecked = (state.source[labelled] == Source.GIVEN) & ~state.decided[labelled]
    # A class with fewer labels than there are votes would be outvoted whatever it held.
    testable = unchecked & (np.bincount(category)[category] > NEIGHBOURS / 2)
    suspects = {}
    for row in np.flatnonzero(testable & ((votes == category[:, None]).mean(1) <= 1 - DISSENT)):
        tally = np.bincount(votes[row])
        if tally.max() >= DISSENT * NEIGHBOURS:
            suspects[int(labelled[row])] = int(tally.argmax())
    return suspects
