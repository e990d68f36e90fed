"""Which clusters are classes that already have a name.

One rule serves with many labels or few, from the same camera or another: log-odds from how near a
cluster is to a class, and from whether that class's images lie among the cluster's own.
"""

from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.neighbours import averaging, one_hot
from ncdcore.methods.auto.space import Space
from ncdcore.methods.geometry import group_means, unit
from ncdcore.methods.interface import NONE

# The weights of the log-odds, started by logistic regression and then tuned on the final score.
BIAS = 8.0
DISTANCE_WEIGHT = 5.0  # a class is near its cluster
SHIFT_ALLOWANCE = 0.6  # or about as far as the other classes are from theirs
MARGIN_WEIGHT = 8.0  # and nearer than the next class
MINGLING_WEIGHT = 1.8  # and its labelled images lie inside
SIZE_WEIGHT = (
    1.3  # A small cluster needs less evidence: it is more often a stray part than a class.
)
MINGLING_FLOOR = 0.05  # Under a shift nothing mingles, and the term fades out.
USUAL_MINGLING = 0.8  # of a class and its own cluster, without a shift


@dataclass(frozen=True)
class Matches:
    classes: np.ndarray  # (clusters,) the class that each is most like
    odds: np.ndarray  # (clusters,) log-odds that it is that class and not a new one


def match(space: Space, clusters: np.ndarray, decided: np.ndarray, known: int) -> Matches:
    """Compare clusters 0, 1, ... with the decided images' classes. Both are (N,), with NONE."""
    present = np.unique(decided[decided != NONE])
    classes = np.where(decided == NONE, NONE, np.searchsorted(present, decided))
    sizes, class_sizes = np.bincount(clusters[clusters != NONE]), np.bincount(classes[classes >= 0])
    centres = group_means(space.points, clusters, len(sizes))
    prototypes = group_means(space.points, classes, len(present))

    alike = unit(centres) @ unit(prototypes).T
    best = alike.argmax(1)
    each = np.arange(len(best))
    mutual = alike.argmax(0)[best] == each
    second = np.sort(np.column_stack([alike, np.zeros(len(best))]), axis=1)[:, -2]

    # Squared distance in units of a cluster's spread, less what small samples add by chance.
    spread = max(1 - np.average((centres**2).sum(1), weights=sizes), space.grain / 2)
    distance = ((centres - prototypes[best]) ** 2).sum(1) / spread
    distance -= 1 / sizes + 1 / class_sizes[best]
    mixed = mingling(space, clusters, classes)[each, best]
    was_given = present[best] < known
    usual_mixed = np.full(len(best), USUAL_MINGLING)
    if (sure := mutual & was_given).any():
        usual_mixed[was_given] = np.median(mixed[sure])
        distance[was_given] -= SHIFT_ALLOWANCE * np.median(distance[sure])
    odds = (
        BIAS
        - DISTANCE_WEIGHT * distance
        + MARGIN_WEIGHT * (alike[each, best] - second)
        + MINGLING_WEIGHT * np.log((mixed + MINGLING_FLOOR) / (usual_mixed + MINGLING_FLOOR))
        - SIZE_WEIGHT * np.log(np.minimum(sizes, 300))
    )
    return Matches(present[best], odds)


def mingling(space: Space, clusters: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return (clusters, classes): the neighbour links from one to the other, as a share of those
    expected if the two were one well-mixed group."""
    members, labelled = (one_hot(groups, groups.max() + 1) for groups in (clusters, classes))
    links = (members.T @ averaging(space.neighbours) @ labelled).toarray()
    return links * (1 / np.maximum(members.sum(0), 1)[:, None] + 1 / np.maximum(labelled.sum(0), 1))
