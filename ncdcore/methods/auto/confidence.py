"""Scores to probabilities, calibrated on the given labels."""

import numpy as np
from scipy.special import expit, softmax

from ncdcore.methods.auto.settling import Settled
from ncdcore.methods.interface import NONE, Problem

TEMPERATURE = 0.1  # serves where there are no labels to calibrate on
TEMPERATURES = TEMPERATURE * np.geomspace(1 / 8, 4, 31)
PRIOR_WEIGHT = 5.0  # holds the temperature near its default while the labels are few
MISFIT = 0.55  # of the usual similarity to one's centre: below it, an image fits nowhere
MISFIT_WIDTH = 0.04  # how gradually that doubt sets in


def probabilities(problem: Problem, settled: Settled) -> tuple[np.ndarray, np.ndarray]:
    """Return each image's confidence and novelty."""
    rows, assignment = np.arange(len(settled.assignment)), settled.assignment
    scores = np.maximum(settled.scores, -1e3)
    chances = softmax(scores / _temperature(problem, scores, settled.weights), axis=1)
    own = settled.similarity[rows, assignment].clip(0, 1)
    fits = expit((own / max(np.median(own), 1e-6) - MISFIT) / MISFIT_WIDTH)
    confidence = np.where(assignment == NONE, 0, chances[rows, assignment] * fits)
    novelty = 1 - chances[:, : problem.known].sum(1) * fits
    labelled = problem.labels != NONE
    novelty[labelled] = problem.labels[labelled] >= problem.known
    return np.where(labelled, 1, confidence), novelty.clip(0, 1)


def _temperature(problem: Problem, scores: np.ndarray, weights: np.ndarray) -> float:
    """Choose the temperature that best tells which given labels would be guessed right.

    Each is scored as if left out. Confirmed images would mislead: curators pick the mistakes.
    """
    rows = np.flatnonzero(problem.given & (problem.labels != NONE))
    if problem.only_new or not len(rows):
        return TEMPERATURE
    right = scores[rows].argmax(1) == problem.labels[rows]
    losses = PRIOR_WEIGHT * np.log(TEMPERATURES / TEMPERATURE) ** 2
    for i, temperature in enumerate(TEMPERATURES):
        top = softmax(scores[rows] / temperature, axis=1).max(1).clip(0.01, 0.99)
        losses[i] -= weights[rows] @ np.log(np.where(right, top, 1 - top))
    return float(TEMPERATURES[losses.argmin()])
