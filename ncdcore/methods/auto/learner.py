"""Spread the curator's answers to similar images, in a fraction of a second.

Kernel ridge regression on the run's embedding, through a sample of landmarks. Every image is a
training example, a guess counting far less than an answer, and is scored as if it were left out.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax

from ncdcore.methods.interface import NONE, Problem, Result
from ncdcore.numerics.vectors import one_hot

LANDMARKS = 900  # More learn a hundred classes a little faster, at a cost that is quadratic.
SHARPNESS = 1.5  # of the kernel, against cosine distance
RIDGE = 0.1  # against the weights below: five guesses count as much
GUESS_WEIGHT = 0.02  # against 1 for a confirmed image
# Given labels may be from another camera, and make known classes seem commoner than they are.
GIVEN_WEIGHT = 0.2
TEMPERATURE = 0.15  # turns scores into chances
CLEAR_ODDS = 9.0  # at least, for a typical image to which no other class lays claim


def relearn(problem: Problem) -> Result:
    """`problem.features` are unit rows, and `problem.previous` is what the curator sees."""
    assert problem.previous is not None
    shown = np.where(problem.labels != NONE, problem.labels, problem.previous)
    weights = np.where(problem.labels == NONE, GUESS_WEIGHT, 1).astype(np.float32)
    weights[problem.given] = GIVEN_WEIGHT
    weights[np.intersect1d(problem.rejections[:, 0], np.flatnonzero(shown == NONE))] = 1
    targets = one_hot(shown, max(shown.max() + 1, problem.persistent, 1)).toarray()
    scores = _left_out_scores(problem.features, targets, weights, problem.seed)
    scores[problem.ruled_out(scores.shape[1])] = -np.inf
    scores[:, ~targets.any(0)] = -np.inf
    chances = softmax(np.maximum(scores, -1e3) / _temperature(scores), axis=1)
    placed = np.isfinite(scores).any(1)
    return Result(
        assignment=np.where(placed, scores.argmax(1), NONE),
        confidence=np.where(placed, chances.max(1), 0),
        novelty=chances[:, problem.known :].sum(1),
        embedding=problem.features,
    )


def _temperature(scores: np.ndarray) -> float:
    """Among many small classes, scores are low and rivals many. That is no cause for doubt."""
    typical = np.median(scores.max(1))
    clear = typical / np.log(CLEAR_ODDS * scores.shape[1])
    return float(np.clip(clear, TEMPERATURE / 10, TEMPERATURE))


def _left_out_scores(
    points: np.ndarray, targets: np.ndarray, weights: np.ndarray, seed: int
) -> np.ndarray:
    """(N, d), (N, classes), (N,) -> (N, classes)"""
    landmarks = points[np.random.default_rng(seed).permutation(len(points))[:LANDMARKS]]
    kernel = np.exp(SHARPNESS * (points @ landmarks.T - 1))
    among = np.exp(SHARPNESS * (landmarks @ landmarks.T - 1)).astype(float)
    basis = kernel @ _inverse_root(among + 1e-3 * np.eye(len(among)))
    weighted = basis * np.sqrt(weights)[:, None]
    basis = basis @ _inverse_root(weighted.T @ weighted + RIDGE * np.eye(len(among)))
    own = (weights * np.einsum("nm,nm->n", basis, basis))[:, None]  # each image's say in its score
    return (basis @ (basis.T @ (weights[:, None] * targets)) - own * targets) / (1 - own)


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    lower = np.linalg.cholesky(matrix)
    return solve_triangular(lower, np.eye(len(lower)), lower=True).T.astype(np.float32)
