"""Whether an image is of any trained class at all: out-of-distribution detection.

It takes the frozen features alone. A trained network has learned its images by heart, so none of
them could show how an unseen image of their class will score.
"""

from dataclasses import dataclass

import numpy as np

from ncdcore.methods.auto.constants import CELLS, REFUSED_SHARE, SHARPNESS
from ncdcore.methods.auto.encoder import Encoder, learn_encoder
from ncdcore.methods.auto.self_training import Head, balanced_choice
from ncdcore.methods.interface import Problem
from ncdcore.numerics.kernel_ridge import KernelRidge
from ncdcore.numerics.vectors import one_hot, unit

NEAREST = 3  # exemplars whose distances are averaged, so that one stray vouches for nothing
RIDGE = 0.1  # Far less than the classifier's: the score is to fall quickly between the classes.
FOLDS = 4  # A detector of three quarters of the images is nearly as good as the whole one.
HELD_OUT = 2000  # images fix a share of 5% to within half a point; further folds are skipped
LEAST_DISTANCE = 1e-4  # A copy of an exemplar is this far from it, whatever the rounding.


@dataclass(frozen=True)
class Detector:
    """An image's fit is its best class score over its distance to the nearest exemplars."""

    encoder: Encoder
    head: Head  # Its landmarks are the exemplars.

    @classmethod
    def learn(cls, problem: Problem) -> "Detector":
        """`problem.previous` holds the class of every image."""
        assert problem.previous is not None and problem.tuned is None
        encoder = learn_encoder(problem, np.random.default_rng(problem.seed))
        points = _joined(encoder.encode(problem), problem.features)
        exemplars = points[balanced_choice(problem.previous, CELLS, problem.seed)]
        ridge = KernelRidge(points, np.ones(len(points)), exemplars, SHARPNESS, RIDGE)
        targets = one_hot(problem.previous, problem.previous.max() + 1).toarray()
        return cls(encoder, Head(exemplars, ridge.coefficients(targets), np.array([SHARPNESS])))

    @property
    def nearest(self) -> int:
        return min(NEAREST, len(self.head.landmarks))

    def fit(self, features: np.ndarray, views: np.ndarray | None) -> np.ndarray:
        """(N,) low for an image of another class."""
        points = _joined(self.encoder.embed(features, views), features)
        cosines = np.partition(points @ self.head.landmarks.T, -self.nearest)[:, -self.nearest :]
        return self.head.scores(points).max(1) / np.maximum(1 - cosines.mean(1), LEAST_DISTANCE)


def least_fit(problem: Problem) -> float:
    """The fit that all but `REFUSED_SHARE` of these classes' unseen images will reach.

    It is a conformal quantile of the fits that images get from a detector learned without them.
    """
    order = np.random.default_rng(problem.seed).permutation(len(problem.labels))
    if len(order) < FOLDS:
        return 0
    fits: list[float] = []
    for fold in np.array_split(order, FOLDS):
        if len(fits) < HELD_OUT:
            rows = np.sort(fold[:HELD_OUT])
            detector = Detector.learn(problem.among(np.setdiff1d(order, rows)))
            held = problem.among(rows)
            fits += detector.fit(
                held.features, None if held.views is None else held.views[:]
            ).tolist()
    return sorted(fits)[max(int(REFUSED_SHARE * (len(fits) + 1)) - 1, 0)]


def _joined(embedding: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Unit rows. What the embedding leaves out as useless may be what marks another class."""
    return np.hstack([embedding, unit(features.astype(np.float32))]) * 0.5**0.5
