"""Make any method's result agree with the curator's decisions.

Methods learn from the decisions; this is the guarantee for the cases where learning falls short.
"""

from dataclasses import replace

import numpy as np

from ncdcore.methods.interface import NONE, Problem, Result
from ncdcore.numerics.rows import Vectors
from ncdcore.numerics.vectors import unit

# Retraining may correct a named, merged or split cluster, but not take most of it away.
HELD_SHARE = 0.5


def enforce(problem: Problem, result: Result) -> Result:
    """Return the result with labels, bags, rejections and `only_new` all holding."""
    assignment = np.where(problem.labels != NONE, problem.labels, result.assignment)
    _fold_bags_back(problem, assignment)
    _hold_bags(problem, assignment, Vectors(result.embedding))
    _move_ruled_out(problem, assignment, Vectors(result.embedding))
    # The method's confidence was in another class, and bounds what is left for this one.
    left = np.minimum(result.confidence, 1 - result.confidence)
    confidence = np.where(assignment == result.assignment, result.confidence, left)
    return replace(
        result, assignment=assignment, confidence=np.where(problem.labels != NONE, 1, confidence)
    )


def _fold_bags_back(problem: Problem, assignment: np.ndarray) -> None:
    """Merge into its class any free cluster that took most of a bag, and is mostly such images."""
    bag_sizes = np.bincount(problem.bags[problem.bags != NONE])
    for cluster in np.unique(
        assignment[(assignment >= problem.persistent) & (problem.bags != NONE)]
    ):
        members = np.flatnonzero(assignment == cluster)
        bagged = members[problem.bags[members] != NONE]
        owner = np.bincount(problem.bag_labels[bagged]).argmax()
        owned = bagged[problem.bag_labels[bagged] == owner]
        taken = np.bincount(problem.bags[owned], minlength=len(bag_sizes))
        if 2 * len(owned) > len(members) and (taken > HELD_SHARE * bag_sizes).any():
            assignment[members] = owner


def _hold_bags(problem: Problem, assignment: np.ndarray, embedding: Vectors) -> None:
    """Where a class has lost most of a bag, return the members nearest to the bag's mean."""
    for bag in np.unique(problem.bags[problem.bags != NONE]):
        members = np.flatnonzero(problem.bags == bag)
        owner = problem.bag_labels[members[0]]
        strays = members[assignment[members] != owner]
        excess = len(strays) - int((1 - HELD_SHARE) * len(members))
        if excess > 0:
            typicality = embedding.times(embedding.mean(members), strays)
            assignment[strays[np.argsort(-typicality)[:excess]]] = owner


def _move_ruled_out(problem: Problem, assignment: np.ndarray, embedding: Vectors) -> None:
    """Send each image in a class that it cannot have to the nearest that it can."""
    images, classes = problem.rejections.T
    wrong, surely_new = problem.misplaced(assignment), problem.surely_new
    if not wrong.any():
        return
    assignment[wrong] = NONE
    count = max(assignment.max() + 1, problem.persistent, 1)
    empty = np.bincount(assignment[assignment != NONE], minlength=count) == 0
    centres = np.zeros((count, embedding.width), np.float32)
    for filled in np.flatnonzero(~empty):
        centres[filled] = unit(embedding.mean(np.flatnonzero(assignment == filled)))
    for image in np.flatnonzero(wrong):
        ruled_out = empty.copy()
        ruled_out[classes[images == image]] = True
        ruled_out[: problem.known] |= surely_new[image]
        if not ruled_out.all():
            assignment[image] = np.where(ruled_out, -np.inf, centres @ embedding[image]).argmax()
