"""Whether training is worth its time. This module needs no torch."""

import numpy as np

from ncdcore.methods.auto.constants import RIDGE, SHARPNESS
from ncdcore.methods.interface import NONE, Problem
from ncdcore.numerics.kernel_ridge import KernelRidge
from ncdcore.numerics.vectors import one_hot

FEWEST_IMAGES = 100  # A network learns fewer by heart, and little else.
FEWEST_LABELS = 50  # Fewer say too little about the error.
LEAST_ERROR = 1 / 8  # Where the pretrained model did better, training gained under two points.
# Images that `auto` compares by the final layer alone are the kind that the model was made for.
FAMILIAR_SHARE, LEAST_ERROR_IF_FAMILIAR = 0.9, 1 / 5
JUDGING_RIDGE = RIDGE / 10  # All these labels are certain.
JUDGED = 600  # labelled images, which keeps the answer quick


def likely_to_help(problem: Problem, confidence: np.ndarray, final_share: float) -> bool:
    """If the present model seems to sort many images wrongly. `features` is its embedding.

    Its `confidence` covers the clusters too, and is low where they run into each other. The labels
    show the mistakes among the known classes, and those that review has corrected in new ones.
    `final_share` is the weight that its encoder gives the final layer.
    """
    free = problem.labels == NONE
    if len(free) < FEWEST_IMAGES or not free.any():
        return False
    least = LEAST_ERROR_IF_FAMILIAR if final_share > FAMILIAR_SHARE else LEAST_ERROR
    return bool(max(1 - confidence[free].mean(), _labelled_error(problem)) >= least)


def _labelled_error(problem: Problem) -> float:
    labelled = np.flatnonzero(problem.labels != NONE)
    if len(labelled) < FEWEST_LABELS:
        return 0
    rows = np.sort(np.random.default_rng(0).permutation(labelled)[:JUDGED])
    labels = problem.labels[rows]
    scores = left_out_scores(problem.features[rows].astype(np.float32), labels)
    return float((scores.argmax(1) != labels).mean())


def left_out_scores(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(N, C) each unit row's class scores, by kernel ridge regression on the other rows."""
    ridge = KernelRidge(points, np.ones(len(points)), points, SHARPNESS, JUDGING_RIDGE)
    return ridge.left_out(one_hot(labels, labels.max() + 1).toarray())
