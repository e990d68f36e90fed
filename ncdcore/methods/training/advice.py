"""Whether training is worth its time. This module needs no torch."""

import numpy as np

from ncdcore.methods.auto.constants import RIDGE, SHARPNESS
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.kernel_ridge import KernelRidge
from ncdcore.numerics.vectors import one_hot

FEWEST_LABELS = 100  # A network learns fewer by heart, and little else.
LEAST_ERROR = 0.03  # Below it, too little is left to gain.
JUDGING_RIDGE = RIDGE / 10  # All these labels are certain.
JUDGED = 600  # labelled images, which keeps the answer quick


def likely_to_help(problem: Problem) -> bool:
    """If the present embedding (`features`) confuses the labelled images."""
    labelled = np.flatnonzero(problem.labels != NONE)
    if len(labelled) < FEWEST_LABELS:
        return False
    rows = np.sort(np.random.default_rng(0).permutation(labelled)[:JUDGED])
    labels = problem.labels[rows]
    scores = left_out_scores(problem.features[rows].astype(np.float32), labels)
    return bool((scores.argmax(1) != labels).mean() >= LEAST_ERROR)


def left_out_scores(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(N, C) each unit row's class scores, by kernel ridge regression on the other rows."""
    ridge = KernelRidge(points, np.ones(len(points)), points, SHARPNESS, JUDGING_RIDGE)
    return ridge.left_out(one_hot(labels, labels.max() + 1).toarray())
