"""The default method: cluster frozen features in a metric that the labelled classes set."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import softmax

from ncdcore.methods.auto.neighbours import nearest
from ncdcore.methods.auto.options import Options
from ncdcore.methods.geometry import group_means, unit
from ncdcore.methods.interface import NONE, Problem, Result, Workspace
from ncdcore.progress import Progress

SHRINKAGE = 5  # in mean eigenvalues: damps only the strongest directions of spread within a class
NEIGHBOURS = 8  # few enough to stay inside a small class
PIECE_SIZE = 20  # a fine cut is nearly pure
MERGE_SIMILARITY = 0.6  # between centres
MATCH_SIMILARITY = 0.8  # of the typical similarity between a class and its best cluster
STAY_BONUS = 0.02  # keeps an image on a border from moving at every run
TEMPERATURE = 0.07  # turns similarities into probabilities
ROUNDS = 30  # the assignment settles well before


def fit(problem: Problem, options: Options, workspace: Workspace) -> Result:
    workspace.report(Progress("Comparing the images"))
    points = _whiten(unit(problem.features), np.where(problem.given, problem.labels, NONE))
    close = nearest(points, points, NEIGHBOURS + 1)
    points = unit(points + points[close].mean(1))
    workspace.report(Progress("Forming categories"))
    decided = np.where(problem.labels != NONE, problem.labels, problem.hints)
    if problem.previous is None:
        start = np.where(decided != NONE, decided, _discover(problem, points, decided))
    else:
        start = np.where(problem.labels != NONE, problem.labels, problem.previous)
    if problem.new_classes is not None:
        start = _recount(problem, points, start, problem.known + problem.new_classes)
    assignment, scores = _settle(problem, points, close, start)
    chances = softmax(scores / TEMPERATURE, axis=1)
    confidence = chances[np.arange(len(points)), assignment]
    return Result(assignment, confidence, chances[:, problem.known :].sum(1).clip(0, 1), points)


def _whiten(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    rows = groups != NONE
    residuals = points[rows] - group_means(points, groups, groups.max() + 1)[groups[rows]]
    values, axes = np.linalg.eigh(residuals.T @ residuals)
    scale = (values + SHRINKAGE * values.mean() + 1e-6) ** -0.5
    return unit(points @ (axes * scale))


def _ward(points: np.ndarray, count: int) -> np.ndarray:
    if len(points) < 2:
        return np.zeros(len(points), int)
    sample = points[:: 1 + len(points) // 4000]
    groups = fcluster(linkage(sample, "ward"), count, "maxclust") - 1
    best = (points @ unit(group_means(sample, groups, groups.max() + 1)).T).argmax(1)
    return np.unique(best, return_inverse=True)[1]


def _discover(problem: Problem, points: np.ndarray, decided: np.ndarray) -> np.ndarray:
    assignment = problem.labels.copy()
    pool = np.flatnonzero(problem.labels == NONE)
    if not len(pool):
        return assignment
    groups = _ward(points[pool], min(200, max(len(pool) // PIECE_SIZE, min(len(pool), 40))))
    while groups.max() > 0:
        centres = unit(group_means(points[pool], groups, groups.max() + 1))
        alike = np.triu(centres @ centres.T, 1)
        if alike.max() < MERGE_SIMILARITY + (0.15 if len(pool) > 3000 else 0):
            break
        kept, gone = np.unravel_index(alike.argmax(), alike.shape)
        groups = np.unique(np.where(groups == gone, kept, groups), return_inverse=True)[1]
    names = problem.lasting + np.arange(groups.max() + 1)
    if problem.lasting and not problem.only_new:
        centres = unit(group_means(points[pool], groups, len(names)))
        alike = centres @ unit(group_means(points, decided, problem.lasting)).T
        typical = np.median(alike.max(0)[alike.argmax(1)[alike.argmax(0)] == range(alike.shape[1])])
        names = np.where(
            alike.max(1) > (0.92 if typical > 0.93 else MATCH_SIMILARITY) * typical,
            alike.argmax(1),
            names,
        )
    assignment[pool] = names[groups]
    return assignment


def _recount(problem: Problem, points: np.ndarray, start: np.ndarray, total: int) -> np.ndarray:
    assignment = start.copy()
    while True:
        free, sizes = np.unique(assignment[assignment >= problem.lasting], return_counts=True)
        surplus = problem.lasting + len(free) - total
        if surplus > 0 and len(free) > 1:
            centres = unit(group_means(points, assignment, free[-1] + 1))[free]
            cost = (1 - centres @ centres.T) / (1 / sizes + 1 / sizes[:, None])
            np.fill_diagonal(cost, np.inf)
            kept, gone = free[list(np.unravel_index(cost.argmin(), cost.shape))]
            assignment[assignment == gone] = kept
        elif surplus > 0 and len(free) and problem.lasting:
            assignment[assignment == free[0]] = NONE
        elif surplus < 0 and len(free):
            members = np.flatnonzero(assignment == free[sizes.argmax()])
            halves = _ward(points[members], 2)
            if not halves.any():
                return assignment
            assignment[members[halves == 1]] = free[-1] + 1
        else:
            return assignment


def _settle(
    problem: Problem, points: np.ndarray, close: np.ndarray, assignment: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    count = max(assignment.max() + 1, problem.lasting, 1)
    labelled, rows = problem.labels != NONE, np.arange(len(points))
    bonus = np.zeros((len(points), count), np.float32)
    for column in close.T:
        sure = labelled[column] & ~problem.given[column]
        bonus[rows[sure], problem.labels[column[sure]]] += 0.05
    bonus[problem.hints != NONE, problem.hints[problem.hints != NONE]] += 0.3
    bonus[tuple(problem.rejections.T)] = -9
    if problem.only_new:
        bonus[~labelled & (problem.hints == NONE), : problem.known] = -9
    for _ in range(ROUNDS):
        centres = unit(group_means(points, assignment, count))
        pool = unit(group_means(points, np.where(problem.given, NONE, assignment), count))
        scores = points @ unit(centres + pool).T + bonus - 9 * ~centres.any(1)
        stay = STAY_BONUS * (assignment[:, None] == np.arange(count))
        moved = np.where(labelled, problem.labels, (scores + stay).argmax(1))
        if (moved == assignment).all():
            break
        assignment = moved
    return assignment, scores
