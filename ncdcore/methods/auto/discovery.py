"""A first assignment from nothing: cut finely, name what is known, and merge the rest."""

from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.naming import match
from ncdcore.methods.auto.neighbours import averaging, one_hot
from ncdcore.methods.auto.space import Space
from ncdcore.methods.auto.ward import cut_into_pieces
from ncdcore.methods.interface import NONE, Problem

LABEL_WEIGHT = 0.7  # keeps images apart whose labelled neighbours differ, however alike they look
PIECE_COST = 3.0  # in grains: low enough that a piece rarely spans two classes
NAMING_LEVEL = 3.9  # Clusters are named before a new class can merge into a known one like it.
CATEGORY_LEVEL = 4.7  # Clusters more distinct than this are separate categories.
COUNT_DOUBT = 2.0  # log-odds: matches weaker than this give way when new categories are lacking


def discover(problem: Problem, space: Space, rng: np.random.Generator) -> np.ndarray:
    """Return (N,) classes; the decided images keep theirs."""
    decided = np.where(problem.labels != NONE, problem.labels, problem.hints)
    pool = np.flatnonzero(decided == NONE)
    if not len(pool):
        return decided
    candidates = np.where(problem.only_new & (decided < problem.known), NONE, decided)
    space = _with_labels(space, candidates)
    pieces = cut_into_pieces(space.smooth[pool], PIECE_COST * space.grain, rng)
    clusters = np.full(len(decided), NONE)
    clusters[pool] = Clusters(space, pool, pieces).merge(below=NAMING_LEVEL)

    assignment = decided.copy()
    assignment[pool] = _name(problem, space, clusters, candidates)[clusters[pool]]
    free = np.flatnonzero(assignment >= problem.lasting)
    if len(free) and problem.new_classes is None:
        merged = Clusters(space, free, assignment[free]).merge(below=CATEGORY_LEVEL)
        assignment[free] = problem.lasting + merged
    return assignment


def _with_labels(space: Space, decided: np.ndarray) -> Space:
    """Append to each smoothed point the shares of the classes among the images around it."""
    around = averaging(space.neighbours)
    shares = around @ (around @ one_hot(decided, decided.max() + 1).toarray())
    return replace(space, smooth=np.hstack([space.smooth, LABEL_WEIGHT * shares]))


def _name(problem: Problem, space: Space, clusters: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """Return a lasting class, or a free number of its own, for each cluster."""
    names = problem.lasting + np.arange(clusters.max() + 1)
    if (decided == NONE).all():
        return names
    matches = match(space, clusters, decided, problem.known)
    named = matches.odds > 0
    if problem.new_classes is not None:
        weakest = matches.odds.argsort()[
            : max(problem.known + problem.new_classes - problem.lasting, 0)
        ]
        named[weakest] &= matches.odds[weakest] > COUNT_DOUBT
    return np.where(named, matches.classes, names)
