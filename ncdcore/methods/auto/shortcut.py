"""Refit very many images: the head scores only those that may move, and a linear fit the others."""

from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.self_training import Head
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.rows import as_float32

JITTER = 1e-3  # keeps the fit solvable if the points span fewer dimensions than they have


@dataclass(frozen=True)
class Shortcut:
    head: Head
    slopes: np.ndarray  # (d, C)
    intercepts: np.ndarray  # (C,)
    least_lead: float  # An image whose present class leads by no more is scored in full.

    @classmethod
    def of(cls, head: Head, sample: Problem, share: float) -> "Shortcut":
        """One that scores about this `share` of the unlabelled images in full."""
        points = as_float32(sample.features)
        mean, scores = points.mean(0), head.scores(points)
        centred = points - mean
        gram = centred.T @ centred + JITTER * np.eye(len(mean))
        slopes = np.linalg.solve(gram, centred.T @ scores).astype(np.float32)
        intercepts = scores.mean(0) - mean @ slopes
        leads = _lead(points @ slopes + intercepts, sample)[sample.labels == NONE]
        return cls(head, slopes, intercepts, float(np.quantile(leads.clip(0), share)))

    def scores(self, points: np.ndarray, problem: Problem) -> np.ndarray:
        scores = points @ self.slopes + self.intercepts
        close = _lead(scores, problem) <= self.least_lead
        scores[close] = self.head.scores(points[close])
        return scores


def _lead(scores: np.ndarray, problem: Problem) -> np.ndarray:
    """(N,) of each image's present class over the best other; 0 at most if it has none."""
    assert problem.previous is not None
    previous = np.where(problem.misplaced(problem.previous), NONE, problem.previous)
    rows = np.flatnonzero((previous != NONE) & (previous < scores.shape[1]))
    own, rivals = np.zeros(len(scores), np.float32), scores.copy()
    own[rows], rivals[rows, previous[rows]] = scores[rows, previous[rows]], 0
    return own - rivals.max(1, initial=0)
