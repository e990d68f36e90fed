"""Decisions that need a head start before the images settle."""

import numpy as np

from ncdcore.methods.auto.discovery import PIECE_COST
from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.space import CLOSE, Space
from ncdcore.methods.auto.ward import cut_into_pieces
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.vectors import group_means, unit

CATEGORY_LEVEL = 4.7  # Groups of rejected images more distinct than this stay apart.
MIN_GROUP = 4  # Fewer rejected images are strays, not a category.


def seed_fresh_classes(problem: Problem, space: Space, assignment: np.ndarray) -> np.ndarray:
    """Lend their neighbours to new classes that hold only confirmed images.

    One image is a poor centre and has one vote. Neighbours that do not belong drift back.
    """
    assignment = assignment.copy()
    loose = problem.labels == NONE
    for fresh in np.setdiff1d(np.arange(problem.known, problem.persistent), assignment[loose]):
        near = np.unique(space.neighbours[problem.labels == fresh, :CLOSE])
        assignment[near[loose[near]]] = fresh
    return assignment


def group_rejected(
    problem: Problem, space: Space, assignment: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Cluster the homeless images that are more like each other than any class open to them."""
    homeless = np.flatnonzero(assignment == NONE)
    if len(homeless) < MIN_GROUP:
        return assignment
    assignment = assignment.copy()
    count = max(assignment.max() + 1, problem.persistent, 1)
    elsewhere = space.points @ unit(group_means(space.points, assignment, count)).T
    elsewhere[tuple(problem.rejections.T)] = -1
    if problem.only_new:
        elsewhere[:, : problem.known] = -1
    pieces = cut_into_pieces(space.smooth[homeless], PIECE_COST * space.grain, rng)
    groups = Clusters(space, homeless, pieces).merge(below=CATEGORY_LEVEL)
    for group in np.flatnonzero(np.bincount(groups) >= MIN_GROUP):
        members = homeless[groups == group]
        points = space.points[members]
        together = (points * unit(points.sum(0) - points)).sum(1)
        if together.mean() > elsewhere[members].max(1).mean():
            assignment[members] = count + group
    return assignment
