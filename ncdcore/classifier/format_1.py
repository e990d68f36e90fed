"""Classifiers of format 1: logistic regression on whitened features. They are only read."""

from dataclasses import dataclass

import numpy as np

from ncdcore.numerics.vectors import unit


@dataclass(frozen=True)
class LinearModel:
    mean: np.ndarray  # (D,)
    whitening: np.ndarray  # (D, D)
    weights: np.ndarray  # (C, D)
    bias: np.ndarray  # (C,)
    exemplars: np.ndarray  # (E, D)
    threshold: np.ndarray  # (1,) an image that fits less well than this is unknown

    def tensors(self) -> dict[str, np.ndarray]:
        return vars(self)

    def accepts(self, features: np.ndarray, views: np.ndarray | None) -> bool:
        return features.shape[1] == len(self.mean)

    def predict(
        self, features: np.ndarray, views: np.ndarray | None, tuned: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each image's likeliest class, its probability, and whether it fits.

        How well an image fits is its probability times its likeness to the nearest exemplar.
        """
        from scipy.special import softmax

        points = unit((unit(features) - self.mean) @ self.whitening)
        chances = softmax(points @ self.weights.T + self.bias, axis=1)
        blocks = np.array_split(points, 1 + len(points) // 1000)
        likeness = np.concatenate([(block @ self.exemplars.T).max(1) for block in blocks])
        return chances.argmax(1), chances.max(1), chances.max(1) * likeness >= self.threshold
