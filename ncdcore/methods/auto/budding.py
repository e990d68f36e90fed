"""Find new classes that have settled inside a known one, by the labels that they lack."""

import numpy as np

from ncdcore.methods.auto.categories import Categories, usual_size
from ncdcore.methods.auto.naming import is_shifted
from ncdcore.methods.auto.space import Space
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.two_means import two_means

SMALLEST = 8  # unlabelled images in a bud
SURPRISE = 3.0  # standard deviations by which a bud must lack labels; every class gets a try
LABEL_RATIO = 0.45  # A bud has at most this much of the rest's share of labels.
NOVELTY = 0.05  # Where less than this share is plainly new, a bud is more likely chance.
APART = -0.7  # The cut seeks out a lack of labels, so the halves must also be nearly separate.
ROUNDS = 8  # of 2-means


def with_buds(
    problem: Problem, space: Space, points: np.ndarray, assignment: np.ndarray
) -> np.ndarray:
    """Under a shift no unlabelled image has labels near it, so nothing buds."""
    if problem.only_new or is_shifted(problem, space, assignment) is not False:
        return assignment
    if np.mean(assignment[~problem.given] >= problem.known) < NOVELTY:
        return assignment
    budded, loose = assignment.copy(), (problem.labels == NONE) & (problem.bag_labels == NONE)
    usual = usual_size(assignment[~problem.given])
    for known in range(problem.known):
        members = np.flatnonzero((assignment == known) & (loose | problem.given))
        bud = _bud(points[members], problem.given[members])
        if bud.any() and Categories(space, members, bud, usual).distinctness[0, 1] > APART:
            budded[members[bud]] = max(budded.max() + 1, problem.persistent)
    if (budded != assignment).any():  # A bud may be part of a cluster that is there already.
        free = np.flatnonzero(budded >= problem.persistent)
        budded[free] = problem.persistent + Categories(space, free, budded[free], usual).merge(0)
    return budded


def _bud(points: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Cut a class in two, starting away from its labels; return the images that leave."""
    nothing = np.zeros(len(points), bool)
    if not labelled.any() or (~labelled).sum() < SMALLEST:
        return nothing
    away = points @ (points[~labelled].mean(0) - points[labelled].mean(0))
    far = ~labelled & (away > np.median(away[~labelled]))
    if (split := two_means(points, far, ROUNDS)) is None:
        return nothing
    far = split
    if (far & ~labelled).sum() < SMALLEST:
        return nothing
    expected, seen = labelled.mean() * far.sum(), labelled[far].sum()
    deviation = np.sqrt(expected * (1 - labelled.mean()) * (1 - far.mean()))
    few = (seen + 0.5) / far.sum() < LABEL_RATIO * labelled[~far].mean()
    return far & ~labelled if few and expected - seen > SURPRISE * deviation else nothing
