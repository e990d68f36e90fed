"""A run's encoder with a kernel classifier on top: all that is needed to label further images."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from ncdcore.methods.auto.confidence import Calibration
from ncdcore.methods.auto.constants import CELLS, REFUSED_SHARE
from ncdcore.methods.auto.encoder import Encoder
from ncdcore.methods.auto.engine import BLOCK, Sample
from ncdcore.methods.auto.self_training import Head, balanced_choice, self_train
from ncdcore.methods.interface import Problem


@dataclass(frozen=True)
class Model:
    """An image's fit is its confidence over its squared distance to the nearest exemplar."""

    encoder: Encoder
    head: Head
    calibration: Calibration
    exemplars: np.ndarray  # (E, D) standardised features
    least_fit: np.ndarray  # (1,) below it, an image is unknown

    @classmethod
    def of(cls, tensors: Mapping[str, np.ndarray]) -> "Model":
        """The reverse of `tensors`."""
        encoder, head, calibration = (
            [tensors[each.name] for each in fields(part)] for part in (Encoder, Head, Calibration)
        )
        rest = tensors["exemplars"], tensors["least_fit"]
        return cls(Encoder(*encoder), Head(*head), Calibration(*calibration), *rest)

    def tensors(self) -> dict[str, np.ndarray]:
        arrays = vars(self.encoder) | vars(self.head) | vars(self.calibration)
        arrays |= {"exemplars": self.exemplars, "least_fit": self.least_fit}
        return {name: np.ascontiguousarray(array) for name, array in arrays.items()}

    def accepts(self, features: np.ndarray, views: np.ndarray | None) -> bool:
        further = views[0].size if views is not None and self.encoder.uses_views else 0
        return features.shape[1] + further == len(self.encoder.mean)

    def predict(
        self, features: np.ndarray, views: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each image's likeliest class, the confidence in it, and whether it fits at all."""
        blocks = []
        for start in range(0, len(features), BLOCK):
            rows = slice(start, start + BLOCK)
            points = self.encoder.embed(features[rows], None if views is None else views[rows])
            scores = self.head.scores(points)
            sure = self.calibration.confidence(points, scores, scores.argmax(1))
            distances = _distances(self.encoder.standardised(features[rows]), self.exemplars)
            blocks.append((scores.argmax(1), sure, sure / distances.min(1) >= self.least_fit))
        likeliest, sure, fits = map(np.concatenate, zip(*blocks, strict=True))
        return likeliest, sure, fits


def fit_model(problem: Problem, encoder: Encoder) -> Model:
    """`problem.previous` holds the class of every image."""
    part = Sample.of(problem).problem
    assert part.previous is not None
    points, plain = encoder.encode(part), encoder.standardised(part.features)
    trained = self_train(part, points, part.previous, rounds=0)
    chosen = balanced_choice(part.previous, CELLS, part.seed)
    # Each image is judged as if it had been left out.
    distances = _distances(plain, plain[chosen])
    distances[chosen, np.arange(len(chosen))] = np.inf
    sure = trained.calibration.confidence(points, trained.scores, trained.scores.argmax(1))
    least = np.quantile(sure / distances.min(1), REFUSED_SHARE, keepdims=True)
    return Model(encoder, trained.head, trained.calibration, plain[chosen], least)


def _distances(points: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
    squares = (points**2).sum(1, keepdims=True) + (exemplars**2).sum(1)
    return np.maximum(squares - 2 * points @ exemplars.T, 1e-6)
