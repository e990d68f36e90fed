"""Logistic regression on whitened features, with a threshold below which an image is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ncdcore.numerics.vectors import group_means, unit

SHRINKAGE = 5.0  # Mean eigenvalues added before whitening, so that rare directions stay small.
EXEMPLARS = 100  # Kept for each class, to judge whether an image is like any.
REFUSED_SHARE = 0.05  # Of held-out images of the trained classes, the share called unknown.
HOLD_OUT_EVERY = 5  # A fifth of each class sets that threshold.
INVERSE_PENALTY = 30.0  # Unit vectors need large weights to give confident answers.


@dataclass(frozen=True)
class LinearModel:
    mean: np.ndarray  # (D,)
    whitening: np.ndarray  # (D, D)
    weights: np.ndarray  # (C, D)
    bias: np.ndarray  # (C,)
    exemplars: np.ndarray  # (E, D)
    threshold: np.ndarray  # (1,) an image that fits less well than this is unknown

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each image's likeliest class, its probability, and whether it fits."""
        likeliest, chance, fits = self.scores(features)
        return likeliest, chance, fits >= self.threshold

    def scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How well an image fits is its probability times its likeness to the nearest exemplar."""
        from scipy.special import softmax

        points = unit((unit(features) - self.mean) @ self.whitening)
        chances = softmax(points @ self.weights.T + self.bias, axis=1)
        blocks = np.array_split(points, 1 + len(points) // 1000)
        likeness = np.concatenate([(block @ self.exemplars.T).max(1) for block in blocks])
        return chances.argmax(1), chances.max(1), chances.max(1) * likeness


def fit(features: np.ndarray, labels: Sequence[str]) -> LinearModel:
    """Classes are numbered in the order of their names.

    A trial fit sets the threshold, since a classifier flatters its own training images.
    """
    names = np.array(labels)
    classifier = _fit_accepting_all(features, names)
    distinct = np.unique(features, axis=0, return_index=True)[1]
    distinct = np.random.default_rng(0).permutation(distinct)
    held = np.concatenate(
        [distinct[names[distinct] == name][1::HOLD_OUT_EVERY] for name in np.unique(names)]
    )
    if not len(held):
        return classifier
    kept = np.setdiff1d(distinct, held)
    trial = _fit_accepting_all(features[kept], names[kept])
    threshold = np.quantile(trial.scores(features[held])[2], REFUSED_SHARE)
    return replace(classifier, threshold=np.array([threshold], np.float32))


def _fit_accepting_all(features: np.ndarray, labels: np.ndarray) -> LinearModel:
    classes, targets = np.unique(labels, return_inverse=True)
    vectors = unit(features)
    within = vectors - group_means(vectors, targets, len(classes))[targets]
    spread, axes = np.linalg.eigh(within.T @ within / len(within))
    # With few images for the dimensions, the directions are mostly chance, and are trusted less.
    floor = SHRINKAGE * spread.mean() * (1 + 10 * len(spread) / len(within)) + 1e-9
    whitening = axes / np.sqrt(np.maximum(spread, 0) + floor)
    mean = vectors.mean(0) * (len(classes) > 1)  # One class would be centred away.
    points = unit((vectors - mean) @ whitening)
    rng = np.random.default_rng(0)
    members = (np.flatnonzero(targets == target) for target in range(len(classes)))
    exemplars = points[np.concatenate([rng.permutation(each)[:EXEMPLARS] for each in members])]
    arrays = (mean, whitening, *_linear_head(points, targets), exemplars, [-1])
    return LinearModel(*(np.ascontiguousarray(a, np.float32) for a in arrays))


def _linear_head(points: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.linear_model import LogisticRegression

    if not targets.any():
        return np.zeros((1, points.shape[1])), np.zeros(1)
    head = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=300)
    head.fit(points, targets)
    if len(head.classes_) == 2:  # One row then holds the second class's odds against the first.
        return np.vstack([0 * head.coef_, head.coef_]), np.append(0, head.intercept_)
    return head.coef_, head.intercept_
