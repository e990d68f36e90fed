"""A first assignment from nothing: cut finely, name what is known, and merge the rest."""

from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.categories import Categories, usual_size
from ncdcore.methods.auto.merging import Clusters
from ncdcore.methods.auto.naming import match
from ncdcore.methods.auto.recount import wanted_clusters
from ncdcore.methods.auto.space import Space
from ncdcore.methods.auto.ward import cut_into_pieces
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.neighbours import averaging
from ncdcore.numerics.vectors import one_hot

LABEL_WEIGHT = 0.7  # keeps images apart whose labelled neighbours differ, however alike they look
PIECE_COST = 3.0  # in grains: low enough that a piece rarely spans two classes
NAMING_LEVEL = 3.9  # Clusters are named before a new class can merge into a known one like it.
HEADROOM = 1.23  # Classes that are still in pieces make the usual size seem smaller than it is.
SIZE_ROUNDS = 3  # The usual size and the categories each follow from the other.
SIZEABLE = 0.2  # of the usual size; a smaller cluster is seldom what a given count means
COUNT_LEVEL = -0.7  # Clusters that only just merged may be counted as two.
COUNT_TRUST = -1.0  # log-odds: with a count to correct them, names are given more readily
COUNT_DOUBT = 2.0  # log-odds: matches weaker than this give way when new categories are lacking


def discover(problem: Problem, space: Space, rng: np.random.Generator) -> np.ndarray:
    """Return (N,) classes; the decided images keep theirs. With a count, some may get NONE."""
    decided = np.where(problem.labels != NONE, problem.labels, problem.bag_labels)
    pool = np.flatnonzero(decided == NONE)
    if not len(pool):
        return decided
    candidates = np.where(problem.only_new & (decided < problem.known), NONE, decided)
    space = _with_labels(space, candidates)
    wanted = wanted_clusters(problem)
    # A count shows that there are classes to tell apart, even where the images are too few to.
    fewest = wanted + len(np.unique(candidates[candidates != NONE])) if wanted else 1
    pieces = cut_into_pieces(space.smooth[pool], PIECE_COST * space.grain, rng, fewest)
    clusters = np.full(len(decided), NONE)
    clusters[pool] = Clusters(space, pool, pieces).merge(below=NAMING_LEVEL, down_to=fewest)
    usual = usual_size(clusters[pool])
    assignment = decided.copy()
    if (candidates == NONE).all():
        names, odds = np.zeros(clusters.max() + 1, int), np.full(clusters.max() + 1, -np.inf)
    else:
        names, odds = match(space, clusters, candidates, problem.known)

    def form(named: np.ndarray, usual: float, down_to: int = 1, level: float = 0) -> np.ndarray:
        assignment[pool] = names[clusters[pool]]
        if len(free := pool[~named[clusters[pool]]]):
            merged = Categories(space, free, clusters[free], usual).merge(level, down_to)
            assignment[free] = problem.persistent + merged
        return assignment

    named = odds > 0
    for _ in range(SIZE_ROUNDS):
        usual = HEADROOM * usual_size(form(named, usual)[pool])
    if not wanted:
        return form(named, usual)
    # Until enough clusters of a fair size are new, doubt the weakest names, then merge less.
    named = odds > COUNT_TRUST
    doubtful = np.flatnonzero(named & (odds < COUNT_DOUBT))
    found = _sizeable(problem, form(named, usual, level=COUNT_LEVEL), usual)
    for doubted in doubtful[odds[doubtful].argsort()]:
        if found < wanted:
            named[doubted] = False
            more = _sizeable(problem, form(named, usual, level=COUNT_LEVEL), usual)
            named[doubted], found = more <= found, max(more, found)
    for down_to in range(wanted, 2 * wanted + 1):
        if _sizeable(problem, form(named, usual, down_to), usual) >= wanted:
            break
    return _keep_largest(problem, assignment, wanted)


def _sizeable(problem: Problem, assignment: np.ndarray, usual: float) -> int:
    return int((np.bincount(assignment)[problem.persistent :] >= SIZEABLE * usual).sum())


def _with_labels(space: Space, decided: np.ndarray) -> Space:
    """Append to each smoothed point the shares of the classes among the images around it."""
    around = averaging(space.neighbours)
    shares = around @ (around @ one_hot(decided, decided.max() + 1).toarray())
    return replace(space, smooth=np.hstack([space.smooth, LABEL_WEIGHT * shares]))


def _keep_largest(problem: Problem, assignment: np.ndarray, wanted: int) -> np.ndarray:
    """Dissolving a small cluster misplaces fewer images than merging two large ones."""
    clusters, sizes = np.unique(assignment[assignment >= problem.persistent], return_counts=True)
    surplus = clusters[np.argsort(-sizes, kind="stable")[wanted:]]
    return np.where(np.isin(assignment, surplus), NONE, assignment)
