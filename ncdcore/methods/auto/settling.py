"""Move each image to the class that fits it best, until none wants to move.

A first run and a retrain both end here, so a retrain with nothing new starts at rest.
"""

from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.space import Space, class_spread, whiten
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.neighbours import averaging
from ncdcore.numerics.vectors import group_means, one_hot, unit

SHRINKAGE = 0.5  # Every image has a class by now, so the spread is known well enough to lean on.
SAMPLE_SHRINKAGE = 4.0  # times width over images: few images cannot pin down a covariance
VOTE_WEIGHT = 0.18  # Neighbours hold together a class that is not one round lump.
RANK_OFFSET = 4.0  # A neighbour's vote is 1 / (rank + this): the nearest know best.
GIVEN_VOTE = 2.0  # A label is surer than a guess.
DECISION_VOTE = 5.0  # A correction has to outvote the mistakes around it.
HINT_BONUS = 0.15  # A named, merged or split cluster loses only images that clearly fit elsewhere.
STAY_BONUS = 0.01  # keeps an image on a border from moving at every run
FOREIGN_WEIGHT = 0.03  # in its class's centre, of a given image that no unlabelled one is near
CENTRING = 0.8  # of the mean is taken off; with all of it, a lone class would have no direction
METRIC_ROUNDS = 6  # Both limits only bound the time; most runs rest sooner.
MOVE_ROUNDS = 20
AT_REST = 0.002  # the share of images that may move in a last round


@dataclass(frozen=True)
class Settled:
    assignment: np.ndarray  # (N,)
    scores: np.ndarray  # (N, classes), of each image as if it were left out; -inf where ruled out
    similarity: np.ndarray  # (N, classes), the part of the score that is due to the centres
    points: np.ndarray  # (N, d) in the final metric
    weights: np.ndarray  # (N,) how well each image stands for the unlabelled ones


def settle(
    problem: Problem, space: Space, assignment: np.ndarray, movable: np.ndarray | None = None
) -> Settled:
    """Place the images with NONE and improve the rest.

    With `movable`, only those images move, and only among the classes that they start in.
    """
    count = max(assignment.max() + 1, problem.persistent, 1)
    rows = np.arange(len(assignment))
    around = averaging(space.neighbours, 1 / (np.arange(space.neighbours.shape[1]) + RANK_OFFSET))
    labelled = problem.labels != NONE
    votes = np.where(problem.given, GIVEN_VOTE, np.where(labelled, DECISION_VOTE, 1))
    votes[problem.given & problem.only_new] = 0
    nearby_unlabelled = around.T @ (~problem.given).astype(np.float32)
    weights = np.where(problem.given, np.clip(nearby_unlabelled, FOREIGN_WEIGHT, 1), 1)
    rejected = np.zeros((len(rows), count), np.float32)
    rejected[tuple(problem.rejections.T)] = 1
    prior = _prior(problem, count) - VOTE_WEIGHT * DECISION_VOTE * (around @ rejected)
    barred = np.zeros(prior.shape, bool)
    if movable is not None:
        barred[assignment != NONE] = ~np.isin(np.arange(count), assignment[movable])
        labelled = labelled | ~movable & (assignment != NONE)

    for _ in range(METRIC_ROUNDS):
        before = assignment
        points = _metric(problem, space, assignment, count)
        bags = _part_similarity(problem, points, count)
        for _ in range(MOVE_ROUNDS):
            similarity = np.maximum(_centre_similarity(points, assignment, count, weights), bags)
            support = (around @ one_hot(assignment, count, votes)).toarray()
            support[:, : problem.known] *= _fairness(problem, assignment, nearby_unlabelled * votes)
            scores = similarity + VOTE_WEIGHT * support + prior
            best = np.where(barred, -np.inf, scores).argmax(1)
            now = np.where(assignment == NONE, -np.inf, scores[rows, assignment])
            wanted = np.where(scores[rows, best] > now + STAY_BONUS, best, NONE)
            moved = np.where(labelled | (wanted == NONE), assignment, wanted)
            if problem.new_classes is not None or problem.previous is not None:
                keep_clusters(problem, assignment, moved)
            if (moved == assignment).all():
                break
            assignment = moved
        if (assignment != before).mean() <= AT_REST:
            break
    return Settled(assignment, scores, similarity, points, weights)


def _prior(problem: Problem, count: int) -> np.ndarray:
    """Return (N, count): what the curator's decisions say for and against each class."""
    prior = HINT_BONUS * one_hot(problem.bag_labels, count).toarray()
    prior[problem.ruled_out(count)] = -np.inf
    return prior


def _fairness(problem: Problem, assignment: np.ndarray, heard: np.ndarray) -> float:
    """Return the factor that keeps known classes from outvoting new ones by having labels too."""
    known = (assignment != NONE) & (assignment < problem.known)
    return float((heard[known & ~problem.given].sum() + 1) / (heard[known].sum() + 1))


def _metric(problem: Problem, space: Space, assignment: np.ndarray, count: int) -> np.ndarray:
    """Whiten by the spread within classes. The distance between merged bags is not spread."""
    held = (problem.bag_labels != NONE) & (assignment == problem.bag_labels)
    spread = class_spread(space.features, np.where(held, count + problem.bags, assignment))
    size, width = space.features.shape
    return whiten(
        space.features - CENTRING * space.features.mean(0),
        spread,
        SHRINKAGE + SAMPLE_SHRINKAGE * width / size,
    )


def _centre_similarity(
    points: np.ndarray, assignment: np.ndarray, count: int, weights: np.ndarray
) -> np.ndarray:
    """Return (N, count) cosines, each image left out of its own centre; -inf for an empty class."""
    sums = one_hot(assignment, count, weights).T @ points
    lengths = np.linalg.norm(sums, axis=1)
    similarity = points @ unit(sums).T
    rows = np.flatnonzero(assignment != NONE)
    own, weight = assignment[rows], weights[rows]
    dot = similarity[rows, own] * lengths[own]
    rest = lengths[own] ** 2 - 2 * weight * dot + weight**2
    similarity[rows, own] = (dot - weight) / np.sqrt(np.maximum(rest, 1e-4))
    similarity[:, np.bincount(own, minlength=count) == 0] = -np.inf
    return similarity


def _part_similarity(problem: Problem, points: np.ndarray, count: int) -> np.ndarray:
    """Return (N, count) cosines to each class's nearest part, so that far bags keep their own."""
    similarity = np.full((len(points), count), -np.inf, np.float32)
    bags, first = np.unique(problem.bags, return_index=True)
    centres = unit(group_means(points, problem.bags, bags[-1] + 1))
    for part, owner in zip(bags, problem.bag_labels[first], strict=True):
        if part != NONE:
            similarity[:, owner] = np.maximum(similarity[:, owner], points @ centres[part])
    return similarity


def keep_clusters(problem: Problem, assignment: np.ndarray, moved: np.ndarray) -> None:
    """Call back the images of any free cluster that would vanish, since their number was chosen."""
    while len(lost := np.setdiff1d(assignment[assignment >= problem.persistent], moved)):
        back = np.isin(assignment, lost)
        moved[back] = assignment[back]
