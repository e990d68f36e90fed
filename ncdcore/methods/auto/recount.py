"""Reach a number of free clusters by merging or splitting them."""

import numpy as np

from ncdcore.methods.auto.categories import Categories, usual_size
from ncdcore.methods.auto.space import Space
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.two_means import two_means

SPLIT_ROUNDS = 8  # of 2-means
SAME = 1e-3  # Points nearer than this are copies, and cannot be split.


def free_clusters(problem: Problem, assignment: np.ndarray) -> np.ndarray:
    return np.unique(assignment[assignment >= problem.persistent])


def wanted_clusters(problem: Problem) -> int | None:
    """Return how many free clusters the count asks for, or None if there is no count."""
    if problem.new_classes is None:
        return None
    return max(problem.known + problem.new_classes - problem.persistent, 0)


def recount(problem: Problem, space: Space, assignment: np.ndarray, wanted: int) -> np.ndarray:
    """Images whose cluster is dissolved get NONE; clusters that are untouched keep their number."""
    assignment = assignment.copy()
    free = np.flatnonzero(assignment >= problem.persistent)
    lacking = wanted - len(free_clusters(problem, assignment))
    if wanted == 0:
        assignment[free] = NONE
    elif lacking < 0:
        merged = Categories(space, free, assignment[free], _usual(problem, assignment)).merge(
            down_to=wanted
        )
        assignment[free] = assignment[free][np.unique(merged, return_index=True)[1]][merged]
    else:
        _split(problem, space, assignment, lacking)
    return assignment


def _usual(problem: Problem, assignment: np.ndarray) -> float:
    return usual_size(assignment[~problem.given])


def _split(problem: Problem, space: Space, assignment: np.ndarray, times: int) -> None:
    """Halve the clusters with the most distinct halves; a persistent class only if need be."""
    loose = (problem.labels == NONE) & (problem.bag_labels == NONE) & (assignment != NONE)
    usual = _usual(problem, assignment)
    plans: dict[int, tuple[float, np.ndarray]] = {}
    for _ in range(times):
        for candidates in (free_clusters(problem, assignment), np.unique(assignment[loose])):
            for cluster in set(candidates) - plans.keys():
                plans[cluster] = _halves(
                    space, np.flatnonzero(loose & (assignment == cluster)), usual
                )
            if possible := [cluster for cluster in candidates if len(plans[cluster][1])]:
                break
        else:
            return
        _, leaving = plans.pop(max(possible, key=lambda cluster: plans[cluster][0]))
        assignment[leaving] = max(assignment.max() + 1, problem.persistent)


def _halves(space: Space, rows: np.ndarray, usual: float) -> tuple[float, np.ndarray]:
    """Return how distinct the two halves of these images are, and the smaller half."""
    points = space.points[rows]
    if np.ptp(points, axis=0).max() < SAME:
        return -np.inf, rows[:0]
    if (side := two_means(space.smooth[rows] + SAME * points, steps=SPLIT_ROUNDS)) is None:
        return -np.inf, rows[:0]
    smaller = side if 2 * side.sum() <= len(side) else ~side
    return Categories(space, rows, side, usual).distinctness[0, 1], rows[smaller]
