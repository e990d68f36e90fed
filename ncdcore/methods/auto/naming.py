"""Which clusters are classes that already have a name.

One rule serves with many labels or few, from the same camera or another: log-odds from how near a
cluster is to a class, and from whether that class's images lie among the cluster's own.
"""

from typing import NamedTuple

import numpy as np

from ncdcore.methods.auto.categories import usual_size
from ncdcore.methods.auto.space import Space
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.neighbours import averaging
from ncdcore.numerics.vectors import group_means, one_hot, unit

# The log-odds that a cluster is the class that it is most like. See docs/auto.md for the fitting.
BIAS = -3.72
WEIGHTS = {
    "distance": -1.65,  # A class is no farther from its cluster than the others are from theirs,
    "likeness": 1.72,  # and as much more like it than like others as they are,
    "margin": 6.24,  # and nearer than the next class,
    "mutual": 2.16,  # and has no cluster nearer,
    "mingling": 0.37,  # and its labelled images lie inside, which says more if they are many.
    "shift": 1.45,  # Where labelled images lie apart from all others,
    "distance under a shift": -2.48,  # distance has to decide.
    "size": -2.47,  # A small cluster is more often a stray part than a class.
}
FOUND_WEIGHT = 2.88  # Where most classes have a cluster, the rest are likely to have one too.
COVERED_WEIGHT = 3.77  # Where most images are of known classes, the rest are likely to be too.
DISTANCE_FLOOR = 0.05  # Smaller distances are chance.
MINGLING_FLOOR = 0.05  # Under a shift nothing mingles, and the term fades out.
SHIFTED = 0.35  # Mingling is above 0.6 within one source, and about 0.1 across two,
SHIFT_NEIGHBOURS = 2  # among so few neighbours that a small class can supply them all.
MANY_LABELS = 300  # More than this are no surer.
USUAL_MINGLING = 0.8  # of a class and its own cluster, without a shift


class Matches(NamedTuple):
    classes: np.ndarray  # (clusters,) the class that each is most like
    odds: np.ndarray  # (clusters,) log-odds that it is that class and not a new one


def match(space: Space, clusters: np.ndarray, decided: np.ndarray, known: int) -> Matches:
    """Compare clusters 0, 1, ... with the decided images' classes. Both are (N,), with NONE."""
    classes, evidence = gather_evidence(space, clusters, decided, known)
    odds = BIAS + np.sum([WEIGHTS[name] * value for name, value in evidence.items()], axis=0)
    plain = odds + (FOUND_WEIGHT + COVERED_WEIGHT) / 2 > 0
    found = len(np.unique(classes[plain])) / len(np.unique(decided[decided != NONE]))
    covered = plain[clusters[clusters != NONE]].mean()
    return Matches(classes, odds + FOUND_WEIGHT * found + COVERED_WEIGHT * covered)


def gather_evidence(
    space: Space, clusters: np.ndarray, decided: np.ndarray, known: int
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the class that each cluster is most like, and what speaks for their being one."""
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
    likeness = alike[each, best] - np.median(alike)

    # Squared distance in units of a cluster's spread, less what small samples add by chance.
    spread = max(1 - np.average((centres**2).sum(1), weights=sizes), space.grain / 2)
    distance = ((centres - prototypes[best]) ** 2).sum(1) / spread
    distance -= 1 / sizes + 1 / class_sizes[best]
    mixed = mingling(space.neighbours, clusters, classes)[each, best]

    # Only given labels can be from another camera. The surest matches show how far that puts them.
    was_given = present[best] < known
    usual_distance, usual_mixed = np.zeros(len(best)), np.full(len(best), USUAL_MINGLING)
    if (sure := mutual & was_given).any():
        usual_mixed[was_given] = np.median(mixed[sure])
        usual_distance[was_given] = np.median(distance[sure])
    own, usual = (np.maximum(each, 0) + DISTANCE_FLOOR for each in (distance, usual_distance))
    shift = np.maximum(1 - usual_mixed, 0)
    inside = np.log((mixed + MINGLING_FLOOR) / (usual_mixed + MINGLING_FLOOR))
    return present[best], {
        "distance": np.log(own / usual),
        "likeness": likeness / (max(np.median(likeness[mutual]), 0) + 0.05),
        "margin": alike[each, best] - second,
        "mutual": mutual,
        "mingling": inside * np.log(np.minimum(class_sizes[best], MANY_LABELS)),
        "shift": shift,
        "distance under a shift": distance * shift,
        "size": np.log(sizes / usual_size(clusters[clusters != NONE])),
    }


def is_shifted(problem: Problem, space: Space, assignment: np.ndarray) -> bool | None:
    """Whether given images lie apart from those placed in their classes; None if there are none."""
    given = np.where(problem.given, problem.labels, NONE)
    placed = np.where(~problem.given & np.isin(assignment, given), assignment, NONE)
    if (placed == NONE).all():
        return None
    mixed = mingling(space.neighbours[:, :SHIFT_NEIGHBOURS], placed, given).diagonal()[
        placed[placed != NONE]
    ]
    return bool(np.median(mixed) < SHIFTED)


def mingling(neighbours: np.ndarray, clusters: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return (clusters, classes): the neighbour links from one to the other, as a share of those
    expected if the two were one well-mixed group."""
    members, labelled = (one_hot(groups, groups.max() + 1) for groups in (clusters, classes))
    links = (members.T @ averaging(neighbours) @ labelled).toarray()
    return links * (1 / np.maximum(members.sum(0), 1)[:, None] + 1 / np.maximum(labelled.sum(0), 1))
