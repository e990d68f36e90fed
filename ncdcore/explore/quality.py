"""Images that spoil a dataset: copies, outliers, and given labels that look wrong."""

from dataclasses import dataclass

import numpy as np

from ncdcore.curation.state import Source, State
from ncdcore.numerics.neighbours import neighbours_of
from ncdcore.numerics.vectors import unit

NEIGHBOURS = 10  # enough for a vote, and few enough to stay inside a small class
# Resized and recompressed copies reach this; another shot of the same object seldom does.
DUPLICATE_SIMILARITY = 0.97
IDENTICAL = 0.9999  # the same pixels, but for rounding
OUTLIER_FENCE = 1.0  # Interquartile ranges above the upper quartile: up to 2% of ordinary sets.
DISSENT = 0.8  # Of an image's labelled neighbours, the share that must agree on another label.


@dataclass(frozen=True)
class Neighbours:
    ids: np.ndarray  # (N, k), the nearest first
    similarity: np.ndarray  # (N, k) cosine


def nearest_neighbours(features: np.ndarray) -> Neighbours:
    if len(features) < 2:
        return Neighbours(np.empty((len(features), 0), int), np.empty((len(features), 0)))
    points = unit(features)
    ids = neighbours_of(points, NEIGHBOURS)
    return Neighbours(ids, np.stack([np.einsum("nd,nd->n", points, points[i]) for i in ids.T], 1))


def duplicates(state: State, neighbours: Neighbours) -> list[list[int]]:
    """Sets of near copies. The first of each is kept: one that is given or confirmed, if any."""
    keeper: dict[int, int] = {}
    close = neighbours.similarity >= DUPLICATE_SIMILARITY
    involved = np.flatnonzero(close.any(1) & ~state.discarded)
    sets: dict[int, list[int]] = {}
    for image in involved[np.argsort(-state.source[involved], kind="stable")].tolist():
        # Only a copy of the kept image joins it, so a slow pan never chains into one set.
        near = neighbours.ids[image][close[image]].tolist()
        same = neighbours.ids[image][neighbours.similarity[image] > IDENTICAL].tolist()
        twins = [keeper[i] for i in near if i in keeper and (keeper[i] == i or i in same)]
        keeper[image] = twins[0] if twins else image
        sets.setdefault(keeper[image], []).append(image)
    return [images for images in sets.values() if len(images) > 1]


def outliers(state: State, neighbours: Neighbours) -> np.ndarray:
    """Unconfirmed images beyond Tukey's fence in distance to their 3 nearest, farthest first."""
    if not neighbours.ids.size:
        return np.empty(0, int)
    distance = np.sqrt(np.maximum(1 - neighbours.similarity[:, :3].mean(1), 0))
    lower, upper = np.quantile(distance, [0.25, 0.75])
    far = distance > upper + OUTLIER_FENCE * (upper - lower) + 1e-3
    found = np.flatnonzero(far & ~state.discarded & (state.source != Source.CONFIRMED))
    return found[np.argsort(-distance[found])]


def suspect_labels(state: State, features: np.ndarray) -> dict[int, int]:
    """Given labels that the labelled neighbours dispute, each with the category favoured."""
    labelled = np.flatnonzero(state.verified & ~state.discarded)
    if len(labelled) <= NEIGHBOURS:
        return {}
    category = state.category[labelled]
    votes = category[nearest_neighbours(features[labelled]).ids]
    # A class with fewer labels than there are votes would be outvoted whatever it held.
    testable = (state.source[labelled] == Source.GIVEN) & (
        np.bincount(category)[category] > NEIGHBOURS / 2
    )
    suspects = {}
    for row in np.flatnonzero(testable & ((votes == category[:, None]).mean(1) <= 1 - DISSENT)):
        tally = np.bincount(votes[row])
        if tally.max() >= DISSENT * NEIGHBOURS:
            suspects[int(labelled[row])] = int(tally.argmax())
    return suspects
