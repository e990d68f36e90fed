"""A very large problem is solved on a sample, and the other images follow their neighbours in it.

Time and memory then grow in proportion to the number of images.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ncdcore.methods.auto.settling import HINT_BONUS, STAY_BONUS
from ncdcore.methods.interface import NONE, Problem, Result
from ncdcore.numerics.neighbours import NearIndex
from ncdcore.numerics.vectors import group_means, unit
from ncdcore.progress import Progress, Report, silent

SAMPLE = 30_000  # holds about 20 images of a category that is a thousandth of the collection
DECIDED_SHARE = 1 / 3  # of the sample at most, for given labels and again for decisions
ONLY_NEW_SHARE = 0.1  # for given labels, where no other image can have them: they set the metric
FEWEST = 20  # of each class and part are in the sample, however small it is
BLOCK = 20_000  # images placed at a time, which bounds the memory
VOTERS = 10  # Half of FEWEST, so that a small class can carry the vote.
VOTE_WEIGHT = 0.15  # against the cosine to a class's centre
RIDGE = 0.01  # only keeps the map finite where the features span fewer dimensions than they have


def solve_on_sample(
    problem: Problem,
    solve: Callable[[Problem], Result],
    report: Report = silent,
    size: int = SAMPLE,
) -> Result:
    if len(problem.labels) <= size:
        return solve(problem)
    rows = _draw(problem, size)
    sample = _among(problem, rows)
    solved = solve(sample)
    follower = _Follower(sample, solved)
    total = len(problem.labels)
    whole = Result(
        np.empty(total, int),
        np.empty(total, np.float32),
        np.empty(total, np.float32),
        np.empty((total, solved.embedding.shape[1]), np.float32),
        solved.notes,
    )
    _fill(whole, rows, solved)
    others = np.setdiff1d(np.arange(total), rows, assume_unique=True)
    for start in range(0, len(others), BLOCK):
        report(Progress("Placing the other images", start, len(others)))
        block = others[start : start + BLOCK]
        _fill(whole, block, follower.place(_among(problem, block)))
    return whole


class _Follower:
    def __init__(self, sample: Problem, solved: Result) -> None:
        self._solved = solved
        # The linear map that comes nearest to the method's own embedding.
        features = unit(sample.features)
        gram = (features.T @ features).astype(float) + RIDGE * np.eye(features.shape[1])
        self._map = np.linalg.solve(gram, features.T @ solved.embedding).astype(np.float32)
        points = unit(features @ self._map)
        self._index = NearIndex(points)
        self._count = max(solved.assignment.max() + 1, sample.persistent, 1)
        # Given labels may be from another camera, so they set a centre only if nothing else does.
        found, every = (
            group_means(points, groups, self._count)
            for groups in (np.where(sample.given, NONE, solved.assignment), solved.assignment)
        )
        self._centres = unit(np.where(found.any(1, keepdims=True), found, every))

    def place(self, block: Problem) -> Result:
        solved, rows = self._solved, np.arange(len(block.labels))
        points = unit(unit(block.features) @ self._map)
        near = self._index.nearest(points, VOTERS)
        votes = solved.assignment[near]
        scores = np.zeros((len(rows), self._count + 1), np.float32)  # The last is for NONE.
        scores[:, :-1] = np.where(self._centres.any(1), points @ self._centres.T, -np.inf)
        for voter in votes.T:
            scores[rows, voter] += VOTE_WEIGHT / VOTERS
        scores[rows, block.bag_labels] += HINT_BONUS
        if block.previous is not None:
            scores[rows, np.where(block.previous < self._count, block.previous, NONE)] += STAY_BONUS
        scores[block.ruled_out(scores.shape[1])] = -np.inf
        scores[:, -1] = -2  # Below any cosine, so it wins only where every class is ruled out.
        assignment = scores.argmax(1)
        assignment[assignment == self._count] = NONE
        agreeing = solved.confidence[near] * (votes == assignment[:, None])
        return Result(
            assignment,
            confidence=np.sqrt(agreeing.mean(1) * agreeing.max(1)),
            novelty=solved.novelty[near].mean(1),
            embedding=unit(points + sum(solved.embedding[each] for each in near.T) / VOTERS),
        )


def _draw(problem: Problem, size: int) -> np.ndarray:
    """An image's luck depends on the seed alone, so a retrain draws nearly the same sample."""
    luck = np.random.default_rng(problem.seed).permutation(len(problem.labels))
    by_luck = np.argsort(luck)
    decided = (problem.labels != NONE) & ~problem.given
    decided[problem.rejections[:, 0]] = True
    chosen = np.zeros(len(luck), bool)
    given_share = ONLY_NEW_SHARE if problem.only_new else DECIDED_SHARE
    for among, share in ((problem.given, given_share), (decided, DECIDED_SHARE)):
        chosen[by_luck[among[by_luck]][: int(share * size)]] = True
    chosen[by_luck[~(problem.given | decided)[by_luck]][: size - chosen.sum()]] = True
    for groups in (problem.labels, problem.bags, problem.previous):
        if groups is not None:
            order = np.lexsort((luck, groups))
            rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
            chosen[order[(rank < FEWEST) & (groups[order] != NONE)]] = True
    return np.flatnonzero(chosen)


def _among(problem: Problem, rows: np.ndarray) -> Problem:
    """The problem for some of the images; `rows` is sorted."""
    images, classes = problem.rejections[np.isin(problem.rejections[:, 0], rows)].T
    return replace(
        problem,
        features=problem.features[rows],
        labels=problem.labels[rows],
        given=problem.given[rows],
        bag_labels=problem.bag_labels[rows],
        bags=problem.bags[rows],
        rejections=np.column_stack([np.searchsorted(rows, images), classes]),
        previous=None if problem.previous is None else problem.previous[rows],
    )


def _fill(whole: Result, rows: np.ndarray, part: Result) -> None:
    for name in ("assignment", "confidence", "novelty", "embedding"):
        getattr(whole, name)[rows] = getattr(part, name)
